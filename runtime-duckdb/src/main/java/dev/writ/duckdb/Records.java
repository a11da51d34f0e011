package dev.writ.duckdb;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.writ.run.RunId;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.spi.Entry;
import dev.writ.spi.IndexRow;
import dev.writ.spi.LogFile;
import dev.writ.spi.Reservation;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StreamCorruptedException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The records of the commit log, each in a frame of a {@link LogFile}. A record is one group of
 * appends, so a group is there whole or not at all.
 *
 * <pre>
 * file   = last:8 record*
 * record = magic:4 number:8 append*
 * append = tenant id flow status started:8 updated:8 index first:8 count:4 (entry owed)*
 * index  = 0:1 | 1:1 wake generation details terms
 * entry  = time:8 type step body count:4 (limit key time:8 amount)*
 * owed   = count:4 subscriber*
 * </pre>
 *
 * Numbers are big-endian, times are milliseconds, and a text is a length and UTF-8. Format 1 had no
 * file header and no index, ended an entry with its body, and framed a record as {@code magic:4
 * checksum:4 length:4 number:8}, with the CRC-32C of all that follows the checksum.
 */
final class Records {
  /**
   * No UTF-8 has the first byte, so nobody's text can pass for a record. The last is the format.
   */
  private static final int MAGIC = 0xFF57_4C02;

  private static final int HEADER = Integer.BYTES + Long.BYTES;

  /** The size of a file's first frame, which has the number of its last record. */
  static final int FILE_HEADER = LogFile.OVERHEAD + Long.BYTES;

  private static final int FORMAT_1_MAGIC = 0xFF57_4C01;
  private static final int FORMAT_1_HEADER = 20;

  /** A record whose checksum holds, and how many bytes of the file it takes. */
  record Found(int format, long number, ByteBuffer content, int size) {}

  private Records() {}

  static byte[] encode(Append append) {
    RunSummary run = append.run();
    int expected = 512;
    for (Entry entry : append.entries()) {
      expected += 128 + entry.body().length();
    }
    Encoder out = new Encoder(expected);
    out.text(run.tenant().name()).text(run.id().value()).text(run.flow());
    out.text(run.status().toString()).time(run.started()).time(run.updated());
    IndexRow index = append.index();
    out.flag(index != null);
    if (index != null) {
      out.text(Objects.toString(index.wake(), "")).text(Objects.toString(index.generation(), ""));
      out.text(index.details()).text(index.terms());
    }
    out.number(append.first()).count(append.entries().size());
    for (Entry entry : append.entries()) {
      put(out, entry);
      out.count(entry.owedTo().size());
      entry.owedTo().forEach(out::text);
    }
    return out.toArray();
  }

  /** Writes an entry with its reservations, but not its sequence or who is owed it. */
  static void put(Encoder out, Entry entry) {
    out.time(entry.time()).text(entry.type()).text(entry.step()).text(entry.body());
    out.count(entry.reservations().size());
    for (Reservation taken : entry.reservations()) {
      out.text(taken.limit()).text(taken.key()).time(taken.time()).text(taken.amount().toString());
    }
  }

  static byte[] record(long number, List<byte[]> appends) {
    int length = appends.stream().mapToInt(append -> append.length).sum();
    ByteBuffer out = ByteBuffer.allocate(HEADER + length).putInt(MAGIC).putLong(number);
    appends.forEach(out::put);
    return out.array();
  }

  static byte[] fileHeader(long last) {
    return ByteBuffer.allocate(Long.BYTES).putLong(last).array();
  }

  /** Whether the file may have held the whole of this record, which cannot be found. */
  static boolean mayHaveHeld(byte[] file, long number) throws IOException {
    ByteBuffer in = ByteBuffer.wrap(file);
    if (file.length >= Integer.BYTES && in.getInt(0) == FORMAT_1_MAGIC) {
      return IntStream.rangeClosed(0, file.length - FORMAT_1_HEADER)
          .anyMatch(at -> isDamagedFormat1(in, at, number));
    }
    try {
      return file.length > 0
          && LogFile.next(new ByteArrayInputStream(file))
              .filter(last -> last.length == Long.BYTES && ByteBuffer.wrap(last).getLong() < number)
              .isEmpty();
    } catch (StreamCorruptedException e) {
      return true;
    }
  }

  /**
   * Format 1 cannot tell torn from damaged, so any remains of the record count: its magic and its
   * number, or one of them and a checksum that holds once the other is mended.
   */
  private static boolean isDamagedFormat1(ByteBuffer file, int at, long number) {
    boolean magic = file.getInt(at) == FORMAT_1_MAGIC;
    boolean numbered = file.getLong(at + FORMAT_1_HEADER - Long.BYTES) == number;
    return magic == numbered ? magic : format1At(file, at, number).isPresent();
  }

  /** Every whole record, whatever lies between them. */
  static List<Found> findAll(byte[] file) throws IOException {
    ByteBuffer in = ByteBuffer.wrap(file);
    List<Found> found = new ArrayList<>();
    for (int at = 0; at <= file.length - FORMAT_1_HEADER; ) {
      Optional<Found> here =
          in.getInt(at) == FORMAT_1_MAGIC
              ? format1At(in, at, in.getLong(at + FORMAT_1_HEADER - Long.BYTES))
              : Optional.empty();
      if (here.isEmpty() && in.getInt(at + LogFile.OVERHEAD) == MAGIC) {
        here = recordAt(file, at);
      }
      here.ifPresent(found::add);
      at += here.isPresent() ? here.get().size() : 1;
    }
    return found;
  }

  private static Optional<Found> recordAt(byte[] file, int at) throws IOException {
    try {
      return LogFile.next(new ByteArrayInputStream(file, at, file.length - at))
          .filter(record -> record.length >= HEADER)
          .map(ByteBuffer::wrap)
          .map(
              record ->
                  new Found(
                      2,
                      record.getLong(Integer.BYTES),
                      record.slice(HEADER, record.capacity() - HEADER),
                      LogFile.OVERHEAD + record.capacity()));
    } catch (StreamCorruptedException e) {
      // A file is overwritten, so this may be the rest of an old record. A loss shows as a gap.
      return Optional.empty();
    }
  }

  /** The record that begins here, if its checksum holds with this number. */
  private static Optional<Found> format1At(ByteBuffer file, int at, long number) {
    ByteBuffer in = file.slice(at, file.capacity() - at).position(Integer.BYTES);
    int checksum = in.getInt();
    int length = in.getInt();
    if (length < 0 || length > in.capacity() - FORMAT_1_HEADER) {
      return Optional.empty();
    }
    CRC32C sum = new CRC32C();
    sum.update(
        ByteBuffer.allocate(Integer.BYTES + Long.BYTES).putInt(length).putLong(number).flip());
    sum.update(in.slice(FORMAT_1_HEADER, length));
    return checksum == (int) sum.getValue()
        ? Optional.of(
            new Found(1, number, in.slice(FORMAT_1_HEADER, length), FORMAT_1_HEADER + length))
        : Optional.empty();
  }

  static List<Append> decode(Found record) {
    ByteBuffer in = record.content().duplicate();
    List<Append> appends = new ArrayList<>();
    while (in.hasRemaining()) {
      RunSummary run =
          RunSummary.of(
              Tenant.of(text(in)),
              RunId.of(text(in)),
              text(in),
              RunTable.status(text(in)).orElseThrow(),
              time(in),
              time(in));
      if (record.format() > 1 && in.get() != 0) {
        run =
            run.index(
                new IndexRow(number(in), null, number(in), text(in), text(in)).toIndex(run.id()));
      }
      long first = in.getLong();
      List<Entry> entries = new ArrayList<>();
      for (int count = in.getInt(); entries.size() < count; ) {
        long sequence = first + entries.size();
        entries.add(
            record.format() == 1
                ? format1Entry(in, sequence)
                : entry(in, sequence).owedTo(Set.copyOf(list(in, () -> text(in)))));
      }
      appends.add(Append.checked(run, entries));
    }
    return appends;
  }

  /** Reads what {@link #put} wrote. */
  static Entry entry(ByteBuffer in, long sequence) {
    Entry entry = format1Entry(in, sequence);
    List<Reservation> taken =
        list(in, () -> new Reservation(text(in), text(in), time(in), new BigDecimal(text(in))));
    return taken.isEmpty() ? entry : entry.reservations(taken);
  }

  private static Entry format1Entry(ByteBuffer in, long sequence) {
    return Entry.of(sequence, time(in), text(in), text(in), text(in));
  }

  private static <T> List<T> list(ByteBuffer in, Supplier<T> item) {
    List<T> items = new ArrayList<>();
    for (int count = in.getInt(); items.size() < count; ) {
      items.add(item.get());
    }
    return items;
  }

  private static @Nullable Long number(ByteBuffer in) {
    String digits = text(in);
    return digits.isEmpty() ? null : Long.valueOf(digits);
  }

  private static Instant time(ByteBuffer in) {
    return Instant.ofEpochMilli(in.getLong());
  }

  private static String text(ByteBuffer in) {
    int length = in.getInt();
    ByteBuffer text = in.slice(in.position(), length);
    in.position(in.position() + length);
    return new String(text.array(), text.arrayOffset(), length, UTF_8);
  }
}
