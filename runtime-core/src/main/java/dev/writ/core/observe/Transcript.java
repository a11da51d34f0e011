package dev.writ.core.observe;

import dev.writ.core.event.Charge;
import dev.writ.core.event.Outcome;
import dev.writ.core.json.Payloads;
import dev.writ.error.ErrorCode;
import dev.writ.error.Problem;
import dev.writ.error.WritException;
import dev.writ.flow.Budget;
import dev.writ.flow.Limits;
import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import dev.writ.run.RunId;
import dev.writ.spi.TextFile;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One conversation in the form of OpenAI's chat messages.
 *
 * @param name its own id, or else its place in the file
 */
public record Transcript(String name, List<JsonObject> messages) {
  private static final int MAX_BYTES = 1 << 28;
  private static final List<String> ROLES =
      List.of("system", "developer", "user", "assistant", "tool", "function");
  private static final Map<String, String> TOKEN_COUNTERS =
      Map.of("prompt_tokens", Budget.INPUT_TOKENS, "completion_tokens", Budget.OUTPUT_TOKENS);

  /**
   * Reads JSON Lines of conversations, an array of them, or a single one. The whole file is checked
   * before any of it is used.
   */
  public static List<Transcript> read(Path file, Limits limits) {
    return parse(file.toString(), TextFile.read(file, MAX_BYTES, ErrorCode.INVALID_INPUT), limits);
  }

  public static List<Transcript> parse(String file, String text, Limits limits) {
    List<String> lines = text.lines().toList();
    List<Integer> filled =
        IntStream.range(0, lines.size()).filter(i -> !lines.get(i).isBlank()).boxed().toList();
    List<Transcript> all = new ArrayList<>();
    if (filled.size() > 1 && structure(lines.get(filled.get(0))).isPresent()) {
      for (int i : filled) {
        all.add(at(file, i + 1, "", () -> of(Json.parse(lines.get(i)), all.size() + 1, limits)));
      }
    } else {
      for (JsonValue item : at(file, 0, "", () -> conversations(Json.parse(text)))) {
        int number = all.size() + 1;
        all.add(at(file, 0, "conversation " + number, () -> of(item, number, limits)));
      }
    }
    return all;
  }

  /** A list is one conversation if it holds a message, and otherwise a list of conversations. */
  private static List<JsonValue> conversations(JsonValue whole) {
    return whole instanceof JsonArray list
            && list.items().stream().noneMatch(item -> has(item, "role"))
        ? list.items()
        : List.of(whole);
  }

  private static boolean has(JsonValue value, String member) {
    return value instanceof JsonObject object && object.find(member).isPresent();
  }

  /** The JSON object or array that a text is. */
  private static Optional<JsonValue> structure(String text) {
    try {
      return Optional.of(Json.parse(text)).filter(value -> value.depth() > 0);
    } catch (WritException e) {
      return Optional.empty();
    }
  }

  private static <T> T at(String file, int line, String path, Supplier<T> reader) {
    try {
      return reader.get();
    } catch (WritException e) {
      throw new WritException(
          ErrorCode.INVALID_INPUT,
          List.of(new Problem(file, line, Math.min(line, 1), path, e.failure().message())));
    }
  }

  private static Transcript of(JsonValue conversation, int number, Limits limits) {
    JsonObject fields =
        conversation instanceof JsonObject object
            ? object
            : Json.object().with("messages", conversation);
    if (!(fields.members().get("messages") instanceof JsonArray list)) {
      throw new WritException(
          ErrorCode.INVALID_INPUT,
          "Expected a conversation: a list of messages, or an object that has one as 'messages'.");
    }
    List<JsonObject> messages = new ArrayList<>();
    for (JsonValue item : list.items()) {
      try {
        JsonObject message = Payloads.within(limits, "It", item).asObject();
        if (!ROLES.contains(message.get("role").asText())) {
          // Its calls would otherwise go unjudged.
          throw new WritException(
              ErrorCode.INVALID_INPUT,
              "Expected one of the roles " + String.join(", ", ROLES) + ".");
        }
        for (JsonObject call : calls(message)) {
          Reports.checkName(text(call, "id"), function(call).get("name").asText());
        }
        calls(message).forEach(call -> Payloads.within(limits, "A call", arguments(call)));
        usage(message);
        messages.add(message);
      } catch (WritException e) {
        throw new WritException(
            e.code(), "Message " + (messages.size() + 1) + ": " + e.getMessage(), e);
      }
    }
    return new Transcript(
        text(fields, "id").isEmpty() ? "conversation-" + number : text(fields, "id"), messages);
  }

  /** An id that any change to the conversation, or to what it is judged by, changes too. */
  public RunId id(Object terms) {
    String digest = Json.from(List.of(name, messages, terms)).digest();
    String plain = name.replaceAll("[^A-Za-z0-9_.@+-]", "_").replaceFirst("^[^A-Za-z0-9]", "c$0");
    return RunId.of(
        plain.substring(0, Math.min(plain.length(), 100))
            + "-"
            + digest.substring(digest.length() - 12));
  }

  /** Reports the whole conversation. Its output is the last answer. */
  public void report(Reports reports) {
    // Providers repeat ids, so a result answers the first open call of its id in the last reply.
    Map<String, Deque<String>> open = new HashMap<>();
    JsonValue answer = JsonNull.NULL;
    int count = 0;
    for (JsonObject message : messages) {
      String role = text(message, "role");
      if (role.equals("assistant")) {
        open.clear();
        reports.spent(usage(message));
        answer = calls(message).isEmpty() ? content(message) : answer;
        for (JsonObject call : calls(message)) {

          String id = String.valueOf(++count);
          open.computeIfAbsent(text(call, "id"), unused -> new ArrayDeque<>()).add(id);
          reports.call(id, text(function(call), "name"), arguments(call));
        }
      } else if (role.equals("user") && reports.wantsUser()) {
        reports.user(words(message));
      } else if (role.equals("tool") || role.equals("function")) {
        Optional.ofNullable(open.get(text(message, "tool_call_id")))
            .map(Deque::poll)
            .ifPresent(id -> reports.outcome(id, Outcome.of(content(message))));
      }
    }
    reports.finish(answer instanceof JsonString said ? Json.object().with("text", said) : answer);
  }

  /** With the older single {@code function_call}. */
  private static List<JsonObject> calls(JsonObject message) {
    Stream<JsonValue> listed =
        present(message, "tool_calls").map(JsonValue::asList).orElse(List.of()).stream();
    return Stream.concat(listed, present(message, "function_call").stream())
        .map(JsonValue::asObject)
        .toList();
  }

  private static JsonObject function(JsonObject call) {
    return present(call, "function").or(() -> present(call, "custom")).orElse(call).asObject();
  }

  private static JsonValue arguments(JsonObject call) {
    JsonValue given =
        present(function(call), "arguments")
            .or(() -> present(function(call), "input"))
            .orElse(JsonObject.EMPTY);
    return given instanceof JsonString text && text.value().isBlank()
        ? JsonObject.EMPTY
        : decoded(given);
  }

  private static JsonValue content(JsonObject message) {
    JsonValue content = present(message, "content").orElse(Json.from(""));
    if (content instanceof JsonArray list
        && list.items().stream().allMatch(one -> has(one, "text"))) {
      Stream<String> parts = list.items().stream().map(part -> text(part.asObject(), "text"));
      return decoded(Json.from(parts.collect(Collectors.joining())));
    }
    return decoded(content);
  }

  /** The text of a message, without its images or other parts. */
  private static JsonValue words(JsonObject message) {
    JsonValue content = present(message, "content").orElse(Json.from(""));
    return content instanceof JsonArray parts
        ? Json.from(
            parts.items().stream()
                .filter(part -> has(part, "text"))
                .map(part -> text(part.asObject(), "text"))
                .toList())
        : content;
  }

  /** Text that is not a JSON object or array stays text. A rule that reads into it then denies. */
  private static JsonValue decoded(JsonValue value) {
    int nesting = Limits.defaults().nesting();
    return value instanceof JsonString text
        ? structure(text.value()).filter(parsed -> parsed.depth() <= nesting).orElse(value)
        : value;
  }

  private static Map<String, BigDecimal> usage(JsonObject message) {
    Map<String, BigDecimal> spent =
        new HashMap<>(Map.of(Budget.MODEL_CALLS, BigDecimal.ONE, Budget.TURNS, BigDecimal.ONE));
    JsonObject usage = present(message, "usage").orElse(JsonObject.EMPTY).asObject();
    for (Map.Entry<String, String> counter : TOKEN_COUNTERS.entrySet()) {
      BigDecimal tokens = present(usage, counter.getKey()).map(JsonValue::asNumber).orElse(null);
      if (tokens != null) {
        spent.putAll(Charge.NOTHING.with(counter.getValue(), tokens, false).amounts());
        spent.merge(Budget.TOKENS, tokens, BigDecimal::add);
      }
    }
    return spent;
  }

  private static Optional<JsonValue> present(JsonObject object, String member) {
    return object.find(member).filter(value -> value != JsonNull.NULL);
  }

  private static String text(JsonObject object, String member) {
    return present(object, member)
        .map(value -> value instanceof JsonString text ? text.value() : value.toString())
        .orElse("");
  }
}
