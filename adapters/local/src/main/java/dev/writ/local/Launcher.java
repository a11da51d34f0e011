package dev.writ.local;

import dev.writ.error.ErrorCode;
import dev.writ.json.JsonValue;
import dev.writ.tool.ToolException;
import java.io.File;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Starts a process with no shell, and with nothing of the host's environment. */
final class Launcher {
  private Launcher() {}

  /** The executable stands in for the command's first word. With no folder, the host's is used. */
  static Process start(
      Path executable, List<JsonValue> command, @Nullable Path folder, Map<String, String> env) {
    List<String> words = new ArrayList<>();
    command.forEach(word -> words.add(passable(word.asText())));
    String name = words.set(0, executable.toString());
    ProcessBuilder builder =
        new ProcessBuilder(words).directory(folder == null ? null : folder.toFile());
    try {
      builder.environment().clear();
      env.forEach((key, value) -> builder.environment().put(passable(key), passable(value)));
      return builder.start();
    } catch (IOException | IllegalArgumentException e) {
      throw ToolException.notApplied("Cannot start '" + name + "': " + e.getMessage());
    }
  }

  /** The JDK would pass '?' for a character that the locale lacks, which is another argument. */
  private static String passable(String text) {
    Charset charset =
        Runtime.version().feature() < 18
            ? Charset.defaultCharset()
            : Charset.forName(System.getProperty("native.encoding"));
    if (File.separatorChar == '/' && !charset.newEncoder().canEncode(text)) {
      throw Refusals.of(
          ErrorCode.INVALID_INPUT,
          "An argument or variable has characters that the host's encoding, "
              + charset
              + ", cannot pass to a process. Use valid text and a UTF-8 locale, such as LC_ALL=C.UTF-8.");
    }
    return text;
  }
}
