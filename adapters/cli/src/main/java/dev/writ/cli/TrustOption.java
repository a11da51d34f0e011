package dev.writ.cli;

import dev.writ.replay.Envelope;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Shared by the commands that read an envelope. */
final class TrustOption {
  @Option(
      names = "--trust",
      paramLabel = "FILE",
      description = "Ed25519 public keys in PEM. One of them must have signed the envelope.")
  @Nullable Path keys;

  Envelope read(Path file) {
    Envelope envelope = Envelope.read(file);
    return keys == null ? envelope : envelope.requireSigner(Inputs.keyFile(keys));
  }
}
