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

  /** The id of a run's trace. */
  public static String traceId(Tenant tenant, RunId run) {
    return DerivedIds.of(tenant, run, List.of()).trace();
  }

  /**
   * Adds prompts, replies, arguments, results and error messages to spans, each if it has at most
   * 64 KiB. Secrets are masked in them as they are in the journal.
   */
  public Telemetry withContent() {
    return new Telemetry(openTelemetry, true, providers);
  }

  /**
   * Sets {@code gen_ai.provider.name} for a model, in place of what its provider or client says.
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
