package dev.writ.cli;

import static java.util.Objects.requireNonNull;

import dev.writ.json.Json;
import dev.writ.replay.Envelope;
import dev.writ.replay.Replay;
import dev.writ.run.Run;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "compare",
    description = {
      "Judge two envelopes under the tolerances that the first declared. Runs nothing.",
      "",
      "With --json it prints what replay does, with other in place of calls."
    })
final class CompareCommand implements Subcommand {
  @Parameters(
      index = "0",
      paramLabel = "FIRST",
      description = "The recording, whose manifest has the tolerances.")
  @Nullable Path first;

  @Parameters(index = "1", paramLabel = "SECOND", description = "The run to judge.")
  @Nullable Path second;

  @Mixin TrustOption trust = new TrustOption();

  @Override
  public Report execute(Host host) {
    Envelope recorded = trust.read(requireNonNull(first));
    Run other = trust.read(requireNonNull(second)).run();
    Replay found = recorded.compare(other);
    return ReplayView.of(
        found,
        Json.object().with("run", recorded.run().id().value()).with("other", other.id().value()),
        "Run " + other.id() + " against run " + recorded.run().id() + ": " + found.verdict() + ".",
        "Second");
  }
}
