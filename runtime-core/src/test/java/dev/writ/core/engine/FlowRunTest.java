package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.writ.RunRequest;
import dev.writ.Runs;
import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Flow;
import dev.writ.flow.Limits;
import dev.writ.json.JsonValue;
import dev.writ.run.Artifact;
import dev.writ.run.Run;
import dev.writ.run.RunMode;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.run.StepRun;
import dev.writ.run.Tenant;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Step;
import dev.writ.tool.Tool;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FlowRunTest extends EngineFixture {
  @Test
  void steps_pass_values_along_their_needs() {
    Run run =
        open()
            .start(
                flow(
                    """
        inputs:
          name: {type: string}
          loud: {type: boolean, default: false}
        steps:
          - {id: greet, uses: value, with: {text: "Hello ${{ inputs.name }}"}}
          - {id: check, needs: [greet], uses: assert, with: {that: "size(steps.greet.output.text) > 6"}}
          - {id: shout, needs: [greet], when: inputs.loud, uses: value, with: HELLO}
          - {id: after, needs: [shout], uses: value, with: 1}
        outputs:
          text: ${{ steps.shout.output ?? steps.greet.output.text }}
        """),
                ID,
                Map.of("name", "${{ inputs.loud }}"))
            .await();

    assertSucceeded(run);
    assertThat(run.outputs().get("text").asText()).isEqualTo("Hello ${{ inputs.loud }}");
    assertThat(run.steps())
        .extracting(StepRun::id, StepRun::status)
        .containsExactly(
            tuple("greet", RunStatus.SUCCEEDED),
            tuple("check", RunStatus.SUCCEEDED),
            tuple("shout", RunStatus.SKIPPED),
            tuple("after", RunStatus.SKIPPED));
    assertThat(run.events().get(3).data().get("when"))
        .hasToString("{\"from\":{\"inputs.loud\":false},\"result\":false}");
    assertThat(run.certifiable()).isTrue();
    assertReplays(run);
  }

  @Test
  void a_false_assertion_fails_the_run_before_later_steps() {
    Tool<?> pay = ledger.tool();
    Run run =
        run(
            open(pay),
            flow(
                """
        steps:
          - {id: check, uses: assert, with: {that: 1 > 2, message: Not today}}
          - {id: pay, uses: pay, with: {to: ana, amount: 1}}
        """));

    assertEnded(run, RunStatus.FAILED, ErrorCode.ASSERTION_FAILED)
        .isEqualTo("Step check: Not today");
    assertThat(ledger.rows).isEmpty();
    assertReplays(run, pay);
  }

  @Test
  void an_output_that_breaks_its_schema_fails_the_step() {
    Run run =
        run(
            open(work((input, context) -> Map.of("total", "many"))),
            flow(
                """
        steps: [{id: work, uses: work, output: {type: object, properties: {total: {type: number}}}}]
        """));

    assertEnded(run, RunStatus.FAILED, ErrorCode.INVALID_OUTPUT).contains("total");
  }

  @Test
  void a_step_that_outlasts_its_timeout_fails_though_it_ignores_interrupts() {
    Semaphore release = new Semaphore(0);
    Step<?> stuck =
        work(
            (input, context) -> {
              awaitStubbornly(release);
              return context.call("pay", Ledger.payment("ana", "1"));
            },
            ledger.tool());

    Run run = run(open(stuck), flow("steps: [{id: work, uses: work, timeout: 20ms}]"));
    release.release();
    closeAll();

    assertEnded(run, RunStatus.FAILED, ErrorCode.TIMEOUT).contains("20ms");
    assertThat(ledger.rows).isEmpty();
    assertReplays(run, stuck);
  }

  @Test
  void steps_run_together_up_to_the_concurrency() {
    CyclicBarrier pair = new CyclicBarrier(2);
    AtomicInteger active = new AtomicInteger();
    AtomicInteger most = new AtomicInteger();
    Tool<?> meet =
        Tool.read(
            "meet",
            JsonValue.class,
            input -> {
              most.accumulateAndGet(active.incrementAndGet(), Math::max);
              pair.await();
              return active.decrementAndGet();
            });

    assertSucceeded(
        run(
            open(meet),
            flow(
                """
        concurrency: 2
        steps: [{id: a, uses: meet}, {id: b, uses: meet}, {id: c, uses: meet}, {id: d, uses: meet}]
        """)));
    assertThat(most).hasValue(2);
  }

  @Test
  void starting_an_id_twice_gives_one_run_even_from_many_threads() {
    Writ writ = open(ledger.tool());

    List<Run> runs =
        IntStream.range(0, 16)
            .parallel()
            .mapToObj(
                i -> writ.start(PAY, ID, i % 2 == 0 ? Map.of() : Map.of("amount", 50)).await())
            .toList();

    assertThat(runs).allSatisfy(EngineFixture::assertSucceeded);
    assertThat(ledger.rows).hasSize(1);
    assertThat(writ.list(RunQuery.all())).hasSize(1);
  }

  @Test
  void an_id_is_refused_for_other_inputs_another_mode_or_another_flow() {
    Writ writ = open(ledger.tool());
    run(writ, PAY);

    assertRefused(ErrorCode.RUN_CONFLICT, () -> writ.start(PAY, ID, Map.of("amount", 51)))
        .contains("inputs.amount");
    assertRefused(
            ErrorCode.RUN_CONFLICT, () -> writ.start(RunRequest.of(PAY, ID).mode(RunMode.DRY_RUN)))
        .contains("mode");
    Flow other = Flow.builder("other").step("a", "value", step -> {}).build();
    assertRefused(ErrorCode.RUN_CONFLICT, () -> writ.start(other, ID, Map.of())).contains("flow");
    assertThat(ledger.rows).hasSize(1);
  }

  @Test
  void bad_inputs_create_no_run() {
    Writ writ =
        open(
            builder -> builder.register(ledger.tool()).limits(Limits.defaults().payloadBytes(100)));

    assertRefused(ErrorCode.INVALID_INPUT, () -> writ.start(PAY, ID, Map.of("amount", "fifty")))
        .contains("amount");
    assertRefused(ErrorCode.INVALID_INPUT, () -> writ.start(PAY, ID, Map.of("amuont", 5)))
        .contains("amount");
    assertRefused(
        ErrorCode.LIMIT_EXCEEDED, () -> writ.start(PAY, ID, Map.of("amount", "9".repeat(200))));
    assertRefused(ErrorCode.NOT_FOUND, () -> writ.run(ID));
    assertThat(writ.list(RunQuery.all())).isEmpty();
  }

  @Test
  void templates_cannot_multiply_a_value_past_the_payload_limit() {
    Flow.Builder doubling =
        Flow.builder("doubling").step("s0", "value", step -> step.with("x".repeat(1000)));
    for (int i = 1; i < 60; i++) {
      String before = "s" + (i - 1);
      String both = "${{ steps." + before + ".output }}";
      doubling.step("s" + i, "value", step -> step.needs(before).with(List.of(both, both)));
    }
    Writ writ = open(builder -> builder.limits(Limits.defaults().payloadBytes(1 << 20)));

    assertEnded(run(writ, doubling.build()), RunStatus.FAILED, ErrorCode.LIMIT_EXCEEDED);
  }

  @Test
  void a_runtime_without_a_store_plans_and_nothing_else() {
    try (Writ writ = Writ.builder().register(ledger.tool()).build()) {
      assertThat(writ.plan(PAY).tools()).containsExactly(Map.entry("pay", "once"));
      assertRefused(ErrorCode.INVALID_USE, () -> run(writ, PAY)).contains("no store");
    }
    assertThat(ledger.rows).isEmpty();
  }

  @Test
  void tenants_see_nothing_of_each_other() {
    Writ writ = open(ledger.tool().askWhen(payment -> true));
    Runs acme = writ.tenant(Tenant.of("acme"));
    String wait = onlyWait(run(acme, PAY));

    assertRefused(ErrorCode.NOT_FOUND, () -> writ.approve(wait, "eve"));
    assertRefused(ErrorCode.INVALID_USE, () -> writ.list(RunQuery.all().tenant(Tenant.of("acme"))));
    assertThat(writ.list(RunQuery.all())).isEmpty();

    assertSucceeded(writ.approve(onlyWait(run(writ, PAY)), "bo").await());
    assertThat(acme.run(ID).status()).isEqualTo(RunStatus.WAITING);
    assertSucceeded(acme.approve(wait, "bo").await());
    assertThat(ledger.keys).hasSize(2).doesNotHaveDuplicates();
  }

  @Test
  void a_listener_gets_every_event_in_order_once_it_is_durable() {
    List<String> seen = new CopyOnWriteArrayList<>();
    Writ writ =
        open(
            builder ->
                builder
                    .register(ledger.tool())
                    .listener(
                        event -> {
                          throw new IllegalStateException("a broken listener");
                        })
                    .listener(
                        event ->
                            seen.add(
                                store.journal().read(event.tenant(), event.run()).size()
                                        >= event.sequence()
                                    ? event.type()
                                    : "early")));

    Run run = run(writ, PAY);

    assertThat(seen)
        .isEqualTo(types(run))
        .containsExactly(
            "run.started",
            "step.started",
            "effect.requested",
            "effect.intent",
            "effect.succeeded",
            "step.succeeded",
            "run.succeeded");
  }

  @Test
  void awaiting_with_a_timeout_leaves_the_run_going() {
    Semaphore release = new Semaphore(0);
    Writ writ =
        open(
            Ledger.tool(
                EffectKind.ONCE,
                (payment, call) -> {
                  release.acquire();
                  return ledger.pay(payment, call);
                }));
    Run started = writ.start(PAY, ID, Map.of());

    assertRefused(ErrorCode.TIMEOUT, () -> started.await(Duration.ofMillis(1)));
    release.release();

    assertSucceeded(started.await());
  }

  @Test
  void artifacts_keep_their_bytes_step_and_parents() throws IOException {
    Tool<String> save =
        Tool.of(
            "save",
            EffectKind.IDEMPOTENT,
            String.class,
            (text, call) ->
                call.artifact(
                    text + ".txt",
                    new ByteArrayInputStream(text.getBytes(StandardCharsets.UTF_8))));
    Writ writ = open(save);

    List<Artifact> artifacts =
        run(
                writ,
                flow(
                    """
        steps:
          - {id: draft, uses: save, with: draft}
          - {id: between, needs: [draft], uses: value}
          - {id: final, needs: [between], uses: save, with: final}
        """))
            .artifacts();

    assertThat(artifacts)
        .extracting(Artifact::name, Artifact::step, Artifact::size, Artifact::parents)
        .containsExactly(
            tuple("draft.txt", "draft", 5L, List.of()),
            tuple("final.txt", "final", 5L, List.of(artifacts.get(0).digest())));
    try (InputStream bytes = writ.artifact(artifacts.get(1).digest())) {
      assertThat(bytes).hasContent("final");
    }
    assertRefused(
        ErrorCode.NOT_FOUND,
        () -> writ.tenant(Tenant.of("acme")).artifact(artifacts.get(1).digest()));
  }

  @Test
  void two_different_tools_cannot_share_a_name() {
    assertRefused(ErrorCode.INVALID_USE, () -> open(ledger.tool(), ledger.tool())).contains("pay");
    assertRefused(
        ErrorCode.INVALID_USE, () -> open(Tool.read("value", String.class, text -> text)));
  }
}
