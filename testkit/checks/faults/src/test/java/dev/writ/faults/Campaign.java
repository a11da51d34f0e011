package dev.writ.faults;

import java.util.Locale;
import java.util.SplittableRandom;

/** How hard the tests try, and where they say what they measured. */
final class Campaign {
  static final long SEED = Long.getLong("writ.seed", 1);
  static final boolean FULL = Boolean.getBoolean("writ.full");

  private Campaign() {}

  /** A count that {@code -Dwrit.NAME} sets, or else the form of the campaign. */
  static int size(String name, int brief, int full) {
    return Integer.getInteger("writ." + name, FULL ? full : brief);
  }

  static SplittableRandom random() {
    return new SplittableRandom(SEED);
  }

  static void report(String format, Object... figures) {
    System.out.println("[seed " + SEED + "] " + String.format(Locale.ROOT, format, figures));
  }
}
