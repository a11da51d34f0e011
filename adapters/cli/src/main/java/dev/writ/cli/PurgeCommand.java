package dev.writ.cli;

import static java.util.Objects.requireNonNull;

import dev.writ.admin.Admin;
import dev.writ.admin.Purge;
import dev.writ.admin.Retention;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.run.RunId;
import dev.writ.run.RunSummary;
import dev.writ.spi.Store;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "purge",
    description =
        "Remove finished runs for good, and leave a tombstone for each. There is no way back.")
final class PurgeCommand implements Subcommand {
  @Parameters(paramLabel = "RUN", description = "These runs.")
  List<RunId> ids = new ArrayList<>();

  @Option(
      names = "--before",
      paramLabel = "TIME",
      description =
          "The runs that finished before then: a date or an instant in UTC, or an age such as 365d.")
  @Nullable Instant before;

  @Option(
      names = "--all",
      description =
          "All runs of the tenant that --tenant names, and its long-term memory unless a run is unfinished.")
  boolean all;

  @Option(names = "--plan", description = "Only show what would be removed.")
  boolean preview;

  @Mixin ContextOption context = new ContextOption();
  @Mixin ScopeOption scope = new ScopeOption();

  @Override
  public Report execute(Host host) {
    Retention retention = retention();
    Store store = host.storage().existing().open();
    Admin admin = scope.admin(store);
    Purge purge = preview ? admin.previewPurge(retention) : admin.purge(retention);
    if (all
        && !preview
        && purge.kept().keySet().stream().allMatch(run -> run.status().isFinished())) {
      host.storage().memory(store).ifPresent(memory -> memory.erase(requireNonNull(scope.tenant)));
    }
    List<JsonObject> kept = new ArrayList<>();
    List<List<String>> reasons = new ArrayList<>();
    purge
        .kept()
        .forEach(
            (run, why) -> {
              kept.add(json(run).with("reason", why));
              reasons.add(List.of(run.tenant().name(), run.id().value(), why));
            });
    int artifacts = purge.collected().artifacts().size();
    return Damages.report(
        Json.object()
            .with("preview", preview)
            .with("runs", purge.runs().stream().map(PurgeCommand::json).toList())
            .with("kept", kept)
            .with("artifacts", artifacts),
        new Page()
            .line(
                (preview ? "Would purge " : "Purged ")
                    + Page.count(purge.runs().size(), "run")
                    + " and "
                    + Page.count(artifacts, "artifact")
                    + ".")
            .section(
                "Runs",
                purge.runs().stream()
                    .map(run -> List.of(run.tenant().name(), run.id().value(), run.flow()))
                    .toList())
            .section("Kept", reasons),
        purge.collected().damage());
  }

  private Retention retention() {
    if (Stream.of(!ids.isEmpty(), before != null, context.isUsed(), all)
            .filter(given -> given)
            .count()
        != 1) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "Say what to purge in one way: by ids, with --before, with --context, or with --tenant and --all.");
    } else if (context.isUsed()) {
      return Retention.context(context.asText().members());
    } else if (before != null) {
      return Retention.finishedBefore(before);
    }
    return all ? Retention.wholeTenant() : Retention.runs(ids.get(0), ids.toArray(RunId[]::new));
  }

  private static JsonObject json(RunSummary run) {
    return Json.object().with("tenant", run.tenant().name()).with("run", run.id().value());
  }
}
