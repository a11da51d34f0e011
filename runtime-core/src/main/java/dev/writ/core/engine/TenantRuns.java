package dev.writ.core.engine;

import dev.writ.Derivation;
import dev.writ.Observation;
import dev.writ.ObserveRequest;
import dev.writ.Preview;
import dev.writ.RunRequest;
import dev.writ.Runs;
import dev.writ.core.gate.AuthorityValue;
import dev.writ.core.journal.Draft;
import dev.writ.core.secret.Masker;
import dev.writ.core.state.Actor;
import dev.writ.core.state.Answers;
import dev.writ.core.state.EventType;
import dev.writ.core.state.Payloads;
import dev.writ.core.state.Receipts;
import dev.writ.core.state.RunState;
import dev.writ.core.state.Spending;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Budget;
import dev.writ.flow.Limits;
import dev.writ.json.Json;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.Reconciliation;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Turns the host's requests into events for one tenant's runs. */
class TenantRuns implements Runs {
  private final Tenant tenant;
  private final @Nullable Engine engine;

  TenantRuns(Tenant tenant, @Nullable Engine engine) {
    this.tenant = tenant;
    this.engine = engine;
  }

  final Engine engine() {
    if (engine == null) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "This runtime has no store, so it can only plan. Give its builder one, such as DuckDbStore.open(folder) or Store.inMemory().");
    }
    engine.checkOpen();
    return engine;
  }

  @Override
  public Run start(RunRequest request) {
    return start(request, null);
  }

  @Override
  public Run start(RunRequest request, String actor, String reason) {
    return start(request, new Actor(actor, reason));
  }

  private Run start(RunRequest request, @Nullable Actor by) {
    Admission admission = Admission.of(tenant, request, engine().plans(), engine().settings());
    Supplier<Draft> started = () -> by == null ? admission.started() : admission.startedBy(by);
    if (Releases.areVersioned(admission.run())
        && !engine()
            .with(new RunKey(tenant, request.id()), driver -> driver.locked(driver::exists))) {
      Draft admitted = started.get();
      Releases.hold(this, admission.run());
      started = () -> admitted;
    }
    return start(admission, started);
  }

  private Run start(Admission admission, Supplier<Draft> started) {
    return act(
        admission.run().id(),
        driver -> {
          if (driver.exists()) {
            admission.checkSameAs(driver.state().setup());
            driver.resume();
          } else {
            driver.create(started.get());
          }
        });
  }

  @Override
  public Run run(RunId id) {
    return act(id, RunDriver::state);
  }

  @Override
  public List<RunSummary> list(RunQuery query) {
    if (!query.tenant().orElse(tenant).equals(tenant)) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "These are the runs of tenant " + tenant + ". List another's with Writ.tenant.");
    }
    return engine().store().journal().find(query.tenant(tenant));
  }

  @Override
  public Run resume(RunId id) {
    return act(id, RunDriver::resume);
  }

  @Override
  public Run resume(RunId id, String actor, String reason) {
    Actor by = new Actor(actor, reason);
    return act(
        id,
        driver -> {
          if (!driver.state().status().isFinished()) {
            driver.record(
                List.of(
                    EventType.RESUME_REQUESTED.draft(masked(by, driver).addTo(JsonObject.EMPTY))));
          }
          driver.resume();
        });
  }

  @Override
  public Run cancel(RunId id, String actor, String reason) {
    Actor by = new Actor(actor, reason);
    return act(
        id,
        driver -> {
          driver.record(Answers.cancel(driver.state(), masked(by, driver)));
          driver.advance();
        });
  }

  @Override
  public Run approve(String waitId, String actor, String reason) {
    Actor by = new Actor(actor, reason);
    return act(
        Answers.runOf(waitId),
        driver -> driver.answer(state -> Answers.approve(state, waitId, masked(by, driver))));
  }

  @Override
  public Run deny(String waitId, String actor, String reason, String message) {
    Actor by = new Actor(actor, reason);
    return act(
        Answers.runOf(waitId),
        driver ->
            driver.answer(
                state ->
                    Answers.deny(state, waitId, masked(by, driver), masker(driver).mask(message))));
  }

  @Override
  public Run reconcile(String waitId, Reconciliation finding, String actor, String reason) {
    Actor by = new Actor(actor, reason);
    Limits limits = engine().settings().limits();
    return act(
        Answers.runOf(waitId),
        driver ->
            driver.answer(
                state ->
                    Answers.reconcile(
                        state,
                        waitId,
                        finding.result() == JsonNull.NULL
                            ? finding
                            : Reconciliation.applied(masker(driver).mask(finding.result())),
                        masked(by, driver),
                        driver.flights()::isRunning,
                        limits)));
  }

  @Override
  public Run raiseBudget(RunId id, Budget limits, String actor, String reason) {
    Actor by = new Actor(actor, reason);
    return act(
        id, driver -> driver.answer(state -> Spending.raise(state, limits, masked(by, driver))));
  }

  @Override
  public Run signal(String waitId, Object answer, String actor, String reason) {
    Actor by = new Actor(actor, reason);
    JsonValue value = Json.from(answer);
    Limits limits = engine().settings().limits();
    return act(
        Answers.runOf(waitId),
        driver ->
            driver.answer(
                state ->
                    Answers.signal(
                        state, waitId, masker(driver).mask(value), masked(by, driver), limits)));
  }

  @Override
  public Preview preview(Derivation request) {
    return new Derivations(engine(), tenant, request).preview();
  }

  @Override
  public Run derive(Derivation request, String actor, String reason) {
    return new Derivations(engine(), tenant, request).derive(new Actor(actor, reason));
  }

  @Override
  public Observation observe(ObserveRequest request, RunId id) {
    return Observed.open(engine(), new RunKey(tenant, id), request);
  }

  @Override
  public void observe(ObserveRequest request, Path transcripts, Consumer<Run> each) {
    Observed.importAll(
        engine(), tenant, request, limits -> Transcript.read(transcripts, limits), each);
  }

  @Override
  public void observeText(ObserveRequest request, String transcripts, Consumer<Run> each) {
    Observed.importAll(
        engine(),
        tenant,
        request,
        limits -> Transcript.parse("transcripts", transcripts, limits),
        each);
  }

  @Override
  public Run attest(RunId id, String kind, Object details, String actor) {
    Actor by = new Actor(actor, "");
    JsonValue value =
        Payloads.within(engine().settings().limits(), "The evidence", Json.from(details));
    return act(
        id,
        driver ->
            driver.record(
                Receipts.attest(
                    driver.state(), kind, masker(driver).mask(value), masked(by, driver))));
  }

  @Override
  public InputStream artifact(String digest) {
    return engine().store().artifacts().open(tenant, digest);
  }

  /** What is pasted from another system's reply may hold one of the run's secrets. */
  private static Masker masker(RunDriver driver) {
    RunState state = driver.state();
    if (state.setup().mode().dispatches()) {
      driver.vault().load(AuthorityValue.of(state.setup(), state.ceiling()));
    }
    return driver.vault().masker();
  }

  private static Actor masked(Actor actor, RunDriver driver) {
    return actor.masked(masker(driver)::mask);
  }

  private Run act(RunId id, Consumer<RunDriver> action) {
    return engine()
        .with(
            new RunKey(tenant, id),
            driver ->
                driver.locked(
                    () -> {
                      action.accept(driver);
                      return driver.snapshot();
                    }));
  }
}
