package dev.writ.core.host;

import dev.writ.core.agent.ModelTool;
import dev.writ.core.envelope.EnvelopeFile;
import dev.writ.core.envelope.SigningKey;
import dev.writ.core.event.CallId;
import dev.writ.core.event.Parent;
import dev.writ.core.event.RunEvent;
import dev.writ.core.event.RunSetup;
import dev.writ.core.event.SessionPart;
import dev.writ.core.evidence.Verifications;
import dev.writ.core.journal.Link;
import dev.writ.core.plan.Signature;
import dev.writ.core.policy.PolicyValue;
import dev.writ.core.policy.RunFacts;
import dev.writ.core.state.CallState;
import dev.writ.core.state.Generations;
import dev.writ.core.state.History;
import dev.writ.core.state.RunState;
import dev.writ.core.state.SessionState;
import dev.writ.core.state.Spending;
import dev.writ.core.state.StepState;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.flow.Budget;
import dev.writ.flow.Plan;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.policy.Policy;
import dev.writ.run.Answer;
import dev.writ.run.Artifact;
import dev.writ.run.Audit;
import dev.writ.run.Effect;
import dev.writ.run.Event;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunMode;
import dev.writ.run.RunStatus;
import dev.writ.run.SessionTurn;
import dev.writ.run.StepRun;
import dev.writ.run.Tenant;
import dev.writ.run.Verification;
import dev.writ.run.Wait;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.util.AbstractList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A copy of a run's state, which stays as it is while the run goes on. */
public final class RunValue implements Run {
  private final RunSetup setup;
  private final RunFacts facts;
  private final RunStatus status;
  private final JsonObject outputs;
  private final List<String> simulatedOutputs;
  private final Optional<Failure> failure;
  private final List<Wait> waits;
  private final List<Answer> answers;
  private final List<StepRun> steps;
  private final List<CallState> effects;
  private final List<Artifact> artifacts;
  private final Budget budget;
  private final Map<String, BigDecimal> spent;
  private final Map<String, Long> entropy;
  private final List<String> overrun;
  private final List<CallId> assumptions;
  private final boolean restored;
  private final boolean isHeld;
  private final List<RunId> successors;
  private final Optional<RunId> supersededBy;
  private final Optional<RunId> ownCompensation;
  private final List<Link> links;
  private final String head;
  private final List<RunId> children;
  private final List<SessionTurn> turns;
  private final Optional<JsonArray> sessionsConversation;
  private final boolean isIdle;
  private final boolean isContinued;
  private final @Nullable Awaiter awaiter;

  /** Waits for the run that a copy was made from. */
  @FunctionalInterface
  public interface Awaiter {
    Run await(@Nullable Duration timeout);
  }

  private record StepRunValue(
      String id,
      RunStatus status,
      int attempts,
      boolean reused,
      Optional<JsonValue> output,
      Optional<Failure> failure,
      boolean simulated,
      Optional<String> note)
      implements StepRun {}

  /** A copy of the history's state. Without an awaiter, as for an envelope, it never goes on. */
  public RunValue(History history, @Nullable Awaiter awaiter) {
    this(history, awaiter, history.state().generations().restoredIn());
  }

  /** A copy of a run in a store of that generation. */
  public RunValue(History history, @Nullable Awaiter awaiter, long generation) {
    RunState state = history.state();
    this.setup = state.setup();
    this.status = state.status();
    this.isIdle = state.takesMessage();
    this.isContinued = Addressee.nextOf(state).isPresent();
    Optional<RunEvent.TurnEnded> answer =
        state.session().filter(open -> isIdle).flatMap(SessionState::answer);
    this.outputs = answer.map(RunEvent.TurnEnded::outputs).orElse(state.outputs());
    this.simulatedOutputs =
        answer.map(RunEvent.TurnEnded::simulated).orElse(state.simulatedOutputs());
    this.failure = state.failure().or(() -> answer.map(RunEvent.TurnEnded::failure));
    this.children = state.relatives().children();
    this.turns = SessionTurnValue.allOf(state);
    this.sessionsConversation = state.session().map(SessionState::conversation);
    this.assumptions = state.assumptions();
    this.restored = state.generations().restoredIn() > 0;
    this.isHeld = Generations.heldAfter(state).orElse(generation) < generation;
    this.waits = state.waits().open().stream().map(wait -> WaitValue.of(state, wait)).toList();
    this.answers = AnswerValue.allOf(state);
    this.facts = state.facts();
    this.steps =
        state.steps().begun().stream().filter(step -> !step.isAttempt()).map(this::view).toList();
    this.successors = state.relatives().successors();
    this.supersededBy = state.relatives().supersededBy();
    this.ownCompensation =
        state.relatives().ownCompensation().filter(unused -> status.isFinished());
    this.effects = state.calls().all();
    this.artifacts = List.copyOf(state.artifacts());
    this.budget = state.spending().budget();
    this.spent = state.spending().spent();
    this.entropy = state.calls().entropy();
    this.overrun = state.calls().overrun();
    this.links = List.copyOf(history.links());
    this.head = history.head();
    this.awaiter = awaiter;
  }

  private StepRun view(StepState step) {
    // A step with children is running for as long as it is open, even while all of them wait.
    RunStatus own =
        !step.isFinished() && status == RunStatus.WAITING ? status : step.status().orElseThrow();
    int attempts = (int) step.attempts().stream().filter(StepState::wasStarted).count();
    return new StepRunValue(
        step.id(),
        own,
        attempts,
        step.wasReused(),
        step.output(),
        step.failure(),
        step.simulated(),
        step.note());
  }

  @Override
  public Optional<RunId> source() {
    return setup.lineage().source();
  }

  @Override
  public Optional<RunId> parent() {
    return Optional.ofNullable(setup.lineage().parent()).map(Parent::run);
  }

  @Override
  public List<RunId> children() {
    return children;
  }

  @Override
  public Optional<RunId> session() {
    return Optional.ofNullable(setup.lineage().session()).map(SessionPart::session);
  }

  /** The run of its session that came before it. */
  Optional<RunId> earlierPart() {
    return Optional.ofNullable(setup.lineage().session())
        .filter(part -> part.number() > 1)
        .map(part -> part.idOf(part.number() - 1));
  }

  @Override
  public List<SessionTurn> turns() {
    return turns;
  }

  boolean isContinued() {
    return isContinued;
  }

  /** The hash of its last event, which covers all of them. */
  public String head() {
    return head;
  }

  List<Link> links() {
    return links;
  }

  @Override
  public <T> T result(Class<T> type) {
    Optional<Failure> why =
        turns.isEmpty() ? failure : failure.or(turns.get(turns.size() - 1)::failure);
    if (why.isPresent()) {
      throw new WritException(
          why.get().code(), "Run " + id() + " has no result. " + why.get().message());
    } else if (status != RunStatus.SUCCEEDED && !isIdle) {
      String next =
          waits.isEmpty()
              ? "Await it first."
              : "It waits for " + waits.get(0).kind() + " " + waits.get(0).id() + ".";
      throw new WritException(ErrorCode.INVALID_USE, "Run " + id() + " has no result yet. " + next);
    }
    return resultIn(outputs).as(type);
  }

  static JsonValue resultIn(JsonObject outputs) {
    return outputs.find("result").orElse(outputs);
  }

  @Override
  public Optional<String> derivation() {
    return Optional.ofNullable(setup.lineage().origin()).map(origin -> origin.kind().toString());
  }

  @Override
  public Map<String, String> models() {
    Map<String, String> models = new TreeMap<>(setup.plan().models());
    models.putAll(ModelTool.substitutes(effects));
    return Collections.unmodifiableMap(models);
  }

  @Override
  public List<RunId> successors() {
    return successors;
  }

  @Override
  public Optional<RunId> supersededBy() {
    return supersededBy;
  }

  @Override
  public Optional<RunId> ownCompensation() {
    return ownCompensation;
  }

  @Override
  public RunId id() {
    return setup.id();
  }

  @Override
  public Tenant tenant() {
    return setup.tenant();
  }

  @Override
  public String flow() {
    return setup.plan().name();
  }

  @Override
  public String planDigest() {
    return setup.plan().digest();
  }

  @Override
  public Plan plan() {
    return setup.plan();
  }

  @Override
  public Budget budget() {
    return budget;
  }

  @Override
  public RunMode mode() {
    return setup.mode();
  }

  @Override
  public RunStatus status() {
    return status;
  }

  @Override
  public JsonObject inputs() {
    return setup.inputs();
  }

  @Override
  public JsonObject context() {
    return setup.context();
  }

  @Override
  public JsonObject outputs() {
    return outputs;
  }

  @Override
  public List<String> simulatedOutputs() {
    return simulatedOutputs;
  }

  @Override
  public Optional<Failure> failure() {
    return failure;
  }

  @Override
  public List<Wait> waits() {
    return waits;
  }

  @Override
  public List<Answer> answers() {
    return answers;
  }

  @Override
  public List<StepRun> steps() {
    return steps;
  }

  @Override
  public List<Effect> effects() {
    return List.copyOf(effects);
  }

  @Override
  public List<Artifact> artifacts() {
    return artifacts;
  }

  @Override
  public boolean isHeld() {
    return isHeld;
  }

  @Override
  public Map<String, BigDecimal> spent() {
    return spent;
  }

  @Override
  public List<String> estimated() {
    return Spending.estimated(setup, effects);
  }

  @Override
  public JsonArray conversation() {
    return setup
        .plan()
        .trust()
        .user()
        .forHost()
        .marking(sessionsConversation.orElseGet(this::lastConversation), setup.given());
  }

  private JsonArray lastConversation() {
    for (int i = effects.size() - 1; i >= 0; i--) {
      CallState effect = effects.get(i);
      Signature tool = setup.plan().signatures().get(effect.tool());
      Optional<JsonArray> messages =
          tool != null && tool.isModel()
              ? effect.output().flatMap(reply -> ModelTool.conversation(effect.input(), reply))
              : Optional.empty();
      if (messages.isPresent()) {
        return messages.get();
      }
    }
    return JsonArray.of(List.of());
  }

  @Override
  public List<Event> events() {
    return new AbstractList<>() {
      @Override
      public Event get(int index) {
        return links.get(index).event();
      }

      @Override
      public int size() {
        return links.size();
      }
    };
  }

  @Override
  public List<String> caveats() {
    return Caveats.of(
        setup, status.isFinished() || isIdle, effects, overrun, assumptions, restored);
  }

  @Override
  public List<Verification> verifications() {
    return Verifications.in(effects);
  }

  @Override
  public Audit audit() {
    return AuditValue.of(setup.plan(), effects, facts, null);
  }

  @Override
  public Audit audit(Policy policy) {
    return AuditValue.of(setup.plan(), effects, facts, PolicyValue.fromJson(policy.toJson()));
  }

  @Override
  public Map<String, Long> entropy() {
    return entropy;
  }

  @Override
  public Run await() {
    return awaiter == null ? this : awaiter.await(null);
  }

  @Override
  public Run await(Duration timeout) {
    return awaiter == null ? this : awaiter.await(timeout);
  }

  @Override
  public void export(Path file) {
    EnvelopeFile.write(links, file);
  }

  @Override
  public void export(OutputStream out) throws IOException {
    EnvelopeFile.write(links, out, null);
  }

  @Override
  public void exportSigned(Path file, String privateKey) {
    EnvelopeFile.write(links, file, SigningKey.in(privateKey));
  }

  @Override
  public String toString() {
    return "run " + id() + " " + status + failure.map(why -> " (" + why + ")").orElse("");
  }
}
