package dev.writ.spi;

import dev.writ.error.WritException;
import dev.writ.internal.Core;
import dev.writ.run.Tenant;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Instant;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * The artifact SPI: bytes by their SHA-256, apart for each tenant. Who produced them, and from
 * what, is in the journal. Every method is safe to call from any thread.
 *
 * <p>Running flows takes the two abstract methods. The others serve encryption, collection and
 * backup.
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
   * Stores encrypted bytes as the other {@code put} does, but under an address of the caller's.
   *
   * @param address asked once the stream has ended: {@code sealed:} and 80 lower-case hexadecimal
   *     digits
   * @throws WritException {@code store_failed}
   */
  default void put(Tenant tenant, InputStream content, Supplier<String> address) {
    throw Unsupported.by(this, "put under an address");
  }

  /**
   * Opens an artifact. The caller closes the stream. Bytes under a {@code sealed:} address come
   * back unchecked.
   *
   * @throws WritException {@code not_found}; or {@code store_corrupt}, here or from the stream
   *     before it reports its end, if the bytes no longer have that digest
   */
  InputStream open(Tenant tenant, String digest);

  /**
   * Visits the artifacts of every tenant, in any order. The visitor may call this store. An
   * artifact that is put or deleted meanwhile may or may not be visited.
   */
  default void forEach(Consumer<StoredArtifact> visitor) {
    throw Unsupported.by(this, "forEach");
  }

  /**
   * Deletes an artifact, unless its time shows that it was put again since it was listed. A put
   * that races with this must never lose its bytes.
   *
   * @return whether it was deleted
   */
  default boolean delete(StoredArtifact listed) {
    throw Unsupported.by(this, "delete");
  }

  /**
   * Removes what unfinished puts have left, if nothing has been added to it since that time. A put
   * that was merely slow then fails. The default suits a store whose puts leave nothing.
   */
  default void sweep(Instant idleSince) {}
}
