package dev.writ.server.internal;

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
public final class Tally {
  private final Map<String, Long> decisions =
      new HashMap<>(Map.of("allow", 0L, "ask", 0L, "deny", 0L));
  private final List<JsonObject> findings = new ArrayList<>();
  private final Set<RunId> repeating = new HashSet<>();
  private int runs;
  private int repeats;

  public void add(RunId run, Audit audit) {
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
      if (finding.kind().equals("repeated_write")) {
        repeats++;
        repeating.add(run);
      }
    }
  }

  public JsonObject toJson() {
    return Json.from(decisions)
        .asObject()
        .with("runs", runs)
        .with("calls", decisions.values().stream().mapToLong(Long::longValue).sum())
        .with("repeatedWrites", repeats)
        .with("runsWithRepeatedWrites", repeating.size())
        .with("findings", findings);
  }
}
