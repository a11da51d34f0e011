package dev.writ.cli;

import dev.writ.Derivation;
import dev.writ.run.Run;
import picocli.CommandLine.Command;

@Command(
    name = "compensate",
    description =
        "Undo a finished run with its steps' declared inverses, in reverse order. Ctrl-C cancels it.")
final class CompensateCommand extends DeriveCommand {
  @Override
  Derivation derivation(Host host, Run from) {
    return Derivation.compensate(from.id());
  }
}
