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
    if (!isBoxed()) {
      return schema;
    }
    // References start from the root, so definitions move up to the new one.
    JsonValue definitions =
        schema instanceof JsonObject keywords ? keywords.find("$defs").orElse(null) : null;
    return Schemas.object(
            Map.of(MEMBER, definitions == null ? schema : schema.asObject().with("$defs", null)),
            MEMBER)
        .with("$defs", definitions);
  }

  JsonValue unbox(JsonValue fromModel) {
    return isBoxed() && fromModel instanceof JsonObject box
        ? box.find(MEMBER).orElse(box)
        : fromModel;
  }
}
