package dev.writ.mcp;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The headers in which a modern HTTP request repeats its tool's name, and the arguments whose
 * schema has {@code x-mcp-header}, so that a gateway can route it.
 */
final class Mirror {
  private static final String KEYWORD = "x-mcp-header";
  private static final Pattern TOKEN = Pattern.compile("[A-Za-z0-9!#$%&'*+.^_`|~-]+");
  private static final Pattern PLAIN = Pattern.compile("[!-~]([ -~]*[!-~])?");
  private static final Set<String> TYPES = Set.of("string", "integer", "boolean");

  /** The path of the argument that each header repeats. */
  private final Map<String, List<String>> paths = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  private Mirror() {}

  /**
   * Reads a tool's input schema.
   *
   * @throws WritException if an annotation is invalid, for which the protocol has a client drop it
   */
  static Mirror of(JsonObject schema) {
    Mirror mirror = new Mirror();
    mirror.collect(schema, List.of());
    return mirror;
  }

  private void collect(JsonObject schema, List<String> path) {
    if (schema.find(KEYWORD).isPresent()) {
      String header = Rpc.text(schema, KEYWORD).orElse("");
      if (path.isEmpty() || !TYPES.contains(Rpc.text(schema, "type").orElse(""))) {
        throw invalid(path, "is not on a string, integer or boolean property");
      } else if (!TOKEN.matcher(header).matches() || paths.put(header, path) != null) {
        throw invalid(path, "is not a valid and unique name for a header");
      }
    }
    if (isAnnotated(schema.with(KEYWORD, null).with("properties", null))) {
      throw invalid(path, "is reached by more than 'properties'");
    }
    JsonObject properties = Rpc.object(schema, "properties");
    for (String name : properties.members().keySet()) {
      collect(Rpc.object(properties, name), Stream.concat(path.stream(), Stream.of(name)).toList());
    }
  }

  private static boolean isAnnotated(JsonValue value) {
    if (value instanceof JsonObject schema) {
      return Rpc.text(schema, KEYWORD).isPresent()
          || schema.members().entrySet().stream()
              .anyMatch(
                  member ->
                      !Schemas.DATA.contains(member.getKey()) && isAnnotated(member.getValue()));
    }
    return value instanceof JsonArray list && list.items().stream().anyMatch(Mirror::isAnnotated);
  }

  private static WritException invalid(List<String> path, String fault) {
    return new WritException(
        ErrorCode.TOOL_FAILED,
        "An %s at '%s' in its schema %s.".formatted(KEYWORD, String.join(".", path), fault));
  }

  Map<String, String> headers(String tool, JsonValue arguments) {
    Map<String, String> headers = new HashMap<>(Map.of("Mcp-Name", encode(tool)));
    paths.forEach(
        (header, path) -> {
          JsonValue value = arguments;
          for (String name : path) {
            value = value instanceof JsonObject object ? object.members().get(name) : null;
          }
          if (value != null && value != JsonNull.NULL) {
            String text = value instanceof JsonString string ? string.value() : value.toString();
            headers.put("Mcp-Param-" + header, encode(text));
          }
        });
    return headers;
  }

  private static String encode(String text) {
    if (PLAIN.matcher(text).matches() && !(text.startsWith("=?base64?") && text.endsWith("?="))) {
      return text;
    }
    byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
    return "=?base64?" + Base64.getEncoder().encodeToString(bytes) + "?=";
  }
}
