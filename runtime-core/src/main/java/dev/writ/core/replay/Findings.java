package dev.writ.core.replay;

import dev.writ.replay.Difference;
import dev.writ.replay.Replay;
import dev.writ.replay.Verdict;
import dev.writ.run.Effect;
import java.util.List;

/** What a replay or a comparison found. */
record Findings(
    Verdict verdict, List<Difference> differences, List<String> warnings, List<Effect> effects)
    implements Replay {}
