package dev.writ.http;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import dev.writ.policy.Secret;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Headers as a manifest writes them: each value is a text, a reference to a secret, or a list of
 * those to join. Immutable.
 */
public final class HeaderValues {
  /** With one of these, a GET could be a DELETE that no rule saw and that is freely repeated. */
  private static final Pattern OVERRIDE =
      Pattern.compile("x[-_]http[-_]method([-_]override)?|x[-_]method[-_]override");

  private final JsonObject headers;

  private HeaderValues(JsonObject headers) {
    this.headers = headers;
  }

  /**
   * Checks an object of names and values.
   *
   * @throws WritException if a name, text or reference cannot be used
   */
  public static HeaderValues of(JsonValue headers) {
    return new HeaderValues(normalise(headers));
  }

  /** The references among the values. */
  public List<Secret> secrets() {
    return references(headers).map(Secret::fromJson).toList();
  }

  /** The headers to send, by their names in lower case, given the value of each secret. */
  public Map<String, String> resolve(Function<Secret, String> secrets) {
    Map<String, String> resolved = new TreeMap<>();
    headers.members().forEach((name, value) -> resolved.put(name, join(value, secrets)));
    return Collections.unmodifiableMap(resolved);
  }

  /** The references that a step's {@code with} spells out. One with a template is data's choice. */
  static List<Secret> spelledOut(JsonValue with) {
    if (with instanceof JsonObject object
        && object.members().get("headers") instanceof JsonObject headers) {
      return references(headers)
          .filter(part -> !UrlResolver.isTemplate(part.toString()))
          .map(Secret::fromJson)
          .toList();
    }
    return List.of();
  }

  /** Puts names in lower case, and checks all but the secrets. */
  static JsonObject normalise(JsonValue headers) {
    Map<String, JsonValue> normal = new HashMap<>();
    headers
        .asObject()
        .members()
        .forEach(
            (name, value) -> {
              HttpRequest.checkHeader(name, join(value, secret -> ""));
              if (normal.put(name(name), value) != null) {
                throw new WritException(
                    ErrorCode.INVALID_INPUT, "The header " + name + " is given twice. Keep one.");
              }
            });
    return JsonObject.of(normal);
  }

  static String name(String name) {
    HttpRequest.checkHeader(name, "");
    String lower = name.toLowerCase(Locale.ROOT);
    if (OVERRIDE.matcher(lower).matches()) {
      throw new WritException(
          ErrorCode.INVALID_INPUT,
          "The header " + name + " would hide the real method from policy. Set 'method' instead.");
    }
    return lower;
  }

  static String join(JsonValue value, Function<Secret, String> secrets) {
    return parts(value).stream()
        .map(
            part ->
                part instanceof JsonString text
                    ? text.value()
                    : secrets.apply(Secret.fromJson(part)))
        .collect(Collectors.joining());
  }

  private static Stream<JsonValue> references(JsonObject headers) {
    return headers.members().values().stream()
        .flatMap(value -> parts(value).stream())
        .filter(JsonObject.class::isInstance);
  }

  private static List<JsonValue> parts(JsonValue value) {
    return value instanceof JsonArray list ? list.items() : List.of(value);
  }
}
