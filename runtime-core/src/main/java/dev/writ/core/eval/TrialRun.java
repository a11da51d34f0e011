package dev.writ.core.eval;

import static java.util.Objects.requireNonNull;

import dev.writ.RunRequest;
import dev.writ.Runs;
import dev.writ.Writ;
import dev.writ.core.document.Durations;
import dev.writ.core.event.Outcome;
import dev.writ.core.event.RunSetup;
import dev.writ.core.plan.FlowValue;
import dev.writ.core.plan.Signature;
import dev.writ.core.replay.RunSpecificText;
import dev.writ.core.state.CallState;
import dev.writ.core.tool.ToolValue;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.eval.Finding;
import dev.writ.flow.Budget;
import dev.writ.flow.Flow;
import dev.writ.json.JsonValue;
import dev.writ.run.Approver;
import dev.writ.run.Effect;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunMode;
import dev.writ.run.RunStatus;
import dev.writ.run.Wait;
import dev.writ.tool.ToolCall;
import dev.writ.tool.ToolException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes one trial as far as its recording allows. It plays the host and the people: it sends the
 * recorded messages, answers waits as they were answered, and skips timers.
 */
final class TrialRun implements AutoCloseable {
  private static final String ACTOR = "evaluation";
  private static final int MAX_SESSION_ID = 110;

  /** Awaiting a run would sit out its short timers, so it is done in slices. */
  private static final Duration SLICE = Duration.ofMillis(50);

  private final Candidate candidate;
  private final EpisodeValue recorded;
  private final RecordedAnswers answers;
  private final Costs costs;
  private final TrialClock clock;
  private final Writ writ;
  private final Runs runs;
  private final RecordedFiles files;
  private final RunRequest request;
  private final Map<String, Optional<EpisodeCall>> byWait = new HashMap<>();
  private final List<FindingValue> stops = new ArrayList<>();
  private final AtomicInteger turn = new AtomicInteger();

  TrialRun(
      Candidate candidate,
      EpisodeValue recorded,
      RecordedAnswers answers,
      Costs costs,
      @Nullable Path workspace) {
    this.candidate = candidate;
    this.recorded = recorded;
    this.answers = answers;
    this.costs = costs;
    this.request = request(candidate.flow, recorded.setup, workspace);
    this.clock = new TrialClock(recorded.runs().get(0).events().get(0).time());
    this.writ = new Sandbox(this::answerCall, recorded.discovered, costs).open(candidate, clock);
    this.runs = writ.tenant(recorded.setup.tenant());
    this.files = new RecordedFiles(runs);
  }

  /** The trial has the recording's id, which steps may put into their calls. */
  private static RunRequest request(Flow flow, RunSetup then, @Nullable Path workspace) {
    String name = then.id().value();
    boolean tooLong = then.mode() == RunMode.OBSERVE && name.length() > MAX_SESSION_ID;
    RunId id = RunId.of(tooLong ? name.substring(0, MAX_SESSION_ID) : name);
    RunRequest request = RunRequest.of(flow, id).inputs(then.given()).context(then.givenContext());
    request = then.facts().allowsDeprecated() ? request.allowDeprecated() : request;
    request = then.facts().shadowsGuard() ? request.shadowGuard() : request;
    return Optional.ofNullable(workspace)
        .or(((FlowValue) flow)::folder)
        .or(() -> Optional.ofNullable(then.workspace()).map(Path::of))
        .map(request::workspace)
        .orElse(request);
  }

  /**
   * Runs it until it ends or stops.
   *
   * @throws WritException if it cannot start
   */
  EpisodeValue run(Source source, Duration timeout) {
    recorded.runs().forEach(run -> files.copy(run, source));
    long began = System.nanoTime();
    nextTurn();
    for (boolean goesOn = true; goesOn; ) {
      checkInterrupt();
      Optional<List<Run>> atRest = rest();
      goesOn = atRest.isEmpty() || advance(atRest.get());
      if (goesOn && Duration.ofNanos(System.nanoTime() - began).compareTo(timeout) > 0) {
        goesOn = notJudged("The trial did not end within " + Durations.format(timeout) + ".");
      }
    }
    return new EpisodeValue(
        Source.withItsSession(runs, request.id()), id -> Source.find(runs, id), candidate);
  }

  static void checkInterrupt() {
    if (Thread.currentThread().isInterrupted()) {
      throw new WritException(ErrorCode.CANCELLED, "The evaluation was interrupted.");
    }
  }

  /** Why it did not reach its end. */
  List<FindingValue> stops() {
    return Stream.concat(answers.unanswered().stream(), stops.stream()).toList();
  }

  /** How many turns it took to their end. */
  int completedTurns() {
    return stops().isEmpty() ? turn.get() : turn.get() - 1;
  }

  private void nextTurn() {
    int number = turn.incrementAndGet();
    if (recorded.isConversation()) {
      runs.session(request).send("message-" + number, recorded.prompts().get(number - 1));
    } else {
      runs.start(request);
    }
  }

  private boolean hasNextTurn() {
    return turn.get() < recorded.prompts().size();
  }

  /** All of the trial's runs, unless one is still at work. */
  private Optional<List<Run>> rest() {
    try {
      Run newest = runs.run(request.id()).await(SLICE);
      List<Run> own =
          newest.id().equals(request.id())
              ? List.of(newest)
              : Source.withItsSession(runs, request.id());
      return Optional.of(
              EpisodeValue.family(own, id -> Source.find(runs, id).map(run -> run.await(SLICE))))
          .filter(all -> all.stream().noneMatch(run -> run.status() == RunStatus.RUNNING));
    } catch (WritException e) {
      checkInterrupt();
      if (e.code().equals(ErrorCode.TIMEOUT)) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /** Does the next thing for runs that are at rest, and returns whether the trial goes on. */
  private boolean advance(List<Run> all) {
    Optional<String> trouble = costs.isExhausted() ? Optional.of(Costs.USED_UP) : trouble(all);
    if (trouble.isPresent()) {
      return notJudged(trouble.get());
    } else if (!answers.unanswered().isEmpty()) {
      return false;
    }
    try {
      // Timers come last, or an approval could expire before its turn.
      for (Run run : all) {
        for (Wait wait : run.waits()) {
          if (!endsByItself(wait)) {
            return answerWait(run, wait);
          }
        }
      }
      if (!all.stream().allMatch(EpisodeValue::isOver)) {
        passTime(all.stream().flatMap(run -> run.waits().stream()).toList());
        return true;
      } else if (hasNextTurn()) {
        nextTurn();
        return true;
      }
      return false;
    } catch (WritException e) {
      // The end of a parent closes its child's waits, which may come just after they were seen.
      return e.code().equals(ErrorCode.WAIT_CLOSED)
          || notJudged("A recorded message or answer was refused. " + e.failure().message());
    }
  }

  /** A provider's failure says nothing about how its model would have behaved. */
  private static Optional<String> trouble(List<Run> all) {
    Stream<String> blocked =
        all.stream()
            .filter(run -> run.status() == RunStatus.BLOCKED)
            .map(run -> "The run is blocked. " + run.failure().map(Failure::message).orElse(""));
    Stream<String> failed =
        all.stream()
            .flatMap(run -> run.effects().stream())
            .filter(call -> isToModel(call) && call.dispatches() > 0)
            .flatMap(call -> call.failure().stream())
            .filter(
                why ->
                    !why.code().equals(ErrorCode.CONTEXT_OVERFLOW)
                        && !why.code().equals(ErrorCode.CANCELLED))
            .map(why -> "A model gave no reply. " + why.message());
    return Stream.concat(blocked, failed).findFirst();
  }

  private static boolean isToModel(Effect call) {
    return call.tool().startsWith(Signature.MODEL);
  }

  private static boolean endsByItself(Wait wait) {
    return wait.kind().equals(Wait.Kind.TIMER)
        || wait.kind().equals(Wait.Kind.CHILD)
        || (wait.kind().equals(Wait.Kind.LIMIT) && wait.expires().isPresent());
  }

  /** A model's back-off and its rate limit are waited out, since its provider is real. */
  private void passTime(List<Wait> waits) {
    Optional<Instant> next =
        waits.stream().flatMap(wait -> wait.expires().stream()).min(Comparator.naturalOrder());
    if (next.isPresent()
        && waits.stream().flatMap(wait -> wait.effect().stream()).noneMatch(TrialRun::isToModel)) {
      clock.skipTo(next.get());
    } else {
      LockSupport.parkNanos(SLICE.toNanos());
    }
  }

  private boolean answerWait(Run run, Wait wait) {
    if (wait.kind().equals(Wait.Kind.BUDGET)) {
      String counter = wait.counter().orElseThrow();
      BigDecimal total = recorded.raised.getOrDefault(counter, BigDecimal.ZERO);
      if (total.compareTo(run.budget().limits().getOrDefault(counter, total)) <= 0) {
        return unanswered(wait);
      }
      runs.raiseBudget(run.id(), Budget.unlimited().limit(counter, total), ACTOR, "");
      return true;
    } else if (!wait.kind().equals(Wait.Kind.APPROVAL) && !wait.kind().equals(Wait.Kind.SIGNAL)) {
      return unanswered(wait);
    }
    CallState call = (CallState) wait.effect().orElseThrow();
    return byWait
        .computeIfAbsent(wait.id(), id -> answers.forWait(call, argumentsOf(call, run), turn.get()))
        .map(then -> answerLike(then, wait))
        .orElseGet(() -> unanswered(wait));
  }

  private boolean answerLike(EpisodeCall then, Wait wait) {
    Optional<JsonValue> output = then.state.output();
    if (wait.kind().equals(Wait.Kind.SIGNAL) && output.isPresent()) {
      runs.signal(wait.id(), output.get(), ACTOR, "");
    } else if (then.fate() == EpisodeCall.Fate.MADE || output.isPresent()) {
      runs.approve(wait.id(), nextApprover(wait), "");
    } else if (then.replacement().isPresent()) {
      runs.approveWith(wait.id(), then.replacement().get(), nextApprover(wait), "");
    } else if (then.failedWith(ErrorCode.APPROVAL_DENIED)) {
      String told = requireNonNull(then.state.outcome()).told();
      runs.deny(wait.id(), nextApprover(wait), "", told.replace(Outcome.REFUSED, ""));
    } else if (then.failedWith(ErrorCode.APPROVAL_EXPIRED) && wait.expires().isPresent()) {
      clock.skipTo(wait.expires().get());
    } else if (then.failedWith(ErrorCode.SUPERSEDED) && then.turn == turn.get() && hasNextTurn()) {
      nextTurn();
    } else {
      return unanswered(wait);
    }
    return true;
  }

  /** Somebody who has not approved yet, with every role that is still needed. */
  private static Approver nextApprover(Wait wait) {
    return Approver.of(
        ACTOR + "-" + (wait.approvedBy().size() + 1),
        wait.needed().stream().flatMap(more -> more.roles().stream()).toList());
  }

  /** Runs on the call's own thread. */
  private JsonValue answerCall(ToolValue<?> tool, ToolCall call) {
    Run run = runs.run(call.run());
    CallState state =
        run.effects().stream()
            .map(CallState.class::cast)
            .filter(
                one -> one.outcome() == null && one.idempotencyKey().equals(call.idempotencyKey()))
            .reduce((earlier, later) -> later)
            .orElseThrow(() -> ToolException.notApplied("The call was stopped."));
    return files.storedBy(call, answers.answer(tool, state, argumentsOf(state, run), turn.get()));
  }

  private Arguments argumentsOf(CallState call, Run run) {
    List<Effect> calls = new ArrayList<>(run.effects());
    // A child may have been given an id or a time that its parent drew.
    run.parent().ifPresent(parent -> calls.addAll(runs.run(parent).effects()));
    return Arguments.of(call, new RunSpecificText(request.id(), calls));
  }

  private boolean unanswered(Wait wait) {
    Optional<Effect> call = wait.effect();
    String why =
        "The recording has no answer to this wait of the kind %s: %s"
            .formatted(wait.kind(), wait.reason());
    stops.add(
        FindingValue.of(
                Finding.Kind.UNANSWERED,
                turn.get(),
                call.map(Effect::tool).orElse(wait.step()),
                why)
            .showing(null, call.filter(one -> !isToModel(one)).map(Effect::input).orElse(null)));
    return false;
  }

  private boolean notJudged(String why) {
    stops.add(FindingValue.of(Finding.Kind.NOT_JUDGED, turn.get(), "", why));
    return false;
  }

  @Override
  public void close() {
    writ.close();
  }
}
