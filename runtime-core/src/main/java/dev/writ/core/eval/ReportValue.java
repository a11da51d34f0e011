package dev.writ.core.eval;

import dev.writ.core.json.JsonValues;
import dev.writ.eval.EvalReport;
import dev.writ.eval.Trial;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The totals of an evaluation's trials.
 *
 * @param models the id of each of the flow's models, by name
 */
record ReportValue(
    String flow, Map<String, String> models, List<TrialValue> all, Optional<BigDecimal> cost)
    implements EvalReport {
  /** The 97.5th percentile of the normal distribution. */
  private static final double Z = 1.959964;

  private static final int SHOWN_FINDINGS = 20;

  @Override
  public List<Trial> trials() {
    return Collections.unmodifiableList(all);
  }

  @Override
  public Rate same() {
    return rate(all, all.stream().map(Trial::recording).distinct().count());
  }

  @Override
  public Map<String, Rate> sameByRecording() {
    Map<String, Rate> rates = new LinkedHashMap<>();
    byRecording().forEach((name, repeats) -> rates.put(name, rate(repeats, repeats.size())));
    return Collections.unmodifiableMap(rates);
  }

  Map<String, List<TrialValue>> byRecording() {
    return all.stream()
        .collect(Collectors.groupingBy(Trial::recording, LinkedHashMap::new, Collectors.toList()));
  }

  /** With Wilson's score interval for so many independent samples. */
  private static Rate rate(List<TrialValue> trials, long samples) {
    double share =
        (double) trials.stream().filter(trial -> trial.outcome() == Trial.Outcome.SAME).count()
            / trials.size();
    double weight = Z * Z / samples;
    double centre = (share + weight / 2) / (1 + weight);
    double margin = Math.sqrt(weight * share * (1 - share) + weight * weight / 4) / (1 + weight);
    return new Rate(share, share == 0 ? 0 : centre - margin, share == 1 ? 1 : centre + margin);
  }

  @Override
  public Map<String, BigDecimal> usage() {
    return total(Trial::usage);
  }

  @Override
  public Map<String, BigDecimal> recordedUsage() {
    return total(Trial::recordedUsage);
  }

  /** A counter that only some trials know is left out, or its sum would pass for the whole. */
  private Map<String, BigDecimal> total(Function<Trial, Map<String, BigDecimal>> side) {
    List<Map<String, BigDecimal>> each =
        all.stream()
            .filter(Trial::isComplete)
            .filter(trial -> !trial.usage().isEmpty() || !trial.recordedUsage().isEmpty())
            .map(side)
            .toList();
    Map<String, BigDecimal> sums = sum(each.stream());
    each.forEach(usage -> sums.keySet().retainAll(usage.keySet()));
    return sums;
  }

  private static Map<String, BigDecimal> sum(Stream<Map<String, BigDecimal>> amounts) {
    Map<String, BigDecimal> sums = new TreeMap<>();
    amounts.forEach(
        one -> one.forEach((name, amount) -> sums.merge(name, amount, BigDecimal::add)));
    return sums;
  }

  boolean isEstimated() {
    return all.stream().filter(Trial::isComplete).anyMatch(TrialValue::isEstimated);
  }

  Map<String, Long> findings() {
    return all.stream()
        .flatMap(trial -> trial.findings().stream())
        .collect(
            Collectors.groupingBy(
                finding -> finding.kind().name(), TreeMap::new, Collectors.counting()));
  }

  long sameWrites() {
    return all.stream()
        .flatMap(trial -> trial.toJson().find("sameWrites").stream())
        .mapToLong(JsonValue::asLong)
        .sum();
  }

  /** How often each result was a step's last, in the recordings or in the trials. */
  Map<String, BigDecimal> verification(String side) {
    return sum(
        all.stream()
            .map(
                trial ->
                    JsonValues.section(JsonValues.section(trial.toJson(), "verification"), side))
            .map(TrialValue::numbers));
  }

  /** How often each judge gave each result. */
  Map<String, Map<String, Long>> votes() {
    return all.stream()
        .flatMap(
            trial -> JsonValues.section(trial.toJson(), "judges").members().entrySet().stream())
        .collect(
            Collectors.groupingBy(
                Map.Entry::getKey,
                TreeMap::new,
                Collectors.groupingBy(vote -> vote.getValue().asText(), Collectors.counting())));
  }

  @Override
  public JsonObject toJson() {
    Map<String, Long> outcomes = new HashMap<>();
    Stream.of(Trial.Outcome.values())
        .forEach(outcome -> outcomes.put(outcome.toString(), count(outcome)));
    Map<String, JsonObject> rates = new HashMap<>();
    sameByRecording().forEach((name, rate) -> rates.put(name, json(rate)));
    return Json.object()
        .with("flow", flow)
        .with("models", models)
        .with("outcomes", outcomes)
        .with("same", json(same()))
        .with("recordings", rates)
        .with("findings", findings())
        .with("sameWrites", sameWrites())
        .with("judges", votes())
        .with(
            "verification",
            Json.object()
                .with(TrialValue.RECORDED, verification(TrialValue.RECORDED))
                .with(TrialValue.EVALUATED, verification(TrialValue.EVALUATED)))
        .with(
            "usage",
            Json.object()
                .with(TrialValue.RECORDED, recordedUsage())
                .with(TrialValue.EVALUATED, usage())
                .with("estimated", isEstimated()))
        .with("cost", cost.orElse(null))
        .with("trials", all);
  }

  private static JsonObject json(Rate rate) {
    Function<Double, BigDecimal> rounded =
        share -> BigDecimal.valueOf(share).setScale(6, RoundingMode.HALF_UP);
    return Json.object()
        .with("share", rounded.apply(rate.share()))
        .with("low", rounded.apply(rate.low()))
        .with("high", rounded.apply(rate.high()));
  }

  @Override
  public String toHtml() {
    return ReportPage.of(this);
  }

  String headline() {
    return "%s same, %s changed, %s inconclusive."
        .formatted(
            count(Trial.Outcome.SAME),
            count(Trial.Outcome.CHANGED),
            count(Trial.Outcome.INCONCLUSIVE));
  }

  static String plain(@Nullable BigDecimal amount) {
    return amount == null ? "unknown" : amount.stripTrailingZeros().toPlainString();
  }

  @Override
  public String toString() {
    List<String> lines = new ArrayList<>();
    lines.add("Trials of " + flow + ": " + headline());
    lines.add("Same: " + same());
    Map<String, BigDecimal> recorded = recordedUsage();
    usage()
        .forEach(
            (counter, amount) ->
                lines.add(
                    "%s: %s, recorded %s"
                        .formatted(counter, plain(amount), plain(recorded.get(counter)))));
    if (isEstimated()) {
      lines.add("Some of the tokens are estimates.");
    }
    cost.ifPresent(money -> lines.add("The evaluation cost " + plain(money) + "."));
    all.stream()
        .flatMap(trial -> trial.findings().stream().map(finding -> trial + ", " + finding))
        .limit(SHOWN_FINDINGS)
        .forEach(lines::add);
    long more = findings().values().stream().mapToLong(Long::longValue).sum() - SHOWN_FINDINGS;
    if (more > 0) {
      lines.add(
          "The JSON and the HTML page have " + more + " more. All findings by kind: " + findings());
    }
    return String.join("\n", lines);
  }
}
