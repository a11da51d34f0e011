package dev.writ.duckdb;

import dev.writ.spi.Store;
import dev.writ.testkit.contract.RestoreContract;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

class DuckDbRestoreTest extends RestoreContract {
  @TempDir Path folder;

  @Override
  protected Store open() {
    return DuckDbStore.open(folder);
  }
}
