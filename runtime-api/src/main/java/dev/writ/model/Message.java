package dev.writ.model;

import static java.util.Objects.requireNonNull;

import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.Attachment;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One message of a conversation. Immutable. */
public final class Message {
  private final JsonObject json;

  /** Who a message is from. */
  public enum Role {
    /** The person or program that prompts. */
    USER,
    /** The model. */
    ASSISTANT,
    /** The result of one call in the model's last message. */
    TOOL
  }

  private Message(JsonObject json) {
    this.json = json;
  }

  private static Message of(Role role, String text) {
    return new Message(
        Json.object()
            .with("role", role.name().toLowerCase(Locale.ROOT))
            .with("text", requireNonNull(text, "text")));
  }

  /** A prompt. */
  public static Message user(String text) {
    return of(Role.USER, text);
  }

  /** What a model said and asked for. */
  public static Message assistant(String text, List<RequestedCall> calls) {
    List<JsonObject> asked =
        calls.stream()
            .map(
                call ->
                    Json.object()
                        .with("id", call.id())
                        .with("name", call.name())
                        .with("arguments", call.arguments()))
            .toList();
    return new Message(of(Role.ASSISTANT, text).json.with("calls", calls.isEmpty() ? null : asked));
  }

  /** The result of a call, or the error that stands for it. */
  public static Message result(RequestedCall call, String text, boolean isError) {
    return new Message(
        of(Role.TOOL, text)
            .json
            .with("callId", call.id())
            .with("tool", call.name())
            .with("isError", isError ? true : null));
  }

  /** The message that {@link #toJson} wrote. */
  public static Message fromJson(JsonValue json) {
    return new Message(json.asObject());
  }

  /** The message as the journal has it. */
  public JsonObject toJson() {
    return json;
  }

  /** Who it is from. */
  public Role role() {
    return Role.valueOf(member("role").toUpperCase(Locale.ROOT));
  }

  /** Its text, without any reasoning; may be empty. */
  public String text() {
    return member("text");
  }

  /**
   * The pictures and PDF files of a prompt or a result. {@link ModelRequest#base64} gives a client
   * their bytes.
   */
  public List<Attachment> attachments() {
    return json.find("attachments")
        .map(
            all ->
                Attachment.in(all).stream()
                    .filter(file -> file.showsPicture() || file.showsPdf())
                    .toList())
        .orElse(List.of());
  }

  /**
   * A copy with these files. Those that no model can be shown stay too, for a later run's tools to
   * open.
   */
  public Message attachments(List<Attachment> files) {
    return new Message(
        json.with(
            "attachments",
            files.isEmpty() ? null : files.stream().map(Attachment::toJson).toList()));
  }

  /** The calls in a model's message. */
  public List<RequestedCall> calls() {
    return json.find("calls").map(JsonValue::asList).orElse(List.of()).stream()
        .map(JsonValue::asObject)
        .map(
            call ->
                new RequestedCall(
                    call.get("id").asText(),
                    call.get("name").asText(),
                    call.get("arguments").asText()))
        .toList();
  }

  /** The id of the call that a result answers. */
  public String callId() {
    return member("callId");
  }

  /** The name of the tool that a result is from. */
  public String tool() {
    return member("tool");
  }

  /** Whether a result is an error. */
  public boolean isError() {
    return json.find("isError").map(JsonValue::asBoolean).orElse(false);
  }

  /**
   * The provider's own form of a model's message, if it has one in that format. A client sends it
   * back as it is, and builds a message from the text and calls only when there is none.
   */
  public Optional<String> raw(String format) {
    return member("format").equals(format)
        ? json.find("raw").map(JsonValue::asText)
        : Optional.empty();
  }

  /**
   * A copy with the provider's own form. It is text, so that order and digits stay as they came.
   */
  public Message raw(String format, String text) {
    return new Message(json.with("format", format).with("raw", text));
  }

  private String member(String name) {
    return json.find(name).map(JsonValue::asText).orElse("");
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Message that && json.equals(that.json);
  }

  @Override
  public int hashCode() {
    return json.hashCode();
  }

  @Override
  public String toString() {
    return json.toString();
  }
}
