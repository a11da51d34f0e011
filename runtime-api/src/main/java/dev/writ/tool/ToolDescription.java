package dev.writ.tool;

import dev.writ.json.JsonValue;

/** What a model needs to know to call a tool. Immutable, and equal if its parts are. */
public sealed interface ToolDescription permits ToolDescriptionValue {
  /** A description of these parts. */
  static ToolDescription of(String name, String description, JsonValue input) {
    return new ToolDescriptionValue(name, description, input);
  }

  /** The name to call. */
  String name();

  /** What the tool does; may be empty. */
  String description();

  /** The JSON Schema of its input. */
  JsonValue input();
}
