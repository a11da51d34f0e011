package dev.writ.cli;

import dev.writ.json.JsonObject;
import dev.writ.server.internal.Tally;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The audits of many runs, as text and as JSON. */
final class TallyView {
  private TallyView() {}

  static Report of(Tally tally, String caveat) {
    JsonObject json = tally.toJson();
    List<List<String>> totals = new ArrayList<>();
    Stream.of("runs", "calls", "allow", "ask", "deny")
        .forEach(total -> totals.add(List.of(total, json.get(total).toString())));
    totals.add(
        List.of(
            "repeated writes",
            json.get("repeatedWrites")
                + " in "
                + Page.count(json.get("runsWithRepeatedWrites").asLong(), "run")));
    List<List<String>> rows =
        json.get("findings").asList().stream()
            .map(
                finding ->
                    Stream.of("run", "kind", "tool", "reason")
                        .map(member -> finding.asObject().get(member).asText())
                        .toList())
            .toList();
    return new Report(
        Exit.SUCCESS, json, new Page().line(caveat).table("  ", totals).section("Findings", rows));
  }
}
