package dev.writ.cli;

import dev.writ.run.Approver;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Shared by the commands that answer an approval. */
final class ApproverOptions {
  @Option(
      names = "--role",
      paramLabel = "ROLE",
      description =
          "A role that the actor has. It is not authenticated, and with --url the token decides instead. Repeat for each role.")
  List<String> roles = new ArrayList<>();

  @Mixin DecisionOptions decision = new DecisionOptions();

  Approver approver() {
    return Approver.of(decision.actor, roles);
  }

  String reason() {
    return decision.reason;
  }
}
