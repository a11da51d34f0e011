/** Spans and metrics for runs. See {@link dev.writ.otel.Telemetry}. */
// OpenTelemetry has stable module names but no descriptors.
@SuppressWarnings({"requires-automatic", "requires-transitive-automatic"})
module dev.writ.otel {
  requires transitive dev.writ;
  requires transitive io.opentelemetry.api;
  requires transitive io.opentelemetry.sdk.trace;
  requires com.github.benmanes.caffeine;
  requires io.opentelemetry.context;
  requires org.slf4j;

  exports dev.writ.otel;
}
