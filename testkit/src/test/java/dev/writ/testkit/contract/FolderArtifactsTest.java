package dev.writ.testkit.contract;

import dev.writ.spi.ArtifactStore;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

class FolderArtifactsTest extends ArtifactStoreContract {
  @TempDir Path folder;

  @Override
  protected ArtifactStore open() {
    return ArtifactStore.inFolder(folder.resolve("not/there/yet"));
  }
}
