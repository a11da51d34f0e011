package dev.writ.cli;

import static java.util.Objects.requireNonNull;

import dev.writ.Derivation;
import dev.writ.Runs;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** What the commands that derive a new run from a finished one have in common. */
abstract class DeriveCommand implements Subcommand {
  @Parameters(paramLabel = "RUN", description = "The id of the source, a run that has finished.")
  @Nullable RunId source;

  @Option(
      names = "--plan",
      description = "Only show what would happen to each step, and why. Exits with 3 if blocked.")
  boolean preview;

  @Option(
      names = "--id",
      paramLabel = "RUN",
      description = "The new run's id. The same id finds the same run again. Default: a new one.")
  @Nullable RunId id;

  @Option(
      names = "--policy",
      paramLabel = "FILE",
      description = "The new run's ceiling. Default: the one that the source started under.")
  @Nullable Path policy;

  @Mixin PricesOption prices = new PricesOption();
  @Mixin DecisionOptions decision = new DecisionOptions();
  @Mixin TenantOption owner = new TenantOption();
  @Spec @Nullable CommandSpec spec;

  abstract Derivation derivation(Host host, Run from);

  @Override
  public final Report execute(Host host) {
    if (preview
        && Stream.of("--actor", "--reason", "--policy", "--prices")
            .anyMatch(requireNonNull(spec).commandLine().getParseResult()::hasMatchedOption)) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "--plan starts no run, so it takes no --actor, --reason, --policy or --prices. Leave them out.");
    }
    host.ceiling(policy);
    host.prices(prices.file);
    Runs runs = owner.open(host);
    Derivation unnamed = derivation(host, runs.run(requireNonNull(source)));
    Derivation request = id == null ? unnamed : unnamed.id(id);
    return preview
        ? PreviewView.of(request, runs.preview(request))
        : host.advance(runs, () -> runs.derive(request, decision.actor, decision.reason));
  }
}
