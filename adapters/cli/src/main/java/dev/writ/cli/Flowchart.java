package dev.writ.cli;

import static java.util.Objects.requireNonNull;

import dev.writ.flow.Plan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A plan as a Mermaid flowchart. Nodes are numbered, because a step's id may be a keyword of
 * Mermaid, such as {@code end}.
 */
final class Flowchart {
  /** All but these could end a label, or be read as markup in it. */
  private static final Pattern NOT_PLAIN = Pattern.compile("[^\\p{L}\\p{N} .,_/'()=!?-]");

  private final Page page = new Page().line("flowchart TD");
  private final Set<String> asking;
  private int count;

  private Flowchart(Plan plan) {
    asking = Set.copyOf(plan.worstCase().asking());
  }

  static Page of(Plan plan) {
    Flowchart chart = new Flowchart(plan);
    chart.draw(plan.steps(), "", "  ");
    chart.legend("worst", "Worst case", PlanView.worstCase(plan));
    chart.legend("tools", "Tools", PlanView.tools(plan));
    chart.legend("grants", "Grants", PlanView.grants(plan));
    return chart.page;
  }

  private void draw(List<Plan.Node> steps, String parent, String indent) {
    Map<String, String> nodes = new HashMap<>();
    Map<String, Plan.Node> byId = new HashMap<>();
    for (Plan.Node step : steps) {
      String node = node(step, parent + step.id(), indent);
      nodes.put(step.id(), node);
      byId.put(step.id(), step);
      for (String need : step.needs()) {
        page.line(indent + nodes.get(need) + arrow(requireNonNull(byId.get(need)), step) + node);
      }
      step.inverse()
          .map(inverse -> "n" + count++ + "([" + label(List.of(inverse.uses())) + "])")
          .ifPresent(inverse -> page.line(indent + node + " -.->|undo| " + inverse));
    }
  }

  private String node(Plan.Node step, String path, String indent) {
    List<String> lines = new ArrayList<>(List.of(step.id(), step.uses()));
    step.condition().ifPresent(condition -> lines.add("when " + condition));
    lines.addAll(step.notes());
    if (asking.contains(path)) {
      lines.add("may ask for approval");
    }
    String node = "n" + count++;
    if (!step.steps().isEmpty()) {
      // Mermaid leaves room for one line in a subgraph's title.
      page.line(indent + "subgraph " + node + "[" + label(List.of(String.join(", ", lines))) + "]");
      draw(step.steps(), path + "/", indent + "  ");
      page.line(indent + "end");
    } else if (step.cases().isEmpty()) {
      page.line(indent + node + "[" + label(lines) + "]");
    } else {
      page.line(indent + node + "{" + label(lines) + "}");
    }
    return node;
  }

  private static String arrow(Plan.Node from, Plan.Node to) {
    List<String> cases = new ArrayList<>();
    from.cases()
        .forEach(
            (value, targets) -> {
              if (targets.contains(to.id())) {
                cases.add("case " + value);
              }
            });
    if (from.otherwise().contains(to.id())) {
      cases.add("otherwise");
    }
    return cases.isEmpty() ? " --> " : " -->|" + label(cases) + "| ";
  }

  private void legend(String node, String heading, List<List<String>> rows) {
    if (!rows.isEmpty()) {
      Stream<String> lines = rows.stream().map(row -> String.join(" ", row));
      page.line(
          "  " + node + "[/" + label(Stream.concat(Stream.of(heading), lines).toList()) + "/]");
    }
  }

  private static String label(List<String> lines) {
    return lines.stream().map(Flowchart::escape).collect(Collectors.joining("<br>", "\"", "\""));
  }

  private static String escape(String text) {
    return NOT_PLAIN.matcher(text).replaceAll(found -> "#" + found.group().codePointAt(0) + ";");
  }
}
