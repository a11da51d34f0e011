package dev.writ.run;

import dev.writ.annotation.ImplementedByWrit;

/**
 * One value of a call that was checked against a trust set, and where it came from. Its {@code
 * toString} says all of that in a sentence or two. <b>The value is outside text</b>. Immutable.
 */
@ImplementedByWrit
public interface Trace {

  /** What was checked, such as {@code input.to} or {@code links(input.body)}. */
  String argument();

  /** The value as JSON text, cut short if it is long. */
  String value();

  /** The name of the set. */
  String set();

  /** Whether the value was in the set. */
  boolean trusted();

  /**
   * The source that vouched for it or, if none did, where it first appears, such as {@code the
   * result of mail.read, call 4}. It starts with {@code nowhere} if the run has read no such value.
   */
  String origin();
}
