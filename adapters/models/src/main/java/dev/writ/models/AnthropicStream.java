package dev.writ.models;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Folds one stream of Anthropic's Messages API. */
final class AnthropicStream {
  private final ReplyBody events;
  private final Consumer<String> progress;
  private final Fragments fragments = new Fragments();
  private final ObjectNode message = Wire.object();
  private final SortedMap<Long, ObjectNode> blocks = new TreeMap<>();

  AnthropicStream(ReplyBody events, Consumer<String> progress) {
    this.events = events;
    this.progress = progress;
  }

  JsonNode fold() throws IOException {
    for (ObjectNode event = events.next(); event != null; event = events.next()) {
      long index = Wire.count(event.path("index"));
      switch (Wire.text(event.path("type"))) {
        case "message_start" -> update(message.withObject("/usage"), event.at("/message/usage"));
        case "content_block_start" -> {
          if (event.path("content_block") instanceof ObjectNode block) {
            blocks.put(index, block);
            progress.accept(Wire.text(block.path("text")));
          }
        }
        case "content_block_delta" -> extend(index, event.path("delta"));
        case "message_delta" -> {
          update(message, event.path("delta"));
          update(message.withObject("/usage"), event.path("usage"));
        }
        case "message_stop" -> {
          return finish();
        }
        default -> {}
      }
    }
    throw events.unfinished();
  }

  /** Counts are cumulative, so a later one replaces an earlier one. */
  private static void update(ObjectNode into, JsonNode from) {
    from.propertyStream()
        .filter(member -> !member.getValue().isNull())
        .forEach(member -> into.set(member.getKey(), member.getValue()));
  }

  private void extend(long index, JsonNode delta) throws IOException {
    ObjectNode block = blocks.get(index);
    if (block == null) {
      throw events.lost("continues a block that it never began.");
    }
    switch (Wire.text(delta.path("type"))) {
      case "text_delta" -> {
        fragments.append(block, "text", Wire.text(delta.path("text")));
        progress.accept(Wire.text(delta.path("text")));
      }
      case "thinking_delta" ->
          fragments.append(block, "thinking", Wire.text(delta.path("thinking")));
      case "signature_delta" -> block.put("signature", Wire.text(delta.path("signature")));
      case "input_json_delta" ->
          fragments.append(block, "input", Wire.text(delta.path("partial_json")));
      default -> {}
    }
  }

  /** Arguments that do not parse stay text, so that they are refused and never repaired. */
  private JsonNode finish() {
    fragments.join();
    for (ObjectNode block : blocks.values()) {
      if (block.path("input").isTextual()) {
        String text = block.path("input").textValue();
        Wire.arguments(text.isEmpty() ? "{}" : text).ifPresent(input -> block.set("input", input));
      }
    }
    message.putArray("content").addAll(blocks.values());
    return message;
  }
}
