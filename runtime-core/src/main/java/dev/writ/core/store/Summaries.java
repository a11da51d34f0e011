package dev.writ.core.store;

import dev.writ.core.event.RunSetup;
import dev.writ.core.journal.Link;
import dev.writ.core.state.Generations;
import dev.writ.core.state.History;
import dev.writ.core.state.RunState;
import dev.writ.core.state.SessionState;
import dev.writ.run.RunIndex;
import dev.writ.run.RunStatus;
import dev.writ.run.RunSummary;
import dev.writ.run.Wait;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Derives what a store keeps beside a run's events. */
public final class Summaries {
  private Summaries() {}

  /** Every commit calls this, so its cost does not grow with the history. */
  public static RunSummary of(History history) {
    List<Link> links = history.links();
    RunState state = history.state();
    RunSetup run = state.setup();
    RunStatus status = state.status();
    Predicate<String> isUnfinished =
        step ->
            run.isSession()
                || (!state.step(step).isFinished() && run.lineage().reused(step).isEmpty());
    RunIndex index =
        RunIndex.EMPTY
            .mode(run.mode())
            .roles(state.waits().open().isEmpty() ? Set.of() : rolesAsked(state))
            .answered(state.waits().closedForPeople(), state.waits().timeForPeople())
            .context(run.contextFingerprints())
            .code(
                status.isFinished() || state.takesMessage()
                    ? Set.of()
                    : run.plan().code(isUnfinished));
    index = state.wake().map(index::wake).orElse(index);
    index = run.lineage().indexedUnder().map(index::parent).orElse(index);
    index = Generations.heldAfter(state).map(index::generation).orElse(index);
    index = state.session().map(SessionState::isContinued).map(index::session).orElse(index);
    if (status != RunStatus.RUNNING) {
      index = index.spent(state.spending().own());
    }
    if (status == RunStatus.BLOCKED) {
      index = index.blockedBy(state.failure().orElseThrow().code());
    }
    for (Map.Entry<Wait.Kind, Instant> wait : state.waits().since().entrySet()) {
      index = index.waitingFor(wait.getKey(), wait.getValue());
    }
    return RunSummary.of(
            run.tenant(),
            run.id(),
            run.plan().name(),
            status,
            links.get(0).event().time(),
            links.get(links.size() - 1).event().time())
        .index(index);
  }

  private static Set<String> rolesAsked(RunState state) {
    return state.waits().open().stream()
        .filter(wait -> wait.kind().equals(Wait.Kind.APPROVAL))
        .flatMap(wait -> state.approvals().of(wait.about()).rolesAsked())
        .collect(Collectors.toSet());
  }
}
