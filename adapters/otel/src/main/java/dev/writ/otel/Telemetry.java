package dev.writ.otel;

import static java.util.Objects.requireNonNull;

import dev.writ.Writ;
import dev.writ.run.RunId;
import dev.writ.run.Tenant;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.sdk.trace.IdGenerator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * Reports runs, steps, model calls and tool calls as spans and metrics, under version 1.41 of the
 * GenAI conventions. It reports only what is durable, and no content unless asked. Immutable: each
 * setting returns a copy.
 *
 * <p>Every span has {@code writ.tenant} and {@code writ.run}, and those under the root have {@code
 * writ.step}. A run, turn or step has {@code writ.status}, and a run has {@code writ.mode} and
 * {@code gen_ai.workflow.name}. A turn has its session as {@code gen_ai.conversation.id}. An
 * agent's step has {@code gen_ai.agent.name}, and any step has an event for each wait, reminder and
 * escalation.
 *
 * <p>A call has {@code writ.decision}, which is a limit's if that was stricter than the rules, and
 * {@code writ.dispatch}, which is 0 if it was refused. A model's call has {@code
 * gen_ai.provider.name}, its request's settings, its finish reasons and any usage that was not
 * estimated. A tool's has {@code gen_ai.tool.name}, and its idempotency key as {@code
 * gen_ai.tool.call.id}. {@code error.type} is the error's code, or {@code lost} for an unknown
 * outcome.
 *
 * <p>A model's metrics are split by provider, model and error or token type, and a tool's by tool
 * and error or decision. Durations of runs, turns and steps are split by flow, step, status and
 * error, and waits by flow and {@code writ.wait.kind}. A call that a limit or a pause holds counts
 * as one wait, however often it looks again.
 */
public final class Telemetry {
  private final OpenTelemetry openTelemetry;
  private final boolean content;
  private final Map<String, String> providers;

  private Telemetry(OpenTelemetry openTelemetry, boolean content, Map<String, String> providers) {
    this.openTelemetry = requireNonNull(openTelemetry, "openTelemetry");
    this.content = content;
    this.providers = Map.copyOf(providers);
  }

  /** Reports through the host's OpenTelemetry, which stays the host's to flush and close. */
  public static Telemetry of(OpenTelemetry openTelemetry) {
    return new Telemetry(openTelemetry, false, Map.of());
  }

  /**
   * The generator to give the SDK's tracer provider, so that a span has the same id in every
   * process. Other spans get random ids as usual. Without it a run still has one trace, but a span
   * that ended before a restart has no parent in it.
   */
  public static IdGenerator idGenerator() {
    return DerivedIds.GENERATOR;
  }

  /**
   * The id of a run's trace.
   *
   * <p>It depends only on these two, so two stores that use the same run id share a trace.
   */
  public static String traceId(Tenant tenant, RunId run) {
    return DerivedIds.of(tenant, run, List.of()).trace();
  }

  /**
   * Adds prompts, replies, arguments, results and error messages to spans, each if it has at most
   * 64 KiB. Secrets are masked in them as they are in the journal. The attributes are {@code
   * gen_ai.system_instructions}, {@code gen_ai.input.messages}, {@code gen_ai.output.messages},
   * {@code gen_ai.tool.call.arguments} and {@code gen_ai.tool.call.result}.
   */
  public Telemetry withContent() {
    return new Telemetry(openTelemetry, true, providers);
  }

  /**
   * Sets {@code gen_ai.provider.name} for a model, in place of what its provider or client says.
   *
   * <p>A framework's model is otherwise {@code unknown} until its first reply in a run.
   */
  public Telemetry provider(String model, String provider) {
    Map<String, String> more = new HashMap<>(providers);
    more.put(model, provider);
    return new Telemetry(openTelemetry, content, more);
  }

  /**
   * Builds the runtime with a listener that reports. Call this in place of the builder's own {@code
   * build}: the listener needs the runtime, to read when spans began that another process left
   * open.
   */
  public Writ build(Writ.Builder builder) {
    CompletableFuture<Writ> runtime = new CompletableFuture<>();
    Instruments instruments = new Instruments(openTelemetry);
    builder.listener(
        new Traces(
            started -> new RunTrace(started, instruments, content, providers),
            event -> runtime.join().tenant(event.tenant()).run(event.run()).events()));
    try {
      Writ writ = builder.build();
      runtime.complete(writ);
      return writ;
    } finally {
      runtime.cancel(false);
    }
  }
}
