package dev.writ.policy;

import dev.writ.annotation.ImplementedByWrit;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * The grants of one run, for a tool that reaches files, commands or the like. They come in layers:
 * the manifest, the ceiling that the run started under, and the host's ceiling now.
 */
@ImplementedByWrit
public interface Authority {
  /** The absolute folder that relative paths start from, if the run has one. */
  Optional<Path> workspace();

  /**
   * Every entry of this kind in any layer, as written, the manifest's first. <b>Being listed is not
   * being allowed.</b>
   */
  List<String> entries(Grant grant);

  /** Whether every layer has an entry of this kind that covers what the tool is about to use. */
  boolean allows(Grant grant, Predicate<String> covers);

  /** Whether every layer grants a secret. A layer that lists no variable grants them all. */
  boolean allows(Secret secret);

  /** A dataset that the manifest declares. */
  Optional<Dataset> dataset(String id);

  /** Whether every layer has turned a switch on. */
  default boolean allows(Grant on) {
    return allows(on, entry -> true);
  }
}
