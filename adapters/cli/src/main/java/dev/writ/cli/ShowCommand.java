package dev.writ.cli;

import static java.util.Objects.requireNonNull;

import dev.writ.run.RunId;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "show", description = "Show a run with its steps, effects and policy decisions.")
final class ShowCommand implements Subcommand {
  @Parameters(paramLabel = "RUN", description = "The run's id.")
  @Nullable RunId id;

  @Mixin TenantOption owner = new TenantOption();

  @Override
  public Report execute(Host host) {
    return host.report(Exit.SUCCESS, owner.open(host).run(requireNonNull(id)), true);
  }
}
