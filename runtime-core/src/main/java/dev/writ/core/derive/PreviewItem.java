package dev.writ.core.derive;

import dev.writ.Preview;
import dev.writ.core.state.StepState;
import java.util.Optional;

/**
 * One line of a preview.
 *
 * @param path the empty string for the source as a whole
 */
public record PreviewItem(String path, Preview.Action action, String reason)
    implements Preview.Item {
  public static PreviewItem block(String path, String reason) {
    return new PreviewItem(path, Preview.Action.BLOCK, reason);
  }

  static PreviewItem execute(StepState step, String reason) {
    return new PreviewItem(step.id(), Preview.Action.EXECUTE, reason);
  }

  @Override
  public Optional<String> step() {
    return path.isEmpty() ? Optional.empty() : Optional.of(path);
  }

  @Override
  public String toString() {
    return (path.isEmpty() ? "" : "Step " + path + ": ") + reason;
  }
}
