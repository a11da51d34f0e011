package dev.writ.core.decide;

import dev.writ.core.policy.Limit;
import dev.writ.core.policy.LimitUse;
import dev.writ.core.policy.Ruling;
import dev.writ.core.state.RunState;
import dev.writ.json.Json;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Where a call stands with what spans runs, as the store showed it just before the call could go
 * out.
 *
 * @param pause what holds the call, for people, or the empty string
 * @param unreadable denies if the amount or key of a limit cannot be worked out
 * @param keyTaken whether a relative of the run has claimed the call's business key
 * @param asOf the run's last change to its reservations that the store had then
 * @param place where the call is in the queues of limits, or would be
 * @param room when all the limits that it waits for should have room, if that is known
 */
public record Standing(
    String pause,
    Ruling unreadable,
    Map<Limit, LimitUse> limits,
    boolean keyTaken,
    long asOf,
    Instant place,
    @Nullable Instant room) {

  /** Of a call that no limit or pause is about. */
  public static final Standing FREE =
      new Standing("", Ruling.ALLOWED, Map.of(), false, 0, Instant.EPOCH, null);

  public List<LimitUse> uses() {
    return List.copyOf(limits.values());
  }

  /** Whether the run itself has taken or given back something that the store's figures lack. */
  public boolean isOutdatedIn(RunState state) {
    return (keyTaken || !limits.isEmpty()) && state.reservations().lastChange() != asOf;
  }

  boolean mustWait() {
    return limits.values().stream().anyMatch(LimitUse::waits);
  }

  /** What the limits say, apart from those that only make the call wait. */
  Ruling ruling() {
    return rulingOf(use -> use.isOver() && !use.waits());
  }

  /**
   * What they say about a call that is only reported. It cannot be held, so it is denied instead.
   */
  public Ruling rulingWithoutHolding() {
    return (pause.isEmpty() ? Ruling.ALLOWED : Ruling.deny(pause)).and(rulingOf(LimitUse::isOver));
  }

  private Ruling rulingOf(Predicate<LimitUse> objects) {
    return limits.entrySet().stream()
        .filter(one -> objects.test(one.getValue()))
        .map(one -> one.getKey().ruling())
        .reduce(unreadable, Ruling::and);
  }

  /**
   * A sentence for each of those limits, with its figures. They count other runs, so no model is
   * shown them.
   */
  String figures(Predicate<LimitUse> which) {
    return limits.values().stream()
        .filter(which)
        .map(
            use ->
                "Limit %s has %s of %s used%s, and this call needs %s."
                    .formatted(
                        use.limit(),
                        Json.from(use.used()),
                        Json.from(use.max()),
                        use.ahead().signum() == 0
                            ? ""
                            : ", earlier calls wait for " + Json.from(use.ahead()),
                        Json.from(use.amount())))
        .distinct()
        .collect(Collectors.joining(" "));
  }
}
