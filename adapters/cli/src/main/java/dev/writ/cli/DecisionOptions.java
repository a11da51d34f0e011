package dev.writ.cli;

import picocli.CommandLine.Option;

/** Shared by the commands that record a person's decision. */
final class DecisionOptions {
  @Option(
      names = "--actor",
      paramLabel = "NAME",
      description =
          "Who does this, as the journal will say. It is not authenticated. Default: the OS user.")
  String actor = Host.user();

  @Option(names = "--reason", paramLabel = "TEXT", description = "Why, as the journal will say.")
  String reason = "";

  boolean isUsed() {
    return !actor.equals(Host.user()) || !reason.isEmpty();
  }
}
