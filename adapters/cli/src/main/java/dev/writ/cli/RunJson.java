package dev.writ.cli;

import dev.writ.error.Failure;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.Artifact;
import dev.writ.run.Effect;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunMode;
import dev.writ.run.StepRun;
import dev.writ.run.Verification;
import dev.writ.run.Vote;
import dev.writ.run.Wait;
import java.time.Instant;

/** A run as the document that scripts read. Its members are a contract: add, never rename. */
final class RunJson {
  private RunJson() {}

  static JsonObject of(Run run, boolean detailed) {
    JsonObject json =
        Json.object()
            .with("run", run.id().value())
            .with("flow", run.flow())
            .with("mode", run.mode().toString())
            .with("status", run.status().toString())
            .with("source", run.source().map(RunId::value).orElse(null))
            .with("derivation", run.derivation().orElse(null))
            .with("successors", run.successors().stream().map(RunId::value).toList())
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
    return json.with("plan", run.planDigest())
        .with("entropy", run.entropy())
        .with("verifications", run.verifications().stream().map(RunJson::verification).toList())
        .with("inputs", run.inputs())
        .with("steps", run.steps().stream().map(RunJson::step).toList())
        .with("effects", run.effects().stream().map(RunJson::effect).toList())
        .with("artifacts", run.artifacts().stream().map(RunJson::artifact).toList());
  }

  static JsonObject failure(Failure failure) {
    return Json.object().with("code", failure.code().code()).with("message", failure.message());
  }

  private static JsonValue waiting(Wait wait) {
    return Json.object()
        .with("id", wait.id())
        .with("kind", wait.kind().name())
        .with("step", wait.step())
        .with("tool", wait.effect().map(Effect::tool).orElse(null))
        .with("input", wait.effect().map(Effect::input).orElse(null))
        .with("counter", wait.counter().orElse(null))
        .with("schema", History.answerSchema(wait).orElse(null))
        .with("reason", wait.reason())
        .with("expires", Json.from(wait.expires().map(Instant::toString).orElse(null)));
  }

  private static JsonValue step(StepRun step) {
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

  private static JsonValue effect(Effect effect) {
    return Json.object()
        .with("step", effect.step())
        .with("tool", effect.tool())
        .with("input", effect.input())
        .with("decision", effect.decision())
        .with("rule", effect.rule().orElse(null))
        .with("shadow", effect.shadow().orElse(null))
        .with("idempotencyKey", effect.idempotencyKey())
        .with("dispatches", effect.dispatches())
        .with("simulated", effect.simulated())
        .with("output", effect.output().orElse(null))
        .with("error", effect.failure().map(RunJson::failure).orElse(null));
  }

  private static JsonValue verification(Verification decision) {
    return vote(decision.vote())
        .with("step", decision.step())
        .with("phase", decision.phase().toString())
        .with("consequence", decision.consequence())
        .with("policy", decision.policy())
        .with(
            "ballots",
            decision.ballots().stream()
                .map(
                    ballot ->
                        vote(ballot.vote())
                            .with("rule", ballot.rule())
                            .with("version", ballot.version())
                            .with("category", ballot.category()))
                .toList());
  }

  private static JsonObject vote(Vote vote) {
    return Json.object().with("result", vote.result().toString()).with("reasons", vote.reasons());
  }

  private static JsonValue artifact(Artifact artifact) {
    return Json.object()
        .with("digest", artifact.digest())
        .with("name", artifact.name())
        .with("size", artifact.size())
        .with("producer", artifact.producer())
        .with("parents", artifact.parents());
  }
}
