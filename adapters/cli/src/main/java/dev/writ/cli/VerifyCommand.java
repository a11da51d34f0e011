package dev.writ.cli;

import static java.util.Objects.requireNonNull;

import dev.writ.replay.Envelope;
import dev.writ.run.Run;
import dev.writ.server.internal.RunJson;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "verify",
    description = {
      "Check an envelope's hash chain and signature. Runs nothing.",
      "",
      "With --json it prints the run, with verified, head, events, trusted and any signer."
    })
final class VerifyCommand implements Subcommand {
  @Parameters(paramLabel = "FILE", description = "The envelope.")
  @Nullable Path file;

  @Mixin TrustOption trust = new TrustOption();

  @Override
  public Report execute(Host host) {
    Envelope envelope = trust.read(requireNonNull(file));
    Run run = envelope.run();
    int events = run.events().size();
    return new Report(
        Exit.SUCCESS,
        RunJson.of(run, false)
            .with("verified", true)
            .with("head", envelope.head())
            .with("signer", envelope.signer().orElse(null))
            .with("trusted", trust.keys != null)
            .with("events", events),
        new Page()
            .line(
                "Verified run "
                    + run.id()
                    + " of "
                    + run.flow()
                    + " ("
                    + run.status()
                    + "): "
                    + Page.count(events, "event")
                    + ".")
            .line("  Head " + envelope.head())
            .line(
                envelope
                    .signer()
                    .map(
                        key ->
                            "  Signed by "
                                + key
                                + (trust.keys == null
                                    ? ". Pass --trust to check that this is a key you trust."
                                    : ", a key that you trust."))
                    .orElse(
                        "  The chain is not signed. To rule out a rebuilt one, compare the head with your own record."))
            .section("Not certifiable", run.caveats().stream().map(List::of).toList()));
  }
}
