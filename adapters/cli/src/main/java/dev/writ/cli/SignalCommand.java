package dev.writ.cli;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.JsonValue;
import dev.writ.run.RunId;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "signal",
    description =
        "Give a step the answer that it waits for, or send a run a named signal. Then resume the run.")
final class SignalCommand implements Subcommand {
  @Parameters(
      paramLabel = "ID",
      description =
          "The signal's id, or the run's if it has only ever had one. With --name, the run's.")
  String id = "";

  @Option(
      names = "--answer",
      paramLabel = "JSON",
      required = true,
      description = "The answer, which must fit the step's schema. Text needs quotes: '\"yes\"'.")
  String text = "";

  @Option(
      names = "--name",
      paramLabel = "NAME",
      description = "The signal's name. It is kept until a step waits for it.")
  @Nullable String name;

  @Option(
      names = "--message-id",
      paramLabel = "ID",
      description = "Goes with --name. A signal that is sent again under its id changes nothing.")
  @Nullable String messageId;

  @Mixin DecisionOptions decision = new DecisionOptions();
  @Mixin TenantOption owner = new TenantOption();

  @Override
  public Report execute(Host host) {
    JsonValue answer = Inputs.json("--answer", text);
    if (name == null && messageId == null) {
      return host.done(owner.open(host).signal(id, answer, decision.actor, decision.reason));
    } else if (name == null || messageId == null) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "--name and --message-id go together. Give both, or answer a wait by its id.");
    } else if (!decision.reason.isEmpty()) {
      throw new WritException(
          ErrorCode.INVALID_USE, "A named signal records no reason. Leave --reason out.");
    }
    return host.done(
        owner.open(host).signal(RunId.of(id), name, messageId, answer, decision.actor));
  }
}
