package dev.writ.testkit;

import static java.util.Objects.requireNonNull;

import dev.writ.Writ;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.flow.Limits;
import dev.writ.replay.Envelope;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.run.RunSummary;
import dev.writ.spi.Store;
import dev.writ.tool.Component;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.assertj.core.api.AbstractAssert;

/** Assertions on a store. They only read it, and leave it open. */
public final class StoreAssert extends AbstractAssert<StoreAssert, Store> {
  private final Limits limits;

  StoreAssert(Store store, Limits limits) {
    super(requireNonNull(store, "store"), StoreAssert.class);
    this.limits = limits;
  }

  /**
   * A host with these components would block none of the unfinished runs, of any tenant. Their
   * steps' code is entered, as by {@link Envelope#checkResume}; no tool, model or look-up hook is
   * called. A failure lists every run that it would block, with the reason. A store without
   * unfinished runs passes.
   */
  public StoreAssert canResumeWith(Component... components) {
    List<RunSummary> runs = unfinished();
    List<String> problems = new ArrayList<>();
    for (RunSummary run : runs) {
      check(run, components)
          .ifPresent(
              why -> problems.add("\nRun " + run.id() + " of tenant " + run.tenant() + ": " + why));
    }
    if (!problems.isEmpty()) {
      throw failure(
          "%nExpected every unfinished run to be resumable, and %s of %s are not.%s",
          problems.size(), runs.size(), String.join("", problems));
    }
    return this;
  }

  private List<RunSummary> unfinished() {
    RunQuery query = RunQuery.all().status(RunStatus.RUNNING, RunStatus.WAITING, RunStatus.BLOCKED);
    List<RunSummary> runs = new ArrayList<>();
    for (List<RunSummary> page = actual.journal().find(query);
        !page.isEmpty();
        page = actual.journal().find(query.after(runs.get(runs.size() - 1)))) {
      runs.addAll(page);
    }
    return runs;
  }

  /** The runtime that reads the run has only a copy of it, and no code of the host's. */
  private Optional<Failure> check(RunSummary run, Component... components) {
    Store copy = Store.inMemory();
    try (Writ reader = Writ.builder().store(copy).limits(limits).autoResume(false).build()) {
      copy.journal().append(run, actual.journal().read(run.tenant(), run.id()));
      return Envelopes.of(reader.tenant(run.tenant()).run(run.id()), limits)
          .checkResume(components);
    } catch (WritException e) {
      return Optional.of(e.failure());
    }
  }
}
