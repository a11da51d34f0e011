package dev.writ.postgres;

import dev.writ.spi.ArtifactStore;
import dev.writ.testkit.contract.ArtifactStoreContract;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("interop")
class PostgresArtifactsTest extends ArtifactStoreContract {
  @RegisterExtension final Databases database = new Databases();

  @Override
  protected ArtifactStore open() {
    return database.open().artifacts();
  }
}
