package dev.writ.core.state;

import static java.util.Objects.requireNonNull;

import dev.writ.core.event.CallEvent;
import dev.writ.core.policy.LimitUse;
import dev.writ.core.policy.Ruling;
import dev.writ.tool.EffectKind;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What one call holds of the limits that span runs, as the fold of its events. */
final class Holding {

  /**
   * One meter at one time. What is given back is dated like what was taken, so both leave a window
   * together.
   */
  record Slot(String limit, String key, Instant time) {}

  private final Map<Integer, List<LimitUse>> byDispatch = new TreeMap<>();

  /** The dispatches that are known to have changed nothing. */
  private final Set<Integer> harmless = new HashSet<>();

  /** Of a call that is simulated or only reported, and so has no dispatch. */
  private Map<Slot, BigDecimal> undispatched = Map.of();

  private List<LimitUse> queued = List.of();

  /** Its place in any queue, which it keeps until it is sent. */
  @Nullable Instant place;

  @Nullable Instant heldSince;

  /** The amounts as they were last worked out. */
  Map<Slot, BigDecimal> amounts = Map.of();

  /** Whether the store counts them, and not only this run. */
  boolean shared = true;

  /** Takes in an event about the call, given the call before it. */
  void follow(CallEvent event, CallState before, Instant time, boolean dispatches) {
    if (event instanceof CallEvent.Held held) {
      queued = held.limits().stream().filter(LimitUse::waits).toList();
      place = held.place() == null ? place : held.place();
      heldSince = heldSince == null ? time : heldSince;
    } else if (event instanceof CallEvent.Intent intent) {
      byDispatch.put(intent.dispatch(), intent.limits());
      place = null;
      heldSince = null;
    } else if (event instanceof CallEvent.Limited checked && !dispatches) {
      undispatched = slots(checked.limits(), time, LimitUse::amount);
      shared = checked.shared();
    } else if (event instanceof CallEvent.Withdrawn withdrawn) {
      harmless.add(withdrawn.dispatch());
    } else if (event instanceof CallEvent.Reconciled finding && finding.outcome() == null) {
      IntStream.rangeClosed(1, before.dispatches())
          .filter(number -> before.dispatch(number).isUnresolved())
          .forEach(harmless::add);
    } else if (event instanceof CallEvent.Settled settled
        && before.isWrite()
        && !settled.outcome().mayHaveChanged()) {
      harmless.add(settled.dispatch());
    } else if (event instanceof CallEvent.Settled settled) {
      harmless.remove(settled.dispatch());
    }
    if (event instanceof CallEvent.Intent
        || event instanceof CallEvent.Settled
        || event instanceof CallEvent.WaitOpened
        || event instanceof CallEvent.Reconciled) {
      leaveQueues();
    }
  }

  void leaveQueues() {
    queued = List.of();
  }

  boolean isQueued() {
    return !queued.isEmpty();
  }

  boolean isLimited(int dispatch) {
    return !byDispatch.getOrDefault(dispatch, List.of()).isEmpty();
  }

  /** What the call counts for now. */
  Map<Slot, BigDecimal> workOut(CallState call) {
    Map<Slot, BigDecimal> all = new HashMap<>();
    boolean goesAhead =
        call.failure().isEmpty()
            && call.authorization().ruling().decision() == Ruling.Decision.ALLOW;
    if (goesAhead || call.output().isPresent()) {
      all.putAll(undispatched);
    }
    byDispatch.forEach(
        (number, uses) -> {
          Dispatch dispatch = call.dispatch(number);
          slots(uses, dispatch.intended(), use -> amount(call, number, use))
              .forEach((slot, amount) -> all.merge(slot, amount, BigDecimal::add));
        });
    queued.forEach(
        use -> all.put(new Slot(use.queue(), use.key(), requireNonNull(place)), use.amount()));
    return all;
  }

  private BigDecimal amount(CallState call, int number, LimitUse use) {
    if (!use.counter().isEmpty()) {
      return call.dispatch(number).charged().amounts().getOrDefault(use.counter(), BigDecimal.ZERO);
    } else if (call.kind() == EffectKind.READ || call.kind() == EffectKind.ONCE) {
      return harmless.contains(number) ? BigDecimal.ZERO : use.amount();
    }
    // A write that is safe to repeat happens once, so its newest dispatch stands for all of them.
    boolean isNewest =
        byDispatch.entrySet().stream()
            .noneMatch(
                other ->
                    other.getKey() > number
                        && other.getValue().stream().anyMatch(use::sharesMeterWith));
    return isNewest && !harmless.containsAll(byDispatch.keySet()) ? use.amount() : BigDecimal.ZERO;
  }

  /** Limits of one name share their meter, and a call is counted there once. */
  private static Map<Slot, BigDecimal> slots(
      List<LimitUse> uses, Instant time, Function<LimitUse, BigDecimal> amount) {
    return uses.stream()
        .collect(
            Collectors.toMap(
                use -> new Slot(use.limit(), use.key(), time), amount, BigDecimal::max));
  }
}
