package dev.writ.core.event;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import java.util.function.UnaryOperator;

/** Who decided something, and why. */
public record Actor(String name, String reason) {
  private static final int MAX_LENGTH = 4000;

  public Actor {
    if (name.isBlank() || name.length() > MAX_LENGTH || reason.length() > MAX_LENGTH) {
      throw new WritException(
          ErrorCode.INVALID_INPUT,
          "Name the actor who decides. The name and the reason may have %s characters each."
              .formatted(MAX_LENGTH));
    }
  }

  /** The same actor, without the secrets that were pasted into the name or the reason. */
  public Actor masked(UnaryOperator<String> mask) {
    return new Actor(cut(mask.apply(name)), cut(mask.apply(reason)));
  }

  /** A mask can be longer than the secret that it replaces. */
  private static String cut(String text) {
    return text.length() <= MAX_LENGTH
        ? text
        : text.substring(0, text.offsetByCodePoints(MAX_LENGTH + 1, -1));
  }

  /** Says that this actor did something, as in "Refused by ana: too much". */
  public String did(String what) {
    return what + " by " + name + (reason.isEmpty() ? "." : ": " + reason);
  }
}
