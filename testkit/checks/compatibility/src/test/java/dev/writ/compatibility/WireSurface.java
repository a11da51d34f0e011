package dev.writ.compatibility;

import dev.writ.core.event.EventCodec;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;

/** The names that scripts, HTTP clients and stored runs rely on. */
final class WireSurface {
  private static final Pattern CODE = Pattern.compile("new ErrorCode\\(\\s*\"(\\w+)\"");

  private WireSurface() {}

  /** Adapters keep codes of their own out of the Java API, so they are read from the sources. */
  static Surface errorCodes(List<Path> sources) throws IOException {
    Surface surface = new Surface();
    for (Path folder : sources) {
      try (Stream<Path> files = Files.walk(folder)) {
        for (Path file : files.filter(f -> f.toString().endsWith(".java")).toList()) {
          CODE.matcher(Files.readString(file))
              .results()
              .forEach(code -> surface.add(code.group(1)));
        }
      }
    }
    return surface;
  }

  static Surface events() {
    Surface surface = new Surface();
    EventCodec.types().forEach(surface::add);
    return surface;
  }

  static Surface commands(CommandLine root) {
    Surface surface = new Surface();
    command(root.getCommandSpec(), surface);
    return surface;
  }

  private static void command(CommandSpec command, Surface surface) {
    String subject = command.qualifiedName();
    surface.add(subject);
    for (ArgSpec argument : command.args()) {
      if (argument.inherited()) {
        continue;
      }
      List<String> names =
          argument instanceof OptionSpec option
              ? List.of(option.names())
              : List.of("argument " + ((PositionalParamSpec) argument).index());
      for (String name : names) {
        surface.promise(
            subject, name + (argument.isOption() && argument.arity().max() > 0 ? " VALUE" : ""));
        if (argument.type().isEnum()) {
          argument
              .completionCandidates()
              .forEach(choice -> surface.promise(subject, name + " " + choice));
        }
      }
      if (argument.required()) {
        surface.demand(subject, names.get(0));
      }
    }
    command.subcommands().values().forEach(sub -> command(sub.getCommandSpec(), surface));
  }

  /** The server's own tests hold this document against its routes and their replies. */
  static Surface routes(JsonObject openApi) {
    Surface surface = new Surface();
    members(openApi, "paths")
        .forEach(
            (path, methods) ->
                members(methods)
                    .forEach(
                        (method, route) ->
                            route(
                                method.toUpperCase(Locale.ROOT) + " " + path,
                                route,
                                openApi,
                                surface)));
    members(openApi, "components", "schemas")
        .forEach((name, schema) -> reply(name, schema, surface.add("schema " + name)));
    return surface;
  }

  private static void route(String subject, JsonValue route, JsonObject openApi, Surface surface) {
    Set<String> facts = surface.add(subject);
    route.asObject().find("x-role").ifPresent(role -> facts.add("role " + role.asText()));
    for (JsonValue given : items(route, "parameters")) {
      JsonObject parameter =
          given
              .asObject()
              .find("$ref")
              .map(ref -> members(openApi, "components", "parameters").get(last(ref)))
              .orElse(given)
              .asObject();
      String name = parameter.get("in").asText() + " " + parameter.get("name").asText();
      schema(name, parameter.get("schema"), facts::add, required -> {});
      if (parameter.find("required").equals(Optional.of(Json.from(true)))) {
        surface.demand(subject, name);
      }
    }
    members(route, "requestBody", "content")
        .values()
        .forEach(
            body ->
                schema(
                    "body",
                    body.asObject().get("schema"),
                    facts::add,
                    name -> surface.demand(subject, name)));
    members(route, "responses")
        .forEach(
            (status, response) ->
                members(response, "content")
                    .forEach(
                        (type, body) ->
                            reply(status + " " + type, Json.from(members(body, "schema")), facts)));
  }

  private static void reply(String name, JsonValue schema, Set<String> facts) {
    schema(name, schema, facts::add, required -> facts.add(required + " always"));
  }

  private static void schema(
      String name, JsonValue schema, Consumer<String> promise, Consumer<String> required) {
    if (!(schema instanceof JsonObject fields)) {
      return;
    }
    promise.accept(
        name
            + fields
                .find("$ref")
                .map(WireSurface::last)
                .or(() -> fields.find("type").map(type -> type.toString().replace("\"", "")))
                .map(type -> ": " + type)
                .orElse(""));
    items(fields, "enum").forEach(value -> promise.accept(name + " = " + value));
    items(fields, "required").forEach(member -> required.accept(name + "." + member.asText()));
    members(fields, "properties")
        .forEach((member, inner) -> schema(name + "." + member, inner, promise, required));
    fields.find("items").ifPresent(item -> schema(name + "[]", item, promise, required));
    fields
        .find("additionalProperties")
        .ifPresent(any -> schema(name + ".*", any, promise, required));
    Stream.of("allOf", "anyOf", "oneOf")
        .flatMap(key -> items(fields, key).stream())
        .forEach(part -> schema(name, part, promise, required));
  }

  private static String last(JsonValue reference) {
    return reference.asText().substring(reference.asText().lastIndexOf('/') + 1);
  }

  private static List<JsonValue> items(JsonValue object, String key) {
    return object.asObject().find(key).map(JsonValue::asList).orElse(List.of());
  }

  private static Map<String, JsonValue> members(JsonValue object, String... path) {
    Map<String, JsonValue> members = object.asObject().members();
    for (String key : path) {
      members = members.getOrDefault(key, Json.object()).asObject().members();
    }
    return members;
  }
}
