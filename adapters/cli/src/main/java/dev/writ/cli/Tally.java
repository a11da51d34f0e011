package dev.writ.cli;

import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.run.Audit;
import dev.writ.run.Effect;
import dev.writ.run.RunId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The audits of many runs, as totals and then findings. */
final class Tally {
  private static final List<String> DECISIONS = List.of("allow", "ask", "deny");

  private final Map<String, Long> decisions = new HashMap<>();
  private final List<JsonObject> findings = new ArrayList<>();
  private final List<List<String>> rows = new ArrayList<>();
  private final Set<RunId> repeating = new HashSet<>();
  private int runs;
  private int repeats;

  void add(RunId run, Audit audit) {
    runs++;
    audit.decisions().forEach((decision, calls) -> decisions.merge(decision, calls, Long::sum));
    for (Audit.Finding finding : audit.findings()) {
      Effect call = finding.effect();
      findings.add(
          Json.object()
              .with("run", run.value())
              .with("kind", finding.kind())
              .with("step", call.step())
              .with("tool", call.tool())
              .with("input", call.input())
              .with("reason", finding.reason()));
      rows.add(List.of(run.value(), finding.kind(), call.tool(), finding.reason()));
      if (finding.kind().equals("repeated_write")) {
        repeats++;
        repeating.add(run);
      }
    }
  }

  Report report(String caveat) {
    long calls = decisions.values().stream().mapToLong(Long::longValue).sum();
    JsonObject json =
        Json.object()
            .with("runs", runs)
            .with("calls", calls)
            .with("repeatedWrites", repeats)
            .with("runsWithRepeatedWrites", repeating.size());
    List<List<String>> totals =
        new ArrayList<>(
            List.of(
                List.of("runs", String.valueOf(runs)), List.of("calls", String.valueOf(calls))));
    for (String decision : DECISIONS) {
      json = json.with(decision, decisions.getOrDefault(decision, 0L));
      totals.add(List.of(decision, json.get(decision).toString()));
    }
    totals.add(List.of("repeated writes", repeats + " in " + Page.count(repeating.size(), "run")));
    return new Report(
        Exit.SUCCESS,
        json.with("findings", findings),
        new Page().line(caveat).table("  ", totals).section("Findings", rows));
  }
}
