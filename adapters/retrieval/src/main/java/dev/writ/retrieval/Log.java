package dev.writ.retrieval;

import static java.util.Objects.requireNonNull;

import dev.writ.admin.Sealer;
import dev.writ.error.ErrorCode;
import dev.writ.spi.LogFile;
import dev.writ.tool.ToolException;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StreamCorruptedException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import org.apache.lucene.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * An append-only file of {@link Change}s: the truth of one namespace. Not thread-safe.
 *
 * <p>A header names the format and this file's generation. The frames of a {@link LogFile} follow.
 */
final class Log implements Closeable {
  private static final String FORMAT = "writ-memory 1\n";
  private static final String SEALED = "writ-sealed 1\n";
  private static final int HEADER = FORMAT.length() + 37;

  private final Path path;
  private final LogFile file;
  private final String generation;
  private final @Nullable Sealer sealer;
  private long end = HEADER;

  /** Where a frame lies. */
  record Place(long offset, int bytes) {
    long end() {
      return offset + bytes;
    }
  }

  /** Takes each change with its place. */
  interface Visitor {
    void visit(Change change, Place place) throws IOException;
  }

  private Log(Path path, String generation, @Nullable Sealer sealer) throws IOException {
    this.sealer = sealer;
    this.path = path;
    this.generation = generation;
    this.file = LogFile.open(path);
  }

  /** A new and empty log beside that path, which {@link #publish} moves there. */
  static Log draft(Path path, Cover cover) throws IOException {
    Files.deleteIfExists(draftOf(path));
    String generation = UUID.randomUUID().toString();
    Files.writeString(
        draftOf(path), (cover.sealer() == null ? FORMAT : SEALED) + generation + "\n");
    return new Log(draftOf(path), generation, cover.sealer());
  }

  static Path draftOf(Path path) {
    return path.resolveSibling(path.getFileName() + ".new");
  }

  /** Closes this draft, and puts it in place of any log at that path, all at once. */
  void publish(Path target) throws IOException {
    sync();
    close();
    Files.move(path, target, StandardCopyOption.ATOMIC_MOVE);
    IOUtils.fsync(requireNonNull(target.getParent()), true);
  }

  /** Opens a log, shows each committed change in order, and drops any write that was cut short. */
  static Log open(Path path, Cover cover, Visitor visitor) throws IOException {
    Files.deleteIfExists(draftOf(path));
    try (InputStream in = new BufferedInputStream(new FileInputStream(path.toFile()), 1 << 16)) {
      String header = readHeader(path, in);
      Log log =
          new Log(
              path,
              header.substring(FORMAT.length()).strip(),
              cover.toRead(path, header.startsWith(SEALED)));
      try {
        log.recover(in, visitor);
        return log;
      } catch (IOException | RuntimeException e) {
        IOUtils.closeWhileHandlingException(log);
        throw e;
      }
    }
  }

  private static String readHeader(Path path, InputStream in) throws IOException {
    String header = new String(in.readNBytes(HEADER), StandardCharsets.ISO_8859_1);
    if ((header.startsWith(FORMAT) || header.startsWith(SEALED)) && header.length() == HEADER) {
      return header;
    } else if (header.matches("(?s)writ-(memory|sealed) ([2-9]|\\d\\d+)\n.*")) {
      throw ToolException.notApplied(
              "A later version of Writ wrote " + path + ". Upgrade to read it.")
          .withCode(ErrorCode.STORE_TOO_NEW);
    }
    throw damaged(path, 0);
  }

  private void recover(InputStream in, Visitor visitor) throws IOException {
    Map<Place, Change> pending = new LinkedHashMap<>();
    long offset = end;
    for (byte[] record = next(in, offset); record != null; record = next(in, offset)) {
      Place place = new Place(offset, LogFile.OVERHEAD + record.length);
      Change change = decode(record, offset);
      pending.put(place, change);
      offset = place.end();
      if (change instanceof Change.Commit) {
        for (Map.Entry<Place, Change> committed : pending.entrySet()) {
          visitor.visit(committed.getValue(), committed.getKey());
        }
        pending.clear();
        end = offset;
      }
    }
    file.truncate(end);
    // A process may have died between a write and its sync, and its repeat will be told that it is
    // durable.
    sync();
  }

  /** Null at the end of the file, and where a crash left part of a frame, or zeros in its place. */
  private byte @Nullable [] next(InputStream in, long offset) throws IOException {
    try {
      return LogFile.next(in).orElse(null);
    } catch (StreamCorruptedException e) {
      throw damaged(path, offset);
    }
  }

  private static ToolException damaged(Path path, long offset) {
    return ToolException.notApplied(
            "%s is damaged at byte %s. Restore it from a backup.".formatted(path, offset))
        .withCode(ErrorCode.STORE_CORRUPT);
  }

  /** Adds a change, which is durable after a {@link Change.Commit} and a {@link #sync}. */
  Place append(Change change) throws IOException {
    byte[] plain = Change.encode(change);
    byte[] record = sealer == null ? plain : sealer.seal(placeOf(end), plain);
    Place place = new Place(end, file.write(end, record));
    end = place.end();
    return place;
  }

  void sync() throws IOException {
    file.sync();
  }

  Change read(Place place) throws IOException {
    try {
      return decode(file.read(place.offset(), place.bytes()), place.offset());
    } catch (StreamCorruptedException e) {
      throw damaged(path, place.offset());
    }
  }

  private Change decode(byte[] record, long offset) {
    return Change.decode(sealer == null ? record : sealer.open(placeOf(offset), record));
  }

  /**
   * Binds a record to its tenant, its namespace, this file and its offset, wherever the memory is.
   */
  private String placeOf(long offset) {
    int depth = path.getNameCount();
    return "memory/"
        + path.getName(depth - 3)
        + "/"
        + path.getName(depth - 2)
        + "/"
        + generation
        + "/"
        + offset;
  }

  /**
   * Differs for each file that has been at this path, so that an offset into one is not used in
   * another.
   */
  String generation() {
    return generation;
  }

  long end() {
    return end;
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
