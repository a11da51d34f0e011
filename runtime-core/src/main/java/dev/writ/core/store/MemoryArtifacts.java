package dev.writ.core.store;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.Tenant;
import dev.writ.spi.ArtifactStore;
import dev.writ.spi.StoredArtifact;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** An artifact store on the heap. */
final class MemoryArtifacts implements ArtifactStore {
  private final Map<Key, Kept> artifacts = new ConcurrentHashMap<>();

  private record Key(Tenant tenant, String address) {}

  private record Kept(StoredArtifact listing, Supplier<InputStream> content) {}

  @Override
  public String put(Tenant tenant, InputStream content) {
    HashingStream hashing = new HashingStream(content);
    put(tenant, hashing, hashing::digest);
    return hashing.digest();
  }

  @Override
  public void put(Tenant tenant, InputStream content, Supplier<String> address) {
    try {
      byte[] bytes = content.readAllBytes();
      artifacts.compute(
          new Key(tenant, address.get()),
          (key, before) -> {
            Instant now = Instant.now();
            Instant stored =
                before == null || now.isAfter(before.listing().stored())
                    ? now
                    : before.listing().stored().plusNanos(1);
            return new Kept(
                StoredArtifact.of(tenant, key.address(), bytes.length, stored),
                () -> new ByteArrayInputStream(bytes));
          });
    } catch (IOException e) {
      throw new WritException(
          ErrorCode.STORE_FAILED, "Could not read the artifact's bytes: " + e, e);
    }
  }

  @Override
  public InputStream open(Tenant tenant, String digest) {
    Kept kept = artifacts.get(new Key(tenant, digest));
    if (kept == null) {
      throw new WritException(ErrorCode.NOT_FOUND, "There is no artifact " + digest + ".");
    }
    return kept.content().get();
  }

  @Override
  public void forEach(Consumer<StoredArtifact> visitor) {
    artifacts.values().forEach(kept -> visitor.accept(kept.listing()));
  }

  @Override
  public boolean delete(StoredArtifact listed) {
    Key key = new Key(listed.tenant(), listed.address());
    Kept kept = artifacts.get(key);
    return kept != null
        && kept.listing().stored().equals(listed.stored())
        && artifacts.remove(key, kept);
  }
}
