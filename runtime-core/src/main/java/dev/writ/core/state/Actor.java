package dev.writ.core.state;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.JsonObject;

/** Who decided something, and why. */
public record Actor(String name, String reason) {
  private static final int MAX_LENGTH = 4000;

  public Actor {
    if (name.isBlank() || name.length() > MAX_LENGTH || reason.length() > MAX_LENGTH) {
      throw new WritException(
          ErrorCode.INVALID_INPUT,
          "Name the actor who decides. The name and the reason may have "
              + MAX_LENGTH
              + " characters each.");
    }
  }

  public JsonObject addTo(JsonObject data) {
    return data.with("actor", name).with("reason", Fields.unlessEmpty(reason).orElse(null));
  }

  /** Says that this actor did something, as in "Refused by ana: too much". */
  String did(String what) {
    return what + " by " + name + (reason.isEmpty() ? "." : ": " + reason);
  }
}
