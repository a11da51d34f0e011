package dev.writ.testkit.contract;

import dev.writ.spi.ArtifactStore;
import dev.writ.spi.Store;

class MemoryArtifactsTest extends ArtifactStoreContract {
  private final Store store = Store.inMemory();

  @Override
  protected ArtifactStore open() {
    return store.artifacts();
  }
}
