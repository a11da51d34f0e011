package dev.writ.core.state;

import static java.util.Objects.requireNonNull;

import dev.writ.core.event.CallEvent;
import dev.writ.core.event.CallId;
import dev.writ.core.event.JournalEvent;
import dev.writ.core.event.RunEvent;
import dev.writ.core.event.RunSetup;
import dev.writ.core.event.StepEvent;
import dev.writ.core.policy.LimitUse;
import dev.writ.core.policy.Ruling;
import dev.writ.spi.Meter;
import dev.writ.spi.Reservation;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What a run takes from the limits that span runs. After each event it works out what that event's
 * call counts for, and the difference is what the event's entry reserves or gives back.
 *
 * <p>A call that waits for a limit has a reservation in that limit's {@linkplain LimitUse#queue
 * queue}, dated by its place there. No later call may take the room that those before it need.
 */
public final class Reservations {
  private final RunSetup setup;
  private final Map<CallId, Holding> byCall = new HashMap<>();

  /** By step, the calls that are in a queue. */
  private final Map<String, Set<CallId>> queued = new HashMap<>();

  /** By the position of the event. */
  private final Map<Long, List<Reservation>> made = new HashMap<>();

  private final Map<Long, List<Meter.Bound>> bounds = new HashMap<>();

  /** By limit and key, what a dry run or a transcript counts for itself and not in the store. */
  private final Map<List<String>, BigDecimal> own = new HashMap<>();

  private final KeyClaims keys;
  private long lastChange;

  Reservations(RunSetup setup) {
    this.setup = setup;
    this.keys = new KeyClaims(setup);
  }

  /** Reserves the business keys that an event claims, and gives back those that it frees. */
  void followKeys(CallEvent event, CallState call, Calls calls, Instant time, long position) {
    // What may have happened already, as in the original of a restored store, cannot be refused.
    boolean goesOut = event instanceof CallEvent.Intent intent && !intent.process().isOriginal();
    for (Reservation claim : keys.follow(event, call, calls, time)) {
      lastChange = position;
      made.computeIfAbsent(position, unused -> new ArrayList<>()).add(claim);
      if (goesOut) {
        Meter meter = new Meter(setup.tenant(), claim.limit(), claim.key());
        bounds
            .computeIfAbsent(position, unused -> new ArrayList<>())
            .add(new Meter.Bound(meter, null, BigDecimal.ONE));
      }
    }
  }

  public KeyClaims keys() {
    return keys;
  }

  void follow(CallEvent event, CallState before, CallState after, Instant time, long position) {
    List<LimitUse> taken = List.of();
    if (event instanceof CallEvent.Intent intent) {
      taken = intent.limits();
    } else if (event instanceof CallEvent.Limited checked
        && checked.shared()
        && after.outcome() == null
        && after.authorization().ruling().decision() == Ruling.Decision.ALLOW) {
      taken = checked.limits();
    }
    if (!taken.isEmpty()
        || event instanceof CallEvent.Held
        || event instanceof CallEvent.Limited
        || byCall.containsKey(event.id())) {
      Holding holding = byCall.computeIfAbsent(event.id(), unused -> new Holding());
      holding.follow(event, before, time, setup.mode().dispatches());
      update(after, holding, position);
    }
    if (taken.isEmpty()) {
      return;
    }
    // One that is over has been approved as such.
    taken.stream()
        .filter(use -> use.needsRoom() && !use.isOver())
        .map(
            use ->
                new Meter.Bound(
                    new Meter(setup.tenant(), use.limit(), use.key()),
                    use.within() == null ? null : time.minus(use.within()),
                    use.max()))
        .forEach(bound -> bounds.computeIfAbsent(position, unused -> new ArrayList<>()).add(bound));
  }

  /** A call that is stuck for another reason keeps no room from others. It does keep its place. */
  void follow(JournalEvent event, Calls calls, long position) {
    if (queued.isEmpty()) {
      return;
    }
    Stream<CallState> stuck = Stream.empty();
    if (event instanceof RunEvent.Blocked) {
      stuck = queued.values().stream().flatMap(Set::stream).map(calls::get);
    } else if (event instanceof StepEvent about && queued.containsKey(about.step())) {
      stuck =
          queued.get(about.step()).stream()
              .map(calls::get)
              .filter(
                  call ->
                      event instanceof StepEvent.Ended
                          || (event instanceof StepEvent.Waiting
                              && call.phase() != CallState.Phase.HELD));
    }
    for (CallState call : stuck.toList()) {
      Holding holding = requireNonNull(byCall.get(call.id()));
      holding.leaveQueues();
      update(call, holding, position);
    }
  }

  private void update(CallState call, Holding holding, long position) {
    Map<Holding.Slot, BigDecimal> now = holding.workOut(call);
    Map<Holding.Slot, BigDecimal> changes = new HashMap<>(now);
    holding.amounts.forEach(
        (slot, amount) -> changes.merge(slot, amount.negate(), BigDecimal::add));
    changes.values().removeIf(amount -> amount.signum() == 0);
    holding.amounts = now;
    changes.forEach(
        (slot, amount) -> {
          lastChange = position;
          if (holding.shared) {
            made.computeIfAbsent(position, unused -> new ArrayList<>())
                .add(new Reservation(slot.limit(), slot.key(), slot.time(), amount));
          } else {
            own.merge(List.of(slot.limit(), slot.key()), amount, BigDecimal::add);
          }
        });
    Set<CallId> ofStep = queued.computeIfAbsent(call.id().step(), unused -> new HashSet<>());
    if (holding.isQueued()) {
      ofStep.add(call.id());
    } else {
      ofStep.remove(call.id());
    }
    queued.remove(call.id().step(), Set.of());
  }

  List<Reservation> madeAt(long position) {
    return made.getOrDefault(position, List.of());
  }

  List<Meter.Bound> boundsAt(long position) {
    return bounds.getOrDefault(position, List.of());
  }

  /** The position of the last event that took or gave back anything, or 0. */
  public long lastChange() {
    return lastChange;
  }

  /** What this run has counted against a limit, and the store does not know of. */
  public BigDecimal unshared(LimitUse use) {
    return own.getOrDefault(List.of(use.limit(), use.key()), BigDecimal.ZERO);
  }

  /** Whether a write's earlier dispatch still counts for that much, which its next takes over. */
  public boolean holds(CallState call, LimitUse use, Instant now) {
    return call.isWrite()
        && call.isUnknown()
        && holding(call.id()).stream()
            .flatMap(holding -> holding.amounts.entrySet().stream())
            .filter(
                held ->
                    held.getKey().limit().equals(use.limit())
                        && held.getKey().key().equals(use.key()))
            .filter(
                held ->
                    use.within() == null || held.getKey().time().isAfter(now.minus(use.within())))
            .anyMatch(held -> held.getValue().compareTo(use.amount()) >= 0);
  }

  /** Whether the call's last dispatch counts against a limit. */
  public boolean limits(CallState call) {
    return holding(call.id()).filter(holding -> holding.isLimited(call.dispatches())).isPresent();
  }

  /** The call's place in the queues of limits, once it has had to wait. */
  public Optional<Instant> place(CallId call) {
    return holding(call).map(holding -> holding.place);
  }

  /** Since when limits or pauses have kept the call from its next dispatch. */
  public Optional<Instant> heldSince(CallId call) {
    return holding(call).map(holding -> holding.heldSince);
  }

  private Optional<Holding> holding(CallId call) {
    return Optional.ofNullable(byCall.get(call));
  }
}
