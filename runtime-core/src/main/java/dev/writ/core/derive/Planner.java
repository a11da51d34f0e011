package dev.writ.core.derive;

import static dev.writ.core.derive.PreviewItem.block;
import static dev.writ.core.derive.PreviewItem.execute;

import dev.writ.Derivation;
import dev.writ.Preview;
import dev.writ.core.decide.EarlierWrites;
import dev.writ.core.decide.Ending;
import dev.writ.core.decide.PinnedCode;
import dev.writ.core.decide.Scheduler;
import dev.writ.core.decide.StepEnd;
import dev.writ.core.document.Names;
import dev.writ.core.event.AdmissionFacts;
import dev.writ.core.event.Lineage;
import dev.writ.core.event.Lineage.Write;
import dev.writ.core.event.RunSetup;
import dev.writ.core.event.StepEvent;
import dev.writ.core.evidence.Verifications;
import dev.writ.core.evidence.Verifications.Consequence;
import dev.writ.core.json.Change;
import dev.writ.core.json.Schema;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.plan.RunContext;
import dev.writ.core.plan.Signature;
import dev.writ.core.plan.StepSpec;
import dev.writ.core.policy.PolicyValue;
import dev.writ.core.state.RunState;
import dev.writ.core.state.StepState;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Limits;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.Artifact;
import dev.writ.run.RunMode;
import dev.writ.run.RunStatus;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Plans a derived run.
 *
 * <p>It rehearses the new plan with the scheduler of live runs, and executes nothing. Each step
 * that the rehearsal reaches has its true input, and is reused if the source succeeded with the
 * same one. Any other stays unfinished, so the steps after it are never reached, and are executed
 * too.
 */
public final class Planner {
  private final Derivation request;
  private final SourceRun source;
  private final RunState then;
  private final RunState rehearsal;
  private final Limits limits;
  private final boolean isFork;
  private final boolean readsHistory;
  private final Set<String> compensated;

  /** Why no result of the source is as good as one that the new run would get. */
  private final Optional<String> stale;

  /** The new plan's signatures, with the source's schemas where those were only added to. */
  private final Map<String, Signature> comparable = new HashMap<>();

  private final Map<String, Lineage.Reused> reused = new HashMap<>();
  private final Map<String, PreviewItem> decided = new HashMap<>();

  private Planner(
      Derivation request, SourceRun source, RunSetup setup, boolean dataChanged, Limits limits) {
    this.stale =
        dataChanged ? Optional.of("A dataset has changed.") : staleness(source.run(), setup.plan());
    this.request = request;
    this.source = source;
    this.then = source.run();
    this.rehearsal = new RunState(setup);
    this.limits = limits;
    this.readsHistory =
        setup.allPolicies(null).stream().anyMatch(policy -> !policy.toolsRead().isEmpty())
            || !setup.plan().trust().vouched().isEmpty();
    this.isFork = request.kind() == Derivation.Kind.FORK;
    this.compensated = source.compensated();
    comparable.putAll(setup.plan().signatures());
    comparable.replaceAll(
        (name, now) -> now.withSchemasOf(source.run().setup().plan().signatures()));
  }

  private static Optional<String> staleness(RunState then, PlanValue now) {
    PlanValue before = then.setup().plan();
    if (!before.verification().equals(now.verification())) {
      return Optional.of("How it is verified has changed.");
    } else if (!before.determinism().equals(now.determinism())) {
      return Optional.of("What it may draw on has changed.");
    }
    return then.calls().overrun().stream()
        .findFirst()
        .map(source -> "The source overran its entropy budget for '" + source + "'.");
  }

  /**
   * What the request would do.
   *
   * @param plan the source's own, or a repair's
   * @param ceiling that of the new run
   * @param registered the signatures of the host that would execute it
   * @param dataChanged whether a dataset of the source is gone, or no longer has the same bytes
   */
  public static PreviewValue plan(
      Derivation request,
      SourceRun source,
      PlanValue plan,
      @Nullable PolicyValue ceiling,
      Map<String, Signature> registered,
      boolean dataChanged,
      Limits limits) {
    RunSetup old = source.run().setup();
    List<PreviewItem> blocks = source.blocks(request.kind() == Derivation.Kind.FORK);
    PreviewValue nothing =
        new PreviewValue(List.of(), plan, JsonObject.EMPTY, Lineage.NONE, Map.of());
    if (old.mode() == RunMode.OBSERVE) {
      String why = "Run " + old.id() + " was only observed, so it has no steps to execute.";
      return nothing.blockedBy(List.of(block("", why)));
    } else if (old.lineage().is(Derivation.Kind.COMPENSATE)) {
      String advice = "Compensate run " + old.lineage().source().orElseThrow() + " again instead.";
      blocks.add(block("", "Run " + old.id() + " is a compensation. " + advice));
      return nothing.blockedBy(blocks);
    } else if (request.kind() == Derivation.Kind.COMPENSATE) {
      return Compensation.plan(source, source.owed(limits), registered).blockedBy(blocks);
    }
    if (request.kind() != Derivation.Kind.FORK) {
      blocks.addAll(source.halfUndone(limits));
    }
    Map<String, JsonValue> inputs = new HashMap<>(old.given().members());
    inputs.keySet().retainAll(plan.inputs().keySet());
    inputs.putAll(request.inputs().members());
    JsonObject given = JsonObject.of(inputs);
    plan.bind(given);
    AdmissionFacts facts = AdmissionFacts.nothing(false, false, 0);
    RunSetup setup =
        new RunSetup(
            old.tenant(),
            old.id(),
            old.mode(),
            plan,
            given,
            old.givenContext(),
            null,
            facts,
            ceiling,
            Lineage.NONE);
    RunContext.bind(plan, setup.context());
    return new Planner(request, source, setup, dataChanged, limits)
        .preview(registered)
        .blockedBy(blocks);
  }

  private PreviewValue preview(Map<String, Signature> registered) {
    RunSetup setup = rehearsal.setup();
    for (String path : request.steps()) {
      if (definition(setup.plan(), path).isEmpty()
          || (path.contains("[") && then.steps().find(path).isEmpty())) {
        String hint = Names.hint(path, then.steps().all().stream().map(StepState::id).toList());
        throw new WritException(
            ErrorCode.INVALID_INPUT, "The flow has no step " + path + "." + hint);
      }
    }
    rehearse();
    List<Write> writes =
        source.standingWrites().stream()
            .filter(write -> !isFork || reused.containsKey(write.step()))
            .toList();
    List<PreviewItem> blocks = new ArrayList<>();
    writes.stream()
        .filter(write -> write.isApplied() && !keepsItsStep(write))
        .map(Planner::conflict)
        .distinct()
        .forEach(blocks::add);
    PinnedCode.mismatch(rehearsal, registered)
        .ifPresent(why -> blocks.add(block("", why.message())));
    if (request.kind() == Derivation.Kind.RETRY
        && then.status() == RunStatus.SUCCEEDED
        && rehearsal.steps().all().stream().allMatch(StepState::isFinished)) {
      String advice = "Choose a step to start from, or fork the run.";
      blocks.add(block("", "Every step succeeded, so there is nothing to retry. " + advice));
    }
    RunSetup old = then.setup();
    Lineage lineage =
        new Lineage(
            new Lineage.Origin(request.kind(), old.id(), isFork ? null : old.keyScope(), null),
            reused,
            writes,
            isFork ? Set.of() : SourceRun.retiredKeys(then, compensated),
            isFork ? List.of() : List.copyOf(source.owed(limits)),
            source.spent(),
            source.raised(setup.plan().budget()),
            null,
            old.lineage().parent(),
            isFork ? null : then.reservations().keys().forSuccessor());
    Map<String, List<Write>> writesByStep =
        source.standingWrites().stream().collect(Collectors.groupingBy(Write::step));
    List<Preview.Item> items =
        rehearsal.steps().all().stream()
            .filter(step -> !step.isAttempt() && (step.isUnit() || !step.wasStarted()))
            .<Preview.Item>map(
                step -> warned(item(step), writesByStep.getOrDefault(step.id(), List.of())))
            .toList();
    Map<String, List<String>> artifacts = new TreeMap<>();
    for (String step : reused.keySet()) {
      artifacts.put(step, then.step(step).artifacts().stream().map(Artifact::digest).toList());
    }
    return new PreviewValue(items, setup.plan(), setup.given(), lineage, artifacts)
        .blockedBy(blocks);
  }

  /** A step that was chosen to be executed is never begun. */
  private void rehearse() {
    Scheduler.Order order =
        state ->
            state.steps().ready().stream()
                .filter(step -> !request.steps().contains(step.id()))
                .findFirst();
    while (Scheduler.next(rehearsal, order, limits).orElse(null) instanceof StepEvent event) {
      rehearsal.apply(event);
      if (event instanceof StepEvent.Started && rehearsal.step(event.step()).isUnit()) {
        reuseOrExecute(rehearsal.step(event.step()));
      }
    }
  }

  private void reuseOrExecute(StepState step) {
    Optional<String> reason = reasonToExecute(step);
    if (reason.isPresent()) {
      decided.put(step.id(), execute(step, reason.get()));
      return;
    }
    StepState earlier = then.step(step.id());
    reused.put(step.id(), source.reuse(earlier, isFork || source.isForeign(earlier), readsHistory));
    String why = "It succeeded, and nothing that it reads has changed.";
    decided.put(step.id(), new PreviewItem(step.id(), Preview.Action.REUSE, why));
    StepEnd.of(rehearsal, step, new Ending.Returned(earlier.output().orElseThrow()), limits)
        .ifPresent(rehearsal::apply);
  }

  private Optional<String> reasonToExecute(StepState step) {
    StepState earlier = then.steps().find(step.id()).orElse(null);
    if (isFork && request.steps().isEmpty()) {
      return Optional.of("The fork starts from the beginning.");
    } else if (earlier == null || !earlier.isUnit() || earlier.status().isEmpty()) {
      return Optional.of("The source did not get to it, or does not have it.");
    } else if (earlier.output().isEmpty()) {
      return Optional.of("Its status in the source is " + earlier.status().get() + ".");
    } else if (compensated.contains(step.id())) {
      return Optional.of("It was compensated.");
    } else if (!fingerprint(earlier, then.setup().plan().signatures())
        .equals(fingerprint(step, comparable))) {
      return Optional.of(
          Change.between("input", earlier.input(), step.input())
              .map(change -> "Its " + change.path() + " has changed.")
              .orElse("What it uses has changed."));
    }
    if (Verifications.in(SourceRun.effects(earlier).toList()).stream()
        .anyMatch(Consequence.RECORDED::followed)) {
      return Optional.of("It failed verification.");
    } else if (!earlier.spec().verify().equals(step.spec().verify())) {
      return Optional.of("How it is verified has changed.");
    } else if (stale.isPresent()) {
      return stale;
    }
    Schema schema = step.spec().output();
    return schema == null || schema.check(earlier.output().get()).isEmpty()
        ? Optional.empty()
        : Optional.of("Its output no longer fits its schema.");
  }

  private static String fingerprint(StepState step, Map<String, Signature> signatures) {
    return EarlierWrites.fingerprint(step.spec(), step.input(), signatures);
  }

  private PreviewItem item(StepState step) {
    if (decided.containsKey(step.id())) {
      return decided.get(step.id());
    } else if (step.status().isEmpty()) {
      boolean chosen = rehearsal.steps().ready().contains(step);
      return execute(step, chosen ? "It was chosen." : "It comes after a step that is executed.");
    } else if (step.status().get() == RunStatus.SKIPPED) {
      return new PreviewItem(step.id(), Preview.Action.SKIP, step.note().orElseThrow());
    }
    String failure = step.failure().map(why -> " It fails: " + why.message()).orElse("");
    return execute(step, "It has no effect, and is computed again." + failure);
  }

  private PreviewItem warned(PreviewItem item, List<Write> writes) {
    if (writes.isEmpty() || item.action() != Preview.Action.EXECUTE) {
      return item;
    }
    String tool = writes.get(0).tool();
    String warning =
        isFork
            ? " It calls " + tool + " again, as a new write."
            : writes.stream().allMatch(Write::isApplied)
                ? " Its call to " + tool + " was applied, and is not sent again."
                : " Its failed call may have changed something, so calling that tool again asks first.";
    return new PreviewItem(item.path(), item.action(), item.reason() + warning);
  }

  /**
   * Whether the step that applied a write is unchanged. Another could repeat it under a new key.
   */
  private boolean keepsItsStep(Write write) {
    StepState step = rehearsal.steps().find(write.step()).orElse(null);
    if (step != null && step.status().isPresent()) {
      return step.isUnit()
          && step.wasStarted()
          && fingerprint(step, comparable).equals(write.fingerprint());
    }
    PlanValue plan = rehearsal.setup().plan();
    StepSpec spec = definition(plan, write.step()).orElse(null);
    return spec != null
        && !isPassedOver(write.step())
        && EarlierWrites.fingerprint(spec, spec.written(), comparable).equals(write.definition());
  }

  private static PreviewItem conflict(Write write) {
    return block(
        write.step(),
        "It has changed or is gone, and has already applied a call to %s. Restore the step, compensate the run first, or fork it."
            .formatted(write.tool()));
  }

  /** Whether the nearest step around a path has finished without it. */
  private boolean isPassedOver(String path) {
    String outer =
        path.substring(0, Math.max(0, Math.max(path.lastIndexOf('/'), path.lastIndexOf('['))));
    return !outer.isEmpty()
        && rehearsal
            .steps()
            .find(outer)
            .map(StepState::isFinished)
            .orElseGet(() -> isPassedOver(outer));
  }

  private static Optional<StepSpec> definition(PlanValue plan, String path) {
    String[] parts = path.split("/", 2);
    for (StepSpec spec : plan.specs()) {
      boolean repeats = spec.each() != null || spec.loop() != null;
      if (parts[0].equals(spec.id()) || (repeats && parts[0].startsWith(spec.id() + "["))) {
        return parts.length == 1
            ? Optional.of(spec)
            : Optional.ofNullable(spec.flow()).flatMap(flow -> definition(flow, parts[1]));
      }
    }
    return Optional.empty();
  }
}
