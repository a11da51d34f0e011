package dev.writ.cli;

import static java.util.Objects.requireNonNull;

import dev.writ.flow.Budget;
import dev.writ.run.RunId;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "raise", description = "Raise limits of a run's budget. Then resume the run.")
final class RaiseCommand implements Subcommand {

  @Parameters(index = "0", paramLabel = "RUN", description = "The run's id.")
  @Nullable RunId id;

  @Parameters(
      index = "1..*",
      arity = "1..*",
      paramLabel = "COUNTER=TOTAL",
      description =
          "A new limit, not an increase: tokens=50000, money=2.50, or a duration as in time=1h30m.")
  List<String> limits = new ArrayList<>();

  @Mixin DecisionOptions decision = new DecisionOptions();
  @Mixin TenantOption owner = new TenantOption();

  @Override
  public Report execute(Host host) {
    Budget budget = Inputs.budget(limits);
    return host.done(
        owner.open(host).raiseBudget(requireNonNull(id), budget, decision.actor, decision.reason));
  }
}
