package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Flow;
import dev.writ.model.Message;
import dev.writ.model.Model;
import dev.writ.replay.Envelope;
import dev.writ.replay.Verdict;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunMode;
import dev.writ.run.RunStatus;
import dev.writ.run.StepRun;
import dev.writ.tool.Component;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LanguageTest extends EngineFixture {
  private final Tool<Ledger.Payment> pay =
      Ledger.tool(
          EffectKind.ONCE,
          (payment, call) -> {
            if (payment.to().equals("eve")) {
              throw ToolException.notApplied("No such account");
            }
            return ledger.pay(payment, call);
          });

  /** Every flow here also replays, and goes through a dry run that pays nobody. */
  private Run run(String body, Object inputs, Component... others) {
    Component[] all = Stream.concat(Stream.of(pay), Stream.of(others)).toArray(Component[]::new);
    Writ writ = reopen(all);
    int before = ledger.rows.size();
    Run dry =
        writ.start(RunRequest.of(flow(body), RunId.random()).inputs(inputs).mode(RunMode.DRY_RUN))
            .await();
    assertThat(dry.status().isFinished()).isTrue();
    assertThat(ledger.rows).hasSize(before);
    Run run = writ.start(flow(body), RunId.random(), inputs).await();
    assertReplays(dry, all);
    assertReplays(run, all);
    return run;
  }

  private static Map<String, String> statuses(Run run) {
    return run.steps().stream()
        .collect(Collectors.toMap(StepRun::id, step -> step.status().toString()));
  }

  @Test
  void a_route_takes_one_branch_records_why_and_any_rejoins() {
    String body =
        """
        inputs: {tier: {type: string}}
        steps:
          - {id: pick, route: {on: inputs.tier, cases: {gold: [fast], basic: [slow]}}}
          - {id: fast, needs: [pick], uses: value, with: 1}
          - {id: slow, needs: [pick], uses: value, with: 5}
          - {id: both, needs: [fast, slow], uses: value}
          - {id: days, needs: [fast, slow], join: any, uses: value, with: "${{ steps.fast.output ?? steps.slow.output }}"}
        outputs: {days: "${{ steps.days.output }}"}
        """;

    Run run = run(body, Map.of("tier", "basic"));

    assertThat(run.outputs().get("days").asLong()).isEqualTo(5);
    assertThat(statuses(run)).containsEntry("fast", "skipped").containsEntry("both", "skipped");
    assertThat(run.events().get(1).data().get("route"))
        .hasToString("{\"from\":{\"inputs.tier\":\"basic\"},\"result\":\"basic\"}");
    assertEnded(run(body, Map.of("tier", "tin")), RunStatus.FAILED, ErrorCode.EXPRESSION_FAILED)
        .contains("no case for 'tin'");
  }

  @Test
  void a_failure_stops_new_steps_but_not_clean_up() {
    Run run =
        run(
            """
        steps:
          - {id: bad, uses: pay, with: {to: eve, amount: 1}}
          - {id: other, uses: pay, with: {to: ana, amount: 1}}
          - {id: tidy, needs: [bad, other], join: always, uses: pay, with: {to: "${{ steps.bad.status }} ${{ steps.bad.error.code }}", amount: 1}}
        """,
            Map.of());

    assertEnded(run, RunStatus.FAILED, ErrorCode.TOOL_FAILED)
        .startsWith("Step bad: No such account");
    assertThat(ledger.payees()).containsExactly("failed tool_failed");
  }

  @Test
  void a_failure_that_continues_skips_only_what_needs_it() {
    Run run =
        run(
            """
        steps:
          - {id: bad, uses: pay, with: {to: eve, amount: 1}, onFailure: continue}
          - {id: after, needs: [bad], uses: value}
          - {id: other, uses: pay, with: {to: ana, amount: 1}}
        """,
            Map.of());

    assertSucceeded(run);
    assertThat(statuses(run))
        .isEqualTo(Map.of("bad", "failed", "after", "skipped", "other", "succeeded"));
  }

  @Test
  void a_list_from_an_earlier_step_is_fanned_out_and_never_cut() {
    String body =
        """
        inputs: {names: {type: array}}
        steps:
          - {id: list, uses: value, with: "${{ inputs.names }}"}
          - {id: each, needs: [list], foreach: {items: "${{ steps.list.output }}", maxItems: 3}, uses: pay, with: {to: "${{ item }}${{ index }}", amount: 1}}
        outputs: {rows: "${{ steps.each.output }}"}
        """;

    assertEnded(
            run(body, Map.of("names", List.of("a", "b", "c", "d"))),
            RunStatus.FAILED,
            ErrorCode.LIMIT_EXCEEDED)
        .contains("4 items");
    assertThat(run(body, Map.of("names", List.of())).outputs().get("rows")).hasToString("[]");
    assertThat(run(body, Map.of("names", List.of("a", "b"))).outputs().get("rows"))
        .hasToString("[{\"row\":1},{\"row\":2}]");
    assertThat(ledger.payees()).containsExactly("a0", "b1");
  }

  @ParameterizedTest
  @CsvSource({"stop, ana", "continue, ana bo"})
  void a_failed_item_fails_the_step_and_stops_the_others_unless_it_continues(
      String onFailure, String paid) {
    Run run =
        run(
            "steps: [{id: each, foreach: {items: [ana, eve, bo], maxItems: 3}, uses: pay, with: {to: '${{ item }}', amount: 1}, onFailure: %s}]"
                .formatted(onFailure),
            Map.of());

    assertThat(run.steps().get(0).failure().orElseThrow().message()).startsWith("Step each[1]: ");
    assertThat(String.join(" ", ledger.payees())).isEqualTo(paid);
  }

  @Test
  void a_matrix_visits_every_combination() {
    Run run =
        run(
            """
        steps: [{id: m, matrix: {axes: {os: [mac, win], jdk: [17, 25]}, maxItems: 4}, uses: value, with: "${{ item.jdk }}-${{ item.os }}"}]
        outputs: {all: "${{ steps.m.output }}"}
        """,
            Map.of());

    assertThat(run.outputs().get("all"))
        .hasToString("[\"17-mac\",\"17-win\",\"25-mac\",\"25-win\"]");
  }

  @Test
  void a_loop_ends_when_its_condition_is_false_and_fails_at_its_bound() {
    String body =
        """
        inputs: {until: {type: integer}}
        steps: [{id: l, loop: {while: previous.row < inputs.until, max: 3, initial: {row: 0}}, uses: pay, with: {to: "pass ${{ index }}", amount: 1}}]
        outputs: {last: "${{ steps.l.output.row }}"}
        """;

    assertThat(run(body, Map.of("until", 0)).outputs().get("last").asLong()).isZero();
    assertThat(run(body, Map.of("until", 3)).outputs().get("last").asLong()).isEqualTo(3);
    assertEnded(run(body, Map.of("until", 99)), RunStatus.FAILED, ErrorCode.LIMIT_EXCEEDED)
        .contains("still true after 3 passes");
    assertThat(ledger.rows).hasSize(6);
  }

  @Test
  void working_memory_holds_what_ordered_steps_remember() {
    Run run =
        run(
            """
        memory: {last: {type: integer, default: 0}}
        steps:
          - {id: a, uses: pay, with: {to: "was ${{ memory.last }}", amount: 1}, remember: {last: "${{ output.row }}"}}
          - {id: b, needs: [a], uses: pay, with: {to: "was ${{ memory.last }}", amount: 1}, remember: {last: "${{ output.row }}"}}
        outputs: {last: "${{ memory.last }}"}
        """,
            Map.of());

    assertThat(ledger.payees()).containsExactly("was 0", "was 1");
    assertThat(run.outputs().get("last").asLong()).isEqualTo(2);
  }

  @Test
  void a_sub_flow_has_typed_inputs_and_outputs_and_can_be_the_body_of_a_foreach() {
    String body =
        """
        inputs: {names: {type: array}}
        flows:
          one:
            version: 1.0.0
            inputs: {to: {type: string}, amount: {type: number, default: 7}}
            steps: [{id: pay, uses: pay, with: {to: "${{ inputs.to }}", amount: "${{ inputs.amount }}"}}]
            outputs: {row: "${{ steps.pay.output.row }}"}
        steps: [{id: all, foreach: {items: "${{ inputs.names }}", maxItems: 5}, uses: "flow:one", with: {to: "${{ item }}"}}]
        outputs: {rows: "${{ steps.all.output }}"}
        """;

    assertThat(run(body, Map.of("names", List.of("ana", "bo"))).outputs().get("rows"))
        .hasToString("[{\"row\":1},{\"row\":2}]");
    assertThat(ledger.rows.get(1)).isEqualTo(Ledger.payment("bo", "7"));
    assertEnded(run(body, Map.of("names", List.of(5))), RunStatus.FAILED, ErrorCode.INVALID_INPUT);
    assertEnded(run(body, Map.of("names", List.of("eve"))), RunStatus.FAILED, ErrorCode.TOOL_FAILED)
        .isEqualTo("Step all[0]/pay: No such account");
  }

  @Test
  void one_agent_hands_a_typed_case_to_the_one_that_a_route_picks() {
    Script triage = new Script(Script.says("{\"desk\":\"billing\",\"order\":7}"));
    Script billing = new Script(Script.calls(Script.pay("1", "ana", 7)), Script.says("Refunded"));

    Run run =
        run(
            """
        agents:
          triage: {model: a, output: {type: object, required: [desk, order], properties: {desk: {enum: [billing, legal]}, order: {type: integer}}}}
          billing: {model: b, tools: [pay], input: {type: object, required: [order]}}
        steps:
          - {id: triage, uses: "agent:triage", with: {prompt: Help}}
          - {id: desk, needs: [triage], route: {on: steps.triage.output.desk, cases: {billing: [billing], legal: []}}}
          - {id: billing, needs: [desk], uses: "agent:billing", with: {prompt: "${{ steps.triage.output }}"}}
        """,
            Map.of(),
            Model.of("a", triage),
            Model.of("b", billing));

    assertSucceeded(run);
    assertThat(triage.requests.get(0).tools()).isEmpty();
    assertThat(billing.requests.get(0).messages())
        .extracting(Message::text)
        .containsExactly("{\"desk\":\"billing\",\"order\":7}");
  }

  @Test
  void results_and_replay_do_not_depend_on_which_branch_finishes_first() {
    List<Run> runs = new ArrayList<>();
    Flow flow =
        flow(
            """
        concurrency: 2
        steps: [{id: each, foreach: {items: [a, b], maxItems: 2}, uses: echo, with: "${{ item }}"}]
        outputs: {all: "${{ steps.each.output }}"}
        """);
    for (String slow : List.of("a", "b")) {
      CountDownLatch otherFinished = new CountDownLatch(1);
      Tool<String> echo =
          Tool.read(
              "echo",
              String.class,
              text -> {
                if (text.equals(slow)) {
                  otherFinished.await();
                }
                return text;
              });
      runs.add(
          open(builder -> builder.register(echo).listener(on("step.succeeded", otherFinished)))
              .start(flow, RunId.of(slow), Map.of())
              .await());
      assertReplays(runs.get(runs.size() - 1), echo);
    }

    assertThat(runs)
        .extracting(
            run -> run.events().get(types(run).indexOf("step.succeeded")).step().orElseThrow())
        .containsExactly("each[1]", "each[0]");
    assertThat(runs)
        .allSatisfy(run -> assertThat(run.outputs().get("all")).hasToString("[\"a\",\"b\"]"));
  }

  @Test
  void replay_notices_a_changed_loop_or_item() {
    String body =
        "steps: [{id: l, loop: {while: index < 2, max: 5}, uses: value}, {id: e, foreach: {items: [1, 2], maxItems: 5}, uses: value}]";
    Envelope envelope = envelope(run(body, Map.of()));

    assertThat(
            Stream.of(
                body.replace("< 2", "< 3"),
                body.replace("< 2", "< 1"),
                body.replace("[1, 2]", "[1, 3]"),
                body.replace("foreach: {items: [1, 2], maxItems: 5}, ", "")))
        .allSatisfy(
            changed ->
                assertThat(envelope.replay(flow(changed)).verdict())
                    .isEqualTo(Verdict.UNACCEPTABLE));
  }
}
