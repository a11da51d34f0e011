package dev.writ.cli;

import dev.writ.flow.Plan;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.policy.Grant;
import dev.writ.run.RunMode;
import dev.writ.tool.EffectKind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A plan as text, as JSON and as a Mermaid flowchart. */
final class PlanView {
  private static final List<Grant> GRANTS =
      List.of(
          Grant.FILES_READ,
          Grant.FILES_WRITE,
          Grant.COMMANDS,
          Grant.HOSTS,
          Grant.PRIVATE_NETWORK,
          Grant.REDIRECTS,
          Grant.PROXY,
          Grant.SECRETS);

  /** All but these could end a label, or be read as markup in it. */
  private static final Pattern NOT_PLAIN = Pattern.compile("[^\\p{L}\\p{N} .,_/'()=!?-]");

  private PlanView() {}

  static JsonObject json(Plan plan) {
    Map<String, String> tools = new HashMap<>();
    plan.tools().forEach((name, kind) -> tools.put(name, kind.toString()));
    return Json.object()
        .with("flow", plan.name())
        .with("mode", RunMode.PLAN.toString())
        .with("digest", plan.digest())
        .with("inputs", plan.inputs())
        .with("steps", plan.steps().stream().map(PlanView::json).toList())
        .with("tools", tools)
        .with("models", plan.models())
        .with("budget", plan.budget().limits())
        .with("policy", plan.policy().toJson());
  }

  private static JsonValue json(Plan.Node step) {
    return Json.object()
        .with("id", step.id())
        .with("uses", step.uses())
        .with("needs", step.needs())
        .with("when", step.condition().orElse(null))
        .with("tools", step.tools())
        .with("rules", step.rules());
  }

  static Page text(Plan plan) {
    List<List<String>> inputs = new ArrayList<>();
    plan.inputs().forEach((name, schema) -> inputs.add(List.of(name, Page.value(schema))));
    List<List<String>> grants = new ArrayList<>();
    for (Grant grant : GRANTS) {
      List<String> entries = plan.policy().granted(grant);
      if (!entries.isEmpty()) {
        grants.add(List.of(grant.name(), String.join(", ", entries)));
      }
    }
    return new Page()
        .line(
            "Plan of "
                + plan.name()
                + ": "
                + Page.count(plan.steps().size(), "step")
                + ". Nothing was run or authorised.")
        .line("  " + plan.digest())
        .section("Inputs", inputs)
        .section("Steps", plan.steps().stream().flatMap(step -> rows(plan, step)).toList())
        .section("Models", Rows.models(plan.models()))
        .section("Budget", Rows.amounts(plan.budget().limits(), List.of()))
        .section("Grants", grants);
  }

  private static Stream<List<String>> rows(Plan plan, Plan.Node step) {
    List<String> notes = new ArrayList<>();
    if (!step.needs().isEmpty()) {
      notes.add("needs " + String.join(", ", step.needs()));
    }
    step.condition().ifPresent(condition -> notes.add("when " + condition));
    notes.addAll(step.rules());
    EffectKind kind = plan.tools().get(step.uses());
    String uses = step.uses() + (kind == null ? "" : " (" + kind + ")");
    return Stream.concat(
        Stream.of(List.of(step.id(), uses, notes.isEmpty() ? "" : notes.get(0))),
        notes.stream().skip(1).map(note -> List.of("", "", note)));
  }

  /** Nodes are numbered, because a step's id may be a keyword of Mermaid, such as {@code end}. */
  static Page mermaid(Plan plan) {
    Page page = new Page().line("flowchart TD");
    Map<String, String> nodes = new HashMap<>();
    for (Plan.Node step : plan.steps()) {
      String node = "n" + nodes.size();
      nodes.put(step.id(), node);
      String when = step.condition().map(condition -> "<br>when " + label(condition)).orElse("");
      page.line(
          "  " + node + "[\"" + label(step.id()) + "<br>" + label(step.uses()) + when + "\"]");
      step.needs().forEach(need -> page.line("  " + nodes.get(need) + " --> " + node));
    }
    return page;
  }

  private static String label(String text) {
    return NOT_PLAIN.matcher(text).replaceAll(found -> "#" + found.group().codePointAt(0) + ";");
  }
}
