package dev.writ.cli;

import dev.writ.RunRequest;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** What a new run depends on besides its flow and inputs, so that a check sees what a run would. */
final class StartOptions {
  @Option(
      names = "--workspace",
      paramLabel = "FOLDER",
      description = "Where relative paths start. Default: the manifest's folder.")
  @Nullable Path workspace;

  @Option(
      names = "--policy",
      paramLabel = "FILE",
      description =
          "The ceiling: its rules apply, and the manifest gets only the grants that it has too. Default: the manifest's grants apply.")
  @Nullable Path policy;

  @Option(
      names = "--allow-deprecated",
      description = "Use the flow or a dataset although it is deprecated.")
  boolean deprecated;

  @Mixin PricesOption prices = new PricesOption();

  boolean isUsed() {
    return workspace != null || policy != null || prices.file != null || deprecated;
  }

  /** Gives the host its ceiling and prices, and the request its workspace. */
  RunRequest apply(Host host, RunRequest given) {
    RunRequest request = deprecated ? given.allowDeprecated() : given;
    host.ceiling(policy);
    host.prices(prices.file);
    if (workspace == null) {
      return request;
    } else if (!Files.isDirectory(workspace)) {
      throw new WritException(
          ErrorCode.NOT_FOUND, "The workspace " + workspace + " is not a folder.");
    }
    return request.workspace(workspace);
  }
}
