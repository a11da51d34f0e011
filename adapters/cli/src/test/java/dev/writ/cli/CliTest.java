package dev.writ.cli;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Runs commands in this JVM, on a real store that {@code WRIT_STORE} names. */
abstract class CliTest {
  final Map<String, String> env = new HashMap<>();
  final Interrupt interrupt = new Interrupt();
  String stdin = "";
  Path folder;
  Path store;

  @BeforeEach
  void nameStore(@TempDir Path temporary) {
    folder = temporary;
    store = folder.resolve("store");
    env.put("WRIT_STORE", store.toString());
  }

  Path file(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text);
  }

  Path flow(String text) throws IOException {
    return file("flow.yaml", text);
  }

  Path pem(String name, java.security.Key key) throws IOException {
    String kind = key instanceof java.security.PublicKey ? "PUBLIC" : "PRIVATE";
    return file(
        name,
        "-----BEGIN %s KEY-----\n%s\n-----END %1$s KEY-----\n"
            .formatted(kind, Base64.getEncoder().encodeToString(key.getEncoded())));
  }

  Outcome text(Object... words) {
    List<String> args = Stream.of(words).map(Object::toString).toList();
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    Exit exit =
        Cli.run(
            args,
            env,
            new Terminal(
                new ByteArrayInputStream(stdin.getBytes(StandardCharsets.UTF_8)),
                out,
                err,
                Cli.wantsJson(args)),
            interrupt);
    return new Outcome(
        exit.code(), out.toString(StandardCharsets.UTF_8), err.toString(StandardCharsets.UTF_8));
  }

  Outcome json(Object... words) {
    return text(Stream.concat(Stream.of(words), Stream.of("--json")).toArray());
  }
}
