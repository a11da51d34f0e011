package dev.writ.cli;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "pause",
    description =
        "Hold every call that a rule matches, in all of the tenant's runs, until it is unpaused.")
final class PauseCommand implements Subcommand {
  @Parameters(paramLabel = "RULE", description = "tool:GLOB, action:TAG or command-prefix:TEXT.")
  String rule = "";

  @Mixin DecisionOptions decision = new DecisionOptions();
  @Mixin TenantOption owner = new TenantOption();

  @Override
  public Report execute(Host host) {
    return PausesCommand.report(
        new Page(), owner.open(host).pause(rule, decision.actor, decision.reason));
  }
}
