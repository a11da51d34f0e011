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
            .flatMap(finding -> rows(finding.asObject()))
            .toList();
    return new Report(
        Exit.SUCCESS, json, new Page().line(caveat).table("  ", totals).section("Findings", rows));
  }

  /** The further lines of a reason, which say where values came from, stay in its column. */
  private static Stream<List<String>> rows(JsonObject finding) {
    List<String> reason = List.of(finding.get("reason").asText().split("\n", -1));
    List<String> first =
        List.of(
            finding.get("run").asText(),
            finding.get("kind").asText(),
            finding.get("tool").asText(),
            reason.get(0));
    return Stream.concat(
        Stream.of(first), reason.stream().skip(1).map(line -> List.of("", "", "", line)));
  }
}
