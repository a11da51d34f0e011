package dev.writ.eval;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.json.JsonObject;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** One run of the changed agent on one recording. Immutable. */
@ImplementedByWrit
public interface Trial {
  /** The counter of the seconds that models took to reply, beside those of a budget. */
  String MODEL_SECONDS = "modelSeconds";

  /** The id of the recorded run, session or transcript. */
  String recording();

  /** Which of that recording's trials it is, counted from 1. */
  int repeat();

  /** What its findings come to. */
  Outcome outcome();

  /** What differed, and then what could not be judged. */
  List<Finding> findings();

  /** Whether all of it was judged. A trial that changed may have stopped before further changes. */
  default boolean isComplete() {
    return findings().stream().allMatch(finding -> finding.kind().isChange());
  }

  /**
   * What its models used: {@code modelCalls}, {@code inputTokens}, {@code outputTokens}, {@code
   * tokens}, {@code money} and {@code modelSeconds}. A counter that is not known is left out.
   */
  Map<String, BigDecimal> usage();

  /** The same for the recording. */
  Map<String, BigDecimal> recordedUsage();

  /** The trial as the report's JSON has it. */
  JsonObject toJson();

  /** What a trial shows. */
  enum Outcome {
    /** It ran to its end, and there is no finding. */
    SAME,
    /** Something differed. */
    CHANGED,
    /** Nothing differed as far as it could be judged, and that was not all of it. */
    INCONCLUSIVE;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}
