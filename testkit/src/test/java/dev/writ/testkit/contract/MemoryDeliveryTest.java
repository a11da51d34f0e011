package dev.writ.testkit.contract;

import dev.writ.spi.Store;

class MemoryDeliveryTest extends DeliveryContract {
  private final Store store = Store.inMemory();

  @Override
  protected Store open() {
    return store;
  }
}
