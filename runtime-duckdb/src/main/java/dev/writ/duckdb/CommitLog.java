package dev.writ.duckdb;

import dev.writ.spi.LogFile;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Numbered records on disk, which make an append durable long before DuckDB has it. Not
 * thread-safe.
 *
 * <p>Two files take turns: one is written while the other's records are drained. A file is then
 * overwritten from its start, because syncing blocks that exist costs half as much as syncing new
 * ones. DuckDB stores the number of the last record that it has, so recovery needs no more than one
 * rule: the whole records past that number must be consecutive. A torn record is simply not found,
 * and damage before a later record leaves a gap.
 *
 * <p>Damage to the last record leaves no gap, so each file begins with a header that has the number
 * of its last record. The header is written after that record and before the sync that they share.
 * A kill can tear a record only before the header names it. A header that names a missing record
 * therefore shows damage, or a power cut during that sync, which cannot be told from damage. A
 * marker beside each file shows when the whole file has been deleted or emptied.
 */
final class CommitLog {
  private static final Logger LOG = LoggerFactory.getLogger(CommitLog.class);

  private final Folder folder;
  private final Map<Integer, LogFile> files = new HashMap<>();
  private int turn;
  private long position = Records.FILE_HEADER;
  private long number;

  /** Whether the names of the files are known to be durable. */
  private boolean named;

  private @Nullable IOException stopped;

  /** A log with no files yet, which goes on from that record. */
  CommitLog(Folder folder, long drained) {
    this.folder = folder;
    this.number = drained;
  }

  /** The records past the drained one, and whether an acknowledged one may have followed them. */
  record Recovered(Batch batch, boolean mayLackItsEnd) {}

  /** What the files hold past that record. Changes nothing. */
  static Recovered recover(Folder folder, long drained) throws IOException {
    List<byte[]> contents = new ArrayList<>();
    List<Records.Found> records = new ArrayList<>();
    for (Path file : folder.commitLogs()) {
      if (Files.isRegularFile(file)) {
        try (InputStream in = new FileInputStream(file.toFile())) {
          byte[] content = in.readAllBytes();
          contents.add(content);
          records.addAll(Records.findAll(content));
        }
      }
    }
    records.removeIf(record -> record.number() <= drained);
    records.sort(Comparator.comparingLong(Records.Found::number));
    Batch batch = new Batch();
    long expected = drained + 1;
    for (Records.Found record : records) {
      if (record.number() != expected++) {
        throw folder.corrupt(
            "its commit log has record %s, but record %s is damaged or missing"
                .formatted(record.number(), expected - 1),
            null);
      }
      try {
        batch.add(record.number(), Records.decode(record), record.content().capacity());
      } catch (RuntimeException e) {
        throw folder.corrupt("record " + record.number() + " of its commit log makes no sense", e);
      }
    }
    boolean lost = false;
    for (int i = 0; i < folder.logMarkers().size(); i++) {
      lost |=
          Files.exists(folder.logMarkers().get(i))
              && folder.commitLogs().get(i).toFile().length() == 0;
    }
    for (byte[] content : contents) {
      lost |= Records.mayHaveHeld(content, expected);
    }
    return new Recovered(batch, lost);
  }

  /**
   * Returns the record's number once it is durable. A failed write leaves no whole record, and can
   * be tried again. After a failed sync nobody knows what the disk has, so nothing more is written.
   */
  long write(List<byte[]> appends) throws IOException {
    if (stopped != null) {
      throw new IOException("writing has stopped, since " + stopped.getMessage(), stopped);
    }
    LogFile file = current();
    if (position == Records.FILE_HEADER) {
      file.write(0, Records.fileHeader(number)); // No kill may leave a record without a header.
    }
    int size = file.write(position, Records.record(number + 1, appends));
    try {
      file.write(0, Records.fileHeader(number + 1));
      file.sync();
      if (!named) {
        folder.sync();
        folder.logMarkers().get(turn).toFile().createNewFile();
        named = true;
      }
    } catch (IOException e) {
      stop(new IOException("a sync failed: " + e.getMessage(), e));
      throw e;
    }
    position += size;
    return ++number;
  }

  /** Refuses every later write. */
  void stop(IOException why) {
    stopped = why;
  }

  private LogFile current() throws IOException {
    LogFile file = files.get(turn);
    if (file == null) {
      file = LogFile.open(folder.commitLogs().get(turn));
      files.put(turn, file);
      named = false;
    }
    return file;
  }

  /** Goes on in the other file, all of whose records must be in DuckDB. */
  void turn() {
    turn = 1 - turn;
    position = Records.FILE_HEADER;
  }

  /** Removes the files, all of whose records must be in DuckDB. The next write begins a new one. */
  void erase() throws IOException {
    close();
    position = Records.FILE_HEADER;
    for (Path marker : folder.logMarkers()) {
      Files.deleteIfExists(marker);
    }
    for (Path file : folder.commitLogs()) {
      if (Files.isRegularFile(file)) {
        Files.delete(file);
      }
    }
  }

  /** Lets go of the files, and leaves them for the next opener. */
  void close() {
    for (LogFile file : files.values()) {
      try {
        file.close();
      } catch (IOException e) {
        LOG.warn("Could not close the commit log in {}", folder.path(), e);
      }
    }
    files.clear();
  }
}
