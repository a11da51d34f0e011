package dev.writ.core.plan;

import dev.writ.core.document.Field;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What a flow's {@code determinism} and {@code entropy} let a run draw on.
 *
 * @param budget the normal form of {@code entropy}
 */
public record Determinism(String level, JsonObject budget) {
  public static final String RANDOM = "random";
  public static final String DATA = "data";
  public static final String ORACLE = "oracle";
  public static final String PERSON = "person";

  static final String STRICT = "strict";
  private static final String BOUNDED = "bounded";
  private static final String PRESET = "probabilistic";
  private static final String UNCONSTRAINED = "unconstrained";
  private static final String ON_EXHAUSTION = "onExhaustion";
  private static final List<String> SOURCES = List.of(RANDOM, DATA, ORACLE, PERSON);

  static Determinism of(JsonObject manifest) {
    return new Determinism(
        manifest.find("determinism").map(JsonValue::asText).orElse(PRESET),
        manifest.find("entropy").orElse(JsonObject.EMPTY).asObject());
  }

  /** Checks the two keys, and gives them in normal form. */
  static JsonObject read(Field manifest) {
    Optional<String> level =
        manifest
            .find("determinism")
            .flatMap(field -> Compiler.choice(field, PRESET, STRICT, BOUNDED, UNCONSTRAINED));
    Field entropy = manifest.get("entropy", JsonObject.EMPTY);
    entropy.allow(Stream.concat(SOURCES.stream(), Stream.of(ON_EXHAUSTION)).toList());
    JsonObject budget = JsonObject.EMPTY;
    for (String source : SOURCES) {
      Optional<Field> limit = entropy.find(source);
      budget =
          budget.with(
              source, limit.flatMap(calls -> calls.whole(0, Integer.MAX_VALUE)).orElse(null));
      if (level.equals(Optional.of(UNCONSTRAINED))) {
        limit.ifPresent(
            field ->
                field.report(
                    "An unconstrained flow has no entropy budget. Remove this, or choose another determinism."));
      } else if (level.equals(Optional.of(STRICT)) && !source.equals(DATA)) {
        limit.ifPresent(
            field ->
                field.report(
                    "A strict flow draws only on data. Remove this, or make the flow bounded."));
      }
    }
    if (budget.members().isEmpty() && !Set.of(STRICT, BOUNDED).contains(level.orElse(PRESET))) {
      entropy
          .find(ON_EXHAUSTION)
          .ifPresent(
              field ->
                  field.report(
                      "Nothing is limited, so nothing can be exhausted. Give a source a limit."));
    }
    budget =
        budget.with(
            ON_EXHAUSTION,
            entropy
                .find(ON_EXHAUSTION)
                .flatMap(field -> Compiler.choice(field, "halt", "degrade", "mark"))
                .orElse(null));
    return Json.object()
        .with("determinism", level.orElse(null))
        .with("entropy", Compiler.unlessEmpty(budget));
  }

  /** How many calls may draw on a source. */
  public long limit(String source) {
    boolean closed = (level.equals(STRICT) || level.equals(BOUNDED)) && !source.equals(DATA);
    return budget.find(source).map(JsonValue::asLong).orElse(closed ? 0 : Long.MAX_VALUE);
  }

  /** Whether a call past its limit ends its step. Otherwise it is refused, or only marked. */
  public boolean halts() {
    return budget.find(ON_EXHAUSTION).isEmpty();
  }

  /** Whether a call past its limit goes ahead, at the price of a caveat. */
  public boolean marks() {
    return budget.find(ON_EXHAUSTION).equals(Optional.of(Json.from("mark")));
  }

  public boolean isUnconstrained() {
    return level.equals(UNCONSTRAINED);
  }
}
