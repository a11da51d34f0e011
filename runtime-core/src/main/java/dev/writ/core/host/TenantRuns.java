package dev.writ.core.host;

import static java.util.Objects.requireNonNull;

import dev.writ.Derivation;
import dev.writ.Observation;
import dev.writ.ObserveRequest;
import dev.writ.Preview;
import dev.writ.RunRequest;
import dev.writ.Runs;
import dev.writ.Session;
import dev.writ.core.decide.Answers;
import dev.writ.core.decide.OtherWriters;
import dev.writ.core.event.Actor;
import dev.writ.core.event.Lineage;
import dev.writ.core.event.Mail;
import dev.writ.core.event.RunEvent;
import dev.writ.core.event.RunSetup;
import dev.writ.core.event.SessionPart;
import dev.writ.core.json.Payloads;
import dev.writ.core.observe.Transcript;
import dev.writ.core.plan.StepSpec;
import dev.writ.core.policy.PolicyValue;
import dev.writ.core.runtime.Engine;
import dev.writ.core.runtime.RunKey;
import dev.writ.core.runtime.RunLoop;
import dev.writ.core.secret.Masker;
import dev.writ.core.state.History;
import dev.writ.core.store.HashingStream;
import dev.writ.core.tool.Catalog;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Budget;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.policy.Policy;
import dev.writ.run.Approver;
import dev.writ.run.Attachment;
import dev.writ.run.Feed;
import dev.writ.run.LimitUsage;
import dev.writ.run.Pause;
import dev.writ.run.Reconciliation;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.run.Wait;
import java.io.InputStream;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the host's requests into inputs for one tenant's runs. */
class TenantRuns implements Runs {
  private final Tenant tenant;
  private final @Nullable Engine engine;

  private final Transactions transactions;

  /** For Writ's own use, which is never a part of the caller's transaction. */
  TenantRuns(Tenant tenant, @Nullable Engine engine) {
    this(tenant, engine, Transactions.found(Optional::empty));
  }

  TenantRuns(Tenant tenant, @Nullable Engine engine, Transactions transactions) {
    this.tenant = tenant;
    this.engine = engine;
    this.transactions = transactions;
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
    Admission admission = admission(request, Lineage.NONE);
    return postings(request.id())
        .map(postings -> postings.start(admission, by))
        .orElseGet(
            () ->
                create(
                    admission.run(),
                    () -> {
                      engine().checkBacklog(tenant, engine().store().journal());
                      return admission.admit(new TenantRuns(tenant, engine), by);
                    }));
  }

  final Admission admission(RunRequest request, Lineage lineage) {
    return Admission.of(
        tenant,
        request,
        engine().generationOfNewRun(),
        lineage,
        engine().plans(),
        engine().settings());
  }

  /** Creates a run with the first event that admitting it gives, or resumes the one that exists. */
  final Run create(RunSetup asked, Supplier<RunEvent.Started> admit) {
    return engine()
        .with(
            key(asked.id()),
            loop -> {
              RunEvent.Started started = loop.locked(loop::exists) ? null : admit.get();
              Catalog catalog = engine().plans().catalog(asked.plan());
              return act(
                  loop,
                  () -> {
                    if (started == null || loop.exists()) {
                      Admission.checkSame(asked, loop.state().setup());
                      loop.resume();
                    } else {
                      loop.create(started, catalog);
                      loop.advance();
                    }
                  });
            });
  }

  @Override
  public Session session(RunRequest request) {
    return new SessionValue(this, request.id(), request, null);
  }

  @Override
  public Session session(RunId id) {
    return new SessionValue(this, id, null, null);
  }

  @Override
  public Run signal(RunId id, String name, String messageId, Object value, String actor) {
    return post(
        id,
        null,
        new Mail(
            StepSpec.signalName(name),
            messageId,
            payload("The signal", value),
            new Actor(actor, "")));
  }

  /** Gives mail to a run, behind whatever hosts' transactions have committed for it. */
  final Run post(RunId id, @Nullable RunSetup wanted, Mail mail) {
    return postings(id)
        .map(postings -> postings.receive(wanted, mail))
        .orElseGet(
            () -> {
              engine().inbox().drain(key(id));
              Addressee run = new Addressee(engine(), key(id), wanted);
              return mail.isMessage()
                  ? run.send(
                      mail,
                      setup ->
                          new Admission(setup, engine().plans(), engine().settings())
                              .admit(new TenantRuns(tenant, engine), null))
                  : run.signal(mail);
            });
  }

  @Override
  public Runs joining(Connection connection) {
    if (engine().store().inbox().isEmpty()) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "Only a store in the connection's own database can join its transaction. Use PostgresStore, or act after the commit.");
    }
    return new TenantRuns(
        tenant, engine, Transactions.on(requireNonNull(connection, "connection")));
  }

  private Optional<Postings> postings(RunId id) {
    return transactions
        .current()
        .map(transaction -> new Postings(engine(), key(id), transactions, transaction));
  }

  final void refuseAwaitInTransaction(RunId id) {
    transactions.refuseAwait(key(id));
  }

  final JsonValue payload(String what, Object value) {
    return Payloads.within(engine().settings().limits(), what, Json.from(value));
  }

  @Override
  public Run run(RunId id) {
    return with(id, loop -> act(loop, () -> {}));
  }

  @Override
  public Feed follow(RunId id, String cursor) {
    readInbox(id);
    return new SessionFeed(engine(), key(id), cursor);
  }

  @Override
  public List<RunSummary> list(RunQuery query) {
    return engine().index().find(ofTenant(query));
  }

  @Override
  public long count(RunQuery query) {
    return engine().index().count(ofTenant(query));
  }

  private RunQuery ofTenant(RunQuery query) {
    if (!query.tenant().orElse(tenant).equals(tenant)) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "These are the runs of tenant " + tenant + ". List another's with Writ.tenant.");
    }
    return query.tenant(tenant);
  }

  @Override
  public Run resume(RunId id) {
    return addressee(id, null).change((loop, masker) -> resume(loop));
  }

  @Override
  public Run resume(RunId id, String actor, String reason) {
    return actAs(
        id,
        new Actor(actor, reason),
        (loop, by, masker) -> {
          if (!loop.state().status().isFinished()) {
            loop.record(new RunEvent.ResumeRequested(by));
          }
          resume(loop);
        });
  }

  private static void resume(RunLoop loop) {
    loop.answers().retryNow();
    loop.resume();
  }

  @Override
  public Run release(RunId id, String actor, String reason) {
    return actAs(
        id, new Actor(actor, reason), answering((answers, by, masker) -> answers.release(by)));
  }

  @Override
  public Run cancel(RunId id, String actor, String reason) {
    Run run =
        actAs(
            id,
            new Actor(actor, reason),
            (loop, by, masker) -> {
              loop.answers().cancel(by);
              loop.advance();
            });
    return engine()
        .with(
            key(run.id()),
            loop -> {
              Children.followCancel(loop);
              return run;
            });
  }

  @Override
  public Run approve(String waitId, Approver approver, String reason) {
    return answer(
        waitId, actor(approver, reason), (answers, by, masker) -> answers.approve(waitId, by));
  }

  @Override
  public Run approveWith(String waitId, Object input, Approver approver, String reason) {
    JsonValue value = Json.from(input);
    engine().with(key(Answers.runOf(waitId)), loop -> OtherArguments.check(loop, waitId, value));
    return answer(
        waitId,
        actor(approver, reason),
        (answers, by, masker) -> answers.approveWith(waitId, masker.mask(value), by));
  }

  private static Actor actor(Approver approver, String reason) {
    return new Actor(approver.name(), reason, approver.roles());
  }

  @Override
  public Run deny(String waitId, Approver approver, String reason, String message) {
    requireNonNull(message, "The message for the model may be empty, but not null.");
    return answer(
        waitId,
        actor(approver, reason),
        (answers, by, masker) -> answers.deny(waitId, by, masker.mask(message)));
  }

  @Override
  public Run reconcile(String waitId, Reconciliation finding, String actor, String reason) {
    OtherWriters others = engine().otherWriters();
    return answer(
        waitId,
        new Actor(actor, reason),
        (answers, by, masker) -> answers.reconcile(waitId, masker.mask(finding), by, others));
  }

  @Override
  public Run raiseBudget(RunId id, Budget limits, String actor, String reason) {
    return actAs(
        id,
        new Actor(actor, reason),
        answering((answers, by, masker) -> answers.raise(limits, by)));
  }

  @Override
  public Run signal(String waitId, Object answer, String actor, String reason) {
    JsonValue value = Json.from(answer);
    return answer(
        waitId,
        new Actor(actor, reason),
        (answers, by, masker) -> answers.signal(waitId, masker.mask(value), by));
  }

  @Override
  public Run attest(RunId id, String kind, Object details, String actor) {
    JsonValue value = payload("The evidence", details);
    return actAs(
        id,
        new Actor(actor, ""),
        answering((answers, by, masker) -> answers.attest(kind, masker.mask(value), by)));
  }

  @Override
  public LimitUsage usage(Policy policy, String limit, Object... key) {
    return LimitUsageValue.read(
        engine(),
        tenant,
        PolicyValue.fromJson(policy.toJson()),
        limit,
        Json.from(Arrays.asList(key)).asList());
  }

  @Override
  public List<LimitUsage.OfCall> usage(Wait wait) {
    return engine()
        .with(key(Answers.runOf(wait.id())), loop -> LimitUsageValue.ofCall(loop, wait.id()));
  }

  @Override
  public List<Pause> pause(String rule, String actor, String reason) {
    return new Pausing(engine(), tenant).pause(rule, new Actor(actor, reason));
  }

  @Override
  public List<Pause> unpause(String rule, String actor, String reason) {
    return new Pausing(engine(), tenant).unpause(rule, new Actor(actor, reason));
  }

  @Override
  public List<Pause> pauses() {
    return List.copyOf(engine().standings().pauses().now(tenant).pauses());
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
  public InputStream artifact(String digest) {
    return engine().store().artifacts().open(tenant, digest);
  }

  @Override
  public Attachment attach(String name, String mediaType, InputStream content) {
    HashingStream counted = new HashingStream(content);
    return new Attachment(
        engine().store().artifacts().put(tenant, counted), name, mediaType, counted.size());
  }

  /**
   * What somebody does. Whatever they pasted from another system may hold one of the run's secrets.
   */
  @FunctionalInterface
  private interface Action<T> {
    void on(T target, Actor by, Masker masker);
  }

  private Run answer(String waitId, Actor actor, Action<Answers> answer) {
    return with(
        Answers.runOf(waitId),
        loop -> {
          Masker masker = loop.masker();
          return act(loop, () -> answering(answer).on(loop, actor.masked(masker::mask), masker));
        });
  }

  private static Action<RunLoop> answering(Action<Answers> answer) {
    return (loop, by, masker) -> loop.answer(answers -> answer.on(answers, by, masker));
  }

  private Run actAs(RunId id, Actor actor, Action<RunLoop> action) {
    return addressee(id, null)
        .change((loop, masker) -> action.on(loop, actor.masked(masker::mask), masker));
  }

  final Addressee addressee(RunId id, @Nullable RunSetup wanted) {
    readInbox(id);
    return new Addressee(engine(), key(id), wanted);
  }

  private Run with(RunId id, Function<RunLoop, Run> action) {
    readInbox(id);
    return engine().with(key(id), action);
  }

  /** What was committed for a run comes first. So a message voids an approval that follows it. */
  private void readInbox(RunId id) {
    Stream.of(id, SessionPart.sessionOf(id))
        .distinct()
        .forEach(address -> engine().inbox().tryToDrain(key(address)));
  }

  private RunKey key(RunId id) {
    return new RunKey(tenant, id);
  }

  /** Does something under the run's lock, and returns the run once that is durable. */
  static Run act(RunLoop loop, Runnable action) {
    return loop.locked(
        () -> {
          action.run();
          return loop.committed(viewsOf(loop.engine(), loop.key()));
        });
  }

  static Function<History, Run> viewsOf(Engine engine, RunKey key) {
    return history ->
        new RunValue(
            history, timeout -> new Rest(engine, timeout).of(key), engine.settings().generation());
  }
}
