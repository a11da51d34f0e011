package dev.writ.duckdb;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.writ.run.RunId;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.spi.Entry;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.zip.CRC32C;

/**
 * The bytes of the commit log. A record is one group of appends, so a group is there whole or not
 * at all.
 *
 * <pre>
 * record = magic:4 checksum:4 length:4 number:8 append*
 * append = tenant id flow status started:8 updated:8 first:8 count:4 (time:8 type step body)*
 * </pre>
 *
 * Numbers are big-endian, times are milliseconds, and a text is a length and UTF-8. The checksum is
 * the CRC-32C of all that follows it.
 */
final class Records {
  /**
   * No UTF-8 has the first byte, so nobody's text can pass for a record. The last is the format.
   */
  private static final int MAGIC = 0xFF57_4C01;

  private static final int CHECKED_FROM = 8;
  private static final int HEADER = 20;

  /** A record whose checksum holds. */
  record Found(long number, ByteBuffer content) {}

  private Records() {}

  static byte[] encode(Append append) {
    RunSummary run = append.run();
    List<byte[]> texts = new ArrayList<>();
    for (String text :
        List.of(run.tenant().name(), run.id().value(), run.flow(), run.status().toString())) {
      texts.add(text.getBytes(UTF_8));
    }
    for (Entry entry : append.entries()) {
      texts.add(entry.type().getBytes(UTF_8));
      texts.add(entry.step().getBytes(UTF_8));
      texts.add(entry.body().getBytes(UTF_8));
    }
    int size = Long.BYTES * (3 + append.entries().size()) + Integer.BYTES * (1 + texts.size());
    for (byte[] text : texts) {
      size = Math.addExact(size, text.length);
    }
    ByteBuffer out = ByteBuffer.allocate(size);
    Iterator<byte[]> next = texts.iterator();
    put(out, next, 4);
    out.putLong(run.started().toEpochMilli()).putLong(run.updated().toEpochMilli());
    out.putLong(append.first()).putInt(append.entries().size());
    for (Entry entry : append.entries()) {
      put(out.putLong(entry.time().toEpochMilli()), next, 3);
    }
    return out.array();
  }

  private static void put(ByteBuffer out, Iterator<byte[]> texts, int count) {
    for (int i = 0; i < count; i++) {
      byte[] text = texts.next();
      out.putInt(text.length).put(text);
    }
  }

  static byte[] record(long number, List<byte[]> appends) {
    int length = appends.stream().mapToInt(append -> append.length).sum();
    ByteBuffer out = ByteBuffer.allocate(HEADER + length);
    out.putInt(MAGIC).putInt(0).putInt(length).putLong(number);
    appends.forEach(out::put);
    return out.putInt(Integer.BYTES, checksum(out, 0, length)).array();
  }

  /** Every whole record, whatever lies between them. */
  static List<Found> findAll(byte[] file) {
    ByteBuffer in = ByteBuffer.wrap(file);
    List<Found> found = new ArrayList<>();
    for (int at = 0; at <= file.length - HEADER; ) {
      int length = in.getInt(at) == MAGIC ? in.getInt(at + CHECKED_FROM) : -1;
      if (length >= 0
          && length <= file.length - HEADER - at
          && in.getInt(at + Integer.BYTES) == checksum(in, at, length)) {
        found.add(new Found(in.getLong(at + HEADER - Long.BYTES), in.slice(at + HEADER, length)));
        at += HEADER + length;
      } else {
        at++;
      }
    }
    return found;
  }

  private static int checksum(ByteBuffer bytes, int start, int length) {
    CRC32C sum = new CRC32C();
    sum.update(bytes.slice(start + CHECKED_FROM, HEADER - CHECKED_FROM + length));
    return (int) sum.getValue();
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
              Tables.status(text(in)).orElseThrow(),
              Instant.ofEpochMilli(in.getLong()),
              Instant.ofEpochMilli(in.getLong()));
      long first = in.getLong();
      List<Entry> entries = new ArrayList<>();
      for (int count = in.getInt(); entries.size() < count; ) {
        Instant time = Instant.ofEpochMilli(in.getLong());
        entries.add(Entry.of(first + entries.size(), time, text(in), text(in), text(in)));
      }
      appends.add(Append.checked(run, entries));
    }
    return appends;
  }

  private static String text(ByteBuffer in) {
    int length = in.getInt();
    ByteBuffer text = in.slice(in.position(), length);
    in.position(in.position() + length);
    return UTF_8.decode(text).toString();
  }
}
