package dev.writ.core.decide;

import static java.util.Objects.requireNonNull;

import dev.writ.core.document.Names;
import dev.writ.core.event.Lineage;
import dev.writ.core.event.Outcome;
import dev.writ.core.event.Simulated;
import dev.writ.core.event.StepEvent;
import dev.writ.core.expr.Expression;
import dev.writ.core.json.Payloads;
import dev.writ.core.plan.StepSpec;
import dev.writ.core.state.RunState;
import dev.writ.core.state.StepState;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Limits;
import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonBoolean;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import dev.writ.run.RunStatus;
import dev.writ.verify.Claim;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides how a step whose needs are finished begins: it is skipped, computed here, reused, or
 * started.
 */
final class StepStart {
  private final RunState state;
  private final StepState step;
  private final StepSpec spec;
  private final Limits limits;
  private final StepDraft event;

  private StepStart(RunState state, StepState step, Limits limits) {
    this.state = state;
    this.step = step;
    this.spec = step.spec();
    this.limits = limits;
    this.event = new StepDraft(state, step, limits);
  }

  /**
   * The step's first event.
   *
   * @param halted whether a failure came first. That is a matter of timing, so replay says it
   *     itself.
   */
  static StepEvent begin(RunState state, StepState step, boolean halted, Limits limits) {
    StepStart start = new StepStart(state, step, limits);
    if (halted) {
      return start.event.skipped(StepEvent.Cause.HALTED, StepEnd.HALTED.message());
    }
    return start.event.decide(
        () ->
            start
                .reasonToSkip()
                .map(why -> start.event.skipped(StepEvent.Cause.OWN, why))
                .orElseGet(start::begin));
  }

  private Optional<String> reasonToSkip() {
    step.owner().ifPresent(owner -> event.simulate(true, owner.simulation()));
    if (!step.isWhole()) {
      return Optional.empty();
    }
    event.simulate(
        step.needs().stream().anyMatch(need -> need.simulation() == Simulated.BRANCH),
        Simulated.BRANCH);
    List<String> obstacles =
        step.needs().stream().flatMap(need -> obstacle(need).stream()).toList();
    boolean joins =
        switch (spec.join()) {
          case ALL -> obstacles.isEmpty();
          case ANY -> obstacles.isEmpty() || obstacles.size() < step.needs().size();
          case ALWAYS -> true;
        };
    Expression when = spec.when();
    return !joins
        ? Optional.of(obstacles.get(0))
        : when == null || holds(when)
            ? Optional.empty()
            : Optional.of("Its condition is false: " + when.text());
  }

  private Optional<String> obstacle(StepState need) {
    StepSpec.Route route = need.spec().route();
    RunStatus status = need.status().orElseThrow();
    if (status != RunStatus.SUCCEEDED) {
      return Optional.of(
          "It needs "
              + need.id()
              + ", which "
              + (status == RunStatus.FAILED ? "failed." : "was " + status + "."));
    } else if (route == null
        || !(need.output().orElseThrow() instanceof JsonObject chosen)
        || chosen.find("to").filter(to -> to.asList().contains(Json.from(spec.id()))).isPresent()) {
      return Optional.empty();
    }
    boolean isDestination =
        Stream.concat(route.cases().values().stream(), Stream.ofNullable(route.otherwise()))
            .anyMatch(steps -> steps.contains(spec.id()));
    return isDestination
        ? Optional.of("Route " + need.id() + " went elsewhere.")
        : Optional.empty();
  }

  private boolean holds(Expression when) {
    try {
      return event.evaluate("when", when, JsonObject.EMPTY, true).asBoolean();
    } catch (WritException e) {
      if (!event.isSimulated()) {
        throw e;
      }
      event.note("Its condition was taken as true. " + e.getMessage());
      return true;
    }
  }

  private StepEvent begin() {
    return switch (step.role()) {
      case EACH -> start(items(requireNonNull(spec.each())));
      case LOOP ->
          start(
              Optional.ofNullable(requireNonNull(spec.loop()).initial())
                  .map(
                      initial ->
                          event.render("The loop's initial value", initial, JsonObject.EMPTY))
                  .orElse(null));
      case FLOW -> start(requireNonNull(spec.flow()).bind(input().asObject()));
      case RETRY, LEAF ->
          switch (spec.uses()) {
            case StepSpec.VALUE -> {
              JsonValue value = input();
              boolean checked =
                  !spec.verify().isEmpty()
                      || (Claim.occurIn(value)
                          && state.setup().plan().verificationPolicy().hasBaseline());
              yield checked ? execute(value) : event.succeeded(value);
            }
            case StepSpec.ASSERT -> event.succeeded(asserted(input().asObject()));
            case StepSpec.ROUTE -> event.succeeded(routed(requireNonNull(spec.route())));
            default -> execute(input());
          };
    };
  }

  private StepEvent execute(JsonValue input) {
    return state
        .setup()
        .lineage()
        .reused(step.id())
        .map(earlier -> reuse(input, earlier))
        .orElseGet(() -> start(input));
  }

  private JsonValue input() {
    if (step.isAttempt()) {
      return step.owner().orElseThrow().input();
    } else if (spec.isFinal()) {
      event.simulate(
          state.steps().current().stream().anyMatch(StepState::simulated), Simulated.VALUE);
      return step.frame().outputs(limits, new ArrayList<>());
    }
    Outcome undoing = state.inverse(step).map(Lineage.Inverse::rendered).orElse(null);
    if (undoing != null && undoing.failure() != null) {
      throw new WritException(undoing.failure().code(), undoing.failure().message());
    }
    return undoing == null
        ? event.render("The step's input", spec.with(), JsonObject.EMPTY)
        : requireNonNull(undoing.output());
  }

  private StepEvent start(@Nullable JsonValue input) {
    return new StepEvent.Started(step.id(), spec.uses(), input, event.notes());
  }

  private StepEvent reuse(JsonValue input, Lineage.Reused earlier) {
    event.simulate(earlier.simulated(), Simulated.VALUE);
    return event
        .reusing(new StepEvent.Reuse(input, earlier.artifacts()))
        .succeeded(earlier.output());
  }

  /** A longer list fails the step. Cutting it would drop work without a trace. */
  private JsonValue items(StepSpec.Each each) {
    JsonValue given = event.render("The step's items", each.items(), JsonObject.EMPTY);
    Map<String, JsonValue> axes =
        each.matrix() ? given.asObject().members() : Map.of("items", given);
    BigInteger count = BigInteger.ONE;
    for (Map.Entry<String, JsonValue> axis : axes.entrySet()) {
      if (!(axis.getValue() instanceof JsonArray list)) {
        throw new WritException(
            ErrorCode.EXPRESSION_FAILED,
            "'" + axis.getKey() + "' must be a list, and is " + axis.getValue().type() + ".");
      }
      count = count.multiply(BigInteger.valueOf(list.items().size()));
    }
    if (count.compareTo(BigInteger.valueOf(each.maxItems())) > 0) {
      throw new WritException(
          ErrorCode.LIMIT_EXCEEDED,
          "There are "
              + count
              + " items, and maxItems is "
              + each.maxItems()
              + ". None was begun. Raise maxItems.");
    } else if (!each.matrix()) {
      return given;
    }
    List<JsonObject> combinations = count.signum() == 0 ? List.of() : List.of(JsonObject.EMPTY);
    for (Map.Entry<String, JsonValue> axis : axes.entrySet()) {
      combinations =
          combinations.stream()
              .flatMap(
                  partial ->
                      axis.getValue().asList().stream()
                          .map(value -> partial.with(axis.getKey(), value)))
              .toList();
    }
    return Payloads.within(limits, "The step's items", JsonArray.of(combinations));
  }

  private JsonValue routed(StepSpec.Route route) {
    JsonValue value = event.evaluate("route", route.on(), JsonObject.EMPTY, false);
    if (value.depth() > 0 || value == JsonNull.NULL) {
      throw new WritException(
          ErrorCode.EXPRESSION_FAILED,
          "A route selects on text, a boolean or a number, and '"
              + route.on().text()
              + "' is "
              + value.type()
              + ".");
    }
    String text = value instanceof JsonString string ? string.value() : value.toString();
    List<String> to = step.frame().textForm().find(route.cases(), text).orElse(route.otherwise());
    if (to == null) {
      throw new WritException(
          ErrorCode.EXPRESSION_FAILED,
          "The route has no case for '"
              + Names.brief(text)
              + "' and no default. Its cases are "
              + new TreeSet<>(route.cases().keySet())
              + ".");
    }
    return Json.object().with("value", value).with("to", to);
  }

  private static JsonValue asserted(JsonObject input) {
    if (!(input.get("that") instanceof JsonBoolean that)) {
      throw new WritException(
          ErrorCode.EXPRESSION_FAILED,
          "'that' must be true or false, and is " + input.get("that").type() + ".");
    } else if (!that.value()) {
      String message =
          input
              .find("message")
              .map(text -> text instanceof JsonString string ? string.value() : text.toString())
              .orElse("The assertion is false.");
      throw new WritException(ErrorCode.ASSERTION_FAILED, message);
    }
    return that;
  }
}
