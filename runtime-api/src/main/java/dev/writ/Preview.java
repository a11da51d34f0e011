package dev.writ;

import dev.writ.annotation.ImplementedByWrit;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** What a {@link Derivation} would do, and why. Making one has no effect. Immutable. */
@ImplementedByWrit
public interface Preview {
  /** One item for each step, in order, and one for each thing that blocks the derivation. */
  List<Item> items();

  /**
   * Whether deriving would be refused. There is no way to force it.
   *
   * <p>These things block a derivation:
   *
   * <ul>
   *   <li>The source, or a compensation of it, has not finished. Wait, or cancel it.
   *   <li>A write is in doubt. Reconcile it, or fork.
   *   <li>A step that applied a {@code once} or {@code keyed} write is changed, renamed, skipped or
   *       gone. Restore it, compensate first, or fork.
   *   <li>A step's compensation stopped halfway. Compensate again, or fork.
   *   <li>A reused step's artifact is missing or damaged. Restore it, or name that step in {@link
   *       Derivation#from}.
   *   <li>A tool is not registered, or differs from the plan's. Register it, or repair.
   *   <li>The source is a compensation. Compensate the original again.
   *   <li>Nothing is left to retry or to compensate.
   * </ul>
   */
  default boolean isBlocked() {
    return items().stream().anyMatch(item -> item.action() == Action.BLOCK);
  }

  /** What happens to a step. */
  enum Action {
    /** Its recorded output is taken as it is. */
    REUSE,
    /** It is executed, if the run gets that far. */
    EXECUTE,
    /** Its inverse is executed. */
    COMPENSATE,
    /** Nothing is done. */
    SKIP,
    /** It prevents the derivation. */
    BLOCK;

    /** The name on the command line. */
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** A decision about a step, or about the source as a whole. */
  @ImplementedByWrit
  interface Item {
    /** The step's path. */
    Optional<String> step();

    /** What happens. */
    Action action();

    /** Why. */
    String reason();
  }
}
