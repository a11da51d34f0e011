package dev.writ.core.step;

import dev.writ.RunRequest;
import dev.writ.core.event.Call;
import dev.writ.core.event.Intrinsics;
import dev.writ.core.event.Mail;
import dev.writ.core.json.Samples;
import dev.writ.core.json.Schema;
import dev.writ.core.tool.FailureException;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.RunId;
import java.util.Map;
import java.util.Optional;

/**
 * A step's calls that start and await child runs. A refused start and the end of a child that did
 * not succeed are results too, as an object with an {@code error}.
 */
public record ChildCalls(Gate gate) {
  private static final String ERROR = "error";
  private static final String RESULT = "result";

  public static JsonValue failed(Failure why) {
    return Json.object().with(ERROR, Map.of("code", why.code().code(), "message", why.message()));
  }

  public static JsonValue succeeded(JsonValue result) {
    return Json.object().with(RESULT, result);
  }

  RunId start(Flow flow, Object inputs) {
    JsonObject named = RunRequest.of(flow, gate.run().id()).inputs(inputs).inputs();
    JsonValue name =
        flow.toJson() instanceof JsonObject manifest ? manifest.members().get("name") : null;
    return RunId.of(
        unlessFailed(
                gate.intrinsic(
                    Intrinsics.START,
                    Json.object().with("flow", name).with("inputs", named),
                    () -> begin(flow)))
            .asText());
  }

  private JsonValue begin(Flow flow) {
    Call call = gate.lastCall();
    RunId id = gate.run().childOf(call);
    RunRequest child = RunRequest.of(flow, id).inputs(call.input().asObject().get("inputs"));
    Optional<Failure> refusal =
        gate.run().mode().dispatches() ? gate.runtime().startChild(child) : Optional.empty();
    return refusal.map(why -> gate.mask(failed(why))).orElse(Json.from(id.value()));
  }

  <T> T await(RunId child, Class<T> result) {
    JsonObject input =
        Json.object()
            .with("name", Mail.nameOf(child))
            .with("prompt", "It waits for its child run " + child + ".");
    JsonValue end =
        gate.intrinsic(
            Intrinsics.AWAIT,
            input,
            () ->
                gate.run().mode().dispatches()
                    ? gate.runtime().endOfChild(child).map(gate::mask).orElse(JsonNull.NULL)
                    : succeeded(Samples.of(Schema.trusted(Json.schema(result)))));
    return unlessFailed(end).asObject().get(RESULT).as(result);
  }

  private static JsonValue unlessFailed(JsonValue outcome) {
    if (outcome instanceof JsonObject report
        && report.members().get(ERROR) instanceof JsonObject error) {
      throw new FailureException(
          new Failure(new ErrorCode(error.get("code").asText()), error.get("message").asText()),
          "A child run did not succeed. It may have done some of its work.",
          null);
    }
    return outcome;
  }
}
