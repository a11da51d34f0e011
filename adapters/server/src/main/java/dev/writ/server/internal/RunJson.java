package dev.writ.server.internal;

import dev.writ.error.Failure;
import dev.writ.error.Problem;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.replay.Difference;
import dev.writ.replay.Replay;
import dev.writ.run.Answer;
import dev.writ.run.Approver;
import dev.writ.run.Artifact;
import dev.writ.run.Effect;
import dev.writ.run.Event;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunMode;
import dev.writ.run.RunStatus;
import dev.writ.run.RunSummary;
import dev.writ.run.SessionTurn;
import dev.writ.run.StepRun;
import dev.writ.run.Trace;
import dev.writ.run.Verification;
import dev.writ.run.Vote;
import dev.writ.run.Wait;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** A run and its parts as the documents that scripts read. Add members, and never rename one. */
public final class RunJson {
  private RunJson() {}

  public static JsonObject of(Run run, boolean detailed) {
    JsonObject json =
        Json.object()
            .with("run", run.id().value())
            .with("flow", run.flow())
            .with("mode", run.mode().toString())
            .with("status", run.status().toString())
            .with("context", run.context().members().isEmpty() ? null : run.context())
            .with("source", run.source().map(RunId::value).orElse(null))
            .with("derivation", run.derivation().orElse(null))
            .with("successors", run.successors().stream().map(RunId::value).toList())
            .with("parent", run.parent().map(RunId::value).orElse(null))
            .with(
                "children",
                run.children().isEmpty()
                    ? null
                    : run.children().stream().map(RunId::value).toList())
            .with("session", run.session().map(RunId::value).orElse(null))
            .with("idle", run.session().isPresent() ? isIdle(run) : null)
            .with("continuedIn", continuedIn(run).orElse(null))
            .with("lastMessageId", lastTurn(run).map(SessionTurn::messageId).orElse(null))
            .with("outputs", run.outputs())
            .with("simulatedOutputs", run.mode() == RunMode.DRY_RUN ? run.simulatedOutputs() : null)
            .with("certifiable", run.certifiable())
            .with("caveats", run.caveats())
            .with("waiting", run.waits().stream().map(RunJson::waiting).toList())
            .with("models", run.models())
            .with("spent", run.spent())
            .with("estimated", run.estimated())
            .with("error", run.failure().map(RunJson::failure).orElse(null));
    if (!detailed) {
      return json;
    }
    return json.with("planDigest", run.planDigest())
        .with("entropy", run.entropy())
        .with("verifications", run.verifications().stream().map(RunJson::verification).toList())
        .with("inputs", run.inputs())
        .with("steps", run.steps().stream().map(RunJson::step).toList())
        .with("effects", run.effects().stream().map(RunJson::effect).toList())
        .with("artifacts", run.artifacts().stream().map(RunJson::artifact).toList());
  }

  /** Whether it is a session's run that has nothing to do until a message comes. */
  public static boolean isIdle(Run run) {
    return run.session().isPresent()
        && run.status() == RunStatus.WAITING
        && run.turns().stream().allMatch(turn -> turn.status().isFinished());
  }

  /** The turn of the newest message that came to a session's run. */
  public static Optional<SessionTurn> lastTurn(Run run) {
    return run.turns().stream().reduce((earlier, later) -> later);
  }

  /** The id of the run in which this one's session went on. */
  public static Optional<String> continuedIn(Run run) {
    if (run.session().isEmpty()
        || !run.status().isFinished()
        || run.events().stream().noneMatch(event -> event.type().equals("session.continued"))) {
      return Optional.empty();
    }
    String prefix = run.session().get() + ".writ-part";
    boolean isFirst = run.id().equals(run.session().get());
    int part = isFirst ? 1 : Integer.parseInt(run.id().value().substring(prefix.length()));
    return Optional.of(prefix + (part + 1));
  }

  public static JsonObject turn(SessionTurn turn) {
    return Json.object()
        .with("messageId", turn.messageId())
        .with("message", turn.message())
        .with("sender", turn.sender().orElse(null))
        .with("status", turn.status().toString())
        .with("outputs", turn.outputs())
        .with("error", turn.failure().map(RunJson::failure).orElse(null));
  }

  public static JsonObject summary(RunSummary run) {
    return Json.object()
        .with("run", run.id().value())
        .with("flow", run.flow())
        .with("status", run.status().toString())
        .with("started", run.started().toString())
        .with("updated", run.updated().toString());
  }

  /** Where the page that follows this run begins. */
  public static String cursor(RunSummary last) {
    return last.started().toEpochMilli() + "." + last.id();
  }

  public static JsonObject failure(Failure failure) {
    return Json.object().with("code", failure.code().code()).with("message", failure.message());
  }

  public static JsonObject problem(Problem problem) {
    return Json.object()
        .with("source", problem.source())
        .with("line", problem.line())
        .with("column", problem.column())
        .with("path", problem.path())
        .with("message", problem.message());
  }

  public static JsonObject waiting(Wait wait) {
    return Json.object()
        .with("id", wait.id())
        .with("kind", wait.kind().name())
        .with("step", wait.step())
        .with("tool", wait.effect().map(Effect::tool).orElse(null))
        .with("input", wait.effect().map(Effect::input).orElse(null))
        .with("child", child(wait).orElse(null))
        .with("counter", wait.counter().orElse(null))
        .with(
            "schema",
            wait.answerSchema().filter(unused -> wait.kind().equals(Wait.Kind.SIGNAL)).orElse(null))
        .with("reason", wait.reason())
        .with(
            "approvedBy",
            wait.approvedBy().isEmpty()
                ? null
                : wait.approvedBy().stream().map(RunJson::approver).toList())
        .with(
            "needed",
            wait.needed().isEmpty() ? null : wait.needed().stream().map(RunJson::needed).toList())
        .with("expires", Json.from(wait.expires().map(Instant::toString).orElse(null)));
  }

  private static JsonObject approver(Approver person) {
    return Json.object().with("name", person.name()).with("roles", person.roles());
  }

  private static JsonObject needed(Wait.Needed more) {
    return Json.object()
        .with("people", more.people())
        .with("roles", more.roles())
        .with("notBy", more.notBy());
  }

  /** The id of the child run, if this is a wait for one. Its end comes as mail that names it. */
  public static Optional<String> child(Wait wait) {
    return wait.effect()
        .filter(call -> wait.kind().equals(Wait.Kind.CHILD))
        .map(call -> call.input().asObject().get("name").asText().replaceFirst("[^:]*:", ""));
  }

  public static JsonObject answer(Answer answer) {
    return Json.object()
        .with("wait", answer.waitId())
        .with("kind", answer.kind().name())
        .with("step", answer.step())
        .with("tool", answer.effect().map(Effect::tool).orElse(null))
        .with("input", answer.effect().map(Effect::input).orElse(null))
        .with("asked", answer.asked().toString())
        .with("time", answer.time().toString())
        .with("outcome", answer.outcome().name())
        .with("by", answer.by().map(RunJson::approver).orElse(null))
        .with("reason", answer.reason().isEmpty() ? null : answer.reason())
        .with("value", answer.value().orElse(null));
  }

  public static JsonObject step(StepRun step) {
    return Json.object()
        .with("id", step.id())
        .with("status", step.status().toString())
        .with("attempts", step.attempts())
        .with("reused", step.reused())
        .with("simulated", step.simulated())
        .with("output", step.output().orElse(null))
        .with("note", step.note().orElse(null))
        .with("error", step.failure().map(RunJson::failure).orElse(null));
  }

  public static JsonObject effect(Effect effect) {
    return Json.object()
        .with("step", effect.step())
        .with("tool", effect.tool())
        .with("input", effect.input())
        .with("decision", effect.decision())
        .with("rule", effect.rule().orElse(null))
        .with("traces", traces(effect).orElse(null))
        .with("amended", effect.amended())
        .with("shadow", effect.shadow().orElse(null))
        .with("idempotencyKey", effect.idempotencyKey())
        .with("dispatches", effect.dispatches())
        .with("simulated", effect.simulated())
        .with("output", effect.output().orElse(null))
        .with("error", effect.failure().map(RunJson::failure).orElse(null));
  }

  /** The call's values that were checked against trust sets, if there are any. */
  public static Optional<List<JsonObject>> traces(Effect effect) {
    return Optional.of(effect.traces().stream().map(RunJson::trace).toList())
        .filter(all -> !all.isEmpty());
  }

  private static JsonObject trace(Trace trace) {
    return Json.object()
        .with("argument", trace.argument())
        .with("value", trace.value())
        .with("set", trace.set())
        .with("trusted", trace.trusted())
        .with("origin", trace.origin());
  }

  public static JsonObject verification(Verification decision) {
    return vote(decision.vote())
        .with("step", decision.step())
        .with("phase", decision.phase().toString())
        .with("consequence", decision.consequence())
        .with("policy", decision.policy())
        .with("ballots", decision.ballots().stream().map(RunJson::ballot).toList());
  }

  private static JsonObject ballot(Verification.Ballot ballot) {
    return vote(ballot.vote())
        .with("rule", ballot.rule())
        .with("version", ballot.version())
        .with("category", ballot.category());
  }

  private static JsonObject vote(Vote vote) {
    return Json.object().with("result", vote.result().toString()).with("reasons", vote.reasons());
  }

  public static JsonObject artifact(Artifact artifact) {
    return Json.object()
        .with("digest", artifact.digest())
        .with("name", artifact.name())
        .with("size", artifact.size())
        .with("step", artifact.step())
        .with("parents", artifact.parents());
  }

  public static JsonObject event(Event event) {
    return Json.object()
        .with("sequence", event.sequence())
        .with("time", event.time().toString())
        .with("type", event.type())
        .with("step", event.step().orElse(null))
        .with("data", event.data());
  }

  /** How many calls of tools and models a replay matched, without the effects of Writ's own. */
  public static long calls(Replay found) {
    return found.effects().stream().filter(effect -> !effect.tool().startsWith("writ.")).count();
  }

  public static JsonObject replay(JsonObject about, Replay found) {
    return about
        .with("verdict", found.verdict().toString())
        .with("differences", found.differences().stream().map(RunJson::difference).toList())
        .with("warnings", found.warnings());
  }

  private static JsonObject difference(Difference difference) {
    return Json.object()
        .with("step", difference.step().orElse(null))
        .with("path", difference.path())
        .with("recorded", difference.recorded().orElse(null))
        .with("replayed", difference.replayed().orElse(null));
  }
}
