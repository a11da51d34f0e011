package dev.writ.local;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import dev.writ.policy.Authority;
import dev.writ.tool.Access;
import dev.writ.tool.Resolver;
import dev.writ.tool.ToolCall;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Version 1 of the extension protocol, for one tool. Whatever goes wrong before the call is written
 * has changed nothing. Afterwards only the program's own answer says what happened.
 *
 * <p>The handshake is part of each call and not of a run's start, so that no program starts before
 * rules and approvals have allowed it.
 *
 * @param contract the declared {@code effect}, {@code input} and {@code output}
 * @param launch the program, as {@code process.run}'s input
 */
record Conversation(
    String extension, String tool, JsonObject contract, Place place, JsonObject launch)
    implements Resolver<JsonValue> {
  private static final ErrorCode HANDSHAKE_FAILED = new ErrorCode("handshake_failed");
  private static final JsonValue PROTOCOL = Json.from(1);
  private static final Duration HANDSHAKE = Duration.ofSeconds(30);
  private static final Duration EXIT = Duration.ofSeconds(2);
  private static final int HANDSHAKE_BYTES = 1 << 20;
  private static final int MESSAGE_CHARS = 4000;

  /** The tool's own timeout interrupts these waits. */
  private static final Duration UNTIL_INTERRUPTED = Duration.ofDays(366);

  @Override
  public JsonValue pin(Authority authority) throws Exception {
    JsonValue pinned = place.pin(authority);
    place.resolve(launch, authority, pinned);
    return pinned;
  }

  @Override
  public JsonValue resolve(JsonValue input, Authority authority, JsonValue pinned)
      throws Exception {
    place.resolve(launch, authority, pinned);
    return input;
  }

  JsonValue call(JsonValue input, ToolCall call) throws Exception {
    int maxBytes = place.outputBytes(call);
    try (Place.Running running = start(call)) {
      // Room for the handshake, and for a result that is written less tightly than Writ stores it.
      int lineBytes = (int) Math.min(1 << 30, HANDSHAKE_BYTES + 6L * maxBytes);
      ChildProcess child = new ChildProcess(running.process(), lineBytes);
      Duration grace = Duration.ZERO;
      try {
        handshake(child, call);
        JsonObject answer = exchange(child, input, call, maxBytes);
        grace = EXIT;
        return outcome(answer, maxBytes, call);
      } finally {
        child.stop(grace);
      }
    }
  }

  private Place.Running start(Access access) throws Exception {
    JsonValue resolved;
    try {
      resolved = place.resolve(launch, access.authority(), access.pinned());
    } catch (WritException e) {
      throw Refusals.of(e.failure().code(), e.failure().message());
    }
    return place.start(resolved, access, Variables.values(resolved, access));
  }

  private void handshake(ChildProcess child, Access access) throws InterruptedException {
    try {
      send(child, Json.object().with("type", "hello").with("protocol", PROTOCOL), HANDSHAKE);
      JsonObject ready = receive(child, HANDSHAKE, access);
      if (!is(ready, "ready")) {
        throw new IOException("Its first message is not of the type `ready`.");
      } else if (!ready.find("protocol").equals(Optional.of(PROTOCOL))) {
        throw new IOException("It does not speak protocol 1.");
      }
      if (!(ready.find("tools").orElse(null) instanceof JsonObject tools)
          || !(tools.find(tool).orElse(null) instanceof JsonObject offered)) {
        throw new IOException("It does not offer the tool '" + tool + "'.");
      }
      for (String part : contract.members().keySet()) {
        compare(tool + "." + part, contract.get(part), offered.find(part).orElse(null), access);
      }
    } catch (IOException | TimeoutException e) {
      throw Refusals.of(HANDSHAKE_FAILED, explain("failed its handshake", e, child, access));
    }
  }

  /** Names the first place where the program and its declaration differ. */
  private static void compare(
      String path, @Nullable JsonValue declared, @Nullable JsonValue offered, Access access)
      throws IOException {
    if (declared instanceof JsonObject ours && offered instanceof JsonObject theirs) {
      Set<String> keys = new TreeSet<>(ours.members().keySet());
      keys.addAll(theirs.members().keySet());
      for (String key : keys) {
        compare(path + "." + key, ours.members().get(key), theirs.members().get(key), access);
      }
    } else if (!Objects.equals(declared, offered)) {
      throw new IOException(
          "%s is declared as %s, but the program has %s. Make them the same."
              .formatted(path, excerpt(declared, access), excerpt(offered, access)));
    }
  }

  private JsonObject exchange(ChildProcess child, JsonValue input, ToolCall call, int maxBytes)
      throws IOException, InterruptedException {
    JsonObject request =
        Json.object()
            .with("type", "call")
            .with("tool", tool)
            .with("input", input)
            .with("idempotencyKey", call.idempotencyKey())
            .with("tenant", call.tenant().toString())
            .with("run", call.run().toString())
            .with("step", call.step());
    try {
      send(child, request, UNTIL_INTERRUPTED);
      long progressBytes = 0;
      while (true) {
        JsonObject message = receive(child, UNTIL_INTERRUPTED, call);
        if ((is(message, "result") && message.find("output").isPresent())
            || (is(message, "error") && hasText(message, "message"))) {
          return message;
        } else if (!is(message, "progress") || !hasText(message, "text")) {
          throw new IOException(
              "Expected a `result` with `output`, an `error` with `message` or `progress` with `text`, found "
                  + excerpt(message, call)
                  + ".");
        }
        progressBytes += message.byteSize();
        if (progressBytes > maxBytes) {
          throw new IOException("It wrote more than " + maxBytes + " bytes of progress.");
        }
        call.progress(message.get("text").asText());
      }
    } catch (IOException | TimeoutException e) {
      throw new IOException(
          explain("gave no answer, so what it did is unknown", e, child, call), e);
    }
  }

  private JsonValue outcome(JsonObject answer, int maxBytes, Access access) {
    if (is(answer, "error")) {
      String message = excerpt(answer.get("message").asText(), MESSAGE_CHARS, access);
      throw answer.find("changed").equals(Optional.of(Json.from(false)))
          ? ToolException.notApplied(message)
          : ToolException.failed(message);
    } else if (answer.get("output").byteSize() > maxBytes) {
      throw ToolException.failed(
              "Extension "
                  + extension
                  + " answered with more than the "
                  + maxBytes
                  + " bytes that a result may have.")
          .withCode(ErrorCode.LIMIT_EXCEEDED);
    }
    return answer.get("output");
  }

  private static void send(ChildProcess child, JsonObject message, Duration timeout)
      throws InterruptedException, TimeoutException {
    try {
      child.writeLine(message.toString(), timeout);
    } catch (IOException expected) {
      // It has stopped reading. What it wrote before that says more.
    }
  }

  private static JsonObject receive(ChildProcess child, Duration timeout, Access access)
      throws IOException, InterruptedException, TimeoutException {
    String line = child.readLine(timeout).orElse(null);
    if (line == null) {
      child.stop(EXIT);
      throw new IOException("It ended with code " + child.exitCode().orElse(-1) + ".");
    }
    try {
      return Json.parse(line).asObject();
    } catch (WritException e) {
      throw new IOException(
          "It wrote a line that is no JSON object: "
              + excerpt(line, access)
              + ". Log to standard error.");
    }
  }

  private String explain(String what, Exception cause, ChildProcess child, Access access) {
    child.stop(Duration.ZERO);
    String errors = child.errorTail(access::mask);
    return "Extension "
        + extension
        + " "
        + what
        + ". "
        + cause.getMessage()
        + (errors.isEmpty() ? "" : "\n" + errors);
  }

  private static boolean is(JsonObject message, String type) {
    return message.find("type").equals(Optional.of(Json.from(type)));
  }

  private static boolean hasText(JsonObject message, String key) {
    return message.find(key).orElse(null) instanceof JsonString;
  }

  private static String excerpt(@Nullable Object value, Access access) {
    return excerpt(value, 200, access);
  }

  private static String excerpt(@Nullable Object value, int most, Access access) {
    String text = value == null ? "nothing" : access.mask(value.toString());
    return text.codePointCount(0, text.length()) <= most
        ? text
        : text.substring(0, text.offsetByCodePoints(0, most)) + "…";
  }
}
