package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Derivation;
import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.json.JsonValue;
import dev.writ.replay.Difference;
import dev.writ.replay.Envelope;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunMode;
import dev.writ.run.RunStatus;
import dev.writ.tool.Step;
import dev.writ.tool.Tool;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeterminismTest extends EngineFixture {
  private final Tool<JsonValue> look = Tool.read("look", JsonValue.class, input -> 1);
  private final Step<JsonValue> draws =
      work(
          (input, context) -> {
            List<Object> drawn = new ArrayList<>();
            for (JsonValue what : input.asList()) {
              try {
                drawn.add(
                    switch (what.asText()) {
                      case "uuid" -> context.uuid();
                      case "now" -> context.now();
                      case "look" -> context.call("look", 1);
                      case "ask" -> context.signal("Well?", String.class);
                      default -> context.call("pay", Ledger.payment("ana", "1"));
                    });
              } catch (WritException e) {
                drawn.add(e.code().code());
              }
            }
            return drawn;
          },
          look,
          ledger.tool());

  private static Flow drawing(String settings, String what) {
    return flow(
        settings.replace(";", "\n")
            + "\nsteps: [{id: work, uses: work, with: ["
            + what
            + "]}]\noutputs: {drawn: '${{ steps.work.output }}'}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      ''                                              | uuid, now, look, pay | succeeded | true  | {data=1, oracle=2, random=1}
      determinism: strict                             | look, look           | succeeded | true  | {data=2}
      determinism: strict                             | uuid                 | failed    | true  | {}
      determinism: strict                             | now                  | failed    | true  | {}
      determinism: strict                             | ask                  | failed    | true  | {}
      'determinism: strict;entropy: {data: 1}'        | look, look           | failed    | true  | {data=1}
      'determinism: bounded;entropy: {random: 1}'     | uuid, look           | succeeded | true  | {data=1, random=1}
      'determinism: bounded;entropy: {random: 1}'     | uuid, pay            | failed    | true  | {random=1}
      'entropy: {random: 1}'                          | uuid, pay            | succeeded | true  | {oracle=1, random=1}
      'entropy: {random: 1}'                          | uuid, uuid           | failed    | true  | {random=1}
      'entropy: {random: 1, onExhaustion: degrade}'   | uuid, uuid           | succeeded | true  | {random=1}
      'entropy: {random: 1, onExhaustion: mark}'      | uuid, uuid           | succeeded | false | {random=2}
      determinism: unconstrained                      | uuid                 | succeeded | false | {random=1}
      """)
  void the_level_and_the_budget_bound_what_a_run_draws_on(
      String settings, String what, String status, boolean certifiable, String used) {
    Run run = run(open(draws), drawing(settings, what));

    assertThat(run.status()).as("%s", run).hasToString(status);
    assertThat(run.failure().map(Failure::code).orElse(ErrorCode.ENTROPY_EXHAUSTED))
        .isEqualTo(ErrorCode.ENTROPY_EXHAUSTED);
    assertThat(run.certifiable()).isEqualTo(certifiable);
    assertThat(run.entropy()).hasToString(used);
    assertReplays(run, draws);
  }

  @Test
  void degrading_refuses_the_call_and_lets_the_step_do_without() {
    Run run = run(open(draws), drawing("entropy: {oracle: 0, onExhaustion: degrade}", "pay"));

    assertThat(run.outputs().get("drawn")).hasToString("[\"entropy_exhausted\"]");
    assertThat(ledger.rows).isEmpty();
  }

  @Test
  void an_unsafe_run_only_records_an_overrun() {
    Run run =
        open(builder -> builder.register(draws).allowUnsafe())
            .start(RunRequest.of(drawing("determinism: strict", "pay"), ID).mode(RunMode.UNSAFE))
            .await();

    assertThat(ledger.rows).hasSize(1);
    assertThat(run.caveats()).contains("The entropy budget for 'oracle' was overrun.");
  }

  @Test
  void parallel_steps_share_the_budget_and_replay_whoever_got_it() {
    Flow flow =
        flow(
            """
        concurrency: 8
        entropy: {oracle: 3, onExhaustion: degrade}
        steps: [{id: work, uses: work, with: [pay], foreach: {items: [1, 2, 3, 4, 5, 6, 7, 8], maxItems: 8}}]
        """);

    Run run = run(open(draws), flow);

    assertThat(ledger.rows).hasSize(3);
    assertReplays(run, draws);
  }

  @Test
  void a_derived_run_does_not_launder_what_its_source_drew() {
    Writ writ = open(draws);
    run(writ, drawing("entropy: {random: 0, onExhaustion: mark}", "uuid"));
    Run free = writ.start(drawing("", "uuid"), RunId.of("r2"), Map.of()).await();

    assertThat(writ.derive(Derivation.retry(ID), "ana", "").await().certifiable()).isFalse();
    assertEnded(
        writ.derive(Derivation.repair(free.id(), drawing("determinism: strict", "uuid")), "ana", "")
            .await(),
        RunStatus.FAILED,
        ErrorCode.ENTROPY_EXHAUSTED);
  }

  @Test
  void replay_on_a_manifest_with_other_limits_differs() {
    Envelope envelope = envelope(run(open(draws), drawing("", "uuid")));

    assertThat(envelope.replay(drawing("determinism: strict", "uuid"), draws).differences())
        .extracting(Difference::path)
        .containsExactly("determinism");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      'determinism: strict;entropy: {oracle: 1}'        | draws only on data
      'determinism: unconstrained;entropy: {data: 1}'   | has no entropy budget
      'entropy: {onExhaustion: mark}'                   | Nothing is limited
      state: frozen                                     | 'version'
      'datasets: {d: {path: d, version: "1", state: frozen}}' | 'hash'
      'determinism: strict;datasets: {d: {path: d, version: "1"}}' | experimental dataset
      """)
  void a_setting_that_could_not_be_honoured_is_a_compile_error(String settings, String message) {
    assertRefused(ErrorCode.INVALID_MANIFEST, () -> open(draws).plan(drawing(settings, "look")))
        .contains(message);
  }
}
