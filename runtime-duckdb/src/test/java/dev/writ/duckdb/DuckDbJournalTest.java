package dev.writ.duckdb;

import dev.writ.spi.Store;
import dev.writ.testkit.contract.JournalContract;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

class DuckDbJournalTest extends JournalContract {
  @TempDir Path folder;

  @Override
  protected Store open() {
    return DuckDbStore.open(folder);
  }
}
