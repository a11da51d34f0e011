package dev.writ.otel;

import static java.util.Objects.requireNonNullElse;

import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.Event;
import dev.writ.run.Wait;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.metrics.DoubleHistogram;
import io.opentelemetry.api.metrics.LongCounter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What is open in one run, after the events that it has been given in order. */
final class RunTrace {
  private static final String MODEL = "model:";
  private static final String AGENT = "agent:";
  private static final String CONVERSATION = "gen_ai.conversation.id";

  /** An attempt, a pass or a sub-flow's step, at the end of a path. */
  private static final Pattern LAST_PART = Pattern.compile("(~\\d+|\\[\\d+]|/[^/\\[~]+)$");

  private static final Pattern NUMBERS = Pattern.compile("~\\d+|\\[\\d+]");

  private static final Map<String, Wait.Kind> WAITS =
      Map.of(
          "approval.requested", Wait.Kind.APPROVAL,
          "effect.in_doubt", Wait.Kind.IN_DOUBT,
          "budget.exhausted", Wait.Kind.BUDGET,
          "signal.requested", Wait.Kind.SIGNAL,
          "child.awaited", Wait.Kind.CHILD,
          "timer.set", Wait.Kind.TIMER);

  private final Instruments instruments;
  private final boolean content;
  private final GenAi genAi;
  private final String flow;
  private final Interval run;
  private final Map<String, OpenStep> steps = new HashMap<>();
  private final Optional<String> session;

  /** The session's turn that is going on. */
  private @Nullable Interval turn;

  private long sequence;
  private boolean finished;

  /** False for events that were reported before, here or by another process. */
  private boolean isNew;

  private static final class OpenStep {
    final Interval interval;
    final Map<String, Call> calls = new HashMap<>();

    OpenStep(Interval interval) {
      this.interval = interval;
    }
  }

  private static final class Call {
    final String tool;
    final Attributes details;
    String decision;

    /** The kind of the wait that has held it since its last dispatch, or the empty string. */
    String heldFor = "";

    @Nullable Interval dispatch;
    long number;

    Call(String tool, Attributes details, String decision) {
      this.decision = decision;
      this.tool = tool;
      this.details = details;
    }
  }

  RunTrace(Event started, Instruments instruments, boolean content, Map<String, String> providers) {
    JsonObject plan = started.data().get("plan").asObject();
    this.instruments = instruments;
    this.content = content;
    this.genAi = new GenAi(plan, providers, content);
    this.flow = plan.get("manifest").asObject().get("name").asText();
    this.run =
        new Interval(instruments, null, started, List.of())
            .operation("invoke_workflow", "gen_ai.workflow.name", flow);
    run.dimensions.put("writ.mode", started.data().get("mode").asText());
    this.session =
        started
            .data()
            .find("lineage")
            .flatMap(lineage -> lineage.asObject().find("session"))
            .map(part -> part.asObject().get("id").asText());
    session.ifPresent(id -> run.details.put(CONVERSATION, id));
  }

  long sequence() {
    return sequence;
  }

  boolean isFinished() {
    return finished;
  }

  void apply(Event event, boolean report) {
    sequence = event.sequence();
    isNew = report;
    if (finished) {
      return;
    }
    switch (event.type()) {
      case "run.succeeded", "run.failed", "run.cancelled" -> {
        endTurn(event);
        finish(run, event, instruments.runs);
        finished = true;
      }
      case "turn.started" -> beginTurn(event);
      case "turn.succeeded", "turn.failed", "turn.superseded" -> endTurn(event);
      case "step.started" -> step(event);
      case "step.succeeded", "step.failed", "step.skipped", "step.cancelled" -> {
        finish(step(event).interval, event, instruments.steps);
        steps.remove(event.step().orElseThrow());
      }
      case "effect.requested" -> requested(event);
      case "effect.limited" -> limited(event);
      case "effect.held" -> held(event);
      case "effect.intent" -> dispatched(event);
      case "effect.succeeded", "effect.failed", "effect.lost", "effect.withdrawn" ->
          answered(event);
      case "run.started",
          "step.waiting",
          "step.resumed",
          "effect.progress",
          "effect.hold_ended" -> {}
      default -> marked(event);
    }
  }

  private void beginTurn(Event event) {
    turn =
        new Interval(instruments, run, event, List.of("turn", Long.toString(event.sequence())))
            .named("turn " + flow);
    turn.dimensions.put("gen_ai.workflow.name", flow);
    turn.details.put(CONVERSATION, session.orElseThrow());
  }

  /** A cancel ends a turn with its run, and with no event of its own. */
  private void endTurn(Event event) {
    if (turn != null) {
      finish(turn, event, instruments.turns);
      turn = null;
    }
  }

  /** A step that is computed, reused or skipped has no start, and begins as it ends. */
  private OpenStep step(Event event) {
    String path = event.step().orElseThrow();
    OpenStep step = steps.get(path);
    if (step == null) {
      OpenStep owner = steps.get(LAST_PART.matcher(path).replaceFirst(""));
      String inFlow = session.isPresent() ? path.substring(path.indexOf('/') + 1) : path;
      String id = NUMBERS.matcher(inFlow).replaceAll("");
      String uses = event.data().find("uses").map(JsonValue::asText).orElse("");
      Interval interval =
          new Interval(
                  instruments,
                  owner == null ? requireNonNullElse(turn, run) : owner.interval,
                  event,
                  List.of(path))
              .named("step " + id);
      interval.dimensions.put("gen_ai.workflow.name", flow).put("writ.step.name", id);
      if (uses.startsWith(AGENT)) {
        interval.operation("invoke_agent", "gen_ai.agent.name", uses.substring(AGENT.length()));
      }
      step = new OpenStep(interval);
      steps.put(path, step);
    }
    return step;
  }

  private void finish(Interval interval, Event event, DoubleHistogram durations) {
    interval.dimensions.put("writ.status", event.type().substring(event.type().indexOf('.') + 1));
    if (isNew) {
      durations.record(
          interval.end(event.time(), failure(event), content), interval.dimensions.build());
    }
  }

  private void requested(Event event) {
    JsonObject data = event.data();
    String tool = data.get("tool").asText();
    if (tool.startsWith("writ.")) {
      return;
    }
    String decision = data.find("decision").map(JsonValue::asText).orElse("allow");
    Attributes details = tool.startsWith(MODEL) ? genAi.request(data) : genAi.arguments(data);
    step(event).calls.put(data.get("effect").asText(), new Call(tool, details, decision));
    count(instruments.decisions, tool, decision);
    if (failure(event).isPresent()) {
      answered(event);
    }
  }

  /** A limit can only make a call's decision stricter. */
  private void limited(Event event) {
    Call call = call(event);
    String decision = event.data().get("decision").asText();
    if (call != null && !decision.equals("allow")) {
      call.decision = call.decision.equals("deny") ? call.decision : decision;
      count(instruments.limits, call.tool, decision);
      marked(event);
    }
  }

  /** A call is held anew each time that it looks for room, and all of that is one wait. */
  private void held(Event event) {
    Call call = call(event);
    String kind = event.data().get("kind").asText();
    if (call != null && !call.heldFor.equals(kind)) {
      call.heldFor = kind;
      marked(event);
      countWait(new Wait.Kind(kind));
    }
  }

  private void count(LongCounter decisions, String tool, String decision) {
    if (isNew) {
      decisions.add(
          1,
          Attributes.builder()
              .put("gen_ai.tool.name", tool)
              .put("writ.decision", decision)
              .build());
    }
  }

  private void dispatched(Event event) {
    Call call = call(event);
    if (call != null) {
      endDispatch(call, event, Optional.of(GenAi.LOST));
      call.heldFor = "";
      call.number = event.data().get("dispatch").asLong();
      call.dispatch = interval(call, event);
    }
  }

  private void answered(Event event) {
    Call call = call(event);
    if (call == null) {
      return;
    }
    boolean lost = event.type().equals("effect.lost") || event.type().equals("effect.withdrawn");
    Optional<Failure> failure = lost ? Optional.of(GenAi.LOST) : failure(event);
    if (event.data().find("dispatch").map(JsonValue::asLong).orElse(call.number) != call.number) {
      return; // A late word on an earlier dispatch, whose span has ended.
    } else if (call.number == 0 && failure.isPresent() && isNew) {
      interval(call, event).end(event.time(), failure, content);
    }
    endDispatch(call, event, failure);
    if (!lost) {
      step(event).calls.remove(event.data().get("effect").asText());
    }
  }

  private Interval interval(Call call, Event event) {
    List<String> place =
        List.of(
            event.step().orElseThrow(),
            event.data().get("effect").asText(),
            Long.toString(call.number));
    Interval interval = new Interval(instruments, step(event).interval, event, place);
    interval
        .details
        .putAll(call.details)
        .put("writ.decision", call.decision)
        .put("writ.dispatch", call.number);
    return call.tool.startsWith(MODEL)
        ? genAi.chat(interval, call.tool.substring(MODEL.length()))
        : interval.operation("execute_tool", "gen_ai.tool.name", call.tool);
  }

  private void endDispatch(Call call, Event event, Optional<Failure> failure) {
    Interval dispatch = call.dispatch;
    call.dispatch = null;
    if (dispatch == null || !isNew) {
      return;
    }
    boolean isModel = call.tool.startsWith(MODEL);
    Optional<JsonValue> output = event.data().find("output");
    if (isModel) {
      output.ifPresent(reply -> genAi.reply(dispatch, reply.asObject(), instruments.tokens));
    } else {
      output.ifPresent(result -> genAi.result(dispatch, result));
    }
    (isModel ? instruments.models : instruments.tools)
        .record(dispatch.end(event.time(), failure, content), dispatch.dimensions.build());
  }

  private @Nullable Call call(Event event) {
    OpenStep step = steps.get(event.step().orElseThrow());
    return step == null ? null : step.calls.get(event.data().get("effect").asText());
  }

  private void marked(Event event) {
    event.step().map(steps::get).map(step -> step.interval).orElse(run).mark(event);
    Optional.ofNullable(WAITS.get(event.type())).ifPresent(this::countWait);
  }

  private void countWait(Wait.Kind wait) {
    if (isNew) {
      instruments.waits.add(
          1,
          Attributes.builder()
              .put("gen_ai.workflow.name", flow)
              .put("writ.wait.kind", wait.name())
              .build());
    }
  }

  private static Optional<Failure> failure(Event event) {
    return event
        .data()
        .find("error")
        .map(JsonValue::asObject)
        .map(
            error ->
                new Failure(
                    new ErrorCode(error.get("code").asText()), error.get("message").asText()));
  }
}
