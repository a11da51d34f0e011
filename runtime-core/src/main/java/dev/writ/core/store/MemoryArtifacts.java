package dev.writ.core.store;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.Tenant;
import dev.writ.spi.ArtifactStore;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** An artifact store on the heap. */
final class MemoryArtifacts implements ArtifactStore {
  private final Map<Key, byte[]> artifacts = new ConcurrentHashMap<>();

  private record Key(Tenant tenant, String digest) {}

  @Override
  public String put(Tenant tenant, InputStream content) {
    try {
      HashingStream hashing = new HashingStream(content);
      byte[] bytes = hashing.readAllBytes();
      String digest = hashing.digest();
      artifacts.put(new Key(tenant, digest), bytes);
      return digest;
    } catch (IOException e) {
      throw new WritException(
          ErrorCode.STORE_FAILED, "Could not read the artifact's bytes: " + e, e);
    }
  }

  @Override
  public InputStream open(Tenant tenant, String digest) {
    byte[] bytes = artifacts.get(new Key(tenant, digest));
    if (bytes == null) {
      throw new WritException(ErrorCode.NOT_FOUND, "There is no artifact " + digest + ".");
    }
    return new ByteArrayInputStream(bytes);
  }
}
