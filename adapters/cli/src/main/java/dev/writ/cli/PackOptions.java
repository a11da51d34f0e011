package dev.writ.cli;

import dev.writ.flow.Flow;
import dev.writ.json.JsonObject;
import dev.writ.packs.Packs;
import dev.writ.policy.Policy;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Shared by the commands that read a manifest, and with it the packs that it names. */
final class PackOptions {
  @Option(
      names = "--locked",
      description = "Refuse packs that differ from the manifest's lock file, and do not write it.")
  boolean locked;

  @Option(
      names = "--offline",
      description = "Fetch no pack: each must be in the lock file and the cache.")
  boolean offline;

  @Option(
      names = "--trust-packs",
      paramLabel = "FILE",
      description = "Ed25519 public keys in PEM. One of them must have signed each pack.")
  @Nullable Path keys;

  @Option(
      names = "--pack-cache",
      paramLabel = "FOLDER",
      description = "Where fetched packs are kept. Default: .writ/packs beside the manifest.")
  @Nullable Path cache;

  /** Changes no file. A ceiling's network grants limit where packs come from. */
  Flow read(Path manifest, @Nullable Path ceiling) {
    return read(manifest, ceiling, false);
  }

  /**
   * @param keep whether to bring the lock file and the cache up to date
   */
  Flow read(Path manifest, @Nullable Path ceiling, boolean keep) {
    Flow plain = Flow.read(manifest);
    if (!locked
        && keys == null
        && !(plain.toJson() instanceof JsonObject fields && fields.find("packs").isPresent())) {
      return plain;
    }
    Packs.Builder packs =
        Packs.builder()
            .cache(cache == null ? manifest.toAbsolutePath().resolveSibling(".writ/packs") : cache);
    packs = keep ? packs : packs.readOnly();
    packs = locked ? packs.locked() : packs;
    packs = offline ? packs.offline() : packs;
    packs = keys == null ? packs : packs.trust(Inputs.keyFile(keys));
    return (ceiling == null ? packs : packs.policy(Policy.read(ceiling))).build().read(manifest);
  }
}
