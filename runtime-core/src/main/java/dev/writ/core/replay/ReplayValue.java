package dev.writ.core.replay;

import dev.writ.replay.Difference;
import dev.writ.replay.Replay;
import dev.writ.replay.Verdict;
import dev.writ.run.Effect;
import java.util.List;

/** What a replay or a comparison found. */
record ReplayValue(
    Verdict verdict, List<Difference> differences, List<String> warnings, List<Effect> effects)
    implements Replay {
  /** The most differences, and the most warnings about changes, that are listed. */
  static final int MAX_LISTED = 100;

  ReplayValue {
    differences = List.copyOf(differences);
    warnings = List.copyOf(warnings);
    effects = List.copyOf(effects);
  }

  static Verdict verdict(List<Difference> differences, boolean certifiable, List<String> warnings) {
    if (!differences.isEmpty()) {
      return Verdict.UNACCEPTABLE;
    } else if (!certifiable) {
      return Verdict.NON_CERTIFIABLE;
    }
    return warnings.isEmpty() ? Verdict.ACCEPTABLE : Verdict.ACCEPTABLE_WITH_WARNINGS;
  }

  /** The replays of a session's runs as one, with the worst of their verdicts. */
  static Replay together(List<Replay> parts) {
    if (parts.size() == 1) {
      return parts.get(0);
    }
    List<Difference> differences =
        parts.stream().flatMap(part -> part.differences().stream()).limit(MAX_LISTED).toList();
    List<String> warnings =
        parts.stream().flatMap(part -> part.warnings().stream()).distinct().toList();
    boolean certifiable =
        parts.stream().noneMatch(part -> part.verdict() == Verdict.NON_CERTIFIABLE);
    return new ReplayValue(
        verdict(differences, certifiable, warnings),
        differences,
        warnings,
        parts.stream().flatMap(part -> part.effects().stream()).toList());
  }
}
