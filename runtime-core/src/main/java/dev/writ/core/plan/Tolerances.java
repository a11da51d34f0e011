package dev.writ.core.plan;

import dev.writ.core.document.Field;
import dev.writ.json.Json;
import dev.writ.json.JsonNumber;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The manifest's {@code replay}: how far another run may differ from this one. It is part of the
 * plan, and so of a run's first event.
 *
 * @param minClaimOverlap 1, unless the acceptability is {@code statistically_bounded}
 * @param environment the parts that are pinned
 */
public record Tolerances(
    Acceptability acceptability,
    Strictness strictness,
    BigDecimal minClaimOverlap,
    int maxContradictionDelta,
    List<String> environment) {
  private static final String OVERLAP = "minClaimOverlap";
  private static final String DELTA = "maxContradictionDelta";
  private static final JsonValue PRESET_OVERLAP = Json.from(new BigDecimal("0.8"));
  private static final JsonValue PRESET_DELTA = Json.from(0);

  /** What two runs must have in common. Each asks for less than the one before. */
  public enum Acceptability {
    EXACT_MATCH,
    INVARIANT_PRESERVING,
    STATISTICALLY_BOUNDED;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Whether two runs must have had the same setup, and whether they are judged at all. */
  public enum Strictness {
    STRICT,
    BOUNDED,
    OBSERVATIONAL
  }

  /** Those that a plan declares. */
  public static Tolerances of(PlanValue plan) {
    JsonObject replay = plan.section("replay");
    Acceptability acceptability =
        Acceptability.valueOf(constant(replay, "acceptability", Acceptability.EXACT_MATCH));
    return new Tolerances(
        acceptability,
        Strictness.valueOf(constant(replay, "strictness", Strictness.STRICT)),
        acceptability == Acceptability.STATISTICALLY_BOUNDED
            ? replay.find(OVERLAP).orElse(PRESET_OVERLAP).asNumber()
            : BigDecimal.ONE,
        replay.find(DELTA).orElse(PRESET_DELTA).asNumber().intValue(),
        replay.find("environment").map(JsonValue::asList).orElse(List.of()).stream()
            .map(JsonValue::asText)
            .toList());
  }

  private static String constant(JsonObject replay, String key, Enum<?> preset) {
    return replay
        .find(key)
        .map(word -> word.asText().toUpperCase(Locale.ROOT))
        .orElse(preset.name());
  }

  /** Checks the section, and gives its normal form. */
  static JsonObject read(Field replay) {
    replay.allow(List.of("acceptability", "strictness", OVERLAP, DELTA, "environment"));
    Optional<String> acceptability =
        replay
            .find("acceptability")
            .flatMap(
                word ->
                    Compiler.choice(
                        word, "exact_match", "invariant_preserving", "statistically_bounded"));
    if (!acceptability.equals(Optional.of("statistically_bounded"))) {
      Stream.of(OVERLAP, DELTA)
          .flatMap(key -> replay.find(key).stream())
          .forEach(
              bound ->
                  bound.report(
                      "Only 'acceptability: statistically_bounded' has this bound. Set that, or remove this."));
    }
    List<String> environment =
        replay.items("environment").stream()
            .flatMap(
                part ->
                    part.oneOf("part of the environment", Set.of("arch", "java", "os")).stream())
            .distinct()
            .sorted()
            .toList();
    return Json.object()
        .with("acceptability", acceptability.orElse(null))
        .with(
            "strictness",
            replay
                .find("strictness")
                .flatMap(word -> Compiler.choice(word, "strict", "bounded", "observational"))
                .orElse(null))
        .with(
            OVERLAP,
            replay
                .find(OVERLAP)
                .flatMap(Tolerances::share)
                .filter(share -> !share.equals(PRESET_OVERLAP))
                .orElse(null))
        .with(
            DELTA,
            replay
                .find(DELTA)
                .flatMap(most -> most.whole(0, 1_000_000))
                .map(Json::from)
                .filter(most -> !most.equals(PRESET_DELTA))
                .orElse(null))
        .with("environment", environment.isEmpty() ? null : environment);
  }

  private static Optional<JsonValue> share(Field field) {
    if (field.value() instanceof JsonNumber number
        && number.value().signum() >= 0
        && number.value().compareTo(BigDecimal.ONE) <= 0) {
      return Optional.of(number);
    }
    field.expected("a number from 0 to 1");
    return Optional.empty();
  }
}
