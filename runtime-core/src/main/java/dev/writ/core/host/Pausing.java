package dev.writ.core.host;

import dev.writ.core.event.Actor;
import dev.writ.core.policy.PolicyReader;
import dev.writ.core.runtime.Engine;
import dev.writ.core.runtime.Pauses;
import dev.writ.core.runtime.RunKey;
import dev.writ.core.runtime.RunLoop;
import dev.writ.core.store.OwnRuns;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.Pause;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.run.Wait;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;

/** Pauses and unpauses a tenant's rules, by starting the runs that {@link Pauses} reads. */
record Pausing(Engine engine, Tenant tenant) {

  /** Each change lists them all, and each call is held to them all. */
  private static final int MAX_PAUSES = 100;

  List<Pause> pause(String written, Actor by) {
    String rule = PolicyReader.selector(written).toString();
    List<Pause> after =
        change(
            "pause " + rule,
            by,
            pauses -> {
              if (pauses.stream().noneMatch(pause -> pause.rule().equals(rule))) {
                pauses.add(
                    new Pauses.PauseValue(
                        rule,
                        by.name(),
                        by.reason(),
                        engine.settings().now().truncatedTo(ChronoUnit.MILLIS)));
              }
            });
    engine.standings().pauses().awaitOtherNodes();
    return after;
  }

  List<Pause> unpause(String written, Actor by) {
    String rule = PolicyReader.selector(written).toString();
    List<Pause> after =
        change(
            "unpause " + rule, by, pauses -> pauses.removeIf(pause -> pause.rule().equals(rule)));
    List<WritException> failures = new ArrayList<>();
    List<RunSummary> held =
        new ArrayList<>(
            engine.index().list(RunQuery.all().tenant(tenant).waitingFor(Wait.Kind.PAUSE)));
    held.sort(Comparator.comparing(RunSummary::started));
    for (RunSummary run : held) {
      try {
        act(
            run.id(),
            loop ->
                loop.answer(
                    answers -> answers.recheckHolds(wait -> wait.kind().equals(Wait.Kind.PAUSE))));
      } catch (WritException e) {
        failures.add(e);
      }
    }
    if (!failures.isEmpty()) {
      WritException first = failures.get(0);
      throw new WritException(
          first.code(),
          "%s is unpaused, but %s run(s) could not be woken. Unpause it again. %s"
              .formatted(rule, failures.size(), first.failure().message()),
          first);
    }
    return after;
  }

  /**
   * Returns once the store shows the change. If another gets in first, this one is made on top of
   * it.
   */
  private List<Pause> change(String what, Actor by, Consumer<List<Pauses.PauseValue>> edit) {
    while (true) {
      Pauses.Reading before = engine.standings().pauses().now(tenant);
      List<Pauses.PauseValue> after = new ArrayList<>(before.pauses());
      edit.accept(after);
      if (after.equals(before.pauses())) {
        return List.copyOf(after);
      } else if (after.size() > MAX_PAUSES) {
        throw new WritException(
            ErrorCode.LIMIT_EXCEEDED,
            "At most "
                + MAX_PAUSES
                + " rules can be paused at once. Use a wildcard or an action's tag.");
      }
      new ListChange(OwnRuns.pauses(tenant), before.changes() + 1, what, after, by).attempt(engine);
    }
  }

  private void act(RunId id, Consumer<RunLoop> action) {
    engine.with(new RunKey(tenant, id), loop -> TenantRuns.act(loop, () -> action.accept(loop)));
  }
}
