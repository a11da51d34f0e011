package dev.writ.local;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.policy.Secret;
import dev.writ.tool.Access;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** An {@code env} mapping, whose values are texts or references to secrets. */
final class Variables {
  /** With these the loader runs other code in place of the granted executable's own. */
  private static final Pattern LOADER = Pattern.compile("LD_|DYLD_|GCONV_PATH$");

  private Variables() {}

  /** The {@code env} of an input, if it may be set. */
  static JsonObject authorise(JsonObject input) {
    JsonObject env = input.find("env").orElse(JsonObject.EMPTY).asObject();
    for (String name : env.members().keySet()) {
      if (LOADER.matcher(name).lookingAt()) {
        throw new WritException(
            ErrorCode.DENIED,
            "env may not set "
                + name
                + ", which makes the loader run code that was not granted. Grant a script that sets it.");
      }
    }
    return env;
  }

  /** The references in an input's {@code env}. As a step wrote it, any part may be a template. */
  static List<Secret> secrets(JsonValue with) {
    return with instanceof JsonObject input
            && input.find("env").orElse(null) instanceof JsonObject env
        ? env.members().values().stream()
            .filter(JsonObject.class::isInstance)
            .map(Secret::fromJson)
            .toList()
        : List.of();
  }

  /** The variables of a resolved input, with each secret's value in place of its reference. */
  static Map<String, String> values(JsonValue input, Access access) {
    Map<String, String> values = new TreeMap<>();
    input
        .asObject()
        .get("env")
        .asObject()
        .members()
        .forEach(
            (name, value) ->
                values.put(
                    name,
                    value instanceof JsonObject
                        ? access.secret(Secret.fromJson(value))
                        : value.asText()));
    return values;
  }
}
