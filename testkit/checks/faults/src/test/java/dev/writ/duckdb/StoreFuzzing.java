package dev.writ.duckdb;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.RunId;
import dev.writ.run.RunIndex;
import dev.writ.run.RunStatus;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.run.Wait;
import dev.writ.spi.Entry;
import dev.writ.spi.LogFile;
import dev.writ.spi.Reservation;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.zip.DeflaterOutputStream;

/**
 * Lets the fuzzer reach the store's binary formats, which are private to this package. Each input
 * is read as it is, and then under a checksum that holds.
 */
public final class StoreFuzzing {
  private static final Entry ENTRY =
      Entry.of(1, Instant.EPOCH, "effect.intent", "pay", "{}")
          .reservations(
              List.of(new Reservation("daily", "c1", Instant.EPOCH, new BigDecimal("9.95"))));

  private StoreFuzzing() {}

  /** What a row of batches holds before it is compressed. */
  public static byte[] entries() {
    Encoder out = new Encoder(256);
    Records.put(out, ENTRY);
    Records.put(out, Entry.of(2, Instant.EPOCH, "run.succeeded", "", "{}"));
    return out.toArray();
  }

  public static void unpack(byte[] entries) throws IOException {
    BatchRows.unpack(1, entries);
    ByteArrayOutputStream blob = new ByteArrayOutputStream();
    blob.write(ByteBuffer.allocate(Integer.BYTES).putInt(entries.length).array());
    try (OutputStream packed = new DeflaterOutputStream(blob)) {
      packed.write(entries);
    }
    if (BatchRows.unpack(1, blob.toByteArray()).isEmpty()) {
      throw new WritException(ErrorCode.STORE_CORRUPT, "The row is damaged.");
    }
  }

  /** What a record of the commit log holds. */
  public static byte[] append() {
    RunSummary run =
        RunSummary.of(
                Tenant.DEFAULT,
                RunId.of("r1"),
                "pay",
                RunStatus.WAITING,
                Instant.EPOCH,
                Instant.EPOCH)
            .index(
                RunIndex.EMPTY
                    .wake(Instant.EPOCH)
                    .waitingFor(Wait.Kind.SIGNAL, Instant.EPOCH)
                    .code(Set.of("pay@1")));
    return Records.encode(new Append(run, List.of(ENTRY.owedTo(Set.of("mail")))));
  }

  /** One file of the log has the bytes as its record, and the other has only the bytes. */
  public static void recover(byte[] append) throws IOException {
    Folder folder = new Folder(Files.createTempDirectory("fuzzed"));
    try {
      try (LogFile log = LogFile.open(folder.commitLogs().get(0))) {
        log.write(log.write(0, Records.fileHeader(1)), Records.record(1, List.of(append)));
      }
      Files.write(folder.commitLogs().get(1), append);
      CommitLog.recover(folder, 0);
    } finally {
      new CommitLog(folder, 0).erase();
      Files.delete(folder.path());
    }
  }
}
