package dev.writ.postgres;

import dev.writ.spi.Store;
import dev.writ.testkit.contract.FeedContract;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("interop")
class PostgresFeedTest extends FeedContract {
  @RegisterExtension final Databases database = new Databases();

  @Override
  protected Store open() {
    return database.open();
  }
}
