package dev.writ.cli;

import dev.writ.Derivation;
import dev.writ.run.Run;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "fork",
    description =
        "Run a finished run again, whole or from chosen steps. Their writes happen again. Ctrl-C cancels it.")
final class ForkCommand extends DeriveCommand {
  @Mixin FromOption start = new FromOption();
  @Mixin ChangedInputsOption inputs = new ChangedInputsOption();

  @Override
  Derivation derivation(Host host, Run from) {
    return inputs.apply(start.apply(Derivation.fork(from.id())), from.plan().inputs());
  }
}
