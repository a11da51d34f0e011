package dev.writ.cli;

import static java.util.Objects.requireNonNull;

import dev.writ.Runs;
import dev.writ.run.RunId;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "resume",
    description = "Continue a run, on the plan that it started with. Ctrl-C cancels it.")
final class ResumeCommand implements Subcommand {
  @Parameters(paramLabel = "RUN", description = "The run's id.")
  @Nullable RunId id;

  @Option(
      names = "--policy",
      paramLabel = "FILE",
      description = "A ceiling that applies on top of the one that the run started under.")
  @Nullable Path policy;

  @Mixin PricesOption prices = new PricesOption();
  @Mixin TenantOption owner = new TenantOption();

  @Override
  public Report execute(Host host) {
    host.ceiling(policy);
    host.prices(prices.file);
    Runs runs = owner.open(host);
    return host.advance(runs, () -> runs.resume(requireNonNull(id)));
  }
}
