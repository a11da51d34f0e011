package dev.writ.core.replay;

import static dev.writ.core.json.JsonValues.mapItems;
import static dev.writ.core.json.JsonValues.mapMember;
import static dev.writ.core.json.JsonValues.mapMembers;

import dev.writ.core.expr.Spacing;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.plan.StepSpec;
import dev.writ.core.policy.Selector.Kind;
import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/**
 * Finds the texts of a manifest in which white space means nothing: its expressions, and the
 * sentences and rules of its contracts.
 */
final class Whitespace {
  private static final Pattern SPACE = Pattern.compile("\\s+");

  private static final Pattern ANY_SPACE = Pattern.compile("\\p{javaWhitespace}+");
  private static final Pattern BRACES = Pattern.compile("\\$\\{\\{|\\}\\}");

  /** A message cuts a long expression short, so only this much of one is looked for. */
  private static final int QUOTED = 24;

  private final BiFunction<Place, String, String> rewrite;

  /**
   * One such text.
   *
   * @param path names steps by id, and has no positions in lists
   * @param plain the text with standard white space
   */
  private record Place(String path, String plain) {}

  /** The function is given each text as it is written, and returns what to put there. */
  private Whitespace(BiFunction<Place, String, String> rewrite) {
    this.rewrite = rewrite;
  }

  /** The manifest with standard white space. */
  static JsonObject plain(JsonObject manifest) {
    return new Whitespace((place, written) -> place.plain()).manifest(manifest);
  }

  static JsonValue plainContract(JsonValue contract) {
    return new Whitespace((place, written) -> place.plain()).contract("", contract);
  }

  /**
   * A test of whether two messages are the same. Writ quotes a plan's texts in errors and refusals,
   * so messages may differ in white space if they quote a text that the plans space differently.
   */
  static BiPredicate<String, String> sameMessage(PlanValue first, PlanValue second) {
    Map<Place, String> others = of(second);
    Set<String> quotes = new HashSet<>();
    for (Map.Entry<Place, String> text : of(first).entrySet()) {
      if (!others.getOrDefault(text.getKey(), text.getValue()).equals(text.getValue())) {
        // In a template every other piece is an expression, and the rest is the user's own text.
        String[] pieces = BRACES.split(text.getValue(), -1);
        for (int i = pieces.length == 1 ? 0 : 1; i < pieces.length; i += 2) {
          String tight = tight(pieces[i]);
          quotes.add(tight.substring(0, Math.min(QUOTED, tight.length())));
        }
      }
    }
    return (one, other) ->
        one.equals(other)
            || (tight(one).equals(tight(other)) && quotes.stream().anyMatch(tight(one)::contains));
  }

  private static String tight(String text) {
    return ANY_SPACE.matcher(text).replaceAll("");
  }

  /** How a plan writes each text, those of its agents' and steps' contracts included. */
  private static Map<Place, String> of(PlanValue plan) {
    Map<Place, String> texts = new HashMap<>();
    Whitespace collector =
        new Whitespace((place, written) -> texts.merge(place, written, (first, later) -> first));
    collector.manifest(plan.manifest());
    plan.signatures().forEach((name, used) -> collector.holder(name, used.about().traits()));
    return texts;
  }

  /**
   * A manifest in which each text that differs from a recorded one only in white space is that one.
   */
  static JsonObject like(JsonObject recorded, JsonObject manifest) {
    Map<Place, Set<String>> texts = new HashMap<>();
    new Whitespace(
            (place, written) -> {
              texts.computeIfAbsent(place, unused -> new TreeSet<>()).add(written);
              return written;
            })
        .manifest(recorded);
    return new Whitespace(
            (place, written) -> {
              Set<String> known = texts.getOrDefault(place, Set.of(written));
              return known.contains(written) ? written : known.iterator().next();
            })
        .manifest(manifest);
  }

  private JsonObject manifest(JsonObject manifest) {
    JsonValue result = holder("", flow("", manifest));
    result = mapMember(result, "agents", all -> mapMembers(all, this::agent));
    UnaryOperator<JsonValue> rules = all -> mapMembers(all, this::verificationRule);
    return mapMember(result, "verification", part -> mapMember(part, "rules", rules)).asObject();
  }

  private JsonValue agent(String name, JsonValue agent) {
    return holder("agents." + name, agent);
  }

  private JsonValue verificationRule(String id, JsonValue rule) {
    return mapMember(rule, "that", that -> expressions("rules." + id, that));
  }

  private JsonValue flow(String path, JsonValue flow) {
    return mapMembers(
        flow,
        (key, value) ->
            switch (key) {
              case "steps" ->
                  mapItems(
                      value, step -> step(path + "/" + step.asObject().get("id").asText(), step));
              case "outputs" -> templates(path + ".outputs", value);
              case "flows" -> mapMembers(value, (name, inner) -> flow(path + ":" + name, inner));
              case "policy" ->
                  mapMembers(
                      value,
                      (list, rules) -> mapItems(rules, rule -> rule(path + "." + list, rule)));
              default -> value;
            });
  }

  private JsonValue rule(String path, JsonValue rule) {
    return mapMembers(
        rule,
        (key, value) ->
            switch (key) {
              case "when", "sum", "per" -> expressions(path, value);
              case "unless" -> mapMember(value, "where", where -> expressions(path, where));
              default ->
                  key.equals(Kind.PREFIX.key())
                      ? texts(path + ".prefix", value, Whitespace::command)
                      : value;
            });
  }

  private JsonValue step(String path, JsonValue step) {
    boolean asserts = step.asObject().find("uses").equals(Optional.of(Json.from(StepSpec.ASSERT)));
    return mapMembers(
        step,
        (key, value) -> {
          String here = path + "." + key;
          return switch (key) {
            case "when" -> expressions(here, value);
            case "with" -> asserts ? condition(here, value, "that") : templates(here, value);
            case "loop" -> condition(here, value, "while");
            case "route" -> mapMember(value, "on", on -> expressions(here, on));
            case "foreach", "matrix", "remember", "compensate" -> templates(here, value);
            default -> value;
          };
        });
  }

  /** A mapping with one bare expression, whose other members may hold templates. */
  private JsonValue condition(String path, JsonValue mapping, String bare) {
    return mapMembers(
        mapping,
        (key, value) ->
            key.equals(bare)
                ? expressions(path + "." + key, value)
                : templates(path + "." + key, value));
  }

  private JsonValue holder(String path, JsonValue holder) {
    return mapMember(holder, "contract", contract -> contract(path + ".contract", contract));
  }

  /** A scope holds paths and the evidence holds names, in which a space counts. */
  private JsonValue contract(String path, JsonValue contract) {
    return mapMembers(
        contract,
        (key, value) ->
            key.equals("scope") || key.equals("completion_evidence")
                ? value
                : texts(path + "." + key, value, Whitespace::clause));
  }

  private static String clause(String text) {
    return text.startsWith(Kind.PREFIX.key() + ":") ? command(text) : singleSpaced(text);
  }

  private static String singleSpaced(String text) {
    return SPACE.matcher(text.strip()).replaceAll(" ");
  }

  /** Quoting or an escape can make a space part of a word, so such a command stays as it is. */
  private static String command(String text) {
    return text.chars().anyMatch(letter -> "'\"\\".indexOf(letter) >= 0)
        ? text
        : singleSpaced(text);
  }

  private JsonValue expressions(String path, JsonValue value) {
    return texts(path, value, Spacing::ofExpression);
  }

  private JsonValue templates(String path, JsonValue value) {
    return texts(path, value, Spacing::ofTemplate);
  }

  private JsonValue texts(String path, JsonValue value, UnaryOperator<String> plain) {
    if (value instanceof JsonString text) {
      return new JsonString(
          rewrite.apply(new Place(path, plain.apply(text.value())), text.value()));
    }
    return value instanceof JsonArray
        ? mapItems(value, item -> texts(path, item, plain))
        : mapMembers(value, (key, member) -> texts(path + "." + key, member, plain));
  }
}
