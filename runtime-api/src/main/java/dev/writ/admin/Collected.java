package dev.writ.admin;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.spi.StoredArtifact;
import java.util.List;

/** What a collection deleted, or would. */
@ImplementedByWrit
public interface Collected {
  /** The artifacts. */
  List<StoredArtifact> artifacts();

  /** The runs that could not be read. All of their tenants' artifacts were kept. */
  List<Damage> damage();

  /** The artifacts' size in all. */
  default long bytes() {
    return artifacts().stream().mapToLong(StoredArtifact::size).sum();
  }
}
