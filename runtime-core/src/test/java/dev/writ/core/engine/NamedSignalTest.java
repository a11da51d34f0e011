package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.Wait;
import dev.writ.tool.Step;
import java.util.List;
import org.junit.jupiter.api.Test;

class NamedSignalTest extends EngineFixture {
  private static final Flow ORDER =
      flow(
          """
      steps:
        - {id: go, uses: signal, with: {name: go}}
        - {id: first, needs: [go], uses: signal, with: {name: paid}, output: {type: number}}
        - {id: second, needs: [first], uses: signal, with: {name: paid}, output: {type: number}}
      outputs: {paid: ["${{ steps.first.output }}", "${{ steps.second.output }}"]}
      """);

  @Test
  void early_signals_are_kept_in_order_over_a_restart_and_a_repeat_is_taken_once() {
    Writ writ = open();
    run(writ, ORDER);
    writ.signal(ID, "paid", "a", 10, "bank");
    writ.signal(ID, "paid", "a", 10, "bank");
    Writ restarted = reopen();
    assertThat(restarted.signal(ID, "go", "a", "now", "shop").await().waits())
        .extracting(Wait::step)
        .containsExactly("second");
    assertThat(restarted.signal(ID, "paid", "a", 10, "bank").await().waits()).hasSize(1);

    Run run = restarted.signal(ID, "paid", "b", 20, "bank").await();
    assertThat(run.outputs().get("paid")).isEqualTo(Json.from(List.of(10, 20)));
    assertThat(restarted.signal(ID, "paid", "b", 20, "bank").events()).hasSameSizeAs(run.events());
    assertRefused(ErrorCode.WAIT_CLOSED, () -> restarted.signal(ID, "paid", "c", 30, "bank"));
    assertReplays(run);
  }

  @Test
  void a_signal_that_no_step_could_take_is_refused() {
    Writ writ = open();
    int events = run(writ, ORDER).events().size();

    assertRefused(ErrorCode.NOT_FOUND, () -> writ.signal(ID, "payed", "a", 10, "bank"))
        .contains("[go, paid]");
    assertRefused(ErrorCode.INVALID_INPUT, () -> writ.signal(ID, "paid", "a", "ten", "bank"));
    assertRefused(ErrorCode.INVALID_INPUT, () -> writ.signal(ID, "writ.message", "a", 10, "bank"));
    assertRefused(
        ErrorCode.NOT_FOUND, () -> writ.signal(RunId.of("other"), "paid", "a", 10, "bank"));
    assertRefused(
        ErrorCode.INVALID_MANIFEST,
        () -> writ.plan(flow("steps: [{id: a, uses: signal, with: {name: 'paid '}}]")));
    assertThat(writ.run(ID).events()).hasSize(events);
    writ.signal(ID, "paid", "a", 10, "bank");
    assertRefused(ErrorCode.RUN_CONFLICT, () -> writ.signal(ID, "paid", "a", 11, "bank"));
  }

  @Test
  void
      a_java_step_passes_over_an_early_signal_that_does_not_fit_and_its_wait_takes_an_answer_too() {
    Step<JsonValue> step =
        work(
            (input, context) ->
                List.of(
                    context.signal("Ready?", String.class),
                    context.signal("paid", "Paid?", Integer.class),
                    context.signal("paid", "Paid?", Integer.class)));
    Writ writ = open(step);
    String ready = onlyWait(run(writ, WORK));
    writ.signal(ID, "paid", "a", "ten", "bank");
    writ.signal(ID, "paid", "b", 10, "bank");
    String second = onlyWait(writ.signal(ready, "yes", "ada", "").await());

    Run run = writ.signal(second, 20, "ada", "").await();
    assertThat(run.outputs().get("result")).isEqualTo(Json.from(List.of("yes", 10, 20)));
    assertReplays(run, step);
  }

  @Test
  void one_signal_goes_to_one_of_the_steps_that_wait_for_it() {
    Writ writ = open();
    run(
        writ,
        flow(
            """
        concurrency: 2
        steps: [{id: a, uses: signal, with: {name: go}}, {id: b, uses: signal, with: {name: go}}]
        """));

    assertThat(writ.signal(ID, "go", "1", "", "ada").await().waits()).hasSize(1);
    assertSucceeded(writ.signal(ID, "go", "2", "", "ada").await());
  }
}
