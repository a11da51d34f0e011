package dev.writ.core.envelope;

import static java.util.stream.Collectors.joining;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.spi.TextFile;
import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemReader;

/** Reads keys from PEM text. No message repeats any of it, since it may be a private key. */
final class Pem {
  private static final int MAX_CHARACTERS = 1 << 20;

  private Pem() {}

  /** Every block, whatever its label. */
  static List<PemObject> all(String text, String advice) {
    if (text.length() > MAX_CHARACTERS) {
      throw refusal("The text is too long to be keys", advice);
    }
    List<PemObject> blocks = new ArrayList<>();
    // The text may be several files joined, each with its own mark, or be indented in a setting.
    String lines =
        text.lines().map(TextFile::withoutMark).map(String::strip).collect(joining("\n"));
    try (PemReader in = new PemReader(new StringReader(lines))) {
      for (PemObject block = in.readPemObject(); block != null; block = in.readPemObject()) {
        blocks.add(block);
      }
    } catch (IOException | RuntimeException e) {
      throw refusal("The key's PEM text is damaged or cut short", advice);
    }
    return blocks;
  }

  /** The bytes of each block, of which there is at least one. All must have this label. */
  static List<byte[]> blocks(String text, String label, String advice) {
    List<PemObject> blocks = all(text, advice);
    String expected = "Expected PEM text with BEGIN " + label + ", found ";
    if (blocks.isEmpty()) {
      throw refusal(expected + "none", advice);
    }
    for (PemObject block : blocks) {
      if (!block.getType().equals(label)) {
        throw refusal(
            expected
                + (block.getType().matches("[A-Z ]{1,40}") ? block.getType() : "something else"),
            advice);
      }
    }
    return blocks.stream().map(PemObject::getContent).toList();
  }

  static WritException refusal(String problem, String advice) {
    return new WritException(ErrorCode.INVALID_INPUT, problem + ". " + advice);
  }
}
