package dev.writ.core.agent;

import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.util.Map;
import java.util.Optional;

/**
 * A schema as providers want it, with an object at its root. Any other value travels as its {@code
 * value}.
 */
record Boxed(JsonValue schema) {
  private static final String MEMBER = "value";

  private boolean isBoxed() {
    return !(schema instanceof JsonObject keywords
        && keywords.find("type").equals(Optional.of(Json.from("object"))));
  }

  JsonValue forModel() {
    return isBoxed() ? Schemas.around(MEMBER, schema, Map.of()) : schema;
  }

  JsonValue unbox(JsonValue fromModel) {
    return isBoxed() && fromModel instanceof JsonObject box
        ? box.find(MEMBER).orElse(box)
        : fromModel;
  }
}
