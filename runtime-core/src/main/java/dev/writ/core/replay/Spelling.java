package dev.writ.core.replay;

import dev.writ.core.expr.Spacing;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.plan.StepSpec;
import dev.writ.core.policy.Selector;
import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/**
 * Finds the texts of a manifest in which white space means nothing: its expressions, and the
 * sentences and rules of its contracts.
 */
final class Spelling {
  private static final Pattern SPACE = Pattern.compile("\\s+");

  private final BiFunction<Place, String, String> rewrite;

  /**
   * One such text.
   *
   * @param path names steps by id, and has no positions in lists
   * @param plain the text with standard white space
   */
  record Place(String path, String plain) {}

  /** The function is given each text as it is written, and returns what to put there. */
  private Spelling(BiFunction<Place, String, String> rewrite) {
    this.rewrite = rewrite;
  }

  /** The manifest with standard white space. */
  static JsonObject plain(JsonObject manifest) {
    return new Spelling((place, written) -> place.plain()).manifest(manifest);
  }

  static JsonValue plainContract(JsonValue contract) {
    return new Spelling((place, written) -> place.plain()).contract("", contract);
  }

  /** How a plan writes each text, those of its agents' and steps' contracts included. */
  static Map<Place, String> of(PlanValue plan) {
    Map<Place, String> texts = new HashMap<>();
    Spelling collector =
        new Spelling((place, written) -> texts.merge(place, written, (first, later) -> first));
    collector.manifest(plan.manifest());
    plan.signatures().forEach((name, used) -> collector.holder(name, used.about().traits()));
    return texts;
  }

  /**
   * A manifest in which each text that differs from a recorded one only in white space is that one.
   */
  static JsonObject like(JsonObject recorded, JsonObject manifest) {
    Map<Place, Set<String>> texts = new HashMap<>();
    new Spelling(
            (place, written) -> {
              texts.computeIfAbsent(place, unused -> new TreeSet<>()).add(written);
              return written;
            })
        .manifest(recorded);
    return new Spelling(
            (place, written) -> {
              Set<String> known = texts.getOrDefault(place, Set.of(written));
              return known.contains(written) ? written : known.iterator().next();
            })
        .manifest(manifest);
  }

  private JsonObject manifest(JsonObject manifest) {
    JsonValue result = holder("", flow("", manifest));
    result =
        member(
            result, "agents", all -> each(all, (name, agent) -> holder("agents." + name, agent)));
    return member(
            result,
            "verification",
            section ->
                member(
                    section,
                    "rules",
                    all ->
                        each(
                            all,
                            (id, rule) ->
                                member(rule, "that", that -> expressions("rules." + id, that)))))
        .asObject();
  }

  private JsonValue flow(String path, JsonValue flow) {
    return each(
        flow,
        (key, value) ->
            switch (key) {
              case "steps" ->
                  items(value, step -> step(path + "/" + step.asObject().get("id").asText(), step));
              case "outputs" -> templates(path + ".outputs", value);
              case "flows" -> each(value, (name, inner) -> flow(path + ":" + name, inner));
              case "policy" ->
                  each(value, (list, rules) -> items(rules, rule -> rule(path + "." + list, rule)));
              default -> value;
            });
  }

  private JsonValue rule(String path, JsonValue rule) {
    return member(
        member(rule, "when", when -> expressions(path, when)),
        Selector.PREFIX,
        prefix -> texts(path + ".prefix", prefix, Spelling::command));
  }

  private JsonValue step(String path, JsonValue step) {
    boolean asserts = step.asObject().find("uses").equals(Optional.of(Json.from(StepSpec.ASSERT)));
    return each(
        step,
        (key, value) -> {
          String here = path + "." + key;
          return switch (key) {
            case "when" -> expressions(here, value);
            case "with" -> asserts ? condition(here, value, "that") : templates(here, value);
            case "loop" -> condition(here, value, "while");
            case "route" -> member(value, "on", on -> expressions(here, on));
            case "foreach", "matrix", "remember", "compensate" -> templates(here, value);
            default -> value;
          };
        });
  }

  /** A mapping with one bare expression, whose other members may hold templates. */
  private JsonValue condition(String path, JsonValue mapping, String bare) {
    return each(
        mapping,
        (key, value) ->
            key.equals(bare)
                ? expressions(path + "." + key, value)
                : templates(path + "." + key, value));
  }

  private JsonValue holder(String path, JsonValue holder) {
    return member(holder, "contract", contract -> contract(path + ".contract", contract));
  }

  /** A scope holds paths and the evidence holds names, in which a space counts. */
  private JsonValue contract(String path, JsonValue contract) {
    return each(
        contract,
        (key, value) ->
            key.equals("scope") || key.equals("completion_evidence")
                ? value
                : texts(path + "." + key, value, Spelling::clause));
  }

  private static String clause(String text) {
    return text.startsWith(Selector.PREFIX + ":") ? command(text) : singleSpaced(text);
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
        ? items(value, item -> texts(path, item, plain))
        : each(value, (key, member) -> texts(path + "." + key, member, plain));
  }

  private static JsonValue member(JsonValue parent, String key, UnaryOperator<JsonValue> change) {
    return parent instanceof JsonObject object
        ? object.with(key, object.find(key).map(change).orElse(null))
        : parent;
  }

  private static JsonValue each(JsonValue parent, BiFunction<String, JsonValue, JsonValue> change) {
    if (!(parent instanceof JsonObject object)) {
      return parent;
    }
    Map<String, JsonValue> members = new HashMap<>(object.members());
    members.replaceAll(change);
    return JsonObject.of(members);
  }

  private static JsonValue items(JsonValue parent, UnaryOperator<JsonValue> change) {
    return parent instanceof JsonArray list
        ? JsonArray.of(list.items().stream().map(change).toList())
        : parent;
  }
}
