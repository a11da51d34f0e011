package dev.writ.otel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.model.Agent;
import dev.writ.model.Message;
import dev.writ.model.Model;
import dev.writ.model.ModelClient;
import dev.writ.model.ModelProvider;
import dev.writ.model.ModelReply;
import dev.writ.model.ModelRequest;
import dev.writ.model.RequestedCall;
import dev.writ.model.ScriptedModel;
import dev.writ.model.Usage;
import dev.writ.policy.Policy;
import dev.writ.run.Reconciliation;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.run.Tenant;
import dev.writ.spi.Store;
import dev.writ.testkit.SettableClock;
import dev.writ.tool.Component;
import dev.writ.tool.Step;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolCall;
import dev.writ.tool.ToolException;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.metrics.SdkMeterProvider;
import io.opentelemetry.sdk.metrics.data.MetricData;
import io.opentelemetry.sdk.testing.exporter.InMemoryMetricReader;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.IdGenerator;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.SdkTracerProviderBuilder;
import io.opentelemetry.sdk.trace.data.EventData;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import io.opentelemetry.sdk.trace.samplers.Sampler;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.slf4j.MDC;

class TelemetryTest {
  private static final RunId ID = RunId.of("r1");
  private static final String PRIVATE = "Ada Lovelace";

  record Payment(String to) {}

  private final InMemorySpanExporter exporter = InMemorySpanExporter.create();
  private final InMemoryMetricReader metrics = InMemoryMetricReader.create();
  private final SdkMeterProvider meters =
      SdkMeterProvider.builder().registerMetricReader(metrics).build();
  private final SettableClock clock = SettableClock.at(Instant.parse("2030-01-01T09:00:00Z"));
  private final Store store = Store.inMemory();
  private final Tool<Payment> pay =
      Tool.once("pay", Payment.class, payment -> "Paid " + payment.to());
  private final Model model = Model.of("main", new Counting());

  private static final class Counting implements ModelClient {
    @Override
    public String model() {
      return "some-model";
    }

    @Override
    public Optional<String> provider() {
      return Optional.of("gcp.gemini");
    }

    @Override
    public ModelReply complete(ModelRequest request, ToolCall call) {
      Message reply =
          request.messages().size() == 1
              ? Message.assistant(
                  "", List.of(new RequestedCall("c", "pay", "{\"to\": \"" + PRIVATE + "\"}")))
              : Message.assistant("Done for " + PRIVATE, List.of());
      return ModelReply.of(reply).usage(Usage.of(100, 7).cached(40));
    }
  }

  private Telemetry telemetry(UnaryOperator<SdkTracerProviderBuilder> settings) {
    SdkTracerProviderBuilder tracers =
        SdkTracerProvider.builder()
            .setIdGenerator(Telemetry.idGenerator())
            .addSpanProcessor(SimpleSpanProcessor.create(exporter));
    return Telemetry.of(
        OpenTelemetrySdk.builder()
            .setTracerProvider(settings.apply(tracers).build())
            .setMeterProvider(meters)
            .build());
  }

  private Telemetry telemetry() {
    return telemetry(UnaryOperator.identity());
  }

  private Writ host(Telemetry telemetry, Component... components) {
    return telemetry.build(Writ.builder().store(store).clock(clock).register(components));
  }

  private Agent clerk(Tool<Payment> tool) {
    return Agent.named("clerk").model(model).instructions("Serve " + PRIVATE).tools(tool);
  }

  private void runOnce(Telemetry telemetry, Tool<Payment> tool) {
    Agent clerk = clerk(tool);
    try (Writ writ = host(telemetry, clerk)) {
      writ.start(clerk, ID, "Pay " + PRIVATE).await();
    }
  }

  private void runAcrossARestart(Supplier<Telemetry> telemetry) {
    Agent clerk = clerk(pay.askWhen(payment -> true));
    try (Writ writ = host(telemetry.get(), clerk)) {
      assertThat(writ.start(clerk, ID, "Pay").await().approvals()).hasSize(1);
    }
    clock.advance(Duration.ofHours(2));
    try (Writ writ = host(telemetry.get(), clerk)) {
      assertThat(writ.approve("r1", "lead").await().status()).isEqualTo(RunStatus.SUCCEEDED);
    }
  }

  private List<SpanData> spans() {
    return exporter.getFinishedSpanItems();
  }

  private SpanData span(String name) {
    return spans().stream().filter(span -> span.getName().equals(name)).findFirst().orElseThrow();
  }

  private static Map<String, Object> attributes(SpanData span) {
    Map<String, Object> all = new HashMap<>();
    span.getAttributes().forEach((key, value) -> all.put(key.getKey(), value));
    return all;
  }

  private MetricData metric(String name) {
    return metrics.collectAllMetrics().stream()
        .filter(metric -> metric.getName().equals(name))
        .findFirst()
        .orElseThrow();
  }

  /** Each span as its name after its ancestors'. A parent that was never exported shows as "?". */
  private List<String> tree() {
    return spans().stream().map(this::path).toList();
  }

  private String path(SpanData span) {
    if (!span.getParentSpanContext().isValid()) {
      return span.getName();
    }
    return spans().stream()
            .filter(other -> other.getSpanId().equals(span.getParentSpanId()))
            .findFirst()
            .map(this::path)
            .orElse("?")
        + " > "
        + span.getName();
  }

  private static RunRequest limited(String id, String over) {
    Flow flow =
        Flow.parse(
            """
            writ: 1
            name: limited
            context: {customer: {type: string}}
            policy: {limits: [{name: one, tool: pay, per: context.customer, within: 1h, max: 1, over: %s}]}
            steps: [{id: a, uses: pay, with: {to: x}}, {id: b, needs: [a], uses: pay, with: {to: y}}]
            """
                .formatted(over));
    return RunRequest.of(flow, RunId.of(id)).context(Map.of("customer", PRIVATE));
  }

  @Test
  void a_call_that_a_limit_denies_says_so_and_no_span_has_the_context() {
    try (Writ writ = host(telemetry(), pay)) {
      writ.start(limited("r1", "deny")).await();
    }

    assertThat(spans())
        .filteredOn(span -> span.getName().equals("execute_tool pay"))
        .extracting(span -> attributes(span).get("writ.decision"))
        .containsExactly("allow", "deny");
    assertThat(metric("writ.limit.decisions").getLongSumData().getPoints())
        .singleElement()
        .satisfies(point -> assertThat(point.getValue()).isOne());
    assertThat(spans().toString() + metrics.collectAllMetrics()).doesNotContain(PRIVATE);
  }

  @Test
  void a_held_call_is_one_wait_however_often_it_looks_for_room() {
    try (Writ writ = host(telemetry(), pay)) {
      writ.start(limited("r1", "wait")).await();
      clock.advance(Duration.ofMinutes(10));
      assertThat(writ.resume(ID).await().events())
          .filteredOn(event -> event.type().equals("effect.held"))
          .hasSizeGreaterThan(1);
      clock.advance(Duration.ofHours(1));
      assertThat(writ.run(ID).await().status()).isEqualTo(RunStatus.SUCCEEDED);
    }

    assertThat(span("step b").getEvents())
        .extracting(event -> event.getName())
        .containsExactly("effect.held");
    assertThat(metric("writ.waits").getLongSumData().getPoints())
        .singleElement()
        .satisfies(
            point -> assertThat(point.getValue()).isOne(),
            point -> assertThat(point.getAttributes().asMap()).containsValue("limit"));
  }

  @Test
  void a_run_is_one_whole_trace_across_a_restart_and_nothing_counts_twice() {
    runAcrossARestart(this::telemetry);

    String agent = "invoke_workflow clerk > invoke_agent clerk";
    assertThat(tree())
        .containsExactly(
            agent + " > chat some-model",
            agent + " > execute_tool pay",
            agent + " > chat some-model",
            agent,
            "invoke_workflow clerk");
    assertThat(spans())
        .extracting(SpanData::getTraceId)
        .containsOnly(Telemetry.traceId(Tenant.DEFAULT, ID));
    assertThat(spans()).extracting(SpanData::getSpanId).doesNotHaveDuplicates();
    SpanData step = span("invoke_agent clerk");
    assertThat(Duration.ofNanos(step.getEndEpochNanos() - step.getStartEpochNanos())).hasHours(2);
    assertThat(step.getEvents())
        .extracting(EventData::getName)
        .containsExactly("approval.requested", "approval.granted");
    assertThat(metric("gen_ai.client.token.usage").getHistogramData().getPoints())
        .extracting(
            point -> point.getAttributes().get(AttributeKey.stringKey("gen_ai.token.type")),
            point -> point.getSum())
        .containsExactlyInAnyOrder(tuple("input", 200.0), tuple("output", 14.0));
    assertThat(metric("writ.run.duration").getHistogramData().getPoints())
        .extracting(point -> point.getSum())
        .containsExactly(7200.0);
    assertThat(metric("writ.waits").getLongSumData().getPoints())
        .extracting(point -> point.getValue())
        .containsExactly(1L);
    assertThat(metric("writ.decisions").getLongSumData().getPoints())
        .extracting(
            point -> point.getAttributes().get(AttributeKey.stringKey("writ.decision")),
            point -> point.getValue())
        .containsExactlyInAnyOrder(tuple("allow", 2L), tuple("ask", 1L));
  }

  @Test
  void without_the_id_generator_a_run_still_has_one_trace() {
    runAcrossARestart(() -> telemetry(tracers -> tracers.setIdGenerator(IdGenerator.random())));

    assertThat(spans())
        .hasSize(5)
        .extracting(SpanData::getTraceId)
        .containsOnly(Telemetry.traceId(Tenant.DEFAULT, ID));
  }

  @Test
  void the_hosts_sampler_keeps_or_drops_a_run_whole() {
    Agent clerk = clerk(pay);
    try (Writ writ =
        host(
            telemetry(
                tracers -> tracers.setSampler(Sampler.parentBased(Sampler.traceIdRatioBased(0.5)))),
            clerk)) {
      IntStream.range(0, 12).forEach(n -> writ.start(clerk, RunId.of("r" + n), "Pay").await());
    }

    assertThat(
            spans().stream()
                .collect(Collectors.groupingBy(SpanData::getTraceId, Collectors.counting()))
                .values())
        .hasSizeBetween(1, 11)
        .containsOnly(5L);
  }

  @Test
  void a_model_call_follows_the_conventions() {
    runOnce(telemetry().provider("main", "anthropic"), pay);

    assertThat(span("chat some-model").getKind()).isEqualTo(SpanKind.CLIENT);
    assertThat(attributes(span("chat some-model")))
        .containsEntry("gen_ai.operation.name", "chat")
        .containsEntry("gen_ai.provider.name", "anthropic")
        .containsEntry("gen_ai.request.model", "some-model")
        .containsEntry("gen_ai.request.max_tokens", 4096L)
        .containsEntry("gen_ai.response.finish_reasons", List.of("tool_call"))
        .containsEntry("gen_ai.usage.input_tokens", 100L)
        .containsEntry("gen_ai.usage.cache_read.input_tokens", 40L)
        .containsEntry("writ.run", "r1");
  }

  @Test
  void a_model_that_was_built_in_java_has_its_provider() {
    Agent writer =
        Agent.named("writer")
            .model(Model.of("main", ScriptedModel.provider(), Map.of("replies", List.of("Hello"))));
    try (Writ writ = host(telemetry(), writer)) {
      writ.start(writer, RunId.of("r2"), "Hi").await();
    }
    runOnce(telemetry(), pay);

    assertThat(attributes(span("chat scripted"))).containsEntry("gen_ai.provider.name", "scripted");
    assertThat(attributes(span("chat some-model")))
        .containsEntry("gen_ai.provider.name", "gcp.gemini");
  }

  @Test
  void a_manifests_model_has_its_provider_and_an_estimate_is_not_usage() {
    Flow flow =
        Flow.parse(
            """
            writ: 1
            name: ask
            models: {main: {provider: scripted, replies: [Hello]}}
            agents: {writer: {model: main}}
            steps: [{id: a, uses: "agent:writer", with: {prompt: Hi}}]
            """);
    try (Writ writ =
        host(
            telemetry(),
            registry -> registry.provide(ModelProvider.class, ScriptedModel.provider()))) {
      writ.start(flow, ID, Map.of()).await();
    }

    assertThat(attributes(span("chat scripted")))
        .containsEntry("gen_ai.provider.name", "scripted")
        .doesNotContainKey("gen_ai.usage.input_tokens");
  }

  @Test
  void no_content_is_reported_by_default_not_even_in_an_error() {
    runOnce(
        telemetry(),
        Tool.once(
            "pay",
            Payment.class,
            payment -> {
              throw ToolException.notApplied("No account of " + payment.to());
            }));

    assertThat(span("execute_tool pay").getStatus().getStatusCode()).isEqualTo(StatusCode.ERROR);
    assertThat(attributes(span("execute_tool pay"))).containsEntry("error.type", "tool_failed");
    assertThat(spans() + " " + metrics.collectAllMetrics())
        .contains("some-model")
        .doesNotContain(PRIVATE);
  }

  @Test
  void content_is_reported_on_request() {
    runOnce(telemetry().withContent(), pay);

    assertThat(attributes(span("execute_tool pay")))
        .containsEntry("gen_ai.tool.call.arguments", "{\"to\":\"Ada Lovelace\"}")
        .containsEntry("gen_ai.tool.call.result", "\"Paid Ada Lovelace\"");
    assertThat(attributes(span("chat some-model")))
        .containsEntry(
            "gen_ai.input.messages",
            "[{\"parts\":[{\"content\":\"Pay Ada Lovelace\",\"type\":\"text\"}],\"role\":\"user\"}]")
        .containsKeys("gen_ai.output.messages", "gen_ai.system_instructions");
  }

  @Test
  void a_denied_call_is_a_span_and_no_dispatch() {
    Agent clerk = clerk(pay);
    try (Writ writ = host(telemetry(), clerk)) {
      writ.start(
              clerk.flow().policy(Policy.builder().deny("tool:pay").build()).build(),
              ID,
              Map.of("prompt", "Pay"))
          .await();
    }

    assertThat(attributes(span("execute_tool pay")))
        .containsEntry("error.type", "denied")
        .containsEntry("writ.dispatch", 0L);
    assertThat(metrics.collectAllMetrics())
        .extracting(MetricData::getName)
        .doesNotContain("writ.tool.duration");
  }

  @Test
  void a_write_in_doubt_that_is_sent_again_has_a_span_for_each_dispatch() {
    AtomicInteger tries = new AtomicInteger();
    Agent clerk = clerk(Tool.once("pay", Payment.class, payment -> 1 / tries.getAndIncrement()));
    try (Writ writ = host(telemetry(), clerk)) {
      assertThat(writ.start(clerk, ID, "Pay").await().doubts()).hasSize(1);
      writ.reconcile("r1", Reconciliation.notApplied(), "lead", "").await();
    }

    assertThat(
            spans().stream()
                .filter(span -> span.getName().equals("execute_tool pay"))
                .map(TelemetryTest::attributes))
        .extracting(all -> all.get("writ.dispatch"), all -> all.get("error.type"))
        .containsExactly(tuple(1L, "lost"), tuple(2L, null));
  }

  @Test
  void step_and_tool_code_log_with_their_run_and_step() {
    Tool<String> tool = Tool.read("inner", String.class, unused -> MDC.getCopyOfContextMap());
    Step<String> step =
        Step.of(
                "outer",
                String.class,
                (input, context) -> List.of(MDC.getCopyOfContextMap(), context.call(tool, input)))
            .tools(tool);
    Flow flow =
        Flow.builder("logs")
            .step("a", "outer", with -> with.with("x"))
            .output("seen", "${{ steps.a.output }}")
            .build();
    Map<String, String> expected =
        Map.of("writ.tenant", "acme", "writ.run", "r1", "writ.step", "a");

    try (Writ writ = host(telemetry(), step)) {
      assertThat(
              writ.tenant(Tenant.of("acme"))
                  .start(flow, ID, Map.of())
                  .await()
                  .outputs()
                  .get("seen"))
          .isEqualTo(Json.from(List.of(expected, expected)));
    }
  }

  @Test
  void passes_and_attempts_nest_under_their_step() {
    Flow flow =
        Flow.builder("batch")
            .step(
                "each",
                "pay",
                step -> step.foreach(List.of("a"), 5).retry(2).with("to", "${{ item }}"))
            .step("never", "value", step -> step.needs("each").when("false").with(1))
            .build();
    try (Writ writ = host(telemetry(), pay)) {
      writ.start(flow, ID, Map.of()).await();
    }

    assertThat(tree())
        .contains("invoke_workflow batch > step each > step each > step each > execute_tool pay");
    assertThat(attributes(span("step never"))).containsEntry("writ.status", "skipped");
  }
}
