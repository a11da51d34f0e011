package dev.writ.cli;

import static java.util.Objects.requireNonNull;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.Reconciliation;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "reconcile",
    description = "Record what became of a write in doubt. Then resume the run.")
final class ReconcileCommand implements Subcommand {
  enum Finding {
    APPLIED,
    NOT_APPLIED,
    COMPENSATED
  }

  @Parameters(
      index = "0",
      paramLabel = "ID",
      description = "The id of the write in doubt, or the run's if it has only ever had one.")
  String id = "";

  @Parameters(
      index = "1",
      paramLabel = "OUTCOME",
      description =
          "applied: it happened. not-applied: it did not, so resuming sends it again. compensated: it happened and was undone, so the call fails.")
  @Nullable Finding finding;

  @Option(
      names = "--result",
      paramLabel = "JSON",
      description =
          "With applied: the call's result, which must fit the tool's output schema. Default: null.")
  @Nullable String result;

  @Mixin DecisionOptions decision = new DecisionOptions();
  @Mixin TenantOption owner = new TenantOption();

  @Override
  public Report execute(Host host) {
    if (result != null && finding != Finding.APPLIED) {
      throw new WritException(
          ErrorCode.INVALID_USE, "Only a write that was applied has a --result. Leave it out.");
    }
    Reconciliation reconciliation =
        switch (requireNonNull(finding)) {
          case APPLIED ->
              Reconciliation.applied(result == null ? null : Inputs.json("--result", result));
          case NOT_APPLIED -> Reconciliation.notApplied();
          case COMPENSATED -> Reconciliation.compensated();
        };
    return host.done(
        owner.open(host).reconcile(id, reconciliation, decision.actor, decision.reason));
  }
}
