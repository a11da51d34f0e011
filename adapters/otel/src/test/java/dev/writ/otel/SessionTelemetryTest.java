package dev.writ.otel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.writ.Session;
import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.json.JsonValue;
import dev.writ.run.RunId;
import dev.writ.spi.Store;
import dev.writ.tool.Step;
import dev.writ.tool.Tool;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.metrics.SdkMeterProvider;
import io.opentelemetry.sdk.metrics.data.PointData;
import io.opentelemetry.sdk.testing.exporter.InMemoryMetricReader;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SessionTelemetryTest {
  private static final RunId ID = RunId.of("chat");
  private static final Flow PAY =
      Flow.parse(
          """
          writ: 1
          name: paying
          inputs: {prompt: {type: string}}
          policy: {ask: [{tool: pay, when: "input == 'eve'"}]}
          steps: [{id: a, uses: pay, with: "${{ inputs.prompt }}"}]
          """);

  private final InMemorySpanExporter exporter = InMemorySpanExporter.create();
  private final InMemoryMetricReader metrics = InMemoryMetricReader.create();
  private final Writ writ =
      Telemetry.of(
              OpenTelemetrySdk.builder()
                  .setTracerProvider(
                      SdkTracerProvider.builder()
                          .setIdGenerator(Telemetry.idGenerator())
                          .addSpanProcessor(SimpleSpanProcessor.create(exporter))
                          .build())
                  .setMeterProvider(
                      SdkMeterProvider.builder().registerMetricReader(metrics).build())
                  .build())
          .build(
              Writ.builder()
                  .store(Store.inMemory())
                  .register(
                      Tool.once("pay", String.class, to -> "paid"),
                      Step.of(
                          "delegate",
                          String.class,
                          (to, step) ->
                              step.await(step.start(PAY, Map.of("prompt", to)), JsonValue.class))));

  private List<SpanData> spans(String name) {
    return exporter.getFinishedSpanItems().stream()
        .filter(span -> span.getName().equals(name))
        .toList();
  }

  private List<String> valuesOf(String metric, String key) {
    return metrics.collectAllMetrics().stream()
        .filter(data -> data.getName().equals(metric))
        .<PointData>flatMap(data -> data.getData().getPoints().stream())
        .map(point -> point.getAttributes().get(AttributeKey.stringKey(key)))
        .toList();
  }

  @Test
  void each_turn_is_a_span_over_its_steps_however_it_ends() {
    try (writ) {
      Session chat = writ.session(PAY, ID);
      chat.send("m1", "eve").await();
      chat.send("m2", "ana").await();
      assertThat(spans("turn paying")).as("while the session is open").hasSize(2);
      chat.send("m3", "eve").await();
      writ.cancel(ID, "ada", "").await();
    }

    assertThat(spans("turn paying"))
        .extracting(
            span -> span.getAttributes().get(AttributeKey.stringKey("writ.status")),
            span -> span.getAttributes().get(AttributeKey.stringKey("gen_ai.conversation.id")))
        .containsExactly(
            tuple("superseded", "chat"), tuple("succeeded", "chat"), tuple("cancelled", "chat"));
    assertThat(spans("step a"))
        .map(SpanData::getParentSpanId)
        .isEqualTo(spans("turn paying").stream().map(SpanData::getSpanId).toList());
    assertThat(valuesOf("writ.turn.duration", "writ.status"))
        .containsExactlyInAnyOrder("superseded", "succeeded", "cancelled");
  }

  @Test
  void a_wait_for_a_child_is_counted() {
    try (writ) {
      writ.start(
              Flow.builder("boss").step("a", "delegate", step -> step.with("eve")).build(),
              ID,
              Map.of())
          .await();
    }

    assertThat(valuesOf("writ.waits", "writ.wait.kind"))
        .containsExactlyInAnyOrder("child", "approval");
  }
}
