package dev.writ.core.plan;

import dev.writ.core.document.Field;
import dev.writ.core.document.Names;
import java.util.EnumMap;
import java.util.Map;

/**
 * What a flow's {@code determinism} and {@code entropy} let a run draw on.
 *
 * @param limits those that the flow declares, in calls
 */
public record Determinism(Level level, Map<Source, Integer> limits, OnExhaustion onExhaustion) {
  private static final String ON_EXHAUSTION = "onExhaustion";

  /** The flow's {@code determinism}. */
  public enum Level {
    STRICT,
    BOUNDED,
    PROBABILISTIC,
    UNCONSTRAINED;

    /** Whether a source other than data is closed unless the flow gives it a limit. */
    boolean closesSources() {
      return this == STRICT || this == BOUNDED;
    }
  }

  /** What a call's result can depend on. */
  public enum Source {
    RANDOM,
    DATA,
    ORACLE,
    PERSON
  }

  /** Whether a call past its limit ends its step, is refused, or goes ahead with a caveat. */
  public enum OnExhaustion {
    HALT,
    DEGRADE,
    MARK
  }

  static Determinism of(Stored manifest) {
    Stored entropy = manifest.section("entropy");
    Map<Source, Integer> limits = new EnumMap<>(Source.class);
    for (Source source : Source.values()) {
      entropy.findCount(Names.word(source)).ifPresent(calls -> limits.put(source, calls));
    }
    return new Determinism(
        manifest.choice("determinism", Level.PROBABILISTIC),
        Map.copyOf(limits),
        entropy.choice(ON_EXHAUSTION, OnExhaustion.HALT));
  }

  /** Checks the two keys, adds them to the manifest's normal form, and gives the level. */
  static Level read(Field manifest, NormalForm normal) {
    Level level = normal.choice("determinism", Level.PROBABILISTIC);
    Field entropy = manifest.section("entropy");
    NormalForm budget = NormalForm.of(entropy, "random", "data", "oracle", "person", ON_EXHAUSTION);
    for (Source source : Source.values()) {
      String key = Names.word(source);
      budget.optional(key, calls -> calls.whole(0, Integer.MAX_VALUE));
      if (level == Level.UNCONSTRAINED) {
        entropy.reportOn(
            key,
            "An unconstrained flow has no entropy budget. Remove this, or choose another determinism.");
      } else if (level == Level.STRICT && source != Source.DATA) {
        entropy.reportOn(
            key, "A strict flow draws only on data. Remove this, or make the flow bounded.");
      }
    }
    if (budget.toJson().members().isEmpty() && !level.closesSources()) {
      entropy.reportOn(
          ON_EXHAUSTION, "Nothing is limited, so nothing can be exhausted. Give a source a limit.");
    }
    budget.choice(ON_EXHAUSTION, OnExhaustion.HALT);
    normal.unlessEmpty("entropy", budget.toJson());
    return level;
  }

  /** How many calls may draw on a source. */
  public long limit(Source source) {
    Integer declared = limits.get(source);
    long preset = level.closesSources() && source != Source.DATA ? 0 : Long.MAX_VALUE;
    return declared == null ? preset : declared;
  }
}
