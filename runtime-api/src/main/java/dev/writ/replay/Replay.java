package dev.writ.replay;

import dev.writ.run.Effect;
import java.util.List;

/** What a replay found. Immutable. */
public interface Replay {
  /** The judgement. */
  Verdict verdict();

  /** Where the replay first left the recording; empty if it never did. It stops there. */
  List<Difference> differences();

  /** What could not be compared, and what the recorded run does not prove. */
  List<String> warnings();

  /** The tool calls that the replay made and matched, with their recorded outcomes. */
  List<Effect> effects();
}
