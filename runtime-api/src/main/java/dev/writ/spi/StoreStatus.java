package dev.writ.spi;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What a journal keeps about restores and moves. It stores all three parts exactly.
 *
 * @param generation see {@link Store#generation}
 * @param move the random id that the two stores of a move share, or empty
 */
public record StoreStatus(long generation, Phase phase, String move) {
  /** The status of a new store. */
  public static final StoreStatus ORIGINAL = new StoreStatus(0, Phase.ACTIVE, "");

  /** Where a store is in a move. */
  public enum Phase {
    /** It is in use. */
    ACTIVE("active"),
    /** It is being copied, and takes no writes. It can still go back into use. */
    MOVING_OUT("moving_out"),
    /** Another store has taken its place, and it takes no writes. */
    MOVED("moved"),
    /** It is being filled, and no runtime may start on it. */
    MOVING_IN("moving_in");

    private final String code;

    Phase(String code) {
      this.code = code;
    }

    /** The name under which it is stored. */
    public String code() {
      return code;
    }

    /** The phase that is stored under this name. */
    public static Optional<Phase> of(String code) {
      return Stream.of(values()).filter(phase -> phase.code.equals(code)).findAny();
    }
  }

  /**
   * Refuses a write to a store that is moving out or has moved. A journal calls this in each write,
   * so that no status can be set between the check and the commit.
   *
   * @throws WritException {@code store_moved}
   */
  public void admit() {
    if (phase == Phase.MOVING_OUT) {
      throw new WritException(
          ErrorCode.STORE_MOVED,
          "This store is being moved, so nothing was written. Use the new store once the move has ended. If it was cut short, finish it with the same 'writ move' or Admin.moveTo.");
    } else if (phase == Phase.MOVED) {
      throw new WritException(
          ErrorCode.STORE_MOVED,
          "This store has been moved and can only be read, so nothing was written. Use the store that it was moved to. If that is lost, put this one back into use with 'writ mark-restored' or Admin.markRestored.");
    }
  }
}
