package dev.writ.cli;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Shared by the commands that may call a model. */
final class PricesOption {
  @Option(
      names = "--prices",
      paramLabel = "FILE",
      description = "The price list of models, which a budget of money needs.")
  @Nullable Path file;
}
