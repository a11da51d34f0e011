package dev.writ.core.replay;

import dev.writ.core.json.Change;
import dev.writ.core.verify.Negations;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import dev.writ.verify.Claim;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.text.Normalizer;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a run claims. Two claims are one if their statements are, apart from case, spacing and a
 * full stop.
 */
final class Claims {
  private final SortedMap<String, Claim> byStatement = new TreeMap<>();

  Claims(Stream<JsonValue> outputs) {
    // Only the statement is read, since a run may have kept claims that verification found
    // malformed.
    for (JsonValue output : outputs.filter(Claim::occurIn).toList()) {
      for (JsonValue item : output.asObject().get("claims").asList()) {
        if (item instanceof JsonObject claim
            && claim.members().get("statement") instanceof JsonString statement) {
          byStatement.putIfAbsent(
              plain(statement.value()), Claim.of("claim", statement.value(), BigDecimal.ONE));
        }
      }
    }
  }

  private static String plain(String statement) {
    return Normalizer.normalize(statement, Normalizer.Form.NFKC)
        .toLowerCase(Locale.ROOT)
        .strip()
        .replaceAll("\\s+", " ")
        .replaceFirst("[.。]$", "");
  }

  boolean isEmpty() {
    return byStatement.isEmpty();
  }

  /**
   * A difference if the claims that both runs make are too small a share of those that either
   * makes.
   */
  Optional<Change> overlap(Claims second, BigDecimal least) {
    List<String> added = second.absentFrom(this);
    BigDecimal both = BigDecimal.valueOf((long) second.byStatement.size() - added.size());
    BigDecimal either = BigDecimal.valueOf((long) byStatement.size() + added.size());
    return both.compareTo(least.multiply(either)) >= 0
        ? Optional.empty()
        : Optional.of(
            new Change(
                "claims",
                Json.object().with("minOverlap", least).with("unshared", absentFrom(second)),
                Json.object()
                    .with("overlap", both.divide(either, 4, RoundingMode.DOWN))
                    .with("unshared", added)));
  }

  private List<String> absentFrom(Claims other) {
    return byStatement.entrySet().stream()
        .filter(claim -> !other.byStatement.containsKey(claim.getKey()))
        .map(claim -> claim.getValue().statement())
        .toList();
  }

  /**
   * A difference if too many more of the second run's claims are contradicted, by either run, than
   * of the first's by the first.
   */
  Optional<Change> contradictions(Claims second, int most) {
    List<String> before = contradictedBy(this);
    List<String> after = second.contradictedBy(this, second);
    int delta = after.size() - before.size();
    return delta <= most
        ? Optional.empty()
        : Optional.of(
            new Change(
                "contradictions",
                Json.object().with("maxDelta", most).with("statements", before),
                Json.object().with("delta", delta).with("statements", after)));
  }

  private List<String> contradictedBy(Claims... runs) {
    Map<String, List<Claim>> bySubject =
        Stream.of(runs)
            .flatMap(run -> run.byStatement.values().stream())
            .collect(Collectors.groupingBy(Negations::subject));
    return byStatement.values().stream()
        .filter(
            claim ->
                bySubject.getOrDefault(Negations.subject(claim), List.of()).stream()
                    .anyMatch(other -> Negations.contradict(claim, other)))
        .map(Claim::statement)
        .toList();
  }
}
