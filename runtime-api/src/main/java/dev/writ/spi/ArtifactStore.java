package dev.writ.spi;

import dev.writ.error.WritException;
import dev.writ.internal.Core;
import dev.writ.run.Tenant;
import java.io.InputStream;
import java.nio.file.Path;

/**
 * The artifact SPI: bytes by their SHA-256, apart for each tenant. Who produced them, and from
 * what, is in the journal. Every method is safe to call from any thread.
 */
public interface ArtifactStore {
  /** Keeps artifacts as files under the folder, which is created when the first one is stored. */
  static ArtifactStore inFolder(Path folder) {
    return Core.get(Core.Stores.class).artifactsInFolder(folder);
  }

  /**
   * Stores the rest of the stream, without closing it. The bytes are durable on return, and a
   * reader sees all of them or none. Storing the same bytes again mends a damaged copy.
   *
   * @return {@code sha256:} and the 64 lower-case hexadecimal digits of their hash
   * @throws WritException {@code store_failed}
   */
  String put(Tenant tenant, InputStream content);

  /**
   * Opens an artifact. The caller closes the stream.
   *
   * @throws WritException {@code not_found}; or {@code store_corrupt}, here or from the stream
   *     before it reports its end, if the bytes no longer have that digest
   */
  InputStream open(Tenant tenant, String digest);
}
