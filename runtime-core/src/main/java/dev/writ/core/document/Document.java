package dev.writ.core.document;

import dev.writ.error.ErrorCode;
import dev.writ.error.Problem;
import dev.writ.error.WritException;
import dev.writ.flow.Limits;
import dev.writ.json.JsonValue;
import dev.writ.spi.TextFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;

/**
 * A YAML or JSON document. Immutable. Reading fails only on syntax and limits; other faults, such
 * as a duplicate key, wait for {@link #check}, so that their author sees them all at once.
 */
public final class Document {
  private final String source;
  private final Node root;
  private final long bytes;
  private final List<Problem> faults;

  Document(String source, Node root, long bytes, List<Problem> faults) {
    this.source = source;
    this.root = root;
    this.bytes = bytes;
    this.faults = List.copyOf(faults);
  }

  /** A document that was built in Java, and so has no lines. */
  public static Document of(String source, JsonValue value) {
    return new Document(source, Node.of(value, Place.NONE, null), value.byteSize(), List.of());
  }

  /**
   * Reads a file in UTF-8 or, with a byte-order mark, UTF-16.
   *
   * @throws WritException the given code, {@code limit_exceeded} or {@code not_found}
   */
  public static Document read(Path file, ErrorCode code, Limits limits) {
    return read(file, bytes(file, code, limits.manifestBytes()), code, limits);
  }

  /** Reads a file whose bytes are at hand. */
  public static Document read(Path file, byte[] bytes, ErrorCode code, Limits limits) {
    String source = file.toString();
    checkSize(source, bytes.length, limits);
    return parse(source, TextFile.decode(source, bytes, code), bytes.length, code, limits);
  }

  /** At most one byte more than the limit. */
  private static byte[] bytes(Path file, ErrorCode code, int maxBytes) {
    try (InputStream in = Files.newInputStream(file)) {
      return in.readNBytes(maxBytes + 1);
    } catch (NoSuchFileException e) {
      throw new WritException(
          ErrorCode.NOT_FOUND, "There is no file " + file.toAbsolutePath() + ".", e);
    } catch (IOException e) {
      throw refused(code, file.toString(), "Expected a file that can be read: " + e + ".");
    }
  }

  /** Like {@link #read}, from text. */
  public static Document parse(String source, String text, ErrorCode code, Limits limits) {
    checkSize(source, text.length(), limits);
    int bytes = text.getBytes(StandardCharsets.UTF_8).length;
    checkSize(source, bytes, limits);
    return parse(source, text, bytes, code, limits);
  }

  private static Document parse(
      String source, String marked, int bytes, ErrorCode code, Limits limits) {
    String text = TextFile.withoutMark(marked);
    try {
      return JsonSyntax.read(text, new Tree(source, bytes, code, limits));
    } catch (WritException e) {
      if (source.endsWith(".json") || e.code().equals(ErrorCode.LIMIT_EXCEEDED)) {
        throw e;
      }
      return YamlSyntax.read(text, new Tree(source, bytes, code, limits));
    }
  }

  /** The content, with aliases expanded. */
  public JsonValue value() {
    return root.value();
  }

  /** Whether it was built in Java, so that its content is all there is to it. */
  public boolean isBuilt() {
    return root.place().equals(Place.NONE);
  }

  /** The size that counts against the limit. */
  public long bytes() {
    return bytes;
  }

  /** Refuses a document that was built, or was read under looser limits, and exceeds these. */
  public void checkLimits(Limits limits) {
    checkSize(source, bytes, limits);
    if (value().depth() > limits.nesting()) {
      throw refused(ErrorCode.LIMIT_EXCEEDED, source, "The document " + tooDeep(limits));
    }
  }

  /**
   * What the reader makes of the document, if neither it nor the parser found a problem.
   *
   * @throws WritException the given code, or {@code limit_exceeded}, with the problems
   */
  public <T> T check(ErrorCode code, Function<Field, T> reader) {
    Report report = new Report(source, code, faults);
    T result = reader.apply(new Field(report, source, root, () -> ""));
    report.throwIfAny();
    return result;
  }

  /** The whole document as a field that reports to another's check, with its own source. */
  Field within(Report report) {
    faults.forEach(report::add);
    return new Field(report, source, root, () -> "");
  }

  static String tooLarge(Limits limits) {
    return "is larger than %s bytes. Shorten it, or raise the limit manifestBytes."
        .formatted(limits.manifestBytes());
  }

  static String tooDeep(Limits limits) {
    return "is nested more than %s deep. Flatten it, or raise the limit nesting."
        .formatted(limits.nesting());
  }

  private static void checkSize(String source, long bytes, Limits limits) {
    if (bytes > limits.manifestBytes()) {
      throw refused(ErrorCode.LIMIT_EXCEEDED, source, "The document " + tooLarge(limits));
    }
  }

  private static WritException refused(ErrorCode code, String source, String message) {
    return new WritException(code, List.of(Place.NONE.problem(source, "", message)));
  }
}
