package dev.writ.cli;

import dev.writ.Runs;
import dev.writ.error.Failure;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.run.RunSummary;
import dev.writ.server.internal.RunJson;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "runs",
    description = {
      "List runs, newest first.",
      "",
      "With --json it prints runs (run, flow, status, started, updated, and error if blocked) and more."
    })
final class RunsCommand implements Subcommand {
  @Mixin SearchOptions search = new SearchOptions();

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "At most this many, from 1 to 10000. Default: 100.")
  int limit = 100;

  @Mixin TenantOption owner = new TenantOption();

  @Override
  public Report execute(Host host) {
    RunQuery query = search.query().limit(limit);
    Runs runs = owner.open(host);
    List<RunSummary> found = runs.list(query);
    boolean more =
        found.size() == limit && !runs.list(query.after(found.get(limit - 1)).limit(1)).isEmpty();

    List<JsonValue> items = new ArrayList<>();
    List<List<String>> rows = new ArrayList<>(List.of(List.of("RUN", "FLOW", "STARTED", "STATUS")));
    for (RunSummary run : found) {
      Optional<Failure> blocked =
          run.status() == RunStatus.BLOCKED ? runs.run(run.id()).failure() : Optional.empty();
      items.add(RunJson.summary(run).with("error", blocked.map(RunJson::failure).orElse(null)));
      String started = run.started().truncatedTo(ChronoUnit.SECONDS).toString();
      rows.add(
          List.of(
              run.id().value(),
              run.flow(),
              started,
              run.status() + blocked.map(why -> " (" + why + ")").orElse("")));
    }
    Page page = found.isEmpty() ? new Page().line("No runs.") : new Page().table("", rows);
    if (more) {
      page.line(
          "There are more. Raise --limit, or narrow with --status, --flow, --context, --since or --before.");
    }
    return new Report(Exit.SUCCESS, Json.object().with("runs", items).with("more", more), page);
  }
}
