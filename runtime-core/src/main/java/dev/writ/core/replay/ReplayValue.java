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
}
