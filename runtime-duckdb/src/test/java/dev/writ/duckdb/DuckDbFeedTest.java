package dev.writ.duckdb;

import dev.writ.spi.Store;
import dev.writ.testkit.contract.FeedContract;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

class DuckDbFeedTest extends FeedContract {
  @TempDir Path folder;

  @Override
  protected Store open() {
    return DuckDbStore.open(folder);
  }
}
