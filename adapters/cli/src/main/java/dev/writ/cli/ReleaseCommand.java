package dev.writ.cli;

import dev.writ.Runs;
import dev.writ.json.Json;
import dev.writ.run.RunId;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "release",
    description =
        "Let runs of a restored store make their writes again, because they made none after the copy was taken. Then resume them.")
final class ReleaseCommand implements Subcommand {
  @Parameters(paramLabel = "RUN", arity = "1..*", description = "The runs' ids.")
  List<RunId> ids = List.of();

  @Mixin DecisionOptions decision = new DecisionOptions();
  @Mixin TenantOption owner = new TenantOption();

  @Override
  public Report execute(Host host) {
    Runs runs = owner.open(host);
    // A mistyped id releases none of them.
    ids.forEach(runs::run);
    List<Report> reports =
        ids.stream()
            .map(id -> host.done(runs.release(id, decision.actor, decision.reason)))
            .toList();
    Page text = new Page();
    reports.forEach(report -> text.lines("", report.text().toString()));
    return new Report(
        Exit.SUCCESS,
        Json.object().with("runs", reports.stream().map(Report::json).toList()),
        text);
  }
}
