package dev.writ.core.crypt;

import dev.writ.core.store.HashingStream;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.internal.Digests;
import dev.writ.run.Tenant;
import dev.writ.spi.ArtifactStore;
import dev.writ.spi.Store;
import dev.writ.spi.StoredArtifact;
import java.io.InputStream;
import java.time.Instant;
import java.util.HexFormat;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Encrypts artifacts, and keeps each under its encrypted digest. Without the key, such an address
 * confirms no guess and shows no two tenants to hold the same bytes. With it, a listing needs no
 * reading.
 */
record SealedArtifacts(Store raw, Keys keys) implements ArtifactStore {
  static final String SEALED = "sealed:";

  private static final String CLEAR = "sha256:";
  private static final String BYTES = "artifacts";
  private static final String NAMES = "addresses";

  @Override
  public String put(Tenant tenant, InputStream content) {
    keys.checkCurrent(raw.journal());
    HashingStream plain = new HashingStream(content);
    Supplier<String> address = () -> address(keys.current(), tenant, plain.digest());
    byte[] key = keys.keyFor(keys.current(), tenant, BYTES);
    raw.artifacts()
        .put(tenant, Chunks.sealing(plain, Header.fresh(keys.current()), key, address), address);
    keys.checkCurrent(raw.journal()); // A rotation may have passed it by.
    return plain.digest();
  }

  @Override
  public InputStream open(Tenant tenant, String digest) {
    if (!Digests.PATTERN.matcher(digest).matches()) {
      throw new WritException(
          ErrorCode.NOT_FOUND,
          "There is no such artifact. A digest is 'sha256:' and 64 lower-case hexadecimal digits.");
    }
    for (int generation = keys.current(); generation >= keys.oldest(); generation--) {
      try {
        return open(generation, tenant, digest);
      } catch (WritException e) {
        if (!e.code().equals(ErrorCode.NOT_FOUND)) {
          throw e;
        }
      }
    }
    keys.checkCurrent(raw.journal());
    throw new WritException(ErrorCode.NOT_FOUND, "There is no artifact " + digest + ".");
  }

  InputStream open(int generation, Tenant tenant, String digest) {
    String address = address(generation, tenant, digest);
    InputStream stored = raw.artifacts().open(tenant, address);
    return generation == 0
        ? stored
        : Chunks.opening(stored, keys.keyFor(generation, tenant, BYTES), address, digest);
  }

  /** What cannot be named is listed as it is stored, so that it can be reported and collected. */
  @Override
  public void forEach(Consumer<StoredArtifact> visitor) {
    keys.checkCurrent(raw.journal());
    raw.artifacts().forEach(stored -> visitor.accept(opened(stored)));
  }

  private StoredArtifact opened(StoredArtifact stored) {
    long size = Chunks.plainSize(stored.size());
    return identify(stored)
        .filter(name -> name.generation() > 0)
        .map(name -> StoredArtifact.of(stored.tenant(), name.digest(), size, stored.stored()))
        .orElse(stored);
  }

  /** Only the copy that was listed has the listed time. */
  @Override
  public boolean delete(StoredArtifact listed) {
    for (int generation = keys.current();
        generation > 0 && Digests.PATTERN.matcher(listed.address()).matches();
        generation--) {
      String address = address(generation, listed.tenant(), listed.address());
      if (raw.artifacts()
          .delete(StoredArtifact.of(listed.tenant(), address, listed.size(), listed.stored()))) {
        return true;
      }
    }
    return raw.artifacts().delete(listed);
  }

  @Override
  public void sweep(Instant idleSince) {
    raw.artifacts().sweep(idleSince);
  }

  record Name(int generation, String digest) {}

  Optional<Name> identify(StoredArtifact stored) {
    if (!stored.address().startsWith(SEALED)) {
      return Optional.of(new Name(0, stored.address()));
    }
    byte[] wrapped = HexFormat.of().parseHex(stored.address().substring(SEALED.length()));
    for (int generation = keys.current(); generation > 0; generation--) {
      Optional<byte[]> digest =
          Primitives.unwrap(keys.keyFor(generation, stored.tenant(), NAMES), wrapped);
      if (digest.isPresent()) {
        return Optional.of(new Name(generation, CLEAR + HexFormat.of().formatHex(digest.get())));
      }
    }
    return Optional.empty();
  }

  private String address(int generation, Tenant tenant, String digest) {
    if (generation == 0) {
      return digest;
    }
    byte[] hash = HexFormat.of().parseHex(digest.substring(CLEAR.length()));
    return SEALED
        + HexFormat.of().formatHex(Primitives.wrap(keys.keyFor(generation, tenant, NAMES), hash));
  }
}
