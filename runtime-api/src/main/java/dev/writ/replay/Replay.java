package dev.writ.replay;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.run.Effect;
import java.util.List;

/** What a replay or a comparison found. Immutable. */
@ImplementedByWrit
public interface Replay {
  /** The judgement. */
  Verdict verdict();

  /**
   * Where the replay first left the recording, since it stops there, and then up to 100 changes
   * under which the recording no longer holds, such as a dropped need or another model. A
   * comparison lists up to 100 that its tolerances do not allow.
   */
  List<Difference> differences();

  /**
   * What could not be compared or was tolerated, and what the runs do not prove. A replay names
   * here, by its path, each other change to the manifest.
   */
  List<String> warnings();

  /**
   * The {@linkplain dev.writ.run.Run#effects effects} that the replay made and matched, with their
   * recorded outcomes; or those of the second run.
   */
  List<Effect> effects();
}
