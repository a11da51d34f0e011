package dev.writ.core.step;

import static java.util.Objects.requireNonNull;

import dev.writ.core.event.Call;
import dev.writ.core.event.CallId;
import dev.writ.core.event.RunSetup;
import dev.writ.core.json.Payloads;
import dev.writ.core.json.Schema;
import dev.writ.core.plan.Signature;
import dev.writ.core.state.StepState;
import dev.writ.core.tool.ToolValue;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Names the calls of one entry into a step, and gives each its masked input and its idempotency
 * key.
 */
final class Requests {
  private final RunSetup run;
  private final String stepId;
  private final StepRuntime runtime;
  private final Gate.Host host;
  private final Map<List<String>, Integer> occurrences = new HashMap<>();
  private final ModelRequests conversations = new ModelRequests();
  private @Nullable Call last;

  Requests(RunSetup run, String stepId, StepRuntime runtime, Gate.Host host) {
    this.run = run;
    this.stepId = stepId;
    this.runtime = runtime;
    this.host = host;
  }

  /** The step's next call to that tool. */
  Request next(
      String name,
      JsonValue written,
      Optional<Signature> signature,
      @Nullable Supplier<JsonValue> draw,
      boolean hasFallback) {
    ToolValue<?> code = signature.isPresent() ? host.catalog().tool(name) : null;
    JsonValue given = code == null ? written : code.asPinned(written);
    ModelRequests.Masked masked;
    Failure oversize = null;
    try {
      Payloads.within(host.limits(), "The input of " + name, given);
      masked =
          signature
              .filter(tool -> tool.isModel() && run.behaviour().digestsConversationsByMessage())
              .flatMap(model -> conversations.mask(given, runtime.masker()))
              .orElseGet(() -> ModelRequests.Masked.of(runtime.masker().mask(given)));
    } catch (WritException e) {
      oversize = e.failure();
      masked = ModelRequests.Masked.of(Json.object().with("omittedBytes", given.byteSize()));
    }
    String digest = masked.digest();
    Call call =
        new Call(
            new CallId(stepId, name + "#" + count(List.of(name))),
            name,
            masked.input(),
            digest,
            run.idempotencyKey(
                StepState.withoutAttempt(stepId), name, digest, count(List.of(name, digest))));
    last = call;
    return new Request(
        call,
        signature.orElse(null),
        code,
        draw,
        oversize,
        run.facts().discovered(name).map(found -> Schema.trusted(found.input())).orElse(null),
        hasFallback);
  }

  /**
   * The call that an approver made in place of another. It is named after that one and is not
   * counted, so the step's other calls keep their names and keys.
   */
  Request replacing(Request amended, JsonValue input) {
    Call old = amended.call();
    String digest = input.digest();
    String key =
        run.idempotencyKey(
            StepState.withoutAttempt(stepId), old.tool(), old.idempotencyKey() + digest, 1);
    return amended.with(new Call(old.id().replacement(), old.tool(), input, digest, key));
  }

  Call last() {
    return requireNonNull(last);
  }

  private int count(List<String> what) {
    return occurrences.merge(what, 1, Integer::sum);
  }
}
