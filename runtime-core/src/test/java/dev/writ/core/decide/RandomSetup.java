package dev.writ.core.decide;

import dev.writ.core.agent.Declarations;
import dev.writ.core.plan.Compiler;
import dev.writ.core.plan.FlowValue;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.policy.PolicyValue;
import dev.writ.core.state.History;
import dev.writ.core.step.LimitCheck;
import dev.writ.core.tool.Catalog;
import dev.writ.flow.Flow;
import dev.writ.flow.Limits;
import dev.writ.json.JsonValue;
import dev.writ.policy.Policy;
import dev.writ.spi.Meter;
import dev.writ.spi.Reservation;
import dev.writ.tool.Step;
import dev.writ.tool.Tool;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The flow, tools and limits of the run that {@link RandomInputs} plays around. */
final class RandomSetup {
  static final Catalog WITH_HOOK = catalog(true);
  static final Catalog WITHOUT_HOOK = catalog(false);
  static final PlanValue PLAN =
      Compiler.compile(
          (FlowValue)
              Flow.parse(
                  """
      writ: 1
      name: random
      concurrency: 2
      budget: {toolCalls: 5}
      steps:
        - {id: a, uses: code, retry: {attempts: 2, backoff: 1s}, onFailure: continue}
        - {id: b, uses: code}
        - {id: c, uses: code}
      """),
          WITH_HOOK.signatures(),
          Declarations.sections(WITH_HOOK),
          Limits.defaults());

  static final int MOST_WRITES = 2;
  static final PolicyValue LIMITS =
      (PolicyValue)
          Policy.parse(
              """
    limits:
      - {name: writes, tool: once, max: %s}
      - {name: rate, tool: "*", within: 1m, max: 2, over: wait}
      - name: keyed
        tool: keyed
        max: 1
        over: ask
        role: lead
        approvers: 2
        remind: 10m
        escalate: {after: 15m, to: boss}
        expires: 1h
    """
                  .formatted(MOST_WRITES));

  private RandomSetup() {}

  private static Catalog catalog(boolean hook) {
    Tool<String> once =
        Tool.once("once", String.class, (String text) -> text)
            .settleTime(Duration.ofMinutes(1))
            .maxDispatches(2);
    return Catalog.EMPTY.plus(
        List.of(
            Step.of("code", JsonValue.class, (input, context) -> input)
                .tools(
                    hook ? once.lookUp((text, call) -> Optional.empty()) : once,
                    Tool.keyed("keyed", String.class, (text, call) -> text),
                    Tool.read("read", String.class, text -> text))));
  }

  /** The meters of a store that has only that run. */
  static LimitCheck.Meters meters(History history) {
    return new LimitCheck.Meters() {
      private Stream<Reservation> of(Meter meter, Instant after) {
        return IntStream.range(0, history.links().size())
            .mapToObj(history::reservations)
            .flatMap(List::stream)
            .filter(one -> one.limit().equals(meter.limit()) && one.time().isAfter(after));
      }

      private BigDecimal sum(Meter meter, Instant after) {
        return of(meter, after).map(Reservation::amount).reduce(BigDecimal.ZERO, BigDecimal::add);
      }

      @Override
      public Meter.Reading measure(Meter meter, Instant after) {
        Instant latest =
            of(meter, Instant.MIN)
                .map(Reservation::time)
                .max(Comparator.naturalOrder())
                .orElse(Instant.EPOCH);
        return new Meter.Reading(sum(meter, Instant.MIN), sum(meter, after), latest);
      }

      @Override
      public Optional<Instant> reaches(Meter meter, Instant after, BigDecimal amount) {
        return of(meter, after)
            .map(Reservation::time)
            .sorted()
            .filter(time -> sum(meter, after).subtract(sum(meter, time)).compareTo(amount) >= 0)
            .findFirst();
      }
    };
  }
}
