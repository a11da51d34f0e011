package dev.writ.cli;

import dev.writ.flow.Exposure;
import dev.writ.flow.Plan;
import dev.writ.json.JsonValue;
import dev.writ.server.internal.PlanJson;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A plan as text. */
final class PlanView {
  private PlanView() {}

  static Page text(Plan plan, Exposure exposure) {
    return new Page()
        .line(
            "Plan of "
                + plan.name()
                + ": "
                + Page.count(plan.steps().size(), "step")
                + ". Nothing was run or authorised.")
        .line("  " + plan.digest())
        .section("Inputs", schemas(plan.inputs()))
        .section("Context", schemas(plan.context()))
        .section("Steps", rows(plan, plan.steps(), "").toList())
        .section("Worst case", worstCase(plan))
        .section("Models", Rows.models(plan.models()))
        .section("Budget", Rows.amounts(plan.budget().limits(), List.of()))
        .section("Tools", tools(plan))
        .section(
            "Programs",
            PlanJson.programs(plan).entrySet().stream()
                .map(program -> List.of(program.getKey(), program.getValue()))
                .toList())
        .section("Grants", grants(plan))
        .section("Exposure", ExposureView.rows(exposure));
  }

  private static List<List<String>> schemas(Map<String, JsonValue> schemas) {
    return schemas.entrySet().stream()
        .map(named -> List.of(named.getKey(), Page.value(named.getValue())))
        .toList();
  }

  static List<List<String>> worstCase(Plan plan) {
    Plan.WorstCase most = plan.worstCase();
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("steps", String.valueOf(most.steps())));
    rows.add(List.of("tool calls", String.valueOf(most.toolCalls())));
    rows.add(List.of("model calls", String.valueOf(most.modelCalls())));
    rows.add(List.of("approvals", String.valueOf(most.approvals())));
    if (!most.asking().isEmpty()) {
      rows.add(List.of("may ask", String.join(", ", most.asking())));
    }
    if (!most.unbounded().isEmpty()) {
      String steps = String.join(", ", most.unbounded());
      rows.add(List.of("not counted", "tool calls by " + steps + ", which only a budget limits"));
    }
    return rows;
  }

  static List<List<String>> tools(Plan plan) {
    return new TreeMap<>(plan.tools())
        .entrySet().stream()
            .map(tool -> List.of(tool.getKey(), "(" + tool.getValue() + ")"))
            .toList();
  }

  static List<List<String>> grants(Plan plan) {
    return plan.policy().grants().stream()
        .map(grant -> List.of(grant.name(), String.join(", ", plan.policy().granted(grant))))
        .toList();
  }

  private static Stream<List<String>> rows(Plan plan, List<Plan.Node> steps, String parent) {
    return steps.stream()
        .flatMap(
            step -> {
              String path = parent + step.id();
              return Stream.concat(rows(plan, step, path), rows(plan, step.steps(), path + "/"));
            });
  }

  private static Stream<List<String>> rows(Plan plan, Plan.Node step, String path) {
    List<String> notes = new ArrayList<>();
    if (!step.needs().isEmpty()) {
      notes.add("needs " + String.join(", ", step.needs()));
    }
    step.condition().ifPresent(condition -> notes.add("when " + condition));
    notes.addAll(step.notes());
    step.cases().forEach((value, targets) -> notes.add("case " + value + leadsTo(targets)));
    if (!step.otherwise().isEmpty()) {
      notes.add("otherwise" + leadsTo(step.otherwise()));
    }
    notes.addAll(step.rules());
    step.inverse()
        .ifPresent(
            inverse -> {
              notes.add("undone by " + uses(plan, inverse));
              inverse.rules().forEach(rule -> notes.add("  " + rule));
            });
    return Stream.concat(
        Stream.of(List.of(path, uses(plan, step), notes.isEmpty() ? "" : notes.get(0))),
        notes.stream().skip(1).map(note -> List.of("", "", note)));
  }

  private static String leadsTo(List<String> targets) {
    return " -> " + (targets.isEmpty() ? "no step" : String.join(", ", targets));
  }

  private static String uses(Plan plan, Plan.Node step) {
    String kind = plan.tools().get(step.uses());
    return step.uses() + (kind == null ? "" : " (" + kind + ")");
  }
}
