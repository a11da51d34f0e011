package dev.writ.core.event;

import static dev.writ.core.document.Errors.misuse;
import static java.util.Objects.requireNonNull;

import dev.writ.flow.Budget;
import dev.writ.json.JsonNumber;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Amounts of a budget's counters.
 *
 * @param estimated the counters whose amount is a guess
 */
public record Charge(Map<String, BigDecimal> amounts, Set<String> estimated) {
  public static final Charge NOTHING = new Charge(Map.of(), Set.of());

  /** These count the sending itself, so they are spent whatever comes of it. */
  private static final Set<String> CALLS =
      Set.of(Budget.TOOL_CALLS, Budget.MODEL_CALLS, Budget.TURNS);

  public Charge with(String counter, BigDecimal amount, boolean guess) {
    if (amount.signum() < 0) {
      throw misuse("A call cannot spend a negative amount of %s.", counter);
    }
    return overriddenBy(
        new Charge(
            Map.of(counter, new JsonNumber(amount).value()), guess ? Set.of(counter) : Set.of()));
  }

  public Charge without(String counter) {
    return only(name -> !name.equals(counter));
  }

  /** Whether this is a counter of which a dispatch can give some back. */
  public static boolean isReleasable(String counter) {
    return !CALLS.contains(counter);
  }

  public Charge overriddenBy(Charge other) {
    if (other.equals(NOTHING) || equals(NOTHING)) {
      return equals(NOTHING) ? other : this;
    }
    Map<String, BigDecimal> merged = new HashMap<>(amounts);
    merged.putAll(other.amounts);
    Set<String> guessed = new HashSet<>(estimated);
    guessed.removeAll(other.amounts.keySet());
    guessed.addAll(other.estimated);
    return new Charge(Collections.unmodifiableMap(merged), Collections.unmodifiableSet(guessed));
  }

  /**
   * The larger amount of each counter: a dispatch that was cut off has used at least what it named.
   */
  public Charge atLeast(Charge other) {
    return overriddenBy(
        other.only(
            counter ->
                requireNonNull(other.amounts.get(counter))
                        .compareTo(amounts.getOrDefault(counter, BigDecimal.ZERO))
                    > 0));
  }

  public Charge withoutCalls() {
    return only(Charge::isReleasable);
  }

  public Charge callsOnly() {
    return only(CALLS::contains);
  }

  /** The same amounts, for a dispatch that will never say what it really used. */
  public Charge guessed() {
    return new Charge(amounts, withoutCalls().amounts.keySet());
  }

  private Charge only(Predicate<String> kept) {
    return new Charge(
        amounts.keySet().stream()
            .filter(kept)
            .collect(Collectors.toUnmodifiableMap(counter -> counter, amounts::get)),
        estimated.stream().filter(kept).collect(Collectors.toUnmodifiableSet()));
  }
}
