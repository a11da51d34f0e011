package dev.writ.core.decide;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.core.decide.Activity.Entry;
import dev.writ.core.decide.Activity.Flight;
import dev.writ.core.decide.Activity.Question;
import dev.writ.core.event.Actor;
import dev.writ.core.event.AdmissionFacts;
import dev.writ.core.event.Authorization;
import dev.writ.core.event.Call;
import dev.writ.core.event.CallId;
import dev.writ.core.event.Charge;
import dev.writ.core.event.GateCheck;
import dev.writ.core.event.Intrinsics;
import dev.writ.core.event.JournalEvent;
import dev.writ.core.event.Lineage;
import dev.writ.core.event.Mail;
import dev.writ.core.event.Outcome;
import dev.writ.core.event.ProcessName;
import dev.writ.core.event.RunEvent;
import dev.writ.core.event.RunSetup;
import dev.writ.core.event.SessionPart;
import dev.writ.core.policy.PolicyReader;
import dev.writ.core.policy.Ruling;
import dev.writ.core.policy.Selector;
import dev.writ.core.state.CallState;
import dev.writ.core.state.History;
import dev.writ.core.state.RunState;
import dev.writ.core.state.StepState;
import dev.writ.core.state.WaitState;
import dev.writ.core.step.EffectivePolicy;
import dev.writ.core.step.LimitCheck;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.flow.Budget;
import dev.writ.flow.Limits;
import dev.writ.json.Json;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.Reconciliation;
import dev.writ.run.RunId;
import dev.writ.run.RunMode;
import dev.writ.run.RunStatus;
import dev.writ.run.Tenant;
import dev.writ.run.Wait;
import dev.writ.spi.Meter;
import dev.writ.tool.EffectKind;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Plays everything around one run's decider: its steps, tools, hooks, people, clock and crashes.
 * Each turn does one thing that could happen next. Hooks and people tell the truth as of that
 * moment.
 */
final class RandomInputs implements Decider.Output {
  private static final Actor SOMEBODY = new Actor("somebody", "");
  private static final Failure TROUBLE = new Failure(ErrorCode.TOOL_FAILED, "Trouble");
  private static final List<String> TOOLS =
      List.of(
          "once",
          "once",
          "once",
          "keyed",
          "read",
          Intrinsics.SLEEP,
          Intrinsics.SIGNAL,
          Intrinsics.NOW);
  private static final Map<Selector, String> PAUSED =
      Map.of(PolicyReader.selector("tool:*"), "a pause");

  final History history = new History(Tenant.DEFAULT, RunId.of("r"), stored -> RandomSetup.PLAN);
  final Set<Transition> visited = new HashSet<>();

  /** The business key, or else the idempotency key, of each {@code once} write that took effect. */
  final List<String> applied = new ArrayList<>();

  private final int seed;
  private final Random random;
  private final List<Command> commands = new ArrayList<>();
  private final Map<String, List<Call>> scripts = new HashMap<>();
  private Activity activity = new Activity();
  private Decider decider;
  private Instant now = Instant.EPOCH;
  private int processes;
  private int generation;
  private int sent;

  RandomInputs(int seed) {
    this.seed = seed;
    this.random = new Random(seed * 0x9E3779B97F4A7C15L);
    RunSetup setup =
        new RunSetup(
            Tenant.DEFAULT,
            RunId.of("r"),
            random.nextInt(30) == 0 ? RunMode.DRY_RUN : RunMode.LIVE,
            RandomSetup.PLAN,
            JsonObject.EMPTY,
            JsonObject.EMPTY,
            null,
            AdmissionFacts.nothing(false, false, 0),
            isLimited() ? RandomSetup.LIMITS : null,
            seed % 5 == 0
                ? Lineage.NONE.in(SessionPart.first(RunId.of("r"), Duration.ofDays(1)))
                : Lineage.NONE);
    history.append(new RunEvent.Started(setup, JsonObject.EMPTY, null), now);
    restart();
    if (setup.isSession()) {
      send(Mail.MESSAGE);
      decider.advance();
    }
  }

  private void send(String name) {
    decider.answers().mail().receive(new Mail(name, "m" + ++sent, JsonNull.NULL, null));
  }

  boolean isLimited() {
    return seed % 2 == 0;
  }

  boolean wasRestored() {
    return generation > 0;
  }

  /** The store's meter of that name, as the run's events have left it. */
  BigDecimal used(String limit) {
    return RandomSetup.meters(history)
        .measure(new Meter(Tenant.DEFAULT, limit, ""), Instant.EPOCH)
        .total();
  }

  @Override
  public void record(JournalEvent event) {
    history.append(event, now);
  }

  @Override
  public void command(Command command) {
    if (!(command instanceof Command.Interrupt)) {
      commands.add(command);
    }
  }

  @Override
  public void took(CallId call, Transition transition) {
    visited.add(transition);
  }

  /** What the calls would have written that were denied, or never approved. */
  Set<String> forbidden() {
    Map<Boolean, Set<String>> byLicence =
        state().calls().all().stream()
            .collect(
                Collectors.partitioningBy(
                    call -> call.approved() || call.decision().equals("allow"),
                    Collectors.mapping(RandomInputs::subject, Collectors.toSet())));
    Set<String> keys = new HashSet<>(byLicence.get(false));
    keys.removeAll(byLicence.get(true));
    keys.add("nothing");
    return keys;
  }

  void finish() {
    for (int turn = 0; !state().status().isFinished() || !activity.isEmpty(); turn++) {
      assertThat(turn).as("the turns of seed %d, which does not end", seed).isLessThan(5000);
      List<Runnable> choices = choices();
      assertThat(choices).as("what can happen next in seed %d", seed).isNotEmpty();
      decider.at(now);
      if (random.nextInt(25) == 0) {
        trouble();
      } else {
        choices.get(random.nextInt(choices.size())).run();
      }
      decider.at(now).advance();
      activity.beforeCommit().run();
    }
  }

  private RunState state() {
    return history.state();
  }

  private List<Runnable> choices() {
    commands.removeIf(command -> !activity.isCurrent(workOf(command)));
    List<Runnable> choices = new ArrayList<>();
    for (Command command : List.copyOf(commands)) {
      if (command instanceof Command.Enter enter) {
        if (enter.entry().hasNews()) {
          choices.add(() -> goOn(enter.entry()));
        }
      } else {
        choices.add(() -> carryOut(command));
      }
    }
    state().waits().open().stream()
        .filter(
            wait ->
                !Set.of(Wait.Kind.TIMER, Wait.Kind.LIMIT, Wait.Kind.PAUSE).contains(wait.kind()))
        .forEach(wait -> choices.add(() -> answer(wait)));
    state().nextExpiry().ifPresent(time -> choices.add(() -> now = time));
    if (state().setup().isSession()
        && sent < 2
        && !state().takesMessage()
        && state().cancellation().isEmpty()
        && !state().status().isFinished()
        && random.nextInt(8) == 0) {
      choices.add(() -> send(Mail.MESSAGE));
    }
    if (state().status() == RunStatus.BLOCKED) {
      choices.add(() -> decider.checkHost(true));
    }
    return choices;
  }

  private static Activity.Work workOf(Command command) {
    return command instanceof Command.Enter enter
        ? enter.entry()
        : command instanceof Command.Send send
            ? send.flight()
            : command instanceof Command.LookUp lookUp
                ? lookUp.question()
                : command instanceof Command.BackOff pause
                    ? pause.entry()
                    : ((Command.StopSoon) command).entry();
  }

  private void trouble() {
    int kind = random.nextInt(10);
    if (kind < 4) {
      activity.flights.stream()
          .filter(flight -> flight.sent && flight.report == null && random.nextBoolean())
          .forEach(this::takeEffect);
      if (kind == 0) {
        restore();
      }
      restart();
    } else if (kind < 6) {
      activity.forgetUnsent();
      activity.abandon(false);
    } else if (kind == 6) {
      now = now.plus(BackOff.LONGEST_OUTAGE);
    } else if (kind < 9) {
      activity.entries.values().stream()
          .findFirst()
          .ifPresent(entry -> decider.ended(entry, new Ending.Stopped(TROUBLE)));
    } else {
      decider.answers().cancel(SOMEBODY);
    }
  }

  /**
   * The run so far becomes a backup, and its original goes on to make the writes that were free to
   * go out.
   */
  private void restore() {
    generation++;
    state().calls().all().stream()
        .filter(call -> call.kind() == EffectKind.ONCE && call.phase() == CallState.Phase.REQUESTED)
        .filter(
            call -> call.decision().equals("allow") && call.authorization().businessKey().isEmpty())
        .map(RandomInputs::subject)
        .filter(subject -> !applied.contains(subject))
        .forEach(applied::add);
  }

  private void restart() {
    activity = new Activity();
    Decider.Host host =
        new Decider.Host(
            random.nextInt(4) == 0 ? RandomSetup.WITHOUT_HOOK : RandomSetup.WITH_HOOK,
            Limits.defaults(),
            state().setup().ceiling(),
            new ProcessName(++processes, 0, ""),
            generation,
            now);
    decider = new Decider(state(), activity, host, this).at(now);
    decider.checkHost(true);
    decider.advance();
  }

  /** What a step's thread does: it prepares calls, or makes its calls together and then ends. */
  private void goOn(Entry entry) {
    if (!entry.toPrepare().isEmpty()) {
      entry
          .toPrepare()
          .forEach(call -> decider.prepared(entry, call, terms(state().calls().get(call.id()))));
      return;
    }
    List<Call> script = scripts.computeIfAbsent(entry.step(), this::script);
    Map<String, CallState> made = state().step(entry.step()).calls();
    for (Call call : script) {
      Optional<Ending> instead =
          made.containsKey(call.key()) ? Optional.empty() : decider.request(call, authorize(call));
      if (instead.isPresent()) {
        decider.ended(entry, instead.get());
        return;
      }
    }
    if (made.values().stream().allMatch(call -> call.outcome() != null)) {
      decider.ended(
          entry,
          random.nextInt(3) == 0 ? new Ending.Threw(TROUBLE) : new Ending.Returned(JsonNull.NULL));
    } else if (entry.held.isEmpty()) {
      decider.await(entry, script.stream().map(Call::id).toList());
    } else {
      decider.ended(entry, new Ending.Parked(entry.waits()));
    }
  }

  /** Each attempt of a step asks for the same calls. */
  private List<Call> script(String step) {
    String whole = StepState.withoutAttempt(step);
    Random own = new Random(seed * 31L + whole.hashCode() * 0x9E3779B97F4A7C15L);
    return IntStream.range(0, 1 + own.nextInt(3))
        .mapToObj(
            i -> {
              String tool = TOOLS.get(own.nextInt(TOOLS.size()));
              JsonValue input =
                  tool.startsWith(Intrinsics.PREFIX)
                      ? Json.from(Map.of("for", "1s", "expires", "1h", "name", "go"))
                      : Json.from("text " + own.nextInt(2));
              return new Call(
                  new CallId(step, tool + "#" + i), tool, input, input.digest(), whole + i);
            })
        .toList();
  }

  private Authorization authorize(Call call) {
    if (call.tool().startsWith(Intrinsics.PREFIX)) {
      return Authorization.allowed(call.input());
    }
    int lot = (call.idempotencyKey() + seed).hashCode() & 7;
    return lot == 0
        ? Authorization.refused(call.input(), GateCheck.GRANTS, TROUBLE)
        : Authorization.of(
            call.input(),
            lot < 3 ? Ruling.ask("rule", Duration.ofHours(1)) : Ruling.ALLOWED,
            null,
            lot % 2 == 1 && call.tool().equals("once") ? "order" : "");
  }

  private Terms terms(CallState call) {
    boolean needsNoTool =
        call.tool().startsWith(Intrinsics.PREFIX) || !state().setup().mode().dispatches();
    Terms terms =
        new Terms(
            !needsNoTool && random.nextInt(15) == 0
                ? Authorization.refused(call.input(), GateCheck.GRANTS, TROUBLE)
                : authorize(call.call()),
            Charge.NOTHING.with(Budget.TOOL_CALLS, BigDecimal.ONE, false),
            needsNoTool ? Outcome.of(JsonNull.NULL) : null,
            random.nextInt(4) == 0);
    if (!call.authorization().businessKey().isEmpty() && random.nextInt(20) == 0) {
      long asOf = state().reservations().lastChange();
      return terms.with(new Standing("", Ruling.ALLOWED, Map.of(), true, asOf, now, null));
    } else if (!isLimited() || call.tool().startsWith(Intrinsics.PREFIX)) {
      return terms;
    }
    LimitCheck check =
        new LimitCheck(
            EffectivePolicy.of(state(), call.id().step(), state().ceiling()),
            new LimitCheck.Subject(call.tool(), List.of(), call.input(), Map.of()));
    return terms.with(
        check
            .in(state(), call, now)
            .read(RandomSetup.meters(history), random.nextInt(12) == 0 ? PAUSED : Map.of(), now));
  }

  private void carryOut(Command command) {
    if (command instanceof Command.Send send && !send.flight().sent) {
      activity.sent(send.flight());
      return;
    } else if (command instanceof Command.Send send
        && send.flight().isAwaited()
        && random.nextInt(5) == 0) {
      decider.timedOut(send.flight(), Duration.ofMinutes(10));
      return;
    }
    commands.remove(command);
    if (command instanceof Command.Send send) {
      activity.land(send.flight(), report(send.flight()));
      decider.landed(send.flight());
    } else if (command instanceof Command.LookUp lookUp) {
      Question question = lookUp.question();
      decider.lookedUp(
          question,
          !question.wasRunning(),
          random.nextInt(12) == 0
              ? HookAnswer.TIMED_OUT
              : HookAnswer.of(random.nextInt(4) == 0 ? null : truth(question.call())));
    } else if (command instanceof Command.BackOff pause) {
      decider.backedOff(pause.call());
    } else if (command instanceof Command.StopSoon stop) {
      decider.ended(stop.entry(), new Ending.Stopped(stop.why()));
    }
  }

  private Report report(Flight flight) {
    int fate = random.nextInt(17);
    if (fate < 5) {
      takeEffect(flight);
    }
    return switch (fate) {
      case 0, 1, 2, 3 ->
          new Report.Known(Outcome.of(JsonNull.NULL), List.of(), List.of(), Charge.NOTHING);
      case 4, 5, 6, 7, 8 -> new Report.Unknown(Report.Cause.FAULT, "Broken");
      case 12, 13 -> new Report.Unknown(Report.Cause.OUTAGE, "Reset");
      case 14, 15, 16 -> new Report.Unavailable(TROUBLE, Duration.ofSeconds(random.nextInt(90)));
      case 9 -> new Report.Known(Outcome.refused(TROUBLE), List.of(), List.of(), Charge.NOTHING);
      case 10 -> new Report.Blocked(TROUBLE, false);
      default -> new Report.NotSent();
    };
  }

  private void takeEffect(Flight flight) {
    if (flight.call().kind() == EffectKind.ONCE) {
      applied.add(subject(flight.call()));
    }
  }

  private static String subject(CallState call) {
    return call.authorization().businessKey().isEmpty()
        ? call.idempotencyKey()
        : call.authorization().businessKey();
  }

  private Reconciliation truth(CallState call) {
    return applied.contains(subject(call))
        ? Reconciliation.applied("found")
        : Reconciliation.notApplied();
  }

  private void answer(WaitState wait) {
    Answers answers = decider.answers();
    if (state().waits().find(wait.id()).isEmpty()) {
      return;
    } else if (wait.kind().equals(Wait.Kind.BUDGET)) {
      answers.raise(
          Budget.unlimited()
              .limit(
                  Budget.TOOL_CALLS,
                  state().spending().budget().limits().get(Budget.TOOL_CALLS).intValue() + 2),
          SOMEBODY);
    } else if (wait.kind().equals(Wait.Kind.SIGNAL)
        && state().cancellation().isEmpty()
        && random.nextBoolean()) {
      send("go");
    } else if (wait.kind().equals(Wait.Kind.SIGNAL)) {
      answers.signal(wait.id(), JsonNull.NULL, SOMEBODY);
    } else if (wait.kind().equals(Wait.Kind.IN_DOUBT)) {
      try {
        answers.reconcile(
            wait.id(),
            truth(state().calls().get(wait.about())),
            SOMEBODY,
            new OtherWriters(Map.of(), true));
      } catch (WritException e) {
        assertThat(e.code()).isEqualTo(ErrorCode.STILL_RUNNING);
      }
    } else {
      Actor lead = new Actor("lead " + random.nextInt(3), "", List.of("lead"));
      switch (random.nextInt(8)) {
        case 0, 1 -> answers.deny(wait.id(), lead, "");
        case 2 -> answers.approveWith(wait.id(), Json.from("text 0"), lead);
        default -> answers.approve(wait.id(), lead);
      }
    }
  }
}
