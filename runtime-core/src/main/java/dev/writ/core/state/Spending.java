package dev.writ.core.state;

import dev.writ.core.journal.Draft;
import dev.writ.core.journal.EventValue;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Budget;
import dev.writ.json.Json;
import dev.writ.json.JsonNumber;
import dev.writ.json.JsonObject;
import dev.writ.run.RunId;
import dev.writ.run.Wait;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A run's budget as a fold: its limits, and the sum of what every dispatch counts for. An intent
 * reserves and an outcome settles, so a reservation outlives a crash, and one that never settles
 * stays charged. A derived run begins where its source ended.
 */
public final class Spending {

  private final RunId run;
  private final Waits waits;
  private final boolean reusesStepsForFree;
  private final Map<String, BigDecimal> limits;
  private final Map<String, BigDecimal> spent = new TreeMap<>();
  private final Map<String, String> waitByCounter = new HashMap<>();
  private @Nullable Instant lastEvent;

  /** A counter of which too little is left. */
  public record Shortfall(String counter, BigDecimal spent, BigDecimal needed) {}

  Spending(RunSetup setup, Waits waits) {
    this.run = setup.id();
    this.waits = waits;
    this.limits = new TreeMap<>(setup.plan().budget().limits());
    this.reusesStepsForFree = setup.behaviour().reusesStepsForFree();
    limits.putAll(setup.lineage().raised());
    spent.putAll(setup.lineage().spent().amounts());
  }

  /**
   * Counts the time since the last event if a step was executing, and not if its process was gone.
   */
  void tick(EventValue event, boolean stepsAreRunning) {
    if (stepsAreRunning && EventType.of(event.draft()) != EventType.RUN_RECOVERED) {
      add(Budget.TIME, secondsUntil(event.time()));
    }
    lastEvent = event.time();
  }

  private BigDecimal secondsUntil(Instant time) {
    return lastEvent == null
        ? BigDecimal.ZERO
        : BigDecimal.valueOf(Math.max(0, Duration.between(lastEvent, time).toMillis()), 3);
  }

  /**
   * Whether a step's first event counts against the budget. A skip does not, nor a step's attempts.
   */
  boolean counts(StepState step, Draft first) {
    return !step.isAttempt()
        && !(reusesStepsForFree && Fields.flag(first.data(), "reused"))
        && !step.spec.isFinal()
        && EventType.of(first) != EventType.STEP_SKIPPED;
  }

  /** Counts what the host says an observed run spent. */
  void reported(JsonObject remarks) {
    remarks
        .find("counted")
        .ifPresent(unused -> Charge.of(remarks, "counted").amounts().forEach(this::add));
  }

  /** The counters that are within their limits, and that these amounts take past them. */
  List<String> exceededBy(Map<String, BigDecimal> amounts) {
    return amounts.entrySet().stream()
        .flatMap(amount -> lack(amount.getKey(), BigDecimal.ZERO, amount.getValue()).stream())
        .filter(lack -> lack.spent().compareTo(limits.get(lack.counter())) <= 0)
        .map(Shortfall::counter)
        .sorted()
        .toList();
  }

  void stepBegun() {
    add(Budget.STEPS, BigDecimal.ONE);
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

  private void add(String counter, BigDecimal amount) {
    spent.merge(counter, amount, BigDecimal::add);
  }

  void exhausted(JsonObject data) {
    String id = data.get("wait").asText();
    waitByCounter.put(data.get("counter").asText(), id);
    waits.open(
        new WaitState(
            id,
            Wait.Kind.BUDGET,
            data.get("at").asText(),
            null,
            data.get("reason").asText(),
            null));
  }

  void raised(Draft event) {
    Charge.of(event.data(), "limits")
        .amounts()
        .forEach(
            (counter, limit) -> {
              limits.put(counter, limit);
              Optional.ofNullable(waitByCounter.remove(counter))
                  .ifPresent(id -> waits.close(id, event));
            });
  }

  void closeWaits(Draft event) {
    waitByCounter.values().forEach(id -> waits.close(id, event));
    waitByCounter.clear();
  }

  /** Every counter that is not zero. */
  public Map<String, BigDecimal> spent() {
    Map<String, BigDecimal> copy = new TreeMap<>();
    spent.forEach((counter, amount) -> copy.put(counter, new JsonNumber(amount).value()));
    copy.values().removeIf(amount -> amount.signum() == 0);
    return Collections.unmodifiableMap(copy);
  }

  /** The counters of which some of what was spent is a guess. */
  public static List<String> estimated(RunSetup run, List<EffectState> effects) {
    return Stream.concat(
            Stream.of(run.lineage().spent()),
            effects.stream().flatMap(effect -> effect.sent().stream()).map(Dispatch::charged))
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

  /** What keeps the effect's next dispatch from reserving that much. */
  public Optional<Shortfall> shortfall(EffectState effect, Charge reservation, Instant now) {
    return limits.keySet().stream()
        .flatMap(
            counter -> {
              if (counter.equals(Budget.TIME)) {
                return lack(counter, secondsUntil(now), BigDecimal.valueOf(1, 3)).stream();
              }
              BigDecimal needed = reservation.amounts().getOrDefault(counter, BigDecimal.ZERO);
              return lack(
                  counter,
                  sum(effect.beforeAnother(), counter).subtract(sum(effect.sent(), counter)),
                  needed)
                  .stream();
            })
        .findFirst();
  }

  Optional<Shortfall> stepShortfall() {
    return lack(Budget.STEPS, BigDecimal.ZERO, BigDecimal.ONE);
  }

  private Optional<Shortfall> lack(String counter, BigDecimal correction, BigDecimal needed) {
    BigDecimal limit = limits.get(counter);
    BigDecimal used = spent.getOrDefault(counter, BigDecimal.ZERO).add(correction);
    return limit == null || needed.signum() == 0 || used.add(needed).compareTo(limit) <= 0
        ? Optional.empty()
        : Optional.of(new Shortfall(counter, used, needed));
  }

  private static BigDecimal sum(List<Dispatch> dispatches, String counter) {
    return dispatches.stream()
        .map(dispatch -> dispatch.charged().amounts().getOrDefault(counter, BigDecimal.ZERO))
        .reduce(BigDecimal.ZERO, BigDecimal::add);
  }

  /** The event that opens the wait for a counter. */
  public Draft exhaust(Shortfall lack, String step) {
    String reason =
        "The budget for %s is %s. The run has used %s, and needs %s more to go on."
            .formatted(
                lack.counter(),
                Json.from(limits.get(lack.counter())),
                Json.from(lack.spent()),
                Json.from(lack.needed()));
    return EventType.BUDGET_EXHAUSTED.draft(
        Json.object()
            .with("wait", waits.nextId(run, List.of(lack.counter())))
            .with("counter", lack.counter())
            .with("at", step)
            .with("reason", reason));
  }

  /** The event that raises limits, unless that would lower one, set a new one, or change none. */
  public static List<Draft> raise(RunState state, Budget budget, Actor actor) {
    Map<String, BigDecimal> limits = state.spending().limits;
    if (!budget.limits().isEmpty()
        && budget.limits().entrySet().stream()
            .allMatch(
                total ->
                    limits.containsKey(total.getKey())
                        && total.getValue().compareTo(limits.get(total.getKey())) == 0)) {
      return List.of();
    } else if (state.status().isFinished() || budget.limits().isEmpty()) {
      throw new WritException(
          ErrorCode.INVALID_INPUT,
          state.status().isFinished()
              ? "Run " + state.setup().id() + " has finished, and its budget cannot change."
              : "Name a counter to raise.");
    }
    budget
        .limits()
        .forEach(
            (counter, limit) -> {
              if (!limits.containsKey(counter) || limit.compareTo(limits.get(counter)) < 0) {
                throw new WritException(
                    ErrorCode.INVALID_INPUT,
                    "Cannot raise "
                        + counter
                        + " to "
                        + limit
                        + ": give a new total that is no lower. The run's limits are "
                        + limits
                        + ".");
              }
            });
    return List.of(
        EventType.BUDGET_RAISED.draft(actor.addTo(Json.object().with("limits", budget.limits()))));
  }
}
