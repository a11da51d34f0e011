package dev.writ.cli;

import dev.writ.Runs;
import dev.writ.run.Pause;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "unpause",
    description = "End the pause of a rule. Then resume the runs that it held.")
final class UnpauseCommand implements Subcommand {
  @Parameters(paramLabel = "RULE", description = "Exactly the rule that was paused.")
  String rule = "";

  @Mixin DecisionOptions decision = new DecisionOptions();
  @Mixin TenantOption owner = new TenantOption();

  @Override
  public Report execute(Host host) {
    Runs runs = owner.open(host);
    List<Pause> before = runs.pauses();
    List<Pause> after = runs.unpause(rule, decision.actor, decision.reason);
    return PausesCommand.report(
        new Page().line(rule + (after.containsAll(before) ? " was not paused." : " is unpaused.")),
        after);
  }
}
