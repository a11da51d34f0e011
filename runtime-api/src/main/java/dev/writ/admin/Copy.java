package dev.writ.admin;

import dev.writ.annotation.ImplementedByWrit;
import java.util.List;

/** What went into a copy of a store. */
@ImplementedByWrit
public interface Copy {
  /** How many runs, tombstones included. */
  long runs();

  /** How many artifacts. */
  long artifacts();

  /** What could not be read, and so is <b>not in the copy</b>. */
  List<Damage> damage();
}
