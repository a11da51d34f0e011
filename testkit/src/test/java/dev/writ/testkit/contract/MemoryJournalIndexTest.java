package dev.writ.testkit.contract;

import dev.writ.spi.Store;

class MemoryJournalIndexTest extends JournalIndexContract {
  private final Store store = Store.inMemory();

  @Override
  protected Store open() {
    return store;
  }
}
