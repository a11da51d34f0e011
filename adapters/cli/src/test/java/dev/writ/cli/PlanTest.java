package dev.writ.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class PlanTest extends CliTest {
  private static final String FLOW =
      """
      writ: 1
      name: two
      policy: {files: {write: [out]}, ask: ["tool:files.write"]}
      steps:
        - {id: first, uses: value, with: x}
        - id: end
          needs: [first]
          when: steps.first.output != '"]<b>#;'
          uses: files.write
          with: {path: out/a, text: a}
      """;

  private static final String BRANCHING =
      """
      writ: 1
      name: branching
      inputs: {how: {type: string}}
      policy: {files: {read: [.], write: [out]}, ask: ["tool:files.write"]}
      flows:
        publish:
          version: 1.0.0
          steps:
            - id: put
              uses: files.write
              with: {path: out/a, text: a}
              compensate: {uses: files.write, with: {path: out/a, text: ""}}
      steps:
        - {id: pick, route: {on: inputs.how, cases: {"a|b": [all]}, default: [one]}}
        - {id: all, needs: [pick], foreach: {items: [a], maxItems: 5}, uses: "flow:publish"}
        - {id: one, needs: [pick], uses: files.read, with: {path: a}, retry: {attempts: 3}}
        - {id: done, needs: [all, one], join: any, uses: value, with: 1}
      """;

  @Test
  void a_plan_shows_the_most_that_a_run_can_do_and_where_it_may_ask() throws IOException {
    assertThat(text("plan", flow(BRANCHING)).exits(0).out())
        .containsIgnoringWhitespaces(
            "case a|b -> all otherwise -> one",
            "foreach, at most 5 all/put files.write (idempotent)",
            "undone by files.write",
            "up to 3 attempts",
            "tool calls 8 model calls 0 approvals 5 may ask all/put",
            "Tools files.read (read)");

    Outcome plan = json("plan", flow(BRANCHING));
    assertThat(plan.at("worstCase.toolCalls")).isEqualTo("8");
    assertThat(plan.at("worstCase.asking")).isEqualTo("[\"all/put\"]");
    assertThat(plan.at("steps.0.cases")).isEqualTo("{\"a|b\":[\"all\"]}");
    assertThat(plan.at("steps.1.steps.0.inverse.uses")).isEqualTo("files.write");
  }

  @Test
  void a_plan_says_which_calls_it_cannot_count() throws IOException {
    assertThat(text("plan", flow(Flows.DIGEST.formatted("http://127.0.0.1/v1"))).exits(0).out())
        .containsIgnoringWhitespaces(
            "tool calls 101 model calls 8", "not counted tool calls by draft");
  }

  @Test
  void a_chart_has_routes_sub_flows_joins_and_inverses() throws IOException {
    assertThat(text("plan", flow(BRANCHING), "--format", "mermaid").exits(0).out())
        .startsWith(
            """
            flowchart TD
              n0{"pick<br>route<br>on inputs.how"}
              subgraph n1["all, flow#58;publish, foreach, at most 5"]
                n2["put<br>files.write<br>may ask for approval"]
                n2 -.->|undo| n3(["files.write"])
              end
              n0 -->|"case a#124;b"| n1
              n4["one<br>files.read<br>up to 3 attempts"]
              n0 -->|"otherwise"| n4
              n5["done<br>value<br>join any"]
              n1 --> n5
              n4 --> n5
            """);
  }

  @Test
  void a_plan_shows_steps_rules_and_grants_and_touches_no_store() throws IOException {
    assertThat(text("plan", flow(FLOW)).exits(0).out())
        .contains(
            "Plan of two: 2 steps",
            "files.write (idempotent)",
            "needs first",
            "tool:files.write",
            "files.write  out");
    assertThat(store).doesNotExist();
  }

  @Test
  void every_way_to_ask_for_json_gives_the_same_plan() throws IOException {
    Outcome plan = text("plan", flow(FLOW), "--format", "json").exits(0);
    assertThat(plan.at("steps.1.needs")).isEqualTo("[\"first\"]");
    assertThat(json("plan", flow(FLOW)).json()).isEqualTo(plan.json());
    assertThat(json("run", flow(FLOW), "--mode", "plan").json()).isEqualTo(plan.json());
    assertThat(store).doesNotExist();
  }

  @Test
  void mermaid_labels_are_escaped() throws IOException {
    String chart = text("plan", flow(FLOW), "--format", "mermaid").exits(0).out();
    assertThat(chart)
        .isEqualTo(
            """
            flowchart TD
              n0["first<br>value"]
              n1["end<br>files.write<br>when steps.first.output != '#34;#93;#60;b#62;#35;#59;'<br>may ask for approval"]
              n0 --> n1
              worst[/"Worst case<br>steps 2<br>tool calls 1<br>model calls 0<br>approvals 1<br>may ask end"/]
              tools[/"Tools<br>files.write (idempotent)"/]
              grants[/"Grants<br>files.write out"/]
            """);
    assertThat(json("plan", flow(FLOW), "--format", "mermaid").at("mermaid")).isEqualTo(chart);
  }

  @Test
  void every_problem_is_reported_with_its_place() throws IOException {
    Path flow = flow(FLOW.replace("uses: value", "uses: valeu").replace("[first]", "[frist]"));
    Outcome outcome = text("plan", flow, "--format=json").fails(2, "invalid_manifest");
    assertThat(outcome.at("error.problems.0.line")).isEqualTo("5");
    assertThat(outcome.at("error.problems.1.line")).isEqualTo("7");
    assertThat(text("plan", flow).exits(2).err()).contains("flow.yaml:5:", "flow.yaml:7:");
  }

  @Test
  void plan_mode_checks_inputs_and_refuses_what_only_a_run_has() throws IOException {
    json("run", flow(Flows.ECHO), "--mode", "plan", "--input", "count=true")
        .fails(2, "invalid_input");
    json("run", flow(Flows.ECHO), "--mode", "plan", "--id", "r").fails(2, "invalid_use");
  }
}
