package dev.writ.cli;

import dev.writ.RunRequest;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.model.Message;
import dev.writ.model.ModelRequest;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.run.Wait;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The smallest request to one model of a manifest. It is a run, so the manifest's policy holds. */
record Probe(Flow manifest, String model) {
  /** Some providers refuse a lower limit. */
  private static final int OUTPUT_TOKENS = 16;

  /** What went wrong. A truncated or refused reply still proves the connection. */
  Optional<Failure> send(Host host, Path workspace, JsonObject context) {
    Run run =
        host.runInMemory(
            RunRequest.of(flow(), RunId.random()).workspace(workspace).context(context));
    if (run.status() != RunStatus.SUCCEEDED) {
      return run.failure().or(() -> run.waits().stream().findFirst().map(Probe::unanswered));
    }
    JsonObject reply = run.effects().get(0).output().orElseThrow().asObject();
    return reply.get("stop").asText().equals("failed")
        ? Optional.of(
            new Failure(
                ErrorCode.PROVIDER_FAILED,
                "The reply did not finish: "
                    + reply.find("detail").map(JsonValue::asText).orElse("no reason was given.")))
        : Optional.empty();
  }

  private static Failure unanswered(Wait wait) {
    return wait.kind().equals(Wait.Kind.APPROVAL)
        ? new Failure(
            ErrorCode.DENIED, "The call needs an approval, so it was not made: " + wait.reason())
        : new Failure(ErrorCode.PROVIDER_FAILED, wait.reason());
  }

  private Flow flow() {
    JsonObject written = manifest.toJson().asObject();
    JsonObject settings = written.get("models").asObject().get(model).asObject();
    // A reply's limit includes the tokens that are set aside for thinking.
    int thinking =
        settings
            .find("thinkingBudget")
            .map(tokens -> Math.max(0, tokens.asNumber().intValue()))
            .orElse(0);
    JsonObject request =
        ModelRequest.of(List.of(Message.user("Say OK.")), thinking + OUTPUT_TOKENS).toJson();
    return Flow.parse(
        Json.object()
            .with("writ", 1)
            .with("name", "doctor")
            .with("context", written.find("context").orElse(null))
            .with("policy", written.find("policy").orElse(null))
            .with("models", Map.of(model, settings))
            .with("steps", List.of(Map.of("id", "call", "uses", "model:" + model, "with", request)))
            .toString());
  }
}
