package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Derivation;
import dev.writ.Writ;
import dev.writ.json.JsonValue;
import dev.writ.run.Reconciliation;
import dev.writ.run.Run;
import dev.writ.run.RunStatus;
import dev.writ.run.Wait;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Step;
import dev.writ.tool.Tool;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** Work that a step began elsewhere is stopped when that step is. */
class RemoteWorkTest extends EngineFixture {
  record Job(String job) {}

  private final List<String> stopped = new CopyOnWriteArrayList<>();
  private final Tool<String> begin =
      Tool.once("begin", String.class, (String name) -> new Job(name)).stopWith("stop", "job");
  private final Tool<Job> stop =
      Tool.of("stop", EffectKind.IDEMPOTENT, Job.class, (job, call) -> stopped.add(job.job()));
  private final Tool<Ledger.Payment> pay = ledger.tool();
  private final Step<JsonValue> follow =
      work(
          (input, context) -> {
            context.call("pay", Map.of("to", "ana", "amount", 5));
            context.call(begin, "j1");
            return context.signal("Done?", Boolean.class);
          },
          begin,
          stop,
          pay);

  @Test
  void a_cancel_stops_it_and_a_retry_still_repeats_no_write_of_that_step() {
    run(open(follow), WORK);
    Writ writ = reopen(follow);

    Run cancelled = writ.cancel(ID, "ops", "").await();
    Run stopping = writ.run(cancelled.ownCompensation().orElseThrow()).await();

    assertSucceeded(stopping);
    assertThat(stopped).containsExactly("j1");
    assertReplays(cancelled, follow);
    assertReplays(stopping, follow);
    assertThat(writ.derive(Derivation.retry(ID), "ops", "").await().waits())
        .extracting(Wait::kind)
        .containsExactly(Wait.Kind.SIGNAL);
    assertThat(ledger.rows).hasSize(1);
  }

  @Test
  void the_failure_of_another_step_stops_it() {
    Writ writ = open(follow);
    Run run =
        run(
            writ,
            flow(
                """
        steps:
          - {id: work, uses: work}
          - {id: go, uses: signal}
          - {id: check, needs: [go], uses: assert, with: {that: 1 > 2}}
        """));

    run =
        writ.signal(
                run.waits().stream()
                    .filter(wait -> wait.step().equals("go"))
                    .findAny()
                    .orElseThrow()
                    .id(),
                1,
                "ops",
                "")
            .await();

    assertThat(run.status()).isEqualTo(RunStatus.FAILED);
    assertSucceeded(writ.run(run.ownCompensation().orElseThrow()).await());
    assertThat(stopped).containsExactly("j1");
  }

  @Test
  void the_work_of_a_step_that_has_finished_is_left_alone() {
    Writ writ = open(follow);
    run(writ, flow("steps: [{id: work, uses: work}, {id: then, needs: [work], uses: signal}]"));
    writ.signal(ID.value(), true, "ops", "").await();

    assertThat(writ.cancel(ID, "ops", "").await().ownCompensation()).isEmpty();
  }

  @Test
  void work_that_is_found_to_have_begun_only_after_the_cancel_is_stopped_then() {
    Tool<String> lost =
        Tool.once(
                "begin",
                String.class,
                (String name) -> {
                  throw new IOException("reset");
                })
            .stopWith("stop", "job");
    Writ writ = open(work((input, context) -> context.call(lost, "j1"), lost, stop));
    run(writ, WORK);
    String doubt = onlyWait(writ.cancel(ID, "ops", "").await());

    writ.reconcile(doubt, Reconciliation.applied(new Job("j1")), "ops", "");
    Run run = writ.reconcile(doubt, Reconciliation.applied(new Job("j1")), "ops", "").await();

    assertThat(run.successors()).hasSize(1);
    assertSucceeded(writ.run(run.successors().get(0)).await());
    assertThat(stopped).containsExactly("j1");
  }
}
