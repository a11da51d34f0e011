package dev.writ.cli;

import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;

/** The JSON Lines in which Codex records a session. */
final class CodexTranscript {
  /** The entry is among the last, but it holds its command's output and so can be long. */
  private static final int TAIL_BYTES = 8 << 20;

  private static final int ATTEMPTS = 20;
  private static final Duration PAUSE = Duration.ofMillis(50);

  private CodexTranscript() {}

  /**
   * Empty if the call has no entry. Codex writes on another thread, so this waits up to a second.
   */
  static Optional<Long> exitCode(Path file, String callId) {
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
      try {
        String tail = tail(file);
        String id = Json.from(callId).toString();
        for (int at = tail.lastIndexOf(id); at >= 0; at = tail.lastIndexOf(id, at - 1)) {
          int end = tail.indexOf('\n', at);
          Optional<Long> code =
              end < 0
                  ? Optional.empty()
                  : exitCodeIn(tail.substring(tail.lastIndexOf('\n', at) + 1, end), callId);
          if (code.isPresent()) {
            return code;
          }
        }
      } catch (IOException unreadable) {
        return Optional.empty();
      }
      LockSupport.parkNanos(PAUSE.toNanos());
    }
    return Optional.empty();
  }

  private static String tail(Path file) throws IOException {
    try (RandomAccessFile in = new RandomAccessFile(file.toFile(), "r")) {
      long length = in.length();
      byte[] bytes = new byte[(int) Math.min(length, TAIL_BYTES)];
      in.seek(length - bytes.length);
      in.readFully(bytes);
      return new String(bytes, StandardCharsets.UTF_8);
    }
  }

  private static Optional<Long> exitCodeIn(String line, String callId) {
    try {
      JsonObject item =
          Json.parse(line).asObject().get("payload").asObject().get("item").asObject();
      return item.get("type").asText().equals("CommandExecution")
              && item.get("id").asText().equals(callId)
          ? Optional.of(item.get("exit_code").asLong())
          : Optional.empty();
    } catch (WritException anotherKindOfEntry) {
      return Optional.empty();
    }
  }
}
