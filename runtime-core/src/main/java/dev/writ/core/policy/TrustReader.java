package dev.writ.core.policy;

import dev.writ.core.document.Field;
import dev.writ.core.json.JsonValues;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Checks a policy's trust sets as written, and gives their normal form. */
record TrustReader(Declared declared) {
  static final Pattern NAME = Pattern.compile("[A-Za-z0-9_][A-Za-z0-9_.-]{0,127}");

  private static final Pattern VALUE =
      Pattern.compile("[^\\p{C}\\p{Z}](\\P{C}{0,1022}[^\\p{C}\\p{Z}])?");
  private static final String SOURCES =
      "a source: context.NAME, inputs.NAME, user, {values: [...]} or {tool: NAME, at: PATH}";

  JsonObject read(Field trust) {
    Map<String, JsonValue> sets = new HashMap<>();
    for (String name : trust.members().keySet()) {
      trust.key(name).text(NAME, "a name of up to 128 ASCII letters, digits, _ . and -");
      sets.put(name, Json.from(trust.items(name, this::source)));
    }
    return JsonObject.of(sets);
  }

  private Optional<JsonValue> source(Field source) {
    if (source.value() instanceof JsonString text) {
      return text.value().equals(TrustSet.USER) ? Optional.of(text) : given(source, text.value());
    } else if (source.has("values")) {
      source.allow("values");
      if (source.at("values").value().equals(Json.from(List.of()))) {
        source.at("values").expected("at least one value");
      }
      return Optional.of(Json.object().with("values", source.items("values", TrustReader::value)));
    } else if (source.value() instanceof JsonObject) {
      return Optional.of(results(source));
    }
    return source.expected(SOURCES);
  }

  private Optional<JsonValue> given(Field source, String text) {
    Optional<ValuePath> path =
        ValuePath.parse(text, Rule.CONTEXT, TrustSet.INPUTS)
            .filter(found -> !found.keys().isEmpty());
    if (path.isEmpty()) {
      return source.expected(SOURCES);
    }
    List<JsonValue> keys = path.get().asKeys();
    checkLeaf(
        source,
        path.get().root().equals(Rule.CONTEXT)
            ? declared.context(source, keys)
            : declared.inputs(source, keys));
    return Optional.of(source.value());
  }

  private static Optional<String> value(Field value) {
    Optional<String> text =
        value.text(VALUE, "a value with no surrounding space or invisible character");
    if (text.filter(glob -> glob.chars().allMatch(c -> c == '*')).isPresent()) {
      value.report(
          "This would trust nearly any word. Name what the values share, as in *@example.com.");
    }
    return text;
  }

  private JsonObject results(Field source) {
    source.allow("tool", "at", "values");
    Optional<String> tool =
        source
            .require("tool")
            .flatMap(name -> name.text(Selector.TAG, "the name of one tool, with no wildcard"));
    if (tool.filter(name -> name.startsWith("model:") || name.startsWith("writ.")).isPresent()) {
      source.reportOn(
          "tool", "A model's text vouches for nothing. Name a tool that looks the values up.");
    } else {
      tool.ifPresent(name -> declared.tool(source.at("tool"), name));
    }
    Optional<ValuePath> at =
        source
            .require("at")
            .flatMap(
                field ->
                    field
                        .text()
                        .flatMap(
                            text ->
                                ValuePath.parse(text, "output")
                                    .or(
                                        () ->
                                            field.expected(
                                                "a path into the result, such as output.*.email"))));
    at.ifPresent(
        path ->
            checkLeaf(
                source.at("at"), declared.output(source.at("at"), tool.orElse(""), path.asKeys())));
    return Json.object()
        .with("tool", tool.orElse(""))
        .with("at", at.map(ValuePath::toString).orElse(""));
  }

  private static void checkLeaf(Field field, JsonObject schema) {
    JsonObject item =
        RuleExpressions.types(schema).equals(Set.of("array"))
            ? JsonValues.objectOrEmpty(schema, "items")
            : schema;
    if (RuleExpressions.types(item).equals(Set.of("object"))) {
      field.report(
          "This is an object, and only texts and numbers can be trusted. Name one of its members.");
    }
  }
}
