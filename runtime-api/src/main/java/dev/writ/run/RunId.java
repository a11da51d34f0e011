package dev.writ.run;

import java.util.UUID;

/**
 * Names a run within its tenant. Derive it from what the run is about, such as a ticket's number,
 * and a repeated request finds the same run.
 *
 * @param value 1 to 128 ASCII letters, digits and {@code _ - . @ +}, starting with a letter or
 *     digit
 */
public record RunId(String value) {
  /** Checks the form of the id. */
  public RunId {
    Names.check("run id", value);
  }

  /** The id with that text. */
  public static RunId of(String value) {
    return new RunId(value);
  }

  /** A new, unique id. */
  public static RunId random() {
    return new RunId(UUID.randomUUID().toString());
  }

  @Override
  public String toString() {
    return value;
  }
}
