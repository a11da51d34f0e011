package dev.writ.cli;

import picocli.CommandLine.Option;

/** Shared by the commands that apply a contract. */
final class GuardOptions {
  enum Mode {
    BALANCED,
    SHADOW
  }

  @Option(
      names = "--guard-mode",
      paramLabel = "MODE",
      description =
          "balanced (the default) enforces contracts. shadow only records what they would have done, and the run is not certifiable.")
  Mode mode = Mode.BALANCED;

  boolean isShadow() {
    return mode == Mode.SHADOW;
  }
}
