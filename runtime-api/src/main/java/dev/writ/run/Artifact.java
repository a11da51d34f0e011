package dev.writ.run;

import dev.writ.annotation.ImplementedByWrit;
import java.util.List;

/** Bytes that a call stored, and where they came from. Immutable. */
@ImplementedByWrit
public interface Artifact {
  /** The address of the bytes: {@code sha256:} and 64 hexadecimal digits. */
  String digest();

  /** What the tool called it, such as a file's path. */
  String name();

  /** The length in bytes. */
  long size();

  /** The step that stored it. */
  String step();

  /**
   * The digests of up to 32 of the nearest earlier artifacts: of the same step, or else of its
   * ancestors.
   */
  List<String> parents();
}
