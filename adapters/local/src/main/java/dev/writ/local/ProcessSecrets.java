package dev.writ.local;

import dev.writ.json.JsonArray;
import dev.writ.json.JsonValue;
import dev.writ.policy.Authority;
import dev.writ.policy.Secret;
import dev.writ.policy.SecretSource;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Secrets that a command prints. Nothing masks its output yet, so no error repeats any of it. */
record ProcessSecrets(Duration timeout) implements SecretSource {
  static final SecretSource SOURCE = new ProcessSecrets(Duration.ofSeconds(30));
  private static final int MAX_BYTES = 1 << 16;

  @Override
  public String name() {
    return "process";
  }

  @Override
  public Optional<String> resolve(Secret secret, Authority authority) throws IOException {
    List<JsonValue> command =
        secret.name() instanceof JsonArray words ? words.items() : List.of(secret.name());
    String name = command.get(0).asText();
    Path workspace = authority.workspace().orElse(null);
    Process process = Launcher.start(locate(name, workspace), command, workspace, Map.of());
    Capture output = new Capture(name, process, MAX_BYTES);
    long begunNanos = System.nanoTime();
    try {
      output.untilExit(() -> System.nanoTime() - begunNanos > timeout.toNanos());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException(e.getMessage(), e);
    }
    if (output.overflowed()) {
      throw new IOException("'" + name + "' wrote more than " + MAX_BYTES + " bytes.");
    } else if (process.exitValue() != 0) {
      throw new IOException(
          "'"
              + name
              + "' exited with code "
              + process.exitValue()
              + ". Run it yourself, with an empty environment, to see why.");
    }
    return Optional.of(
        output
            .stdout()
            .orElseThrow(() -> new IOException("'" + name + "' did not print UTF-8."))
            .replaceFirst("\\r?\\n\\z", ""));
  }

  private static Path locate(String name, @Nullable Path workspace) throws IOException {
    if (workspace == null && !Executable.isBare(name) && !Path.of(name).isAbsolute()) {
      throw new IOException("the path is relative, and the run has no workspace.");
    }
    return Executable.find(name, Objects.requireNonNullElse(workspace, Path.of("")))
        .orElseThrow(
            () ->
                new IOException(
                    "there is no executable '" + name + "'. Install it, or correct the name."))
        .path();
  }
}
