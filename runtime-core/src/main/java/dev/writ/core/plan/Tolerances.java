package dev.writ.core.plan;

import dev.writ.core.document.Field;
import dev.writ.core.document.Names;
import dev.writ.json.Json;
import dev.writ.json.JsonNumber;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.Set;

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
  private static final JsonObject PRESETS =
      Json.object().with(OVERLAP, new BigDecimal("0.8")).with(DELTA, 0);

  /** What two runs must have in common. Each asks for less than the one before. */
  public enum Acceptability {
    EXACT_MATCH,
    INVARIANT_PRESERVING,
    STATISTICALLY_BOUNDED;

    @Override
    public String toString() {
      return Names.word(this);
    }
  }

  /** Whether two runs must have had the same setup, and whether they are judged at all. */
  public enum Strictness {
    STRICT,
    BOUNDED,
    OBSERVATIONAL
  }

  static Tolerances of(Stored replay) {
    Acceptability acceptability = replay.choice("acceptability", Acceptability.EXACT_MATCH);
    BigDecimal overlap = replay.json().find(OVERLAP).orElse(PRESETS.get(OVERLAP)).asNumber();
    return new Tolerances(
        acceptability,
        replay.choice("strictness", Strictness.STRICT),
        acceptability == Acceptability.STATISTICALLY_BOUNDED ? overlap : BigDecimal.ONE,
        replay.findCount(DELTA).orElse(0),
        replay.texts("environment"));
  }

  /** Checks the section, and gives its normal form. */
  static JsonObject read(Field replay) {
    NormalForm normal =
        NormalForm.of(replay, "acceptability", "strictness", OVERLAP, DELTA, "environment");
    Acceptability acceptability = normal.choice("acceptability", Acceptability.EXACT_MATCH);
    if (acceptability != Acceptability.STATISTICALLY_BOUNDED) {
      for (String bound : List.of(OVERLAP, DELTA)) {
        replay.reportOn(
            bound,
            "Only 'acceptability: statistically_bounded' has this bound. Set that, or remove this.");
      }
    }
    Set<String> parts = Set.of("arch", "java", "os");
    List<String> pinned =
        replay.items("environment", part -> part.oneOf("part of the environment", parts));
    normal.choice("strictness", Strictness.STRICT);
    return normal
        .optional(OVERLAP, Tolerances::share)
        .optional(DELTA, most -> most.whole(0, 1_000_000))
        .unlessEmpty("environment", pinned.stream().distinct().sorted().toList())
        .without(PRESETS)
        .toJson();
  }

  private static Optional<JsonValue> share(Field field) {
    return field.value() instanceof JsonNumber number
            && number.value().signum() >= 0
            && number.value().compareTo(BigDecimal.ONE) <= 0
        ? Optional.of(number)
        : field.expected("a number from 0 to 1");
  }
}
