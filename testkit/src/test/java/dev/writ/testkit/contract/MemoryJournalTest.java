package dev.writ.testkit.contract;

import dev.writ.spi.Store;

class MemoryJournalTest extends JournalContract {
  private final Store store = Store.inMemory();

  @Override
  protected Store open() {
    return store;
  }
}
