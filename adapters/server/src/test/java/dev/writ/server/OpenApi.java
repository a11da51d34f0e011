package dev.writ.server;

import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.flow.Plan;
import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** The OpenAPI document, with its references followed. */
final class OpenApi {
  private static final JsonObject WRITTEN =
      Json.parse(new String(Console.resource("openapi.json").orElseThrow(), StandardCharsets.UTF_8))
          .asObject();
  private static final Map<JsonValue, Plan> CHECKERS = new ConcurrentHashMap<>();

  record Operation(String method, String path, JsonObject json) {
    JsonValue reply(int status) {
      JsonObject replies = json.get("responses").asObject();
      return schemaIn(replies.get(status < 400 ? String.valueOf(status) : "default"));
    }

    Optional<JsonObject> body() {
      return json.find("requestBody").map(OpenApi::schemaIn);
    }

    List<String> parameters(String where) {
      return json.find("parameters").map(JsonValue::asList).orElse(List.of()).stream()
          .map(JsonValue::asObject)
          .filter(parameter -> parameter.get("in").asText().equals(where))
          .map(parameter -> parameter.get("name").asText())
          .toList();
    }
  }

  static final List<Operation> OPERATIONS =
      resolve(WRITTEN.get("paths")).asObject().members().entrySet().stream()
          .flatMap(
              path ->
                  path.getValue().asObject().members().entrySet().stream()
                      .map(
                          method ->
                              new Operation(
                                  method.getKey().toUpperCase(Locale.ROOT),
                                  path.getKey(),
                                  method.getValue().asObject())))
          .toList();

  private OpenApi() {}

  private static JsonObject schemaIn(JsonValue message) {
    return message
        .asObject()
        .get("content")
        .asObject()
        .members()
        .values()
        .iterator()
        .next()
        .asObject()
        .get("schema")
        .asObject();
  }

  /** Also closes each object, so that a member which the document lacks is found. */
  private static JsonValue resolve(JsonValue value) {
    if (value instanceof JsonArray array) {
      return JsonArray.of(array.items().stream().map(OpenApi::resolve).toList());
    }
    if (!(value instanceof JsonObject object)) {
      return value;
    } else if (object.find("$ref").isPresent()) {
      JsonValue target = WRITTEN;
      for (String name : object.get("$ref").asText().substring(2).split("/")) {
        target = target.asObject().get(name);
      }
      return resolve(target);
    }
    Map<String, JsonValue> members = new HashMap<>();
    object.members().forEach((name, member) -> members.put(name, resolve(member)));
    return members.containsKey("properties")
        ? JsonObject.of(members).with("additionalProperties", false)
        : JsonObject.of(members);
  }

  static void check(String method, String url, int status, JsonValue reply) {
    OPERATIONS.stream()
        .filter(
            operation ->
                operation.method().equals(method)
                    && url.matches(operation.path().replaceAll("\\{\\w+}", "[^/?]+") + "(\\?.*)?"))
        .forEach(
            operation ->
                CHECKERS
                    .computeIfAbsent(operation.reply(status), OpenApi::checker)
                    .bind(Json.object().with("reply", reply)));
  }

  private static Plan checker(JsonValue schema) {
    try (Writ writ = Writ.builder().build()) {
      return writ.plan(
          Flow.builder("check")
              .input("reply", schema)
              .step("nothing", "value", step -> {})
              .build());
    }
  }
}
