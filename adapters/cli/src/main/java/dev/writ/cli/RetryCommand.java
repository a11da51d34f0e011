package dev.writ.cli;

import dev.writ.Derivation;
import dev.writ.run.Run;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "retry",
    description =
        "Start a run that reuses what a finished one achieved, and executes the rest. Ctrl-C cancels it.")
final class RetryCommand extends DeriveCommand {
  @Mixin FromOption start = new FromOption();

  @Override
  Derivation derivation(Host host, Run from) {
    return start.apply(Derivation.retry(from.id()));
  }
}
