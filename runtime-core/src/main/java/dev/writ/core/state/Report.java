package dev.writ.core.state;

import dev.writ.error.Failure;
import dev.writ.json.JsonValue;
import java.util.List;

/**
 * What a dispatch came back with. A charge holds only what the tool named in place of its
 * reservation.
 */
public sealed interface Report {
  /** It succeeded. The artifacts do not know their parents yet. */
  record Succeeded(JsonValue output, List<ArtifactValue> artifacts, Charge charge)
      implements Report {}

  /** It failed, and that is known. A model gets {@code told} as the message. */
  record Failed(Failure failure, String told, boolean mayHaveChanged, Charge charge)
      implements Report {}

  /**
   * The host lacks something, such as memory or a secret. That blocks the run, and fails nothing.
   */
  record Blocked(Failure failure, boolean mayHaveChanged, Charge charge) implements Report {}

  /** Its outcome is unknown. Unless it has ended, it may yet take effect. */
  record Lost(String reason, boolean ended, Charge charge) implements Report {}
}
