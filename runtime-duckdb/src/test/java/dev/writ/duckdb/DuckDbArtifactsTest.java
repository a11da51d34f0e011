package dev.writ.duckdb;

import dev.writ.spi.ArtifactStore;
import dev.writ.spi.Store;
import dev.writ.testkit.contract.ArtifactStoreContract;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

class DuckDbArtifactsTest extends ArtifactStoreContract {
  @TempDir Path folder;
  private Store store;

  @Override
  protected ArtifactStore open() {
    close();
    store = DuckDbStore.open(folder);
    return store.artifacts();
  }

  @AfterEach
  void close() {
    if (store != null) {
      store.close();
    }
  }
}
