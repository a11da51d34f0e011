package dev.writ.cli;

import dev.writ.Runs;
import dev.writ.json.JsonValue;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "approve",
    description =
        "Approve one call with its exact arguments, or with others. Once it needs nobody else, resume the run.")
final class ApproveCommand implements Subcommand {
  @Parameters(
      paramLabel = "ID",
      description = "The approval's id, or the run's if it has only ever had one.")
  String id = "";

  @Option(
      names = "--input",
      paramLabel = "JSON",
      description =
          "All of the arguments to use in place of the call's own. That is a new call, which passes the schema, the rules and the limits again.")
  @Nullable String input;

  @Mixin ApproverOptions by = new ApproverOptions();
  @Mixin TenantOption owner = new TenantOption();

  @Override
  public Report execute(Host host) {
    JsonValue other = input == null ? null : Inputs.json("--input", input);
    Runs runs = owner.open(host);
    return host.done(
        other == null
            ? runs.approve(id, by.approver(), by.reason())
            : runs.approveWith(id, other, by.approver(), by.reason()));
  }
}
