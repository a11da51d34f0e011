package dev.writ.spi;

import dev.writ.error.ErrorCode;
import dev.writ.error.Problem;
import dev.writ.error.WritException;
import dev.writ.internal.Core;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Reads the files that people write, in the same way whatever the platform: as UTF-8, or as UTF-16
 * after a byte-order mark. The mark is dropped, and line ends stay as they are. No message repeats
 * the text, so it may be a secret.
 */
public final class TextFile {
  private TextFile() {}

  /**
   * The text of a file, which may be a pipe.
   *
   * @param maxBytes positive, and less than {@link Integer#MAX_VALUE}
   * @param code for a file that cannot be read, or is not such text
   * @throws WritException that code, {@code not_found} or {@code limit_exceeded}
   */
  public static String read(Path file, int maxBytes, ErrorCode code) {
    return decode(file.toString(), bytes(file, maxBytes, code), code);
  }

  static byte[] bytes(Path file, int maxBytes, ErrorCode code) {
    if (maxBytes < 1 || maxBytes == Integer.MAX_VALUE) {
      throw new WritException(ErrorCode.INVALID_USE, "maxBytes is out of range: " + maxBytes + ".");
    }
    byte[] bytes;
    try (InputStream in = Files.newInputStream(file)) {
      bytes = in.readNBytes(maxBytes + 1);
    } catch (NoSuchFileException e) {
      throw new WritException(
          ErrorCode.NOT_FOUND, "There is no file " + file.toAbsolutePath() + ".", e);
    } catch (IOException e) {
      String why = e instanceof AccessDeniedException ? "Permission denied" : e.getMessage();
      throw refused(code, file.toString(), 0, 0, "Expected a file that can be read: " + why + ".");
    }
    if (bytes.length > maxBytes) {
      throw refused(
          ErrorCode.LIMIT_EXCEEDED,
          file.toString(),
          0,
          0,
          "The file is larger than " + maxBytes + " bytes.");
    }
    return bytes;
  }

  /**
   * The text of a file whose bytes are at hand.
   *
   * @param source names the file in a message
   * @throws WritException the given code, with the line and column of the first bad byte
   */
  public static String decode(String source, byte[] bytes, ErrorCode code) {
    ByteBuffer buffer = ByteBuffer.wrap(bytes);
    Charset charset = charsetOf(bytes);
    try {
      return withoutMark(charset.newDecoder().decode(buffer).toString());
    } catch (CharacterCodingException e) {
      String before = new String(bytes, 0, buffer.position(), charset);
      int line = 1 + (int) before.chars().filter(c -> c == '\n').count();
      int column = before.length() - before.lastIndexOf('\n');
      throw refused(
          code, source, line, column, "Not valid " + charset + ". Save the file as UTF-8.");
    }
  }

  /** The encoding of a file that begins with these bytes, of which two are enough. */
  public static Charset charsetOf(byte[] start) {
    char mark = start.length < 2 ? 0 : ByteBuffer.wrap(start).getChar();
    return mark == 0xFEFF || mark == 0xFFFE ? StandardCharsets.UTF_16 : StandardCharsets.UTF_8;
  }

  /**
   * The text of a file that a run works on, which may be in any common encoding. Unlike {@link
   * #decode}, this goes by what is likeliest, and keeps a byte-order mark.
   *
   * @return empty if the file is binary, which is to say that its text would have a NUL
   */
  public static Optional<String> detect(byte[] bytes) {
    // Four zero bytes in step are a NUL in every encoding, so most binary files need no decoding.
    for (IntBuffer words = ByteBuffer.wrap(bytes).asIntBuffer(); words.hasRemaining(); ) {
      if (words.get() == 0) {
        return Optional.empty();
      }
    }
    return Optional.of(Core.get(Core.Values.class).text(bytes)).filter(text -> text.indexOf(0) < 0);
  }

  /** Text that was decoded elsewhere, without the byte-order mark that it may begin with. */
  public static String withoutMark(String text) {
    return text.startsWith("\uFEFF") ? text.substring(1) : text;
  }

  private static WritException refused(
      ErrorCode code, String source, int line, int column, String message) {
    return new WritException(code, List.of(new Problem(source, line, column, "", message)));
  }
}
