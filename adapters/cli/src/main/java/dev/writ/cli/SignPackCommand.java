package dev.writ.cli;

import static java.util.Objects.requireNonNull;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.packs.Pack;
import dev.writ.packs.Packs;
import dev.writ.spi.AtomicFile;
import dev.writ.spi.TextFile;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "sign-pack", description = "Sign the pack in a folder as it is now.")
final class SignPackCommand implements Subcommand {
  private static final int MAX_BUNDLE_BYTES = 1 << 20;

  @Parameters(paramLabel = "FOLDER", description = "The pack.")
  @Nullable Path folder;

  @Option(names = "--key", paramLabel = "FILE", description = "An Ed25519 private key in PEM.")
  @Nullable Path key;

  @Option(
      names = "--statement",
      paramLabel = "FILE",
      description = "Sign nothing, but write the file that cosign must sign.")
  @Nullable Path statement;

  @Option(
      names = "--bundle",
      paramLabel = "FILE",
      description = "The Sigstore bundle that cosign made of the statement.")
  @Nullable Path bundle;

  @Override
  public Report execute(Host host) {
    Path where = requireNonNull(folder);
    if (Stream.of(key, statement, bundle).filter(Objects::nonNull).count() != 1) {
      throw new WritException(
          ErrorCode.INVALID_USE, "Give exactly one of --key, --statement and --bundle.");
    } else if (statement != null) {
      return write(Packs.statement(where), statement);
    }
    Pack pack =
        bundle == null
            ? Packs.sign(where, Inputs.keyFile(requireNonNull(key)))
            : Packs.attach(where, TextFile.read(bundle, MAX_BUNDLE_BYTES, ErrorCode.INVALID_INPUT));
    return new Report(
        Exit.SUCCESS,
        Json.object()
            .with("pack", pack.name())
            .with("version", pack.version())
            .with("digest", pack.digest()),
        new Page()
            .line("Signed " + pack.name() + " " + pack.version() + ", " + pack.digest() + "."));
  }

  private static Report write(String text, Path file) {
    try {
      AtomicFile.replace(file, out -> out.write(text.getBytes(StandardCharsets.UTF_8)));
    } catch (IOException e) {
      throw new WritException(
          ErrorCode.INVALID_USE, "The file " + file + " cannot be written: " + e + ".", e);
    }
    return new Report(
        Exit.SUCCESS,
        Json.object().with("statement", file.toString()),
        new Page()
            .line("Wrote " + file + ". Sign it with cosign, and give the result as --bundle."));
  }
}
