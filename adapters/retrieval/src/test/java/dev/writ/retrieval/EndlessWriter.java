package dev.writ.retrieval;

import dev.writ.knowledge.MemoryEntry;
import java.nio.file.Path;
import java.util.List;

/**
 * Writes pairs of entries until it is killed, and prints each write's number once it has returned.
 */
final class EndlessWriter {
  private EndlessWriter() {}

  public static void main(String[] args) {
    LuceneMemory store = LuceneMemory.in(Path.of(args[0]));
    for (int number = Integer.parseInt(args[1]); ; number++) {
      // The long text is replaced each time, so that compactions come often.
      store.put(
          StoreFixture.NOTES,
          "w" + number,
          List.of(
              MemoryEntry.of("k" + number, "word" + number),
              MemoryEntry.of("last", number + " ".repeat(60_000))));
      System.out.println(number);
    }
  }
}
