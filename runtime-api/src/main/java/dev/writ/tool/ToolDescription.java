package dev.writ.tool;

import dev.writ.json.JsonValue;

/**
 * What a model needs to know to call a tool.
 *
 * @param name the name to call
 * @param description what the tool does; may be empty
 * @param input the JSON Schema of its input
 */
public record ToolDescription(String name, String description, JsonValue input) {}
