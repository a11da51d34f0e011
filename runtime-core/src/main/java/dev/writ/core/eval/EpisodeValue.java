package dev.writ.core.eval;

import static java.util.Objects.requireNonNull;

import dev.writ.core.event.CallEvent;
import dev.writ.core.event.CallId;
import dev.writ.core.event.EventCodec;
import dev.writ.core.event.Intrinsics;
import dev.writ.core.event.JournalEvent;
import dev.writ.core.event.RunEvent;
import dev.writ.core.event.RunSetup;
import dev.writ.core.evidence.Verifications;
import dev.writ.core.journal.EventValue;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.plan.Signature;
import dev.writ.core.policy.Ruling;
import dev.writ.core.replay.RunSpecificText;
import dev.writ.core.state.CallState;
import dev.writ.error.Failure;
import dev.writ.eval.Episode;
import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import dev.writ.run.Effect;
import dev.writ.run.Event;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunMode;
import dev.writ.run.RunStatus;
import dev.writ.run.SessionTurn;
import dev.writ.run.Verification;
import dev.writ.run.Vote;
import dev.writ.tool.EffectKind;
import dev.writ.tool.ToolDescription;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the runs of a recording or of a trial, turn by turn. It changes only while it is made. */
final class EpisodeValue implements Episode {
  private static final Pattern TURN = Pattern.compile("^turn\\[\\d+]/");

  final RunSetup setup;
  final List<EpisodeCall> calls = new ArrayList<>();
  final ModelUsage usage = new ModelUsage();
  final Map<String, ToolDescription> discovered = new HashMap<>();

  /** The last decision of verification in each place. */
  final Map<Place, Vote> verifications = new LinkedHashMap<>();

  /** The totals to which somebody raised budgets. */
  final Map<String, BigDecimal> raised = new HashMap<>();

  /** The status and the error code of each turn, or of the run. */
  final List<String> endings = new ArrayList<>();

  /** Why it cannot be compared with another. */
  final List<String> gaps = new ArrayList<>();

  private final List<Run> runs;
  private final List<JsonValue> prompts = new ArrayList<>();
  private final List<JsonValue> answers = new ArrayList<>();
  private final Candidate candidate;
  private final RunSpecificText ownText;

  /** Where each child was started. */
  private final Map<RunId, Place> starts = new HashMap<>();

  private int position;
  private int turn;

  record Place(int turn, String step, String phase) {}

  /**
   * @param own the run, or the runs of the session
   * @param others finds their children and compensations
   */
  EpisodeValue(List<Run> own, Function<RunId, Optional<Run>> others, Candidate candidate) {
    this.candidate = candidate;
    this.runs =
        family(
            own,
            id -> {
              Optional<Run> found = others.apply(id);
              if (found.isEmpty()) {
                gaps.add(
                    "It started the run %s, whose calls are not at hand. Give that run too."
                        .formatted(id));
              }
              return found;
            });
    Run first = own.get(0);
    this.setup = ((RunEvent.Started) decode(first, first.events().get(0))).setup();
    this.ownText =
        new RunSpecificText(
            first.id(), runs.stream().flatMap(run -> run.effects().stream()).toList());
    for (int i = 0; i < runs.size(); i++) {
      Run run = runs.get(i);
      read(
          run,
          i < own.size()
              ? null
              : starts.getOrDefault(run.id(), new Place(Math.max(1, turn), "undo", "")));
    }
    if (setup.mode() == RunMode.OBSERVE) {
      readUser(first);
    } else if (setup.isSession()) {
      for (SessionTurn one : own.stream().flatMap(run -> run.turns().stream()).toList()) {
        addTurn(one.message(), one.status(), one.failure(), one.outputs());
      }
    } else {
      addTurn(first.inputs(), first.status(), first.failure(), first.outputs());
    }
  }

  /** These runs, and then those that they started, however indirectly. */
  static List<Run> family(List<Run> own, Function<RunId, Optional<Run>> others) {
    List<Run> all = new ArrayList<>(own);
    Set<RunId> seen = new HashSet<>();
    for (int i = 0; i < all.size(); i++) {
      startedBy(all.get(i)).filter(seen::add).forEach(id -> others.apply(id).ifPresent(all::add));
    }
    return List.copyOf(all);
  }

  static Stream<RunId> startedBy(Run run) {
    return Stream.concat(run.children().stream(), run.ownCompensation().stream());
  }

  /** Whether nothing more happens in the run unless it gets a message. */
  static boolean isOver(Run run) {
    return run.status().isFinished()
        || (run.session().isPresent()
            && run.status() == RunStatus.WAITING
            && run.turns().stream().allMatch(turn -> turn.status().isFinished()));
  }

  private static JournalEvent decode(Run run, Event event) {
    return EventCodec.decode((EventValue) event, stored -> (PlanValue) run.plan());
  }

  /** Reads one run. All of a child's calls count in the turn that started it. */
  private void read(Run run, @Nullable Place start) {
    Map<CallId, CallState> states = new HashMap<>();
    run.effects().forEach(call -> states.put(((CallState) call).id(), (CallState) call));
    Map<CallId, EpisodeCall> known = new HashMap<>();
    for (Event stored : run.events()) {
      JournalEvent event = decode(run, stored);
      position++;
      if (event instanceof RunEvent.Started started) {
        discovered.putAll(started.setup().facts().descriptions());
      } else if (event instanceof RunEvent.TurnStarted) {
        turn++;
      } else if (event instanceof RunEvent.BudgetRaised raise) {
        raise.limits().forEach((counter, total) -> raised.merge(counter, total, BigDecimal::max));
      } else if (event instanceof RunEvent.Attested) {
        gaps.add("Its host attested evidence, which a trial cannot do at the same moment.");
      } else if (event instanceof CallEvent about) {
        CallState state = requireNonNull(states.get(about.id()));
        if (about instanceof CallEvent.Requested) {
          requested(state, start).ifPresent(call -> known.put(about.id(), call));
        } else if (about instanceof CallEvent.Settled) {
          usage.add(state, stored.time());
        }
        Optional.ofNullable(known.get(about.id())).ifPresent(call -> call.follow(about, position));
      }
    }
  }

  private Optional<EpisodeCall> requested(CallState state, @Nullable Place start) {
    String tool = state.tool();
    if (tool.equals(Intrinsics.USER)) {
      turn++;
    }
    int in = start == null ? Math.max(1, turn) : start.turn();
    String step =
        (start == null ? "" : start.step() + "/") + TURN.matcher(state.step()).replaceFirst("");
    if (tool.equals(Intrinsics.START) && state.output().orElse(null) instanceof JsonString child) {
      starts.put(RunId.of(child.value()), new Place(in, step + "/" + state.id().key(), ""));
    }
    for (Verification decision : Verifications.in(List.of(state))) {
      verifications.put(new Place(in, step, decision.phase().toString()), decision.vote());
    }
    boolean own = tool.startsWith(Intrinsics.PREFIX) || tool.startsWith(Signature.MODEL);
    boolean allowed = state.authorization().ruling().decision() == Ruling.Decision.ALLOW;
    if (own && (allowed || state.isReported()) && !tool.equals(Intrinsics.SIGNAL)) {
      return Optional.empty();
    }
    EpisodeCall call =
        new EpisodeCall(state, Arguments.of(state, ownText), in, step, kindOf(state), position);
    calls.add(call);
    return Optional.of(call);
  }

  /** An observed run only guessed the kind of a tool that its host had not registered. */
  private @Nullable EffectKind kindOf(CallState call) {
    return call.authorization().remarks().reported().undeclared()
        ? candidate.kindOf(call.tool(), call.input()).orElse(null)
        : call.kind();
  }

  /**
   * Each message of an observed run's user is a turn. A conversation often ends with a farewell
   * that no model was asked about, and that is left out if the run counts its model calls.
   */
  private void readUser(Run run) {
    int answered = 0;
    boolean counts = false;
    for (Effect call : run.effects()) {
      if (call.tool().equals(Intrinsics.USER)) {
        JsonValue said = call.input();
        prompts.add(
            said instanceof JsonArray parts
                ? Json.from(
                    parts.items().stream().map(JsonValue::asText).collect(Collectors.joining("\n")))
                : said);
      } else if (call.tool().equals(Intrinsics.USAGE)
          || !call.tool().startsWith(Intrinsics.PREFIX)) {
        counts |= call.tool().equals(Intrinsics.USAGE);
        answered = prompts.size();
      }
    }
    prompts.subList(counts ? answered : prompts.size(), prompts.size()).clear();
    prompts.forEach(prompt -> endings.add(RunStatus.SUCCEEDED.toString()));
    JsonValue last = run.outputs().find("result").orElse(JsonNull.NULL);
    answers.add(
        last instanceof JsonObject said && said.members().size() == 1
            ? said.find("text").orElse(last)
            : last);
  }

  private void addTurn(
      JsonValue prompt, RunStatus status, Optional<Failure> failure, JsonObject outputs) {
    prompts.add(prompt);
    endings.add(status + failure.map(why -> " (" + why.code().code() + ")").orElse(""));
    answers.add(
        status == RunStatus.SUCCEEDED ? outputs.find("result").orElse(outputs) : JsonNull.NULL);
  }

  boolean isConversation() {
    return setup.isSession() || setup.mode() == RunMode.OBSERVE;
  }

  JsonValue lastAnswer() {
    return answers.isEmpty() ? JsonNull.NULL : answers.get(answers.size() - 1);
  }

  @Override
  public List<Run> runs() {
    return runs;
  }

  @Override
  public List<JsonValue> prompts() {
    return Collections.unmodifiableList(prompts);
  }

  @Override
  public List<JsonValue> answers() {
    return Collections.unmodifiableList(answers);
  }

  @Override
  public List<Effect> calls() {
    return calls.stream().filter(EpisodeCall::isToTool).<Effect>map(call -> call.state).toList();
  }

  @Override
  public JsonObject toJson() {
    List<JsonObject> made =
        calls.stream()
            .filter(EpisodeCall::isToTool)
            .map(
                call ->
                    Json.object()
                        .with("turn", call.turn)
                        .with("tool", call.tool())
                        .with("input", call.state.input())
                        .with("output", call.state.output().orElse(null))
                        .with(
                            "error",
                            call.state.failureForModel().map(Failure::message).orElse(null)))
            .toList();
    return Json.object().with("prompts", prompts).with("answers", answers).with("calls", made);
  }
}
