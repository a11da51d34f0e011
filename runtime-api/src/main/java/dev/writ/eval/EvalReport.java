package dev.writ.eval;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.json.JsonObject;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * The result of an evaluation. Immutable. {@code toString()} sums it up in a few lines. <b>It shows
 * arguments and answers in the clear</b>, apart from declared secrets.
 */
@ImplementedByWrit
public interface EvalReport {
  /** Every trial: the first of each recording, then the second of each, and so on. */
  List<Trial> trials();

  /** How many trials had this outcome. */
  default long count(Trial.Outcome outcome) {
    return trials().stream().filter(trial -> trial.outcome() == outcome).count();
  }

  /** How many findings of this kind there are. */
  default long count(Finding.Kind kind) {
    return trials().stream()
        .flatMap(trial -> trial.findings().stream())
        .filter(finding -> finding.kind().equals(kind))
        .count();
  }

  /**
   * The share of all trials that were the same. Repeats of one recording are not independent, so
   * the interval counts each recording once.
   */
  Rate same();

  /** That share among the repeats of each recording. */
  Map<String, Rate> sameByRecording();

  /**
   * The sum of the {@linkplain Trial#usage usage} of the complete trials, for the counters that
   * each of them has.
   */
  Map<String, BigDecimal> usage();

  /** The same for those trials' recordings. */
  Map<String, BigDecimal> recordedUsage();

  /** What all model calls cost, those of judges too. It is empty if one of them had no price. */
  Optional<BigDecimal> cost();

  /**
   * The totals and every trial. Its members are {@code flow}, {@code models}, {@code outcomes},
   * {@code same}, {@code recordings}, {@code findings}, {@code sameWrites}, {@code verification},
   * {@code judges}, {@code usage}, {@code cost} and {@code trials}.
   */
  JsonObject toJson();

  /** One HTML page, which has no script and loads nothing. */
  String toHtml();

  /**
   * A share from 0 to 1, with its 95% Wilson interval.
   *
   * @param share what was observed
   * @param low the interval's lower end
   * @param high its upper end
   */
  record Rate(double share, double low, double high) {
    @Override
    public String toString() {
      return String.format(
          Locale.ROOT,
          "%.1f%% (95%% interval %.1f%% to %.1f%%)",
          100 * share,
          100 * low,
          100 * high);
    }
  }
}
