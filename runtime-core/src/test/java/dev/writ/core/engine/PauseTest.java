package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Observation;
import dev.writ.ObserveRequest;
import dev.writ.Writ;
import dev.writ.admin.Admin;
import dev.writ.admin.Retention;
import dev.writ.error.ErrorCode;
import dev.writ.run.Pause;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.Tenant;
import dev.writ.run.Wait;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PauseTest extends LimitFixture {

  @Test
  void a_pause_holds_the_matching_calls_of_its_tenant_through_a_restart() {
    Tool<Ledger.Payment> pay = ledger.tool().actions("spend");
    Writ writ = open(pay);
    assertSucceeded(refund(writ, "ana", 1));
    writ.pause("action:spend", "olga", "The bank pays twice.");

    Run held = refund(writ, "ana", 2);

    assertThat(waitOf(held, Wait.Kind.PAUSE).reason())
        .contains("action:spend", "olga", "The bank pays twice.");
    assertSucceeded(refund(writ.tenant(Tenant.of("other")), "ana", 3));
    writ = reopen(pay);
    waitOf(writ.resume(held.id()).await(), Wait.Kind.PAUSE);
    assertThat(ledger.rows).hasSize(2);

    assertThat(writ.unpause("action:spend", "omar", "Mended.")).isEmpty();

    assertSucceeded(again(writ, held));
    assertReplays(again(writ, held), pay);

    assertThat(writ.run(RunId.of("writ.pause-2")).events().get(0).data().get("actor").asText())
        .isEqualTo("omar");
  }

  @Test
  void repeating_either_changes_nothing_and_other_pauses_stay() {
    Writ writ = open(ledger.tool());
    writ.pause("tool:pay", "olga", "");
    writ.pause("tool:p*", "omar", "");
    Run held = refund(writ, "ana", 1);

    assertThat(writ.pause("tool:pay", "eve", ""))
        .extracting(Pause::actor)
        .containsExactly("olga", "omar");
    writ.unpause("tool:pay", "olga", "");
    writ.unpause("tool:pay", "olga", "");

    assertThat(writ.pauses()).extracting(Pause::rule).containsExactly("tool:p*");
    assertThat(waitOf(again(writ, held), Wait.Kind.PAUSE).reason()).contains("tool:p*");
    assertThat(writ.list(RunQuery.all().flow("writ.pause"))).hasSize(3);
  }

  @Test
  void a_long_pause_adds_little_to_a_history() {
    Writ writ = open(ledger.tool());
    writ.pause("tool:pay", "olga", "");
    Run held = refund(writ, "ana", 1);

    for (int hour = 0; hour < 72; hour++) {
      clock.advance(Duration.ofHours(1));
      held = again(writ, held);
    }

    assertThat(types(held).stream().filter("effect.held"::equals)).hasSizeBetween(5, 10);
  }

  @Test
  void an_approved_call_is_held_and_keeps_its_approval() {
    Writ writ = open("ask: [tool:pay]", ledger.tool());
    Run run = refund(writ, "ana", 1);
    writ.pause("tool:pay", "olga", "");

    waitOf(writ.approve(onlyWait(run), "lead").await(), Wait.Kind.PAUSE);
    writ.unpause("tool:pay", "olga", "");

    assertSucceeded(again(writ, run));
  }

  @Test
  void a_lost_keyed_write_is_not_sent_again_during_a_pause() {
    AtomicReference<Writ> writ = new AtomicReference<>();
    AtomicInteger sent = new AtomicInteger();
    writ.set(
        open(
            Ledger.tool(
                EffectKind.KEYED,
                (payment, call) -> {
                  if (sent.incrementAndGet() == 1) {
                    writ.get().pause("tool:pay", "olga", "");
                    throw new IOException("Reset");
                  }
                  return ledger.pay(payment, call);
                })));

    Run run = refund(writ.get(), "ana", 1);

    waitOf(run, Wait.Kind.PAUSE);
    assertThat(sent).hasValue(1);
    waitOf(writ.get().cancel(run.id(), "ops", "").await(), Wait.Kind.IN_DOUBT);
  }

  @Test
  void a_command_is_held_by_its_prefix_and_an_observed_one_is_denied() {
    Writ writ = open(ledger.tool());
    writ.pause("command-prefix:git push", "olga", "");
    Observation seen = writ.observe(ObserveRequest.named("agent"), ID);

    assertThat(seen.call("1", "bash", Map.of("command", "git status")).decision())
        .isEqualTo("allow");
    assertThat(seen.call("2", "bash", Map.of("command", "ls && git -C x push")).rule())
        .hasValue("the pause of command-prefix:git push by olga.");
  }

  @Test
  void pauses_made_at_once_all_hold() {
    Writ writ = open(ledger.tool());

    IntStream.range(0, 12).parallel().forEach(i -> writ.pause("tool:t" + i, "olga", ""));

    assertThat(writ.pauses()).hasSize(12);
  }

  @Test
  void neither_a_purge_nor_a_run_of_the_hosts_can_end_a_pause() {
    Writ writ = open(ledger.tool());
    writ.pause("tool:pay", "olga", "");
    writ.run(RunId.of("writ.pause-1")).await();

    Admin.of(store).tenant(Tenant.DEFAULT).purge(Retention.wholeTenant());

    assertRefused(
        ErrorCode.INVALID_INPUT, () -> writ.start(PAY, RunId.of("writ.pause-2"), Map.of()));
    assertRefused(
        ErrorCode.INVALID_INPUT,
        () -> writ.observe(ObserveRequest.named("a"), RunId.of("writ.pause-2")));
    waitOf(refund(reopen(ledger.tool()), "ana", 1), Wait.Kind.PAUSE);
  }

  @ParameterizedTest
  @ValueSource(strings = {"pay", "tools:pay", "tool: pay", ""})
  void what_is_no_rule_is_refused(String rule) {
    assertRefused(ErrorCode.INVALID_POLICY, () -> open(ledger.tool()).pause(rule, "olga", ""));
  }
}
