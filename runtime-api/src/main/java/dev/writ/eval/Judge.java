package dev.writ.eval;

import dev.writ.run.Vote;

/** Judges what an evaluation cannot compare by itself, such as the wording of answers. */
@FunctionalInterface
public interface Judge {
  /**
   * Votes on a trial that ran to its end. A failure makes the trial changed. An escalation or an
   * exception leaves it inconclusive.
   */
  Vote judge(Episode recorded, Episode evaluated) throws Exception;
}
