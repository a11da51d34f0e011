package dev.writ.server;

import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import dev.writ.run.Effect;
import dev.writ.run.Run;
import dev.writ.run.Wait;
import dev.writ.server.internal.RunJson;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** What agents and judges were told and answered, read from a run's calls to models. */
final class Conversations {
  private static final int MESSAGES_OF_A_WAIT = 12;
  private static final int CHARACTERS_OF_A_MESSAGE = 4000;

  private Conversations() {}

  static void serve(Exchange exchange) throws IOException {
    Parts.page(exchange, lastTurns(exchange.run()), Conversations::conversation);
  }

  static boolean isModel(Effect call) {
    return call.tool().startsWith("model:")
        && call.input() instanceof JsonObject request
        && request.members().get("messages") instanceof JsonArray;
  }

  /**
   * A request holds the turns before it. A step's agents and judges are told apart by their
   * instructions. A session's own conversation goes on from one of its turns to the next.
   */
  static List<Effect> lastTurns(Run run) {
    StepPaths paths = StepPaths.of(run);
    Map<List<Object>, Effect> last = new LinkedHashMap<>();
    for (Effect call : run.effects()) {
      if (isModel(call)) {
        String step = isOfSession(call) ? paths.withinTurn(call.step()) : call.step();
        last.put(List.of(step, call.input().asObject().find("instructions")), call);
      }
    }
    return List.copyOf(last.values());
  }

  private static boolean isOfSession(Effect call) {
    return call.input().asObject().find("session").isPresent();
  }

  private static JsonObject conversation(Effect turn) {
    JsonObject request = turn.input().asObject();
    return Json.object()
        .with("step", turn.step())
        .with("model", turn.tool())
        .with("instructions", request.find("instructions").orElse(null))
        .with("omittedReplies", request.find("omittedReplies").orElse(null))
        .with("messages", messages(turn))
        .with("error", turn.failure().map(RunJson::failure).orElse(null));
  }

  private static List<JsonValue> messages(Effect turn) {
    Stream<JsonValue> reply =
        turn.output().stream()
            .flatMap(
                output ->
                    output instanceof JsonObject object
                        ? object.find("message").stream()
                        : Stream.empty());
    return Stream.concat(turn.input().asObject().get("messages").asList().stream(), reply)
        .map(
            message ->
                message instanceof JsonObject object
                    ? object.with("raw", null).with("format", null)
                    : message)
        .toList();
  }

  /**
   * The end of the conversation that led to a wait, with only what the user and the agent said. It
   * is the session's, or else that of the first agent of the step, or else of the run: an agent
   * that another has called takes its prompt from a model, and that must not pass for the user's
   * words.
   */
  static Optional<JsonObject> before(Run run, Wait wait) {
    List<Effect> all = lastTurns(run);
    return Stream.of(
            all.stream().filter(Conversations::isOfSession),
            all.stream().filter(turn -> turn.step().equals(wait.step())),
            all.stream())
        .flatMap(turns -> turns.limit(1))
        .findFirst()
        .map(Conversations::excerpt);
  }

  private static JsonObject excerpt(Effect turn) {
    List<JsonObject> said =
        messages(turn).stream()
            .filter(JsonObject.class::isInstance)
            .map(JsonValue::asObject)
            .filter(
                message ->
                    !textOf(message, "role").equals("tool") && !textOf(message, "text").isBlank())
            .toList();
    int omitted = Math.max(0, said.size() - MESSAGES_OF_A_WAIT);
    return Json.object()
        .with("step", turn.step())
        .with("omitted", omitted)
        .with("messages", said.stream().skip(omitted).map(Conversations::shortened).toList());
  }

  private static JsonObject shortened(JsonObject message) {
    String text = textOf(message, "text");
    boolean isLong = text.codePointCount(0, text.length()) > CHARACTERS_OF_A_MESSAGE;
    return Json.object()
        .with("role", textOf(message, "role"))
        .with(
            "text",
            isLong ? text.substring(0, text.offsetByCodePoints(0, CHARACTERS_OF_A_MESSAGE)) : text)
        .with("cut", isLong ? true : null);
  }

  /** A Java step can send a model any request, so a member may be of any type. */
  private static String textOf(JsonObject message, String member) {
    return message.members().get(member) instanceof JsonString text ? text.value() : "";
  }
}
