package dev.writ.cli;

import static java.util.Objects.requireNonNull;

import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.replay.Difference;
import dev.writ.replay.Envelope;
import dev.writ.replay.Replay;
import dev.writ.run.RunId;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "replay",
    description = "Run an envelope again on its recorded effects, and compare. Dispatches nothing.")
final class ReplayCommand implements Subcommand {
  @Parameters(paramLabel = "FILE", description = "The envelope.")
  @Nullable Path file;

  @Option(
      names = "--flow",
      paramLabel = "FLOW",
      description = "A manifest to replay in place of the recorded one.")
  @Nullable Path flow;

  @Override
  public Report execute(Host host) {
    Envelope envelope = Envelope.read(requireNonNull(file));
    Replay replay =
        flow == null ? envelope.replay(Host.TOOLS) : envelope.replay(Flow.read(flow), Host.TOOLS);
    RunId run = envelope.run().id();
    int calls = replay.effects().size();

    JsonObject json =
        Json.object()
            .with("run", run.value())
            .with("verdict", replay.verdict().toString())
            .with("differences", replay.differences().stream().map(ReplayCommand::json).toList())
            .with("warnings", replay.warnings())
            .with("calls", calls);
    Page page =
        new Page()
            .line(
                "Replay of run "
                    + run
                    + ": "
                    + replay.verdict()
                    + ". "
                    + Page.count(calls, "call")
                    + " matched, and none was dispatched.");
    for (Difference difference : replay.differences()) {
      page.section(
          difference.step().map(step -> "Step " + step).orElse("The run")
              + " differs at "
              + difference.path(),
          List.of(row("Recorded", difference.recorded()), row("Replayed", difference.replayed())));
    }
    page.section("Warnings", replay.warnings().stream().map(List::of).toList());
    return new Report(replay.verdict().isAcceptable() ? Exit.SUCCESS : Exit.FAILED, json, page);
  }

  private static List<String> row(String side, Optional<JsonValue> value) {
    return List.of(side, value.map(Page::value).orElse("nothing"));
  }

  private static JsonValue json(Difference difference) {
    return Json.object()
        .with("step", difference.step().orElse(null))
        .with("path", difference.path())
        .with("recorded", difference.recorded().orElse(null))
        .with("replayed", difference.replayed().orElse(null));
  }
}
