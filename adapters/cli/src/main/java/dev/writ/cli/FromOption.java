package dev.writ.cli;

import dev.writ.Derivation;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** Shared by the commands that can execute a step again. */
final class FromOption {
  @Option(
      names = "--from",
      paramLabel = "STEP",
      description =
          "Execute this step and those after it, even if they succeeded. A path such as ship[2]/book names a step within another. Repeat for each step.")
  List<String> steps = new ArrayList<>();

  Derivation apply(Derivation request) {
    return request.from(steps.toArray(String[]::new));
  }
}
