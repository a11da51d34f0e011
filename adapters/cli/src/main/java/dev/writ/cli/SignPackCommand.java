package dev.writ.cli;

import static java.util.Objects.requireNonNull;

import dev.writ.json.Json;
import dev.writ.packs.Pack;
import dev.writ.packs.Packs;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "sign-pack", description = "Sign the pack in a folder as it is now.")
final class SignPackCommand implements Subcommand {
  @Parameters(paramLabel = "FOLDER", description = "The pack.")
  @Nullable Path folder;

  @Option(
      names = "--key",
      paramLabel = "FILE",
      required = true,
      description = "An Ed25519 private key in PEM.")
  @Nullable Path key;

  @Override
  public Report execute(Host host) {
    Pack pack = Packs.sign(requireNonNull(folder), Inputs.keyFile(requireNonNull(key)));
    return new Report(
        Exit.SUCCESS,
        Json.object()
            .with("pack", pack.name())
            .with("version", pack.version())
            .with("digest", pack.digest()),
        new Page()
            .line("Signed " + pack.name() + " " + pack.version() + ", " + pack.digest() + "."));
  }
}
