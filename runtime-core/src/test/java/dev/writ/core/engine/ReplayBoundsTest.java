package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.policy.Secret;
import dev.writ.replay.Difference;
import dev.writ.replay.Envelope;
import dev.writ.replay.Replay;
import dev.writ.replay.Verdict;
import dev.writ.run.Run;
import dev.writ.spi.Store;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Step;
import dev.writ.tool.Tool;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A replay catches a bound on a call that the recorded run would have met. */
class ReplayBoundsTest extends EngineFixture {
  private final Tool<Ledger.Payment> slow =
      Ledger.tool(
          EffectKind.ONCE,
          (payment, call) -> {
            clock.advance(Duration.ofMinutes(1));
            return ledger.pay(payment, call);
          });

  private static void assertRefusedAt(String path, Replay replay) {
    assertThat(replay.verdict()).isEqualTo(Verdict.UNACCEPTABLE);
    assertThat(replay.differences()).extracting(Difference::path).containsExactly(path);
  }

  @Test
  void a_timeout_counts_only_if_the_call_took_that_long() {
    Envelope envelope = envelope(run(open(slow), PAY));

    assertRefusedAt(
        "calls['pay#1'].timeout", envelope.replay(slow.timeout(Duration.ofSeconds(30))));
    assertThat(envelope.replay(slow.timeout(Duration.ofMinutes(2))).verdict())
        .isEqualTo(Verdict.ACCEPTABLE);
  }

  @Test
  void a_call_that_timed_out_replays_only_with_the_same_timeout() {
    Tool<Ledger.Payment> stuck =
        Ledger.tool(
                EffectKind.READ,
                (payment, call) -> {
                  new CountDownLatch(1).await();
                  return null;
                })
            .maxDispatches(1)
            .timeout(Duration.ofMillis(20));
    Run run = run(open(stuck), PAY);

    assertReplays(run, stuck);
    assertRefusedAt(
        "calls['pay#1'].timeout", envelope(run).replay(stuck.timeout(Duration.ofMinutes(2))));
  }

  @Test
  void a_reservation_counts_if_its_counter_is_limited() {
    Tool<Ledger.Payment> pay = slow.spends("euros", Ledger.Payment::amount);
    Envelope envelope =
        envelope(
            run(
                open(pay),
                flow(
                    "budget: {euros: 10}\nsteps: [{id: a, uses: pay, with: {to: ana, amount: 5}}]")));

    assertRefusedAt(
        "calls['pay#1'].reserved.euros",
        envelope.replay(slow.spends("euros", payment -> BigDecimal.valueOf(500))));
    assertThat(envelope.replay(pay.spends("stamps", payment -> BigDecimal.ONE)).verdict())
        .isEqualTo(Verdict.ACCEPTABLE);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void an_expiry_counts_if_the_approval_would_have_ended_otherwise(boolean expires) {
    Function<Integer, Tool<?>> asking =
        minutes -> slow.askWhen(payment -> true, Duration.ofMinutes(minutes));
    Writ writ = open(asking.apply(60));
    run(writ, PAY);
    clock.advance(Duration.ofMinutes(expires ? 61 : 30));
    Envelope envelope =
        envelope(expires ? writ.run(ID).await() : writ.approve("r1", "lead").await());

    assertRefusedAt("calls['pay#1'].expires", envelope.replay(asking.apply(expires ? 120 : 10)));
    assertThat(envelope.replay(asking.apply(60)).verdict()).isEqualTo(Verdict.ACCEPTABLE);
    assertThat(envelope.replay(asking.apply(45)).verdict()).isEqualTo(Verdict.ACCEPTABLE);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void a_rule_that_decides_a_redirect_differently_counts(boolean denied) {
    Tool<String> hop =
        Tool.of(
            "hop",
            EffectKind.READ,
            String.class,
            (first, call) -> {
              call.authorise("second");
              return "followed";
            });
    Function<Boolean, Flow> flow =
        denies ->
            flow(
                (denies ? "policy: {deny: [{tool: hop, when: \"input == 'second'\"}]}\n" : "")
                    + "steps: [{id: a, uses: hop, with: first}]");
    Run run = run(open(hop), flow.apply(denied));

    assertReplays(run, hop);
    assertRefusedAt("calls['hop#1'].further", envelope(run).replay(flow.apply(!denied), hop));
  }

  @Test
  void a_first_version_run_replays_though_a_secret_in_it_was_masked_only_later() {
    Secrets secrets = new Secrets("made-up-key");
    Tool<String> header = Tool.read("header", String.class, name -> "Basic YXBpOmFub3RoZXIta2V5");
    Tool<String> show = Tool.read("show", String.class, String::length).secrets(Secrets.KEY);
    Step<JsonValue> step =
        work(
            (input, context) -> {
              String found = context.call(header, "x").asText();
              context.signal("Go on?", String.class);
              return List.of(found, context.call(show, "Saw " + found));
            },
            header,
            show);
    List<JsonObject> events =
        new ArrayList<>(
            Journals.of(
                run(
                    open(builder -> builder.store(Store.inMemory()).register(step, secrets)),
                    WORK)));
    events.set(
        0, events.get(0).with("data", events.get(0).get("data").asObject().with("format", 1)));
    Journals.store(store, ID, events);
    secrets.value = "another-key";

    Run run = open(step, secrets).signal("r1", "yes", "ana", "").await();

    assertThat(run.outputs().toString()).contains(Secret.MASK);
    assertReplays(run, step);
  }
}
