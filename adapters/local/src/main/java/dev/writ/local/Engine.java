package dev.writ.local;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The {@code podman} or {@code docker} command. */
record Engine(String name, Path executable, UnaryOperator<String> mask) {
  static final ErrorCode UNAVAILABLE = new ErrorCode("isolation_unavailable");

  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final int MAX_BYTES = 1 << 22;

  /** What the command needs of the host's environment to find its own settings and daemon. */
  private static final Pattern INHERITED =
      Pattern.compile("PATH|HOME|USER|TMPDIR|DBUS_SESSION_BUS_ADDRESS|(XDG|DOCKER|CONTAINERS?)_.*");

  /** Starts the command. A call's own variables never come here, where they could redirect it. */
  Process start(List<String> arguments) {
    return launch(executable, Stream.concat(Stream.of(name), arguments.stream()));
  }

  /** Starts a script that gets the command and these arguments as its own. */
  Process startUnder(String script, List<String> arguments) {
    return launch(
        Path.of("/bin/sh"),
        Stream.concat(
            Stream.of("sh", "-c", script, "writ-container", executable.toString()),
            arguments.stream()));
  }

  private static Process launch(Path program, Stream<String> command) {
    Map<String, String> env = new HashMap<>(System.getenv());
    env.keySet().removeIf(variable -> !INHERITED.matcher(variable).matches());
    // Podman's monitor leaves a file named oom in its folder when a container runs out of memory.
    Path folder = Path.of(System.getProperty("java.io.tmpdir"));
    return Launcher.start(program, command.map(Json::from).toList(), folder, env);
  }

  /** Runs the command to its end, and returns what it printed. */
  String run(List<String> arguments, String input) throws IOException, InterruptedException {
    String what = name + " " + arguments.get(0);
    Process process = start(arguments);
    try {
      process.getOutputStream().write(input.getBytes(StandardCharsets.UTF_8));
      process.getOutputStream().close();
    } catch (IOException expected) {
      // It has exited without reading, and says why on standard error.
    }
    Capture output = new Capture(what, process, MAX_BYTES);
    long begunNanos = System.nanoTime();
    output.untilExit(() -> System.nanoTime() - begunNanos > PATIENCE.toNanos());
    if (process.exitValue() != 0) {
      throw new IOException(
          "'%s' exited with code %s:\n%s"
              .formatted(what, process.exitValue(), Tail.of(mask.apply(output.stderr()))));
    }
    return output
        .stdout()
        .orElseThrow(() -> new IOException("'" + what + "' did not print UTF-8."));
  }

  Report info() throws IOException, InterruptedException {
    return report(List.of("info", "--format={{json .}}"));
  }

  Report inspect(String container) throws IOException, InterruptedException {
    JsonValue found = report(List.of("container", "inspect", container)).json();
    return new Report(
        found instanceof JsonArray list && list.items().size() == 1
            ? list.items().get(0)
            : JsonNull.NULL);
  }

  private Report report(List<String> arguments) throws IOException, InterruptedException {
    String text = run(arguments, "");
    try {
      return new Report(Json.parse(text));
    } catch (WritException e) {
      throw new IOException("'" + name + " " + arguments.get(0) + "' printed no JSON.", e);
    }
  }

  /** What an engine said. Versions differ, so whatever is missing counts as absent or false. */
  record Report(JsonValue json) {
    JsonValue at(String path) {
      JsonValue at = json;
      for (String name : path.split("\\.", -1)) {
        at =
            at instanceof JsonObject object
                ? object.find(name).orElse(JsonNull.NULL)
                : JsonNull.NULL;
      }
      return at;
    }

    boolean is(String path, Object value) {
      return at(path).equals(Json.from(value));
    }

    List<JsonValue> list(String path) {
      return at(path) instanceof JsonArray array ? array.items() : List.of();
    }
  }
}
