package dev.writ.core.plan;

import dev.writ.core.document.Field;
import dev.writ.core.document.Names;
import dev.writ.core.expr.Expression;
import dev.writ.core.expr.Template;
import dev.writ.core.json.JsonPaths;
import dev.writ.error.WritException;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonBoolean;
import dev.writ.json.JsonNumber;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What a JSON Schema plainly says about a value that is not known yet. Every keyword that this
 * ignores can only narrow a schema further, so whatever it rules out could never have fitted.
 */
final class Shape {
  private static final Shape ANY = new Shape(JsonObject.EMPTY);

  private final JsonObject schema;

  private Shape(JsonObject schema) {
    this.schema = schema;
  }

  static Shape of(JsonValue schema) {
    // Before draft 2019-09, a reference overrides the keywords beside it.
    return schema instanceof JsonObject object && object.find("$ref").isEmpty()
        ? new Shape(object)
        : ANY;
  }

  /** Reports a path into a value of this shape that can never lead anywhere. */
  void checkPath(Field field, String root, List<JsonValue> keys) {
    Shape shape = this;
    String path = root;
    for (JsonValue key : keys) {
      if (shape == ANY) {
        return;
      } else if (!shape.admits(key instanceof JsonString ? "object" : "array")) {
        field.report(
            "%s is declared as %s, so it has no %s."
                .formatted(path, String.join(" or ", shape.types()), Names.brief(key.toString())));
        return;
      } else if (!(key instanceof JsonString name)) {
        shape = shape.item();
        path += "[" + key + "]";
      } else if (shape.isClosed() && !shape.properties().containsKey(name.value())) {
        field.unknown(path + " member", name.value(), shape.properties().keySet());
        return;
      } else {
        shape = shape.member(name.value());
        path = JsonPaths.member(path, name.value());
      }
    }
  }

  /** Reports what is wrong with a value as written, whatever its expressions turn out to be. */
  void checkValue(Field field) {
    JsonValue value = field.value();
    if (!admits(value.type()) && !(isWhole(value) && admits("integer"))) {
      mistyped(field);
    } else if (value instanceof JsonArray) {
      field.items().forEach(item()::checkValue);
    } else if (value instanceof JsonObject) {
      if (isClosed()) {
        field.allow(properties().keySet());
      }
      texts("required").forEach(field::require);
      field.members().forEach((name, member) -> member(name).checkValue(member));
    }
  }

  private void mistyped(Field field) {
    if (field.value() instanceof JsonString text && mayBeAnything(text)) {
      return;
    }
    if (admits("string")) {
      field.text();
    } else {
      field.expected("a value of type " + String.join(" or ", types()));
    }
  }

  private static boolean mayBeAnything(JsonString text) {
    try {
      return Template.parse(text, Expression.MAX_NESTING).isExpression();
    } catch (WritException e) {
      // The template's own fault is reported already.
      return true;
    }
  }

  private static boolean isWhole(JsonValue value) {
    return value instanceof JsonNumber number && number.value().scale() == 0;
  }

  private boolean admits(String type) {
    List<String> types = types();
    return types.isEmpty() || types.contains(type);
  }

  private List<String> types() {
    return texts("type");
  }

  private List<String> texts(String keyword) {
    return schema.find(keyword).stream()
        .flatMap(
            value -> value instanceof JsonArray list ? list.items().stream() : Stream.of(value))
        .filter(JsonString.class::isInstance)
        .map(JsonValue::asText)
        .toList();
  }

  private boolean isClosed() {
    return schema.find("additionalProperties").equals(Optional.of(new JsonBoolean(false)))
        && schema.find("patternProperties").isEmpty();
  }

  private Map<String, JsonValue> properties() {
    return schema.members().get("properties") instanceof JsonObject object
        ? object.members()
        : Map.of();
  }

  private Shape member(String name) {
    JsonValue declared = properties().get(name);
    return declared != null ? of(declared) : rest("additionalProperties", "patternProperties");
  }

  private Shape item() {
    return rest("items", "prefixItems");
  }

  /** The shape of what remains, unless another keyword may claim some of it first. */
  private Shape rest(String keyword, String unless) {
    return schema.find(unless).isPresent() ? ANY : schema.find(keyword).map(Shape::of).orElse(ANY);
  }
}
