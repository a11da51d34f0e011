package dev.writ.duckdb;

import dev.writ.spi.Store;
import dev.writ.testkit.contract.DeliveryContract;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

class DuckDbDeliveryTest extends DeliveryContract {
  @TempDir Path folder;

  @Override
  protected Store open() {
    return DuckDbStore.open(folder);
  }
}
