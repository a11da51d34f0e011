package dev.writ.tool;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.run.RunQuery;
import java.util.Set;

/** One version of a tool, model, Java step or rule that unfinished runs still need. */
@ImplementedByWrit
public interface NeededVersion {
  /** Its name, such as {@code refund}, {@code model:main} or {@code rule:polite}. */
  String name();

  /** Its version, or the empty string if it was given none. */
  String version();

  /** How many runs need it, in all tenants. */
  long runs();

  /** Whether this runtime has code with which those runs can go on. */
  boolean isAvailable();

  /**
   * What to give {@link RunQuery#needing(String)} to find those runs. An additive change leaves
   * several entries for one version.
   */
  Set<String> code();
}
