package dev.writ.a2a;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.tool.ToolCall;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A task as the tools report it and the journal keeps it. One that is under way holds little more
 * than its id, so following it for long stores nothing twice.
 */
final class Snapshot {
  static final String WORKING = "working";
  static final String COMPLETED = "completed";
  static final String INPUT_REQUIRED = "input_required";
  static final String AUTH_REQUIRED = "auth_required";

  /** The members that a snapshot shares with the step's output. */
  static final JsonObject CONTENT =
      Json.parse(
              """
      {"task": {"type": "string", "minLength": 1, "description": "The remote task's id, if the agent made one."},
       "context": {"type": "string", "description": "Pass it to a later call to continue the conversation."},
       "text": {"type": "string"},
       "data": {"type": "array", "description": "The structured parts."},
       "files": {"type": "array", "items": {"type": "object", "additionalProperties": false, "required": ["name"], "properties": {
         "name": {"type": "string"}, "mediaType": {"type": "string"}, "url": {"type": "string"},
         "artifact": {"type": "string", "description": "The digest of the stored bytes."}}}}}
      """)
          .asObject();

  /** A person who reconciles a send needs to give only the task's id. */
  static final JsonObject SCHEMA =
      Json.parse(
              """
      {"type": "object", "additionalProperties": false,
       "if": {"required": ["state"], "properties": {"state": {"const": "completed"}}}, "else": {"required": ["task"]}}
      """)
          .asObject()
          .with(
              "properties",
              CONTENT
                  .with(
                      "state",
                      Map.of(
                          "enum",
                          List.of(
                              WORKING,
                              INPUT_REQUIRED,
                              AUTH_REQUIRED,
                              COMPLETED,
                              "failed",
                              "canceled",
                              "rejected")))
                  .with(
                      "question",
                      Map.of("type", "string", "description", "Identifies what the agent asks.")));

  private static final int MAX_FILES = 100;

  private Snapshot() {}

  static JsonObject working(String task) {
    return Json.object().with("task", task).with("state", WORKING);
  }

  /** Reads a task, and stores the files that it holds inline once it has completed. */
  static JsonObject ofTask(JsonValue task, ToolCall call) {
    JsonObject status = Wire.object(task, "status");
    String state = state(status);
    JsonObject snapshot =
        working(task.asObject().get("id").asText())
            .with("context", Wire.optional(task, "contextId"))
            .with("state", state);
    JsonObject said = Wire.object(status, "message");
    if (state.equals(COMPLETED)) {
      List<JsonValue> artifacts = Wire.list(task, "artifacts");
      return withFiles(
          withContent(snapshot, artifacts, said),
          artifacts.isEmpty() ? List.of(said) : artifacts,
          call);
    }
    return state.equals(WORKING)
        ? snapshot
        : withContent(snapshot, List.of(), said)
            .with("question", asks(state) ? question(status) : null);
  }

  /** Reads a message that an agent gave in place of a task. */
  static JsonObject ofMessage(JsonValue message, ToolCall call) {
    JsonObject snapshot =
        Json.object().with("state", COMPLETED).with("context", Wire.optional(message, "contextId"));
    return withFiles(withContent(snapshot, List.of(), message), List.of(message), call);
  }

  /** A state that the protocol does not know, or leaves unspecified, is taken as work under way. */
  static String state(JsonValue status) {
    return switch (Wire.text(status, "state")) {
      case "TASK_STATE_COMPLETED" -> COMPLETED;
      case "TASK_STATE_INPUT_REQUIRED" -> INPUT_REQUIRED;
      case "TASK_STATE_AUTH_REQUIRED" -> AUTH_REQUIRED;
      case "TASK_STATE_FAILED" -> "failed";
      case "TASK_STATE_CANCELED" -> "canceled";
      case "TASK_STATE_REJECTED" -> "rejected";
      default -> WORKING;
    };
  }

  static boolean asks(String state) {
    return state.equals(INPUT_REQUIRED) || state.equals(AUTH_REQUIRED);
  }

  /**
   * What tells one question from the next, or the empty text if the agent gives nothing that does.
   */
  static String question(JsonValue status) {
    String message = Wire.text(Wire.object(status, "message"), "messageId");
    return (message + " " + Wire.text(status, "timestamp")).strip();
  }

  /**
   * The text of a message or an artifact. Its parts may be the chunks of a stream, so nothing goes
   * between.
   */
  static String text(JsonValue holder) {
    return Wire.list(holder, "parts").stream()
        .map(part -> Wire.text(part, "text"))
        .collect(Collectors.joining());
  }

  private static JsonObject withContent(
      JsonObject snapshot, List<JsonValue> artifacts, JsonValue message) {
    String text =
        artifacts.stream()
            .map(Snapshot::text)
            .filter(each -> !each.isEmpty())
            .collect(Collectors.joining("\n\n"));
    List<JsonValue> data =
        (artifacts.isEmpty() ? List.of(message) : artifacts)
            .stream()
                .flatMap(holder -> Wire.list(holder, "parts").stream())
                .flatMap(part -> Wire.find(part, "data").stream())
                .toList();
    return snapshot.with("text", text.isEmpty() ? text(message) : text).with("data", data);
  }

  private static JsonObject withFiles(JsonObject snapshot, List<JsonValue> holders, ToolCall call) {
    List<JsonObject> files = new ArrayList<>();
    for (JsonValue holder : holders) {
      for (JsonValue part : Wire.list(holder, "parts")) {
        if (Wire.find(part, "raw").isEmpty() && Wire.optional(part, "url") == null) {
          continue;
        } else if (files.size() == MAX_FILES) {
          throw new WritException(
              ErrorCode.LIMIT_EXCEEDED, "It has more than " + MAX_FILES + " files.");
        }
        String name =
            Stream.of(
                    Wire.text(part, "filename"),
                    Wire.text(holder, "name"),
                    Wire.text(holder, "artifactId"))
                .filter(each -> !each.isEmpty())
                .findFirst()
                .orElse("file");
        files.add(
            Json.object()
                .with("name", name)
                .with("mediaType", Wire.optional(part, "mediaType"))
                .with("url", Wire.optional(part, "url"))
                .with(
                    "artifact",
                    Wire.find(part, "raw")
                        .map(raw -> call.artifact(name, decode(raw)))
                        .orElse(null)));
      }
    }
    return snapshot.with("files", files);
  }

  /** Protocol buffers' JSON allows either Base64 alphabet. */
  private static InputStream decode(JsonValue raw) {
    try {
      return new ByteArrayInputStream(
          Base64.getDecoder().decode(raw.asText().replace('-', '+').replace('_', '/')));
    } catch (IllegalArgumentException e) {
      throw new WritException(A2a.INCOMPATIBLE, "A file in it is not Base64.", e);
    }
  }
}
