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
    // Only the statement is read, since the rest of a kept claim may be malformed.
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

  /** A difference if the share of their claims that both runs make is too small. */
  Optional<Change> overlap(Claims second, BigDecimal least) {
    List<String> added = second.absentFrom(this);
    BigDecimal both = BigDecimal.valueOf((long) second.byStatement.size() - added.size());
    BigDecimal either = BigDecimal.valueOf((long) byStatement.size() + added.size());
    if (both.compareTo(least.multiply(either)) >= 0) {
      return Optional.empty();
    }
    BigDecimal overlap = both.divide(either, 4, RoundingMode.DOWN);
    JsonObject wanted =
        Json.object().with("minOverlap", least).with("unshared", absentFrom(second));
    JsonObject found = Json.object().with("overlap", overlap).with("unshared", added);
    return Optional.of(new Change("claims", wanted, found));
  }

  private List<String> absentFrom(Claims other) {
    return byStatement.entrySet().stream()
        .filter(claim -> !other.byStatement.containsKey(claim.getKey()))
        .map(claim -> claim.getValue().statement())
        .toList();
  }

  /**
   * A difference if the second run has too many more contradicted claims than the first. Its claims
   * are held against those of both runs, and the first run's only against its own.
   */
  Optional<Change> contradictions(Claims second, int most) {
    List<String> before = contradictedBy(this);
    List<String> after = second.contradictedBy(this, second);
    int delta = after.size() - before.size();
    JsonObject wanted = Json.object().with("maxDelta", most).with("statements", before);
    JsonObject found = Json.object().with("delta", delta).with("statements", after);
    return Optional.of(new Change("contradictions", wanted, found)).filter(unused -> delta > most);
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
