package dev.writ.admin;

import dev.writ.annotation.ImplementedByWrit;
import java.util.List;

/** What reading every run and artifact found. */
@ImplementedByWrit
public interface Checkup {
  /** How many runs were read, damaged ones included and tombstones not. */
  long runs();

  /** How many artifacts were read, damaged ones included. */
  long artifacts();

  /** Everything that is damaged or missing. */
  List<Damage> damage();

  /** Whether nothing is. */
  default boolean isSound() {
    return damage().isEmpty();
  }
}
