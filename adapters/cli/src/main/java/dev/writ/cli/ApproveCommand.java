package dev.writ.cli;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "approve",
    description = "Allow one call with its exact arguments. Then resume the run.")
final class ApproveCommand implements Subcommand {
  @Parameters(
      paramLabel = "ID",
      description = "The approval's id, or the run's if it has only ever had one.")
  String id = "";

  @Mixin DecisionOptions decision = new DecisionOptions();
  @Mixin TenantOption owner = new TenantOption();

  @Override
  public Report execute(Host host) {
    return host.done(owner.open(host).approve(id, decision.actor, decision.reason));
  }
}
