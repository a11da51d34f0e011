package dev.writ.tool;

import static java.util.Objects.requireNonNull;

import dev.writ.json.JsonValue;

record ToolDescriptionValue(String name, String description, JsonValue input)
    implements ToolDescription {
  ToolDescriptionValue {
    requireNonNull(name, "name");
    requireNonNull(description, "description");
    requireNonNull(input, "input");
  }
}
