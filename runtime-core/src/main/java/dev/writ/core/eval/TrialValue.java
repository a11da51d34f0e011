package dev.writ.core.eval;

import dev.writ.core.json.JsonValues;
import dev.writ.eval.Finding;
import dev.writ.eval.Trial;
import dev.writ.eval.Trial.Outcome;
import dev.writ.json.Json;
import dev.writ.json.JsonNumber;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A trial, held as the report's JSON has it, so that one which is resumed is like any other. */
record TrialValue(JsonObject toJson) implements Trial, Json.Convertible {
  static final String RECORDED = "recorded";
  static final String EVALUATED = "evaluated";

  /** The outcome follows from the findings, so nothing that has one passes as the same. */
  static TrialValue of(
      String recording, int repeat, List<FindingValue> findings, JsonObject details) {
    Outcome outcome =
        findings.stream().anyMatch(finding -> finding.kind().isChange())
            ? Outcome.CHANGED
            : findings.isEmpty() ? Outcome.SAME : Outcome.INCONCLUSIVE;
    return new TrialValue(
        details
            .with("recording", recording)
            .with("repeat", repeat)
            .with("outcome", outcome.toString())
            .with("findings", findings));
  }

  @Override
  public String recording() {
    return toJson.get("recording").asText();
  }

  @Override
  public int repeat() {
    return Math.toIntExact(toJson.get("repeat").asLong());
  }

  @Override
  public Outcome outcome() {
    return Outcome.valueOf(toJson.get("outcome").asText().toUpperCase(Locale.ROOT));
  }

  @Override
  public List<Finding> findings() {
    return JsonValues.items(toJson, "findings").stream()
        .<Finding>map(one -> new FindingValue(one.asObject()))
        .toList();
  }

  @Override
  public Map<String, BigDecimal> usage() {
    return numbers(usageOf(EVALUATED));
  }

  @Override
  public Map<String, BigDecimal> recordedUsage() {
    return numbers(usageOf(RECORDED));
  }

  boolean isEstimated() {
    return Stream.of(RECORDED, EVALUATED)
        .anyMatch(side -> usageOf(side).find("estimated").isPresent());
  }

  private JsonObject usageOf(String side) {
    return JsonValues.section(JsonValues.section(toJson, "usage"), side);
  }

  /** The members that are numbers. */
  static Map<String, BigDecimal> numbers(JsonObject object) {
    Map<String, BigDecimal> numbers = new TreeMap<>();
    object
        .members()
        .forEach(
            (name, value) -> {
              if (value instanceof JsonNumber number) {
                numbers.put(name, number.value());
              }
            });
    return Collections.unmodifiableMap(numbers);
  }

  /** What it and its judges cost, unless a model had no price. */
  Optional<BigDecimal> cost() {
    return toJson.find("cost").map(JsonValue::asNumber);
  }

  @Override
  public String toString() {
    return recording() + (repeat() == 1 ? "" : " #" + repeat()) + ": " + outcome();
  }
}
