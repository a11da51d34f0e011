package dev.writ.spi;

import dev.writ.run.Tenant;
import java.time.Instant;

/** An artifact as a store lists it. Immutable, and equal to one with the same parts. */
public sealed interface StoredArtifact permits StoredArtifactValue {
  /** An artifact of these parts. */
  static StoredArtifact of(Tenant tenant, String address, long size, Instant stored) {
    return new StoredArtifactValue(tenant, address, size, stored);
  }

  /** Its owner. */
  Tenant tenant();

  /** What {@link ArtifactStore#open} takes: its digest, unless it is encrypted. */
  String address();

  /** Its length in bytes. */
  long size();

  /** When it was last put, by the system's clock. */
  Instant stored();
}
