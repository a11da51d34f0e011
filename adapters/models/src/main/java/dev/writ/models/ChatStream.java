package dev.writ.models;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Folds one Chat Completions stream. OpenAI numbers its calls and names each once, but compatible
 * servers repeat, blank or omit the index, the id and the name in every combination.
 */
final class ChatStream {
  private final ReplyBody events;
  private final Fragments fragments = new Fragments();
  private final ObjectNode message = Wire.object().put("role", "assistant").put("content", "");
  private final Map<Long, List<ObjectNode>> callsByIndex = new HashMap<>();
  private long lastIndex;

  ChatStream(ReplyBody events) {
    this.events = events;
  }

  JsonNode fold(Consumer<String> progress) throws IOException {
    ObjectNode document = Wire.object();
    ObjectNode choice = document.putArray("choices").addObject().set("message", message);
    for (ObjectNode chunk = events.next(); chunk != null; chunk = events.next()) {
      if (chunk.at("/choices/0/delta") instanceof ObjectNode delta) {
        delta.path("tool_calls").forEach(this::addToCall);
        String text = ChatProtocol.text(delta.path("content"));
        if (!text.isEmpty()) {
          fragments.append(message, "content", text);
          progress.accept(text);
        }
        merge(message, delta.remove(List.of("tool_calls", "content")));
      }
      String reason = Wire.text(chunk.at("/choices/0/finish_reason"));
      if (!reason.isEmpty() && !choice.has("finish_reason")) {
        choice.put("finish_reason", reason);
      }
      if (!chunk.path("usage").isEmpty()) {
        document.set("usage", chunk.get("usage"));
      }
    }
    // [DONE] proves nothing: a proxy adds it to a stream that broke upstream.
    if (!choice.has("finish_reason")) {
      throw events.unfinished();
    }
    fragments.join();
    if (message.has("tool_calls") && Wire.text(message.path("content")).isEmpty()) {
      message.putNull("content");
    }
    return document;
  }

  private void addToCall(JsonNode piece) {
    if (!(piece instanceof ObjectNode fragment)) {
      return;
    }
    long index = fragment.hasNonNull("index") ? Wire.count(fragment.path("index")) : lastIndex;
    List<ObjectNode> candidates = callsByIndex.computeIfAbsent(index, unused -> new ArrayList<>());
    ObjectNode call = continued(candidates, fragment);
    if (call == null) {
      if ((id(fragment) + name(fragment) + arguments(fragment)).isEmpty()) {
        return;
      }
      call =
          message.withArrayProperty("tool_calls").addObject().put("id", "").put("type", "function");
      candidates.add(call);
    }
    if (fragment.path("function") instanceof ObjectNode function) {
      function.put("arguments", arguments(fragment));
    }
    merge(call, fragment.without("index"));
    lastIndex = index;
  }

  /** The call that a fragment continues, or null if it begins one. */
  private @Nullable ObjectNode continued(List<ObjectNode> candidates, JsonNode fragment) {
    for (int i = candidates.size() - 1; i >= 0; i--) {
      ObjectNode call = candidates.get(i);
      if (id(fragment).isEmpty() || id(call).isEmpty() || id(call).equals(id(fragment))) {
        return namesAnother(fragment, call) ? null : call;
      }
    }
    return null;
  }

  /** Where index and id are the same, only a new name or a second object shows a second call. */
  private boolean namesAnother(JsonNode fragment, JsonNode call) {
    if (name(fragment).isEmpty() || name(call).isEmpty()) {
      return false;
    }
    if (!name(fragment).equals(name(call))) {
      return true;
    }
    if (!arguments(fragment).stripLeading().startsWith("{")) {
      return false;
    }
    fragments.join();
    return Wire.document(arguments(call)).isPresent();
  }

  /** Texts and lists grow. Of any other member, a vendor's own too, the first value stays. */
  private void merge(ObjectNode into, ObjectNode delta) {
    for (Map.Entry<String, JsonNode> member : delta.properties()) {
      String name = member.getKey();
      JsonNode value = member.getValue();
      JsonNode known = into.path(name);
      boolean vacant = Wire.isAbsent(known) || (known.isTextual() && known.textValue().isEmpty());
      if (value.isTextual() && isStreamed(name)) {
        fragments.append(into, name, value.textValue());
      } else if (value instanceof ObjectNode more && (vacant || known.isObject())) {
        merge(known instanceof ObjectNode object ? object : into.putObject(name), more);
      } else if (value instanceof ArrayNode more && known instanceof ArrayNode list) {
        list.addAll(more);
      } else if (vacant && !value.isNull()) {
        into.set(name, value);
      }
    }
  }

  private static boolean isStreamed(String member) {
    return member.equals("arguments") || member.equals("refusal") || member.startsWith("reasoning");
  }

  private static String id(JsonNode call) {
    return Wire.text(call.path("id"));
  }

  private static String name(JsonNode call) {
    return Wire.text(call.at("/function/name"));
  }

  private static String arguments(JsonNode call) {
    return Wire.argumentText(call.at("/function/arguments"));
  }
}
