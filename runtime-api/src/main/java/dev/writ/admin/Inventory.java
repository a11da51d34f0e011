package dev.writ.admin;

import dev.writ.annotation.ImplementedByWrit;
import java.util.List;
import java.util.SortedMap;

/** How much of a store is encrypted. It holds no content. */
@ImplementedByWrit
public interface Inventory {
  /**
   * The generation of the current data key: 1 at first, one more with each rotation, 0 with none.
   */
  int generation();

  /** Whether the store is encrypted, and no encrypting or rotating is left to finish. */
  boolean isComplete();

  /** How many events there are under each generation. Generation 0 is in the clear. */
  SortedMap<Integer, Long> events();

  /** How many artifacts there are under each generation. Generation 0 is in the clear. */
  SortedMap<Integer, Long> artifacts();

  /** What could not be read, and so is not counted. */
  List<Damage> damage();
}
