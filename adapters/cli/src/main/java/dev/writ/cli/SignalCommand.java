package dev.writ.cli;

import dev.writ.json.JsonValue;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "signal",
    description = "Give a step the answer that it waits for. Then resume the run.")
final class SignalCommand implements Subcommand {
  @Parameters(
      paramLabel = "ID",
      description = "The signal's id, or the run's if it has only ever had one.")
  String id = "";

  @Option(
      names = "--answer",
      paramLabel = "JSON",
      required = true,
      description = "The answer, which must fit the step's schema. Text needs quotes: '\"yes\"'.")
  String text = "";

  @Mixin DecisionOptions decision = new DecisionOptions();
  @Mixin TenantOption owner = new TenantOption();

  @Override
  public Report execute(Host host) {
    JsonValue answer = Inputs.json("--answer", text);
    return host.done(owner.open(host).signal(id, answer, decision.actor, decision.reason));
  }
}
