package dev.writ.core.event;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import java.text.Normalizer;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;

/** Who decided something and why, with the roles that the host vouched for. */
public record Actor(String name, String reason, List<String> roles) {
  private static final int MAX_LENGTH = 4000;

  public Actor(String name, String reason) {
    this(name, reason, List.of());
  }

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
    return new Actor(
        cut(mask.apply(name)), cut(mask.apply(reason)), roles.stream().map(mask).toList());
  }

  /** A mask can be longer than the secret that it replaces. */
  private static String cut(String text) {
    return text.length() <= MAX_LENGTH
        ? text
        : text.substring(0, text.offsetByCodePoints(MAX_LENGTH + 1, -1));
  }

  /** The same for every spelling of one person's name, so that nobody counts as two. */
  public static String person(String name) {
    return Normalizer.normalize(name, Normalizer.Form.NFKC)
        .replaceAll("\\p{Cf}", "")
        .strip()
        .toLowerCase(Locale.ROOT);
  }

  /** Says that this actor did something, as in "Refused by ana: too much". */
  public String did(String what) {
    return what + " by " + name + (reason.isEmpty() ? "." : ": " + reason);
  }
}
