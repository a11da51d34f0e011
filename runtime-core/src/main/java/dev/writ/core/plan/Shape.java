package dev.writ.core.plan;

import dev.writ.core.document.Document;
import dev.writ.core.document.Field;
import dev.writ.core.document.Names;
import dev.writ.core.expr.Expression;
import dev.writ.core.expr.Template;
import dev.writ.core.json.JsonPaths;
import dev.writ.core.json.JsonValues;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonBoolean;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonNumber;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What a JSON Schema plainly says about a value that is not known yet. Every keyword that this
 * ignores can only narrow a schema further, so whatever it rules out could never have fitted.
 */
record Shape(JsonObject schema) {
  static final Shape ANY = new Shape(JsonObject.EMPTY);

  /** Flows that hand on each other's outputs nest shapes, which must stay valid JSON values. */
  private static final int MAX_DEPTH = 256;

  static Shape of(JsonValue schema) {
    // Before draft 2019-09, a reference overrides the keywords beside it.
    return schema instanceof JsonObject object && object.find("$ref").isEmpty()
        ? new Shape(object)
        : ANY;
  }

  static Shape ofType(String type) {
    return new Shape(Json.object().with("type", type));
  }

  /** An object with these members and no others. */
  static Shape object(Map<String, Shape> members, Collection<String> required) {
    Map<String, JsonValue> properties = new HashMap<>();
    members.forEach(
        (name, member) ->
            properties.put(name, member.schema.depth() > MAX_DEPTH ? ANY.schema : member.schema));
    JsonObject closed = Json.object().with("type", "object").with("additionalProperties", false);
    return new Shape(closed.with("properties", properties).with("required", List.copyOf(required)));
  }

  /** A list of values of this shape. */
  Shape list() {
    return new Shape(ofType("array").schema.with("items", schema));
  }

  boolean saysNothing() {
    return schema.members().isEmpty();
  }

  /** Every value that fits, if the schema lists them. */
  Optional<List<JsonValue>> values() {
    if (schema.members().get("enum") instanceof JsonArray listed) {
      return Optional.of(listed.items());
    } else if (types().equals(List.of("boolean")) && schema.find("const").isEmpty()) {
      return Optional.of(List.of(Json.from(true), Json.from(false)));
    }
    return schema.find("const").map(List::of);
  }

  /** Whether a path could lead anywhere. */
  boolean mayHave(List<JsonValue> keys) {
    try {
      Document.of("", JsonObject.EMPTY)
          .check(ErrorCode.INVALID_USE, field -> follow(field, "", keys));
      return true;
    } catch (WritException e) {
      return false;
    }
  }

  /**
   * The shape at the end of a path, in which null is every item or member. A path that can never
   * lead anywhere is reported.
   */
  Shape follow(Field field, String root, List<JsonValue> keys) {
    Shape shape = this;
    String path = root;
    for (JsonValue key : keys) {
      if (shape.saysNothing()) {
        return ANY;
      } else if (key == JsonNull.NULL && shape.admits("object")) {
        shape =
            shape.admits("array") || !shape.properties().isEmpty()
                ? ANY
                : shape.rest("additionalProperties", "patternProperties");
        path += ".*";
      } else if (!shape.admits(key instanceof JsonString ? "object" : "array")) {
        field.report(
            "%s is declared as %s, so it has no %s."
                .formatted(
                    path,
                    String.join(" or ", shape.types()),
                    key == JsonNull.NULL ? "items" : Names.brief(key.toString())));
        return ANY;
      } else if (!(key instanceof JsonString name)) {
        shape = shape.item();
        path += key == JsonNull.NULL ? ".*" : "[" + key + "]";
      } else if (shape.isClosed() && !shape.properties().containsKey(name.value())) {
        field.unknown(path + " member", name.value(), shape.properties().keySet());
        return ANY;
      } else {
        shape = shape.member(name.value());
        path = JsonPaths.member(path, name.value());
      }
    }
    return shape;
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

  /** Whether the text is one whole template, which may give a value of any type. */
  static boolean mayBeAnything(JsonString text) {
    try {
      return Template.parse(text, Expression.MAX_NESTING).isExpression();
    } catch (WritException e) {
      // The template's own fault is reported already.
      return true;
    }
  }

  static boolean isWhole(JsonValue value) {
    return value instanceof JsonNumber number && number.value().scale() == 0;
  }

  boolean admits(String type) {
    List<String> types = types();
    return types.isEmpty() || types.contains(type);
  }

  List<String> types() {
    return texts("type");
  }

  private List<String> texts(String keyword) {
    return JsonValues.oneOrMany(schema, keyword).stream()
        .filter(JsonString.class::isInstance)
        .map(JsonValue::asText)
        .toList();
  }

  private boolean isClosed() {
    return schema.find("additionalProperties").equals(Optional.of(new JsonBoolean(false)))
        && schema.find("patternProperties").isEmpty();
  }

  private Map<String, JsonValue> properties() {
    return JsonValues.objectOrEmpty(schema, "properties").members();
  }

  private Shape member(String name) {
    JsonValue declared = properties().get(name);
    return declared != null ? of(declared) : rest("additionalProperties", "patternProperties");
  }

  Shape item() {
    return rest("items", "prefixItems");
  }

  /** The shape of what remains, unless another keyword may claim some of it first. */
  private Shape rest(String keyword, String unless) {
    return schema.find(unless).isPresent() ? ANY : schema.find(keyword).map(Shape::of).orElse(ANY);
  }
}
