package dev.writ.core.state;

import dev.writ.core.event.Charge;
import dev.writ.core.event.RunEvent;
import dev.writ.core.event.RunSetup;
import dev.writ.core.event.StepEvent;
import dev.writ.flow.Budget;
import dev.writ.json.Json;
import dev.writ.json.JsonNumber;
import dev.writ.json.JsonValue;
import dev.writ.run.RunStatus;
import dev.writ.run.Wait;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A run's budget as a fold: its limits, and the sum of what every dispatch counts for. An intent
 * reserves and an outcome settles, so a reservation outlives a crash, and one that never settles
 * stays charged. A derived run begins where its source ended.
 */
public final class Spending {
  private final Waits waits;
  private final boolean reusesStepsForFree;
  private final Map<String, BigDecimal> limits;
  private final Map<String, BigDecimal> inherited;
  private final Map<String, BigDecimal> spent;
  private final Map<String, String> waitByCounter = new HashMap<>();
  private final Set<JsonValue> raises = new HashSet<>();
  private @Nullable Instant lastEvent;

  /** A counter of which too little is left. */
  public record Shortfall(String counter, BigDecimal limit, BigDecimal spent, BigDecimal needed) {}

  Spending(RunSetup setup, Waits waits) {
    this.waits = waits;
    this.reusesStepsForFree = setup.behaviour().reusesStepsForFree();
    this.inherited = setup.lineage().spent().amounts();
    this.spent = new TreeMap<>(inherited);
    this.limits = new TreeMap<>(setup.plan().budget().limits());
    limits.putAll(setup.lineage().raised());
  }

  /** Counts the time since the last event if a step was executing all along. */
  void tick(Instant time, boolean wasExecuting) {
    if (wasExecuting) {
      add(Budget.TIME, secondsUntil(time));
    }
    lastEvent = time;
  }

  private BigDecimal secondsUntil(Instant time) {
    return lastEvent == null
        ? BigDecimal.ZERO
        : BigDecimal.valueOf(Math.max(0, Duration.between(lastEvent, time).toMillis()), 3);
  }

  /**
   * Whether a step's first event counts against the budget. A skip does not, nor a step's attempts.
   */
  public boolean counts(StepState step, StepEvent first) {
    return !step.isAttempt()
        && !step.spec().isFinal()
        && !(reusesStepsForFree && first.notes().reuse() != null)
        && !(first instanceof StepEvent.Ended end && end.status() == RunStatus.SKIPPED);
  }

  void replace(List<Dispatch> before, List<Dispatch> after) {
    before.forEach(
        dispatch ->
            dispatch
                .charged()
                .amounts()
                .forEach((counter, amount) -> add(counter, amount.negate())));
    after.forEach(dispatch -> dispatch.charged().amounts().forEach(this::add));
  }

  void add(String counter, BigDecimal amount) {
    spent.merge(counter, amount, BigDecimal::add);
  }

  void apply(RunEvent event) {
    if (event instanceof RunEvent.BudgetExhausted lack) {
      waitByCounter.put(lack.counter(), lack.waitId());
      waits.add(
          new WaitState(
              lack.waitId(), Wait.Kind.BUDGET, lack.step(), null, lack.reason(), null, null));
    } else if (event instanceof RunEvent.Queued queued) {
      spent.computeIfPresent(
          Budget.TIME,
          (counter, seconds) ->
              seconds.subtract(BigDecimal.valueOf(queued.millis(), 3)).max(BigDecimal.ZERO));
    } else if (event instanceof RunEvent.BudgetRaised raised) {
      limits.putAll(raised.limits());
      raises.add(Json.from(raised.limits()));
      raised.limits().keySet().stream()
          .map(waitByCounter::remove)
          .filter(Objects::nonNull)
          .forEach(id -> waits.close(id, event));
    }
  }

  boolean hasWaits() {
    return !waitByCounter.isEmpty();
  }

  void closeWaits(RunEvent end) {
    waitByCounter.values().forEach(id -> waits.close(id, end));
    waitByCounter.clear();
  }

  /** Every counter that is not zero. */
  public Map<String, BigDecimal> spent() {
    Map<String, BigDecimal> copy = new TreeMap<>();
    spent.forEach((counter, amount) -> copy.put(counter, new JsonNumber(amount).value()));
    copy.values().removeIf(amount -> amount.signum() == 0);
    return Collections.unmodifiableMap(copy);
  }

  /** The same, without what the run took over from earlier runs. */
  public Map<String, BigDecimal> own() {
    Map<String, BigDecimal> own = new TreeMap<>(spent);
    inherited.forEach((counter, amount) -> own.merge(counter, amount, BigDecimal::subtract));
    own.values().removeIf(amount -> amount.signum() <= 0);
    return own;
  }

  /** The counters of which some of what was spent is a guess. */
  public static List<String> estimated(RunSetup run, List<CallState> calls) {
    return Stream.concat(
            Stream.of(run.lineage().spent()),
            calls.stream().flatMap(call -> call.sent().stream()).map(Dispatch::charged))
        .flatMap(charge -> charge.estimated().stream())
        .distinct()
        .sorted()
        .toList();
  }

  public Budget budget() {
    Budget budget = Budget.unlimited();
    for (Map.Entry<String, BigDecimal> limit : limits.entrySet()) {
      budget = budget.limit(limit.getKey(), limit.getValue());
    }
    return budget;
  }

  /** Whether the limits are, or were once raised to, exactly these totals. */
  public boolean hasHad(Map<String, BigDecimal> totals) {
    return raises.contains(Json.from(totals))
        || Json.from(limits)
            .asObject()
            .members()
            .entrySet()
            .containsAll(Json.from(totals).asObject().members().entrySet());
  }

  public boolean limits(String counter) {
    return limits.containsKey(counter);
  }

  /** The open wait for a counter, which all that need more of it share. */
  public Optional<String> waitFor(String counter) {
    return Optional.ofNullable(waitByCounter.get(counter));
  }

  public Optional<String> counterOf(String wait) {
    return waitByCounter.keySet().stream()
        .filter(counter -> wait.equals(waitByCounter.get(counter)))
        .findAny();
  }

  /** The counters that are within their limits, and that these amounts take past them. */
  public List<String> exceededBy(Map<String, BigDecimal> amounts) {
    return amounts.entrySet().stream()
        .flatMap(amount -> lack(amount.getKey(), BigDecimal.ZERO, amount.getValue()).stream())
        .filter(lack -> lack.spent().compareTo(lack.limit()) <= 0)
        .map(Shortfall::counter)
        .sorted()
        .toList();
  }

  /** What keeps the call's next dispatch from reserving that much. */
  public Optional<Shortfall> shortfall(CallState call, Charge reservation, Instant now) {
    for (String counter : limits.keySet()) {
      Optional<Shortfall> lack =
          counter.equals(Budget.TIME)
              ? lack(counter, secondsUntil(now), BigDecimal.valueOf(1, 3))
              : lack(
                  counter,
                  sum(call.beforeAnother(), counter).subtract(sum(call.sent(), counter)),
                  reservation.amounts().getOrDefault(counter, BigDecimal.ZERO));
      if (lack.isPresent()) {
        return lack;
      }
    }
    return Optional.empty();
  }

  public Optional<Shortfall> stepShortfall() {
    return lack(Budget.STEPS, BigDecimal.ZERO, BigDecimal.ONE);
  }

  private Optional<Shortfall> lack(String counter, BigDecimal correction, BigDecimal needed) {
    BigDecimal limit = limits.get(counter);
    BigDecimal used = spent.getOrDefault(counter, BigDecimal.ZERO).add(correction);
    return limit == null || needed.signum() == 0 || used.add(needed).compareTo(limit) <= 0
        ? Optional.empty()
        : Optional.of(new Shortfall(counter, limit, used, needed));
  }

  private static BigDecimal sum(List<Dispatch> dispatches, String counter) {
    return dispatches.stream()
        .map(dispatch -> dispatch.charged().amounts().getOrDefault(counter, BigDecimal.ZERO))
        .reduce(BigDecimal.ZERO, BigDecimal::add);
  }
}
