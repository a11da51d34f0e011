package dev.writ.core.store;

import dev.writ.internal.Core;
import dev.writ.spi.ArtifactStore;
import dev.writ.spi.Journal;
import dev.writ.spi.Store;
import java.nio.file.Path;

/** Implements the factories of {@link Store} and {@link ArtifactStore}. */
public final class StoreProvider implements Core.Stores {
  /** For the service loader. */
  public StoreProvider() {}

  @Override
  public Store inMemory() {
    return new MemoryStore(new MemoryJournal(), new MemoryArtifacts());
  }

  @Override
  public ArtifactStore artifactsInFolder(Path folder) {
    return new FileArtifacts(folder.toAbsolutePath());
  }

  private record MemoryStore(Journal journal, ArtifactStore artifacts) implements Store {
    @Override
    public void close() {}
  }
}
