package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Derivation;
import dev.writ.Writ;
import dev.writ.flow.Budget;
import dev.writ.replay.Envelope;
import dev.writ.replay.Replay;
import dev.writ.replay.Verdict;
import dev.writ.run.Run;
import dev.writ.tool.Component;
import java.net.URISyntaxException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs that 0.1.0 began still resume and replay. The files are never written again. */
class FirstBehaviourTest extends EngineFixture {
  private final FirstBehaviour shop = new FirstBehaviour();

  private static Envelope recorded(String name) throws URISyntaxException {
    return Envelope.read(
        Path.of(FirstBehaviourTest.class.getResource("/behaviour-1/" + name + ".writ").toURI()));
  }

  private Run stored(String name) throws URISyntaxException {
    Run run = recorded(name).run();
    Journals.store(store, run.id(), Journals.of(run));
    return run;
  }

  @ParameterizedTest
  @ValueSource(strings = {"agent-finished", "order-failed", "order-retried"})
  void a_finished_run_replays(String name) throws URISyntaxException {
    Replay replay = recorded(name).replay(shop.components);

    assertThat(replay.differences()).isEmpty();
    assertThat(replay.verdict()).isEqualTo(Verdict.ACCEPTABLE);
  }

  @Test
  void a_waiting_agent_goes_on_and_its_new_calls_leak_nothing() throws URISyntaxException {
    Run waiting = stored("agent-waiting");

    Run run = open(shop.components).approve(onlyWait(waiting), "lead").await();

    assertSucceeded(run);
    assertThat(shop.refunds).containsExactly(new FirstBehaviour.Refund("C", 600));
    assertThat(run.effects())
        .filteredOn(call -> call.tool().equals("find"))
        .extracting(call -> call.failureForModel().orElseThrow().message().contains("private"))
        .containsExactly(true, false);
    assertReplays(run, shop.components);
  }

  @Test
  void a_waiting_agent_goes_on_with_the_previous_agent_that_it_began_with()
      throws URISyntaxException {
    Run waiting = stored("agent-waiting");
    Writ writ = open(shop.support.instructions("Be kind."), Component.previous(shop.support));
    assertSucceeded(writ.approve(onlyWait(waiting), "lead").await());
  }

  @Test
  void a_retry_sends_the_key_that_its_source_sent() throws URISyntaxException {
    Run failed = stored("order-failed");
    shop.bankIsDown = false;
    Writ writ = open(shop.components);

    Run retry = writ.derive(Derivation.retry(failed.id()), "ops", "").await();

    assertSucceeded(
        writ.raiseBudget(retry.id(), Budget.unlimited().limit(Budget.STEPS, 4), "ops", "").await());
    assertThat(shop.keys).containsExactly(failed.effects().get(1).idempotencyKey());
  }
}
