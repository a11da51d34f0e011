package dev.writ.cli;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "deny", description = "Refuse one call, which then fails. Then resume the run.")
final class DenyCommand implements Subcommand {
  @Parameters(
      paramLabel = "ID",
      description = "The approval's id, or the run's if it has only ever had one.")
  String id = "";

  @Option(
      names = "--message",
      paramLabel = "TEXT",
      description =
          "What to tell the model that asked, which may repeat it to its user. No model is shown --actor or --reason.")
  String message = "";

  @Mixin ApproverOptions by = new ApproverOptions();
  @Mixin TenantOption owner = new TenantOption();

  @Override
  public Report execute(Host host) {
    return host.done(owner.open(host).deny(id, by.approver(), by.reason(), message));
  }
}
