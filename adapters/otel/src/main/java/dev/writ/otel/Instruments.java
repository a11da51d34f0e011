package dev.writ.otel;

import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.metrics.DoubleHistogram;
import io.opentelemetry.api.metrics.LongCounter;
import io.opentelemetry.api.metrics.LongHistogram;
import io.opentelemetry.api.metrics.Meter;
import io.opentelemetry.api.trace.Tracer;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;
import org.slf4j.LoggerFactory;

/** The tracer and the metrics of one runtime. */
final class Instruments {
  private static final String SCOPE = "dev.writ";
  private static final String CONVENTIONS = "https://opentelemetry.io/schemas/1.41.0";

  final Tracer tracer;
  final DoubleHistogram runs;
  final DoubleHistogram turns;
  final DoubleHistogram steps;
  final DoubleHistogram tools;
  final DoubleHistogram models;
  final LongHistogram tokens;
  final LongCounter decisions;
  final LongCounter limits;
  final LongCounter waits;

  private final AtomicBoolean warned = new AtomicBoolean();

  Instruments(OpenTelemetry openTelemetry) {
    tracer = openTelemetry.tracerBuilder(SCOPE).setSchemaUrl(CONVENTIONS).build();
    Meter meter = openTelemetry.meterBuilder(SCOPE).setSchemaUrl(CONVENTIONS).build();
    runs = seconds(meter, "writ.run.duration", "Finished runs, with their waits.", 4);
    turns =
        seconds(meter, "writ.turn.duration", "Finished turns of sessions, with their waits.", 4);
    steps = seconds(meter, "writ.step.duration", "Finished steps, with their waits.", 4);
    tools = seconds(meter, "writ.tool.duration", "Dispatches to tools other than models.", 2);
    models = seconds(meter, "gen_ai.client.operation.duration", "GenAI operation duration.", 2);
    tokens =
        meter
            .histogramBuilder("gen_ai.client.token.usage")
            .setDescription("Number of input and output tokens used.")
            .setUnit("{token}")
            .ofLongs()
            .setExplicitBucketBoundariesAdvice(
                LongStream.iterate(1, n -> n * 4).limit(14).boxed().toList())
            .build();
    decisions =
        meter
            .counterBuilder("writ.decisions")
            .setDescription("What the gate decided.")
            .setUnit("{call}")
            .build();
    limits =
        meter
            .counterBuilder("writ.limit.decisions")
            .setDescription("The calls that a limit denied or asked about.")
            .setUnit("{call}")
            .build();
    waits =
        meter
            .counterBuilder("writ.waits")
            .setDescription("Waits that began.")
            .setUnit("{wait}")
            .build();
  }

  private static DoubleHistogram seconds(Meter meter, String name, String description, int growth) {
    return meter
        .histogramBuilder(name)
        .setDescription(description)
        .setUnit("s")
        .setExplicitBucketBoundariesAdvice(
            DoubleStream.iterate(0.01, n -> n * growth).limit(14).boxed().toList())
        .build();
  }

  void warnOfRandomIds() {
    if (!warned.getAndSet(true)) {
      LoggerFactory.getLogger(Telemetry.class)
          .warn(
              "Spans will lose their parents across restarts. Give the tracer provider Telemetry.idGenerator().");
    }
  }
}
