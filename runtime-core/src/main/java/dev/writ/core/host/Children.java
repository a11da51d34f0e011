package dev.writ.core.host;

import static java.util.Objects.requireNonNull;

import dev.writ.RunRequest;
import dev.writ.core.event.AdmissionFacts;
import dev.writ.core.event.Lineage;
import dev.writ.core.event.Mail;
import dev.writ.core.event.Parent;
import dev.writ.core.event.RunEvent;
import dev.writ.core.event.RunSetup;
import dev.writ.core.journal.Behaviour;
import dev.writ.core.policy.PolicyValue;
import dev.writ.core.runtime.Engine;
import dev.writ.core.runtime.RunKey;
import dev.writ.core.runtime.RunLoop;
import dev.writ.core.state.History;
import dev.writ.core.state.RunState;
import dev.writ.core.step.ChildCalls;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.json.JsonValue;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Starts a step's child runs, and tells a parent and its children of each other's ends. */
final class Children {
  /** A child that starts itself would otherwise go on for ever. */
  private static final int MAX_DEPTH = 32;

  /**
   * What the step's own arguments cause. Any other refusal blocks the parent until it is mended.
   */
  private static final Set<ErrorCode> OWN_FAULTS =
      Set.of(ErrorCode.INVALID_INPUT, ErrorCode.LIMIT_EXCEEDED, ErrorCode.RUN_CONFLICT);

  private Children() {}

  /** The request is committed first, so that the parent knows of every child that can exist. */
  static Optional<Failure> start(RunLoop parent, String step, RunRequest child) {
    Engine engine = parent.engine();
    RunSetup setup =
        parent.locked(
            () -> parent.committed(history -> setupOf(history.state(), step, child.id())));
    try {
      if (requireNonNull(setup.lineage().parent()).depth() > MAX_DEPTH) {
        throw new WritException(
            ErrorCode.LIMIT_EXCEEDED, "Child runs may be nested " + MAX_DEPTH + " deep.");
      }
      Admission admission = Admission.ofChild(setup, child, engine.plans(), engine.settings());
      TenantRuns runs = new TenantRuns(setup.tenant(), engine);
      runs.create(admission.run(), () -> admission.admit(runs, null));
    } catch (WritException e) {
      if (!OWN_FAULTS.contains(e.code())) {
        throw e;
      }
      return Optional.of(e.failure());
    }
    // A cancel that came meanwhile found no child.
    if (engine.with(
        parent.key(), loop -> loop.locked(() -> loop.state().cancellation().isPresent()))) {
      cancel(parent, child.id());
    }
    return Optional.empty();
  }

  /** All that a child has from its parent. The plan and the inputs are still the parent's. */
  private static RunSetup setupOf(RunState state, String step, RunId child) {
    RunSetup run = state.setup();
    Parent above = run.lineage().parent();
    List<PolicyValue> policies =
        Stream.concat(Stream.of(run.plan().policy()), state.narrowing(state.step(step)).stream())
            .distinct()
            .toList();
    return new RunSetup(
        run.tenant(),
        child,
        run.mode(),
        run.plan(),
        run.given(),
        run.givenContext(),
        state.approvals().starters(),
        run.workspace(),
        AdmissionFacts.nothing(
            run.facts().allowsDeprecated(),
            run.facts().shadowsGuard(),
            state.generations().known()),
        state.ceiling(),
        Lineage.NONE.childOf(
            new Parent(run.address(), above == null ? 1 : above.depth() + 1, policies),
            state.reservations().keys().forChild()),
        Behaviour.CURRENT);
  }

  /** A child that has been retried or repaired is stood for by the run that took its place. */
  static Optional<JsonValue> endOf(RunLoop parent, RunId child) {
    RunSetup run = parent.locked(() -> parent.state().setup());
    RunState last = null;
    for (Optional<RunId> id = Optional.of(child);
        id.isPresent();
        id = last.relatives().supersededBy()) {
      History history = parent.engine().read(new RunKey(run.tenant(), id.get()));
      if (history.links().isEmpty() || history.state().setup().lineage().parent() == null) {
        return Optional.of(
            ChildCalls.failed(
                new Failure(
                    ErrorCode.NOT_FOUND,
                    "There is no child run "
                        + id.get()
                        + ". Await the id that StepContext.start gave.")));
      }
      last = history.state();
    }
    if (requireNonNull(last).status().isFinished()) {
      return Optional.of(endOf(last));
    } else if (!last.relatives().toTell().equals(Optional.of(run.address()))) {
      throw new WritException(
          ErrorCode.STILL_RUNNING,
          "Run %s, which this run awaits, was started by another and is still going. Resume this run once that one has ended."
              .formatted(last.setup().id()));
    }
    return Optional.empty();
  }

  private static JsonValue endOf(RunState child) {
    return child
        .failure()
        .map(
            why ->
                ChildCalls.failed(
                    new Failure(
                        why.code(), "Child run " + child.setup().id() + ": " + why.message())))
        .orElseGet(() -> ChildCalls.succeeded(RunValue.resultIn(child.outputs())));
  }

  /** Until this is recorded, the run's summary shows it as due, so a crash only delays it. */
  static void report(RunLoop ended) {
    RunState state = ended.locked(() -> ended.committed(History::state));
    if (ended.locked(state::status) != RunStatus.SUCCEEDED) {
      ended.locked(state.relatives()::childrenOfAllParts).forEach(child -> cancel(ended, child));
    }
    tellParent(ended);
    if (ended.locked(() -> Addressee.nextOf(state)).isPresent()) {
      new Addressee(ended.engine(), ended.key(), null).change((next, masker) -> next.advance());
    }
    TenantRuns.act(
        ended,
        () -> {
          if (ended.state().relatives().areOwedReport(ended.state().status())) {
            ended.record(new RunEvent.Reported());
          }
        });
  }

  /**
   * Cancels the children of a run that is being cancelled, without waiting for that run's own end.
   */
  static void followCancel(RunLoop parent) {
    List<RunId> children =
        parent.locked(
            () ->
                parent.state().cancellation().isPresent()
                    ? parent.state().relatives().childrenOfAllParts()
                    : List.of());
    children.forEach(child -> cancel(parent, child));
  }

  static void tellParent(RunLoop ended) {
    Mail end =
        new Mail(
            Mail.nameOf(ended.key().id()), "end", ended.locked(() -> endOf(ended.state())), null);
    ended
        .locked(() -> ended.state().relatives().toTell())
        .map(
            parent -> new Addressee(ended.engine(), new RunKey(ended.key().tenant(), parent), null))
        .ifPresent(parent -> unlessGone(() -> parent.signal(end)));
  }

  private static void cancel(RunLoop parent, RunId child) {
    unlessGone(
        () ->
            new TenantRuns(parent.key().tenant(), parent.engine())
                .cancel(child, "the end of its parent", parent.key().id().value()));
  }

  private static void unlessGone(Runnable action) {
    try {
      action.run();
    } catch (WritException e) {
      if (!e.code().equals(ErrorCode.NOT_FOUND) && !e.code().equals(ErrorCode.PURGED)) {
        throw e;
      }
    }
  }
}
