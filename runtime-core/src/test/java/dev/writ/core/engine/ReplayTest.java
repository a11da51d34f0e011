package dev.writ.core.engine;

import static dev.writ.core.engine.Ledger.payment;
import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Flow;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.replay.Difference;
import dev.writ.replay.Envelope;
import dev.writ.replay.Replay;
import dev.writ.replay.Verdict;
import dev.writ.run.Run;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Step;
import dev.writ.tool.Tool;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ReplayTest extends EngineFixture {
  private static final String A = "{id: a, uses: pay, with: {to: ana, amount: 1}}";
  private static final String B = "{id: b, uses: pay, with: {to: bo, amount: 2}}";

  private final Tool<Ledger.Payment> pay = ledger.tool();

  private static Flow steps(String... steps) {
    return flow("steps: [" + String.join(", ", steps) + "]\n");
  }

  private static void assertDiffers(
      Replay replay, String step, String path, String recorded, String replayed) {
    assertThat(replay.verdict()).isEqualTo(Verdict.UNACCEPTABLE);
    Difference difference = replay.differences().get(0);
    assertThat(List.of(difference.step().orElse(""), difference.path()))
        .as("%s", difference)
        .containsExactly(step, path);
    assertThat(difference.recorded().map(JsonValue::toString).orElse("nothing")).contains(recorded);
    assertThat(difference.replayed().map(JsonValue::toString).orElse("nothing")).contains(replayed);
  }

  @Test
  void replay_calls_no_tool_and_no_hook() {
    Envelope envelope = envelope(run(open(pay), steps(A, B)));
    AtomicInteger calls = new AtomicInteger();

    Replay replay =
        envelope.replay(
            Ledger.tool(EffectKind.ONCE, (payment, call) -> calls.incrementAndGet())
                .resolver(
                    (payment, authority, pinned) -> payment("x", "" + calls.incrementAndGet())));

    assertThat(replay.verdict()).isEqualTo(Verdict.ACCEPTABLE);
    assertThat(replay.effects()).hasSize(2);
    assertThat(calls).hasValue(0);
  }

  @Test
  void a_dropped_an_added_or_a_changed_step_fails() {
    Envelope envelope = envelope(run(open(pay), steps(A, B)));

    assertDiffers(envelope.replay(steps(A), pay), "b", "status", "succeeded", "nothing");
    assertDiffers(
        envelope.replay(steps(A, B, "{id: c, uses: value}"), pay), "c", "uses", "nothing", "value");
    assertDiffers(
        envelope.replay(steps(A, B.replace("2", "20")), pay), "b", "input.amount", "2", "20");
    assertDiffers(
        envelope.replay(steps(A, B.replace("uses", "when: false, uses")), pay),
        "b",
        "status",
        "succeeded",
        "skipped");
    assertThat(envelope.replay(steps(B, A.replace("uses", "needs: [b], uses")), pay).verdict())
        .isEqualTo(Verdict.UNACCEPTABLE);
  }

  @Test
  void a_java_step_must_make_the_recorded_calls_and_return_the_recorded_output() {
    Function<String, Step<?>> paying =
        names ->
            work(
                (input, context) -> {
                  Stream.of(names.split(" "))
                      .forEach(name -> context.call(pay, payment(name, "1")));
                  return names.length();
                },
                pay);
    Envelope envelope = envelope(run(open(paying.apply("ana bo")), WORK));

    assertDiffers(
        envelope.replay(paying.apply("ana cy")), "work", "calls['pay#2'].input.to", "bo", "cy");
    assertDiffers(envelope.replay(paying.apply("ana")), "work", "calls['pay#2']", "bo", "nothing");
    assertDiffers(
        envelope.replay(paying.apply("ana bo cy")), "work", "calls['pay#3']", "nothing", "cy");
    assertDiffers(envelope.replay(paying.apply("ana bo ")), "work", "output", "6", "7");
    assertRefused(ErrorCode.TOOL_MISSING, () -> envelope.replay(pay)).contains("work");
  }

  @Test
  void a_changed_schema_decision_grant_default_or_output_fails() {
    Envelope envelope = envelope(run(open(pay), PAY));
    Function<UnaryOperator<JsonObject>, Flow> edited =
        edit -> Flow.parse(edit.apply(PAY.toJson().asObject()).toString());

    assertDiffers(
        envelope.replay(pay.returns(String.class)),
        "",
        "tools.pay.output.additionalProperties",
        "false",
        "nothing");
    assertDiffers(
        envelope.replay(pay.askWhen(payment -> true)),
        "pay",
        "calls['pay#1'].decision",
        "allow",
        "ask");
    assertDiffers(
        envelope.replay(
            edited.apply(flow -> flow.with("policy", Map.of("deny", List.of("tool:pay"))))),
        "pay",
        "calls['pay#1'].decision",
        "allow",
        "deny");
    assertDiffers(
        envelope.replay(
            edited.apply(flow -> flow.with("policy", Map.of("commands", List.of("rm")))), pay),
        "",
        "policy.commands",
        "nothing",
        "rm");
    assertDiffers(
        envelope.replay(Flow.parse(PAY.toJson().toString().replace("50", "60")), pay),
        "",
        "inputs.amount",
        "50",
        "60");
    assertDiffers(
        envelope.replay(edited.apply(flow -> flow.with("outputs", Map.of("row", 2))), pay),
        "",
        "outputs.row",
        "1",
        "2");
  }

  @Test
  void a_tool_that_is_not_given_is_a_warning() {
    Writ writ = open(pay.askWhen(payment -> true));
    Replay replay = envelope(writ.approve(onlyWait(run(writ, PAY)), "lead").await()).replay();

    assertThat(replay.verdict()).isEqualTo(Verdict.ACCEPTABLE_WITH_WARNINGS);
    assertThat(replay.warnings()).singleElement().asString().contains("pay");
  }

  @Test
  void a_recording_of_an_unfinished_run_is_never_acceptable() {
    Tool<?> asking = pay.askWhen(payment -> true);

    assertThat(envelope(run(open(asking), PAY)).replay(asking).verdict())
        .isEqualTo(Verdict.NON_CERTIFIABLE);
  }

  @Test
  void time_and_randomness_are_recorded_for_resume_and_for_replay_in_another_zone() {
    Tool<String> send =
        Tool.once("send", String.class, text -> ledger.keys.add(text)).askWhen(text -> true);
    Step<?> step =
        work(
            (input, context) ->
                context.call(
                    send,
                    context.now()
                        + " "
                        + context.uuid()
                        + " "
                        + context.random().nextInt(1_000_000)),
            send);
    Run waiting = run(open(step), WORK);
    clock.advance(Duration.ofDays(1));
    Run run = reopen(step).approve(onlyWait(waiting), "lead").await();

    assertThat(ledger.keys)
        .singleElement()
        .asString()
        .startsWith("2030-01-01T09:00:00Z ")
        .isEqualTo(waiting.approvals().get(0).effect().orElseThrow().input().asText());
    TimeZone zone = TimeZone.getDefault();
    TimeZone.setDefault(TimeZone.getTimeZone("Pacific/Kiritimati"));
    try {
      assertReplays(run, step);
    } finally {
      TimeZone.setDefault(zone);
    }
  }

  @Test
  void a_step_that_reads_the_world_behind_the_context_fails_replay() {
    Step<?> step =
        work(
            (input, context) -> context.call(pay, payment(UUID.randomUUID().toString(), "1")), pay);

    assertThat(envelope(run(open(step), WORK)).replay(step).differences())
        .singleElement()
        .asString()
        .contains("input.to", "recorded: ", "replayed: ");
  }
}
