package dev.writ.cli;

import static java.util.Objects.requireNonNull;

import dev.writ.json.JsonValue;
import dev.writ.run.RunId;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "attest",
    description = "Give an unfinished run evidence for its contract that no call shows.")
final class AttestCommand implements Subcommand {
  @Parameters(index = "0", paramLabel = "RUN", description = "The run's id.")
  @Nullable RunId id;

  @Parameters(
      index = "1",
      paramLabel = "KIND",
      description = "file, command, test, api, database, real_page, release or user.")
  String kind = "";

  @Option(
      names = "--details",
      paramLabel = "JSON",
      description = "An object, such as a release's repository and tag.")
  String details = "{}";

  @Option(
      names = "--actor",
      paramLabel = "NAME",
      description = "Who vouches for it. Default: the OS user.")
  String actor = Host.user();

  @Mixin TenantOption owner = new TenantOption();

  @Override
  public Report execute(Host host) {
    JsonValue given = Inputs.json("--details", details);
    return host.done(owner.open(host).attest(requireNonNull(id), kind, given, actor));
  }
}
