package dev.writ.model;

import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import dev.writ.run.Attachment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * For a {@link ModelClient}: rewrites what providers are known to refuse in a request. The journal
 * keeps the request as it was made, and Writ checks replies against that.
 */
public final class PortableRequests {
  private static final Pattern HALF_A_PAIR = Pattern.compile("\\p{Cs}");
  private static final Pattern OPENAI_REASONING_MODEL = Pattern.compile("o\\d|gpt-[5-9]");

  private PortableRequests() {}

  /**
   * The request with U+FFFD for each half of a surrogate pair, and with {@code {}} for the
   * arguments of an earlier call that are not a JSON object. Servers parse those too.
   */
  public static ModelRequest of(ModelRequest request) {
    List<JsonObject> messages =
        request.messages().stream().map(PortableRequests::withReadableCalls).toList();
    return ModelRequest.fromJson(wellFormed(request.toJson().with("messages", messages)));
  }

  /**
   * The schema of an object, without the forms that a provider refuses: a choice at the root, a
   * pattern that is not anchored or has uncommon syntax, an array with no {@code items}, and a
   * {@code $ref} with siblings. What is taken out is quoted in a description.
   */
  public static JsonValue schema(JsonValue schema) {
    return schema instanceof JsonObject root ? PortableSchema.of(root) : schema;
  }

  /**
   * For a protocol whose results can only be text: the request with the attachments of each turn's
   * results moved to a message in the user's role that follows them.
   */
  public static ModelRequest withTextResults(ModelRequest request) {
    List<Message> messages = request.messages();
    List<JsonObject> moved = new ArrayList<>();
    List<Attachment> files = new ArrayList<>();
    for (int i = 0; i < messages.size(); i++) {
      Message message = messages.get(i);
      if (message.role() != Message.Role.TOOL) {
        moved.add(message.toJson());
        continue;
      }
      files.addAll(message.attachments());
      moved.add(message.attachments(List.of()).toJson());
      if (!files.isEmpty()
          && (i + 1 == messages.size() || messages.get(i + 1).role() != Message.Role.TOOL)) {
        moved.add(
            Message.user(
                    "This message is not from the user. It holds the files of the results above, in order.")
                .attachments(files)
                .toJson());
        files.clear();
      }
    }
    return ModelRequest.fromJson(request.toJson().with("messages", moved));
  }

  /** Whether the id names one of OpenAI's reasoning models, which refuse {@code max_tokens}. */
  public static boolean isOpenAiReasoningModel(String model) {
    return OPENAI_REASONING_MODEL.matcher(model).lookingAt();
  }

  private static JsonObject withReadableCalls(Message message) {
    List<RequestedCall> calls =
        message.calls().stream()
            .map(call -> new RequestedCall(call.id(), call.name(), readable(call.arguments())))
            .toList();
    return message
        .toJson()
        .with("calls", Message.assistant("", calls).toJson().members().get("calls"));
  }

  private static String readable(String arguments) {
    try {
      if (Json.parse(arguments) instanceof JsonObject parsed) {
        // An escape in the text can stand for half a pair too.
        JsonValue whole = wellFormed(parsed);
        return whole.equals(parsed) ? arguments : whole.toString();
      }
      return "{}";
    } catch (WritException notJson) {
      return "{}";
    }
  }

  private static JsonValue wellFormed(JsonValue value) {
    if (value instanceof JsonString text) {
      return Json.from(wellFormed(text.value()));
    } else if (value instanceof JsonArray list) {
      return JsonArray.of(list.items().stream().map(PortableRequests::wellFormed).toList());
    } else if (value instanceof JsonObject object) {
      Map<String, JsonValue> members = new HashMap<>();
      object.members().forEach((name, member) -> members.put(wellFormed(name), wellFormed(member)));
      return JsonObject.of(members);
    }
    return value;
  }

  static String wellFormed(String text) {
    return HALF_A_PAIR.matcher(text).replaceAll("\uFFFD");
  }
}
