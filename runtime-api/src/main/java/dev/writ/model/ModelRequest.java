package dev.writ.model;

import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.Attachment;
import dev.writ.tool.ToolDescription;
import java.util.AbstractList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What a model is asked, in no provider's form. Immutable. */
public final class ModelRequest {
  private final JsonObject json;

  private ModelRequest(JsonObject json) {
    this.json = json;
  }

  /** A request with no instructions or tools. */
  public static ModelRequest of(List<Message> messages, int maxOutputTokens) {
    return new ModelRequest(
        Json.object()
            .with("messages", JsonArray.of(messages.stream().map(Message::toJson).toList()))
            .with("maxOutputTokens", maxOutputTokens));
  }

  /** The request that {@link #toJson} wrote. */
  public static ModelRequest fromJson(JsonValue json) {
    return new ModelRequest(json.asObject());
  }

  /** The input of the model's effect, as the journal has it. */
  public JsonObject toJson() {
    return json;
  }

  /**
   * The conversation so far. The results of a turn's calls follow it, in the order of the calls.
   */
  public List<Message> messages() {
    List<JsonValue> messages = json.get("messages").asList();
    return new AbstractList<>() {
      @Override
      public Message get(int index) {
        return Message.fromJson(messages.get(index));
      }

      @Override
      public int size() {
        return messages.size();
      }
    };
  }

  /** The most that the reply may use, reasoning included. */
  public int maxOutputTokens() {
    return Math.toIntExact(json.get("maxOutputTokens").asLong());
  }

  /** The system prompt, or the empty string. */
  public String instructions() {
    return json.find("instructions").map(JsonValue::asText).orElse("");
  }

  /** A copy with a system prompt. */
  public ModelRequest instructions(String text) {
    return new ModelRequest(json.with("instructions", text.isEmpty() ? null : text));
  }

  /**
   * The tools that the model may call. Names match {@code [A-Za-z0-9_-]{1,64}}; inputs are objects.
   */
  public List<ToolDescription> tools() {
    return json.find("tools").map(JsonValue::asList).orElse(List.of()).stream()
        .map(JsonValue::asObject)
        .map(
            tool ->
                ToolDescription.of(
                    tool.get("name").asText(), tool.get("description").asText(), tool.get("input")))
        .toList();
  }

  /** A copy with tools. */
  public ModelRequest tools(List<ToolDescription> tools) {
    List<JsonObject> described =
        tools.stream()
            .map(
                tool ->
                    Json.object()
                        .with("name", tool.name())
                        .with("description", tool.description())
                        .with("input", tool.input()))
            .toList();
    return new ModelRequest(json.with("tools", tools.isEmpty() ? null : described));
  }

  /** The JSON Schema, of an object, that the final text should fit. Writ checks the text itself. */
  public Optional<JsonValue> output() {
    return json.find("output");
  }

  /** A copy with an output schema. */
  public ModelRequest output(JsonValue schema) {
    return new ModelRequest(json.with("output", schema));
  }

  /** How many earlier replies of the model have been left out of the messages to fit a window. */
  public int omittedReplies() {
    return json.find("omittedReplies").map(count -> Math.toIntExact(count.asLong())).orElse(0);
  }

  /** A copy with that number. */
  public ModelRequest omittedReplies(int count) {
    return new ModelRequest(json.with("omittedReplies", count == 0 ? null : count));
  }

  /** Whether this asks for a summary of the transcript in its one message, and not for a reply. */
  public boolean isCompaction() {
    return json.find("compaction").isPresent();
  }

  /**
   * The bytes of a message's attachment, in Base64. Only the request that a {@link ModelClient}
   * gets has them.
   */
  public String base64(Attachment file) {
    return json.get("files").asObject().get(file.artifact()).asText();
  }

  /** A copy with the bytes of its attachments, in Base64 by their digests. */
  public ModelRequest files(Map<String, String> base64) {
    return new ModelRequest(json.with("files", base64.isEmpty() ? null : base64));
  }
}
