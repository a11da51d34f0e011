package dev.writ.duckdb;

import dev.writ.spi.Store;
import dev.writ.testkit.contract.MeterContract;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

class DuckDbMeterTest extends MeterContract {
  @TempDir Path folder;

  @Override
  protected Store open() {
    return DuckDbStore.open(folder);
  }
}
