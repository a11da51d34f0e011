package dev.writ.cli;

import static java.util.Objects.requireNonNull;

import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "cancel", description = "Stop a run for good. Its approvals become void.")
final class CancelCommand implements Subcommand {
  @Parameters(paramLabel = "RUN", description = "The run's id.")
  @Nullable RunId id;

  @Mixin DecisionOptions decision = new DecisionOptions();
  @Mixin TenantOption owner = new TenantOption();

  @Override
  public Report execute(Host host) {
    Run run =
        host.await(owner.open(host).cancel(requireNonNull(id), decision.actor, decision.reason));
    if (run.status() == RunStatus.CANCELLED) {
      return host.done(run);
    }
    Report refused = host.report(Exit.WAITING, run, false);
    refused.text().line("").line("It had already finished, so nothing was cancelled.");
    return refused;
  }
}
