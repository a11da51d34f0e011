package dev.writ.cli;

import static java.util.Objects.requireNonNull;

import dev.writ.json.Json;
import dev.writ.policy.Policy;
import dev.writ.replay.Envelope;
import dev.writ.replay.Replay;
import dev.writ.run.RunId;
import dev.writ.server.internal.RunJson;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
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

  @Option(
      names = "--policy",
      paramLabel = "FILE",
      description = "A ceiling to replay under, in place of the recorded one.")
  @Nullable Path policy;

  @Mixin PackOptions packs = new PackOptions();

  @Mixin TrustOption trust = new TrustOption();

  @Override
  public Report execute(Host host) {
    Envelope recorded = trust.read(requireNonNull(file));
    Envelope envelope = policy == null ? recorded : recorded.under(Policy.read(policy));
    Replay replay =
        flow == null
            ? envelope.replay(Host.TOOLS)
            : envelope.replay(packs.read(flow, null), Host.TOOLS);
    RunId run = envelope.run().id();
    long calls = RunJson.calls(replay);
    return ReplayView.of(
        replay,
        Json.object().with("run", run.value()).with("calls", calls),
        "Replay of run "
            + run
            + ": "
            + replay.verdict()
            + ". "
            + Page.count(calls, "call")
            + " matched, and none was dispatched.",
        "Replayed");
  }
}
