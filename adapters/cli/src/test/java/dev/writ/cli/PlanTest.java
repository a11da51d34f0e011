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
              n1["end<br>files.write<br>when steps.first.output != '#34;#93;#60;b#62;#35;#59;'"]
              n0 --> n1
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
