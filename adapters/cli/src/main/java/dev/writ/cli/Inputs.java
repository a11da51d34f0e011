package dev.writ.cli;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Budget;
import dev.writ.flow.Plan;
import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import dev.writ.spi.TextFile;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;

/** Reads the values on a command line: {@code --input NAME=VALUE} by its schema, and JSON. */
final class Inputs {
  private Inputs() {}

  /** Checked against the plan. Defaults are left out, so that a repair can change them. */
  static JsonObject checked(List<String> arguments, Plan plan) {
    JsonObject given = read(arguments, plan.inputs());
    plan.bind(given);
    return given;
  }

  /** Only the inputs that were given, not yet checked. */
  static JsonObject read(List<String> arguments, Map<String, JsonValue> schemas) {
    return read(
        "--input", "input", arguments, name -> schemas.getOrDefault(name, JsonObject.EMPTY));
  }

  /** The values of an option that takes {@code NAME=VALUE}. Messages call each by the noun. */
  static JsonObject read(
      String option, String noun, List<String> arguments, Function<String, JsonValue> schemas) {
    Map<String, JsonValue> given = new HashMap<>();
    for (String argument : arguments) {
      int equals = argument.indexOf('=');
      if (equals < 1) {
        throw new WritException(
            ErrorCode.INVALID_INPUT, option + " takes NAME=VALUE, not '" + argument + "'.");
      }
      String name = argument.substring(0, equals);
      Set<String> types = types(schemas.apply(name));
      String subject = "The " + noun + " '" + name + "'";
      if (given.put(
              name, value(subject, TextFile.withoutMark(argument.substring(equals + 1)), types))
          != null) {
        throw new WritException(
            ErrorCode.INVALID_INPUT,
            subject + " is given twice. Give it once; a list is written as JSON.");
      }
    }
    return JsonObject.of(given);
  }

  static JsonValue json(String option, String text) {
    try {
      return parse(text);
    } catch (WritException e) {
      throw new WritException(e.code(), option + " is not JSON. " + e.getMessage(), e);
    }
  }

  /** A shell's {@code $(cat FILE)} passes on the byte-order mark that an editor wrote. */
  private static JsonValue parse(String text) {
    return Json.parse(TextFile.withoutMark(text));
  }

  /** Limits that are written as {@code COUNTER=TOTAL}. */
  static Budget budget(List<String> limits) {
    Budget budget = Budget.unlimited();
    for (String limit : limits) {
      String[] parts = limit.split("=", 2);
      if (parts.length < 2 || parts[0].isEmpty()) {
        throw badLimit(limit, "Write COUNTER=TOTAL.");
      } else if (budget.limits().containsKey(parts[0])) {
        throw badLimit(limit, "Name each counter once.");
      } else if (parts[0].equals(Budget.TIME)) {
        try {
          budget = budget.time(Json.from(parts[1]).asDuration());
        } catch (WritException e) {
          throw badLimit(limit, "Give a duration, such as 30s or 1h30m.");
        }
      } else if (parts[1].matches("\\d+(\\.\\d+)?")) {
        budget = budget.limit(parts[0], new BigDecimal(parts[1]));
      } else {
        throw badLimit(limit, "Give a number, such as 100 or 2.50.");
      }
    }
    return budget;
  }

  private static WritException badLimit(String limit, String remedy) {
    return new WritException(
        ErrorCode.INVALID_INPUT, "Cannot set the limit '" + limit + "'. " + remedy);
  }

  /** The PEM text in a file. */
  static String keyFile(Path file) {
    return TextFile.read(file, 1 << 20, ErrorCode.INVALID_INPUT);
  }

  /**
   * Where the schema allows both, what is JSON of an allowed type is JSON, and the rest is text.
   */
  private static JsonValue value(String subject, String text, Set<String> types) {
    boolean mayBeText = types.contains("string");
    try {
      JsonValue value = parse(text);
      boolean fits = !(value instanceof JsonString) && types.contains(value.type());
      return mayBeText && !fits ? new JsonString(text) : value;
    } catch (WritException e) {
      if (mayBeText || types.isEmpty()) {
        return new JsonString(text);
      }
      throw new WritException(
          ErrorCode.INVALID_INPUT,
          "%s takes JSON of type %s, and '%s' is not JSON. %s"
              .formatted(subject, String.join(" or ", types), text, e.getMessage()),
          e);
    }
  }

  /** The JSON types that a schema names; none if it does not say. */
  private static Set<String> types(JsonValue schema) {
    Set<String> types = new TreeSet<>();
    if (schema instanceof JsonObject object) {
      items(object, "type").forEach(type -> types.add(type.asText().replace("integer", "number")));
      items(object, "enum").forEach(value -> types.add(value.type()));
      object.find("const").ifPresent(value -> types.add(value.type()));
      Stream.of("anyOf", "oneOf", "allOf")
          .flatMap(keyword -> items(object, keyword).stream())
          .forEach(part -> types.addAll(types(part)));
    }
    return types;
  }

  private static List<JsonValue> items(JsonObject schema, String keyword) {
    return schema
        .find(keyword)
        .map(value -> value instanceof JsonArray array ? array.items() : List.of(value))
        .orElse(List.of());
  }
}
