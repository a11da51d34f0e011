package dev.writ.core.event;

import static java.util.Objects.requireNonNull;

import dev.writ.Derivation;
import dev.writ.core.event.CallEvent.Answer;
import dev.writ.core.event.CallEvent.Loss;
import dev.writ.core.event.StepEvent.Cause;
import dev.writ.core.event.StepEvent.Notes;
import dev.writ.core.journal.Draft;
import dev.writ.core.journal.EventValue;
import dev.writ.core.plan.PlanValue;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.JsonObject;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.run.Wait;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The stored form of every event. The names here are a format: stores, envelopes and SQL views hold
 * them, so none may change. No other class reads or writes an event's data.
 */
public final class EventCodec {
  private static final String STARTED = "run.started";
  private static final List<String> CONDITIONS = List.of("when", "while", "route");
  private static final Map<Simulated, String> SIMULATED =
      Map.of(Simulated.NONE, "", Simulated.VALUE, "value", Simulated.BRANCH, "branch");

  /** One type of stored event. A record that is stored under several has a test for each. */
  private record Form<E>(
      String type,
      Class<E> shape,
      Predicate<E> applies,
      BiConsumer<E, DataWriter> writer,
      BiFunction<String, DataReader, E> reader) {
    boolean write(JournalEvent event, DataWriter out) {
      E typed = shape.cast(event);
      if (applies.test(typed)) {
        writer.accept(typed, out);
      }
      return applies.test(typed);
    }
  }

  private static final List<Form<? extends JournalEvent>> FORMS =
      Stream.of(runForms(), stepForms(), callForms()).flatMap(List::stream).toList();
  private static final Map<String, Form<? extends JournalEvent>> BY_TYPE =
      FORMS.stream().collect(Collectors.toUnmodifiableMap(Form::type, form -> form));
  private static final Map<Class<?>, List<Form<? extends JournalEvent>>> BY_SHAPE =
      FORMS.stream().collect(Collectors.groupingBy(Form::shape));

  private EventCodec() {}

  /** The stored name of every type of event. */
  public static List<String> types() {
    return Stream.concat(Stream.of(STARTED), FORMS.stream().map(Form::type)).toList();
  }

  public static Draft encode(JournalEvent event) {
    DataWriter out = new DataWriter();
    if (event instanceof RunEvent.Started started) {
      return new Draft(
          STARTED,
          "",
          SetupCodec.write(started.setup())
              .put("environment", started.environment())
              .actor(started.by())
              .toJson());
    }
    String step = "";
    if (event instanceof CallEvent about) {
      step = about.id().step();
      out.put("effect", about.id().key());
    } else if (event instanceof StepEvent about) {
      step = about.step();
      write(about.notes(), out);
    }
    for (Form<?> form : requireNonNull(BY_SHAPE.get(event.getClass()))) {
      if (form.write(event, out)) {
        return new Draft(form.type(), step, out.toJson());
      }
    }
    throw new WritException(ErrorCode.INTERNAL, "An event has no stored form: " + event.getClass());
  }

  /**
   * The event that was stored so.
   *
   * @param plans restores the plan in a run's first event
   */
  public static JournalEvent decode(EventValue stored, Function<JsonObject, PlanValue> plans) {
    DataReader in = new DataReader(stored.data());
    if (stored.type().equals(STARTED)) {
      return new RunEvent.Started(
          SetupCodec.read(stored.tenant(), stored.run(), in, plans),
          in.object("environment"),
          in.anyActor());
    }
    Form<? extends JournalEvent> form = BY_TYPE.get(stored.type());
    if (form == null) {
      throw tooNew("an event of type " + stored.type());
    }
    return form.reader().apply(stored.draft().step(), in);
  }

  static WritException tooNew(String what) {
    return new WritException(
        ErrorCode.STORE_TOO_NEW,
        "The run has " + what + ", which a later version of Writ wrote. Upgrade Writ.");
  }

  private static <E> Form<E> form(
      String type,
      Class<E> shape,
      BiConsumer<E, DataWriter> writer,
      BiFunction<String, DataReader, E> reader) {
    return new Form<>(type, shape, event -> true, writer, reader);
  }

  private static List<Form<? extends JournalEvent>> runForms() {
    return List.of(
        form(
            "run.ceiling_changed",
            RunEvent.CeilingChanged.class,
            (e, out) -> out.ceiling(e.ceiling()),
            (step, in) -> new RunEvent.CeilingChanged(in.ceiling())),
        form(
            "run.recovered",
            RunEvent.Recovered.class,
            (e, out) -> out.process(e.process()),
            (step, in) -> new RunEvent.Recovered(in.has("process") ? in.process() : null)),
        form(
            "budget.exhausted",
            RunEvent.BudgetExhausted.class,
            (e, out) ->
                out.put("wait", e.waitId())
                    .put("counter", e.counter())
                    .put("at", e.step())
                    .put("reason", e.reason()),
            (step, in) ->
                new RunEvent.BudgetExhausted(
                    in.name("wait"), in.name("counter"), in.name("at"), in.name("reason"))),
        form(
            "budget.raised",
            RunEvent.BudgetRaised.class,
            (e, out) -> out.put("limits", e.limits()).actor(e.by()),
            (step, in) -> new RunEvent.BudgetRaised(in.amounts("limits"), in.actor())),
        form(
            "run.blocked",
            RunEvent.Blocked.class,
            (e, out) -> out.failure(e.why()),
            (step, in) -> new RunEvent.Blocked(in.failure())),
        form(
            "run.unblocked",
            RunEvent.Unblocked.class,
            (e, out) -> {},
            (step, in) -> new RunEvent.Unblocked()),
        form(
            "evidence.attested",
            RunEvent.Attested.class,
            (e, out) -> out.put("kind", e.kind()).put("details", e.details()).actor(e.by()),
            (step, in) -> new RunEvent.Attested(in.name("kind"), in.object("details"), in.actor())),
        form(
            "run.verifying",
            RunEvent.Verifying.class,
            (e, out) -> {},
            (step, in) -> new RunEvent.Verifying()),
        form(
            "run.resume_requested",
            RunEvent.ResumeRequested.class,
            (e, out) -> out.actor(e.by()),
            (step, in) -> new RunEvent.ResumeRequested(in.actor())),
        form(
            "run.cancel_requested",
            RunEvent.CancelRequested.class,
            (e, out) -> out.failure(e.why()).actor(e.by()),
            (step, in) -> new RunEvent.CancelRequested(in.failure(), in.anyActor())),
        form(
            "run.succeeded",
            RunEvent.Succeeded.class,
            (e, out) -> out.put("outputs", e.outputs()).some("simulated", e.simulated()),
            (step, in) -> new RunEvent.Succeeded(in.object("outputs"), in.texts("simulated"))),
        runStopped("run.failed", RunStatus.FAILED),
        runStopped("run.cancelled", RunStatus.CANCELLED),
        form(
            "run.claimed",
            RunEvent.Claimed.class,
            (e, out) ->
                out.text("kind", e.kind()).put("successor", e.successor().value()).actor(e.by()),
            (step, in) ->
                new RunEvent.Claimed(
                    in.choice("kind", Derivation.Kind.class),
                    RunId.of(in.name("successor")),
                    in.actor())));
  }

  private static Form<RunEvent.Stopped> runStopped(String type, RunStatus status) {
    return new Form<>(
        type,
        RunEvent.Stopped.class,
        e -> e.status() == status,
        (e, out) -> out.failure(e.why()),
        (step, in) -> new RunEvent.Stopped(status, in.failure()));
  }

  private static List<Form<? extends JournalEvent>> stepForms() {
    return List.of(
        form(
            "step.started",
            StepEvent.Started.class,
            (e, out) -> out.put("uses", e.uses()).put("input", e.input()),
            (step, in) ->
                new StepEvent.Started(step, in.name("uses"), in.find("input"), notes(step, in))),
        form(
            "step.repeating",
            StepEvent.Repeating.class,
            (e, out) ->
                out.put("backoffMillis", e.backoff() == null ? null : e.backoff().toMillis()),
            (step, in) ->
                new StepEvent.Repeating(
                    step,
                    in.find("backoffMillis", time -> Duration.ofMillis(time.asLong())),
                    notes(step, in))),
        form(
            "step.waiting",
            StepEvent.Waiting.class,
            (e, out) -> out.put("waits", e.waits()),
            (step, in) -> new StepEvent.Waiting(step, in.texts("waits"))),
        form(
            "step.resumed",
            StepEvent.Resumed.class,
            (e, out) -> {},
            (step, in) -> new StepEvent.Resumed(step)),
        form(
            "step.succeeded",
            StepEvent.Succeeded.class,
            (e, out) -> out.put("output", e.output()).some("remembered", e.remembered()),
            (step, in) ->
                new StepEvent.Succeeded(
                    step, in.get("output"), in.object("remembered"), notes(step, in))),
        stepEnded("step.failed", RunStatus.FAILED),
        stepEnded("step.skipped", RunStatus.SKIPPED),
        stepEnded("step.cancelled", RunStatus.CANCELLED));
  }

  private static Form<StepEvent.Ended> stepEnded(String type, RunStatus status) {
    return new Form<>(
        type,
        StepEvent.Ended.class,
        e -> e.status() == status,
        (e, out) ->
            out.failure(e.failure())
                .some("halted", e.cause() == Cause.HALTED)
                .some("stopped", e.cause() == Cause.STOPPED),
        (step, in) ->
            new StepEvent.Ended(
                step,
                status,
                status == RunStatus.SKIPPED ? null : in.failure(),
                in.flag("halted") ? Cause.HALTED : in.flag("stopped") ? Cause.STOPPED : Cause.OWN,
                notes(step, in)));
  }

  private static void write(Notes notes, DataWriter out) {
    out.some("simulated", SIMULATED.get(notes.simulated()));
    notes.conditions().forEach(out::put);
    if (!notes.text().isEmpty()) {
      out.message("note", notes.text());
    }
    if (notes.reuse() != null) {
      out.put("reused", true)
          .put("input", notes.reuse().input())
          .artifacts(notes.reuse().artifacts());
    }
  }

  private static Notes notes(String step, DataReader in) {
    return new Notes(
        Arrays.stream(Simulated.values())
            .filter(level -> in.text("simulated").equals(SIMULATED.get(level)))
            .findAny()
            .orElse(Simulated.BRANCH),
        in.text("note"),
        CONDITIONS.stream()
            .filter(in::has)
            .collect(Collectors.toUnmodifiableMap(key -> key, in::get)),
        in.flag("reused") ? new StepEvent.Reuse(in.get("input"), in.artifacts(step)) : null);
  }

  private static List<Form<? extends JournalEvent>> callForms() {
    return List.of(
        form(
            "effect.requested",
            CallEvent.Requested.class,
            RequestCodec::write,
            (step, in) -> RequestCodec.read(id(step, in), in)),
        waitOpened("approval.requested", Wait.Kind.APPROVAL),
        waitOpened("timer.set", Wait.Kind.TIMER),
        waitOpened("signal.requested", Wait.Kind.SIGNAL),
        waitOpened("effect.in_doubt", Wait.Kind.IN_DOUBT),
        answered("approval.granted", Answer.APPROVED),
        answered("approval.denied", Answer.DENIED),
        answered("approval.expired", Answer.EXPIRED),
        answered("approval.voided", Answer.VOIDED),
        answered("timer.fired", Answer.FIRED),
        answered("signal.received", Answer.SIGNALLED),
        form(
            "effect.intent",
            CallEvent.Intent.class,
            (e, out) ->
                out.put("dispatch", e.dispatch())
                    .process(e.process())
                    .charge("reserved", e.reserved()),
            (step, in) ->
                new CallEvent.Intent(
                    id(step, in), in.count("dispatch"), in.process(), in.charge("reserved"))),
        form(
            "effect.progress",
            CallEvent.Progress.class,
            (e, out) ->
                out.put("dispatch", e.dispatch())
                    .put("characters", e.characters())
                    .put("tail", e.tail()),
            (step, in) ->
                new CallEvent.Progress(
                    id(step, in),
                    in.count("dispatch"),
                    in.get("characters").asLong(),
                    in.name("tail"))),
        settled("effect.succeeded", false),
        settled("effect.failed", true),
        form(
            "effect.withdrawn",
            CallEvent.Withdrawn.class,
            (e, out) -> out.put("dispatch", e.dispatch()).message("reason", e.reason()),
            (step, in) ->
                new CallEvent.Withdrawn(id(step, in), in.count("dispatch"), in.name("reason"))),
        form(
            "effect.lost",
            CallEvent.Lost.class,
            (e, out) ->
                out.put("dispatch", e.dispatch())
                    .put("ended", e.loss().hasEnded())
                    .some("timedOut", e.loss() == Loss.TIMED_OUT)
                    .some("uncounted", e.loss() == Loss.INTERRUPTED)
                    .message("reason", e.reason())
                    .charge("charged", e.charged()),
            (step, in) ->
                new CallEvent.Lost(
                    id(step, in), in.count("dispatch"), loss(in), in.name("reason"), in.charged())),
        form(
            "effect.looked_up",
            CallEvent.LookedUp.class,
            (e, out) -> out.message("remark", e.remark()).text("again", e.again()),
            (step, in) ->
                new CallEvent.LookedUp(id(step, in), in.name("remark"), in.time("again"))),
        form(
            "effect.look_up_due",
            CallEvent.LookUpDue.class,
            (e, out) -> {},
            (step, in) -> new CallEvent.LookUpDue(id(step, in))),
        form(
            "effect.reconciled",
            CallEvent.Reconciled.class,
            (e, out) ->
                out.put("outcome", finding(e.outcome()))
                    .outcome(e.outcome())
                    .some("wait", e.waitId())
                    .actor(e.by())
                    .some("lookUp", e.byHook()),
            (step, in) ->
                new CallEvent.Reconciled(
                    id(step, in),
                    in.anyOutcome(),
                    in.text("wait"),
                    in.actor(),
                    in.flag("lookUp"))));
  }

  private static CallId id(String step, DataReader in) {
    return new CallId(step, in.name("effect"));
  }

  private static Form<CallEvent.WaitOpened> waitOpened(String type, Wait.Kind kind) {
    return new Form<>(
        type,
        CallEvent.WaitOpened.class,
        e -> e.kind().equals(kind),
        (e, out) ->
            out.put("wait", e.waitId()).message("reason", e.reason()).text("expires", e.expires()),
        (step, in) ->
            new CallEvent.WaitOpened(
                id(step, in), kind, in.name("wait"), in.name("reason"), in.time("expires")));
  }

  private static Form<CallEvent.Answered> answered(String type, Answer answer) {
    return new Form<>(
        type,
        CallEvent.Answered.class,
        e -> e.answer() == answer,
        (e, out) ->
            out.put("wait", e.waitId())
                .outcome(e.outcome())
                .actor(e.by())
                .some("inputDigest", e.inputDigest()),
        (step, in) ->
            new CallEvent.Answered(
                id(step, in),
                answer,
                in.name("wait"),
                answer == Answer.APPROVED ? null : in.outcome(),
                in.anyActor(),
                in.text("inputDigest")));
  }

  private static Form<CallEvent.Settled> settled(String type, boolean failed) {
    return new Form<>(
        type,
        CallEvent.Settled.class,
        e -> failed == (e.outcome().failure() != null),
        (e, out) ->
            out.outcome(e.outcome())
                .put("dispatch", e.dispatch() == 0 ? null : e.dispatch())
                .put(
                    "mayHaveChanged",
                    (failed && e.dispatch() > 0) ? e.outcome().mayHaveChanged() : null)
                .charge("charged", e.charged())
                .artifacts(e.artifacts())
                .some(
                    "further",
                    e.further().stream()
                        .map(one -> Map.of("input", one.input(), "allowed", one.allowed()))
                        .toList()),
        (step, in) ->
            new CallEvent.Settled(
                id(step, in),
                in.outcome(),
                in.has("dispatch") ? in.count("dispatch") : 0,
                in.charged(),
                in.artifacts(step),
                in.list("further", DataReader::new).stream()
                    .map(one -> new CallEvent.Judged(one.get("input"), one.flag("allowed")))
                    .toList()));
  }

  private static Loss loss(DataReader in) {
    if (in.flag("ended")) {
      return in.flag("uncounted") ? Loss.INTERRUPTED : Loss.ENDED;
    }
    return in.flag("timedOut") ? Loss.TIMED_OUT : Loss.UNATTENDED;
  }

  private static String finding(@Nullable Outcome outcome) {
    return outcome == null ? "not_applied" : outcome.failure() == null ? "applied" : "compensated";
  }
}
