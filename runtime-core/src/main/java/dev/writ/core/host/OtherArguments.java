package dev.writ.core.host;

import dev.writ.core.json.Payloads;
import dev.writ.core.runtime.RunLoop;
import dev.writ.core.state.CallState;
import dev.writ.core.tool.Thrown;
import dev.writ.core.tool.ToolValue;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.JsonValue;
import dev.writ.run.Wait;
import java.util.List;

/**
 * Binds the arguments that an approver gives before the approval is used up. A schema cannot say
 * all that a tool's type refuses, such as the form of a local time or what a constructor checks.
 */
final class OtherArguments {
  private OtherArguments() {}

  /**
   * Gives them as the tool would get them. The id may be the run's. If it does not mean one open
   * approval, the answer itself is refused or is a repeat.
   */
  static JsonValue check(RunLoop loop, String id, JsonValue input) {
    List<CallState> calls =
        loop.locked(
            () ->
                loop.state().waits().open().stream()
                    .filter(wait -> wait.kind().equals(Wait.Kind.APPROVAL))
                    .filter(wait -> wait.id().equals(id) || loop.key().id().value().equals(id))
                    .map(wait -> loop.state().calls().get(wait.about()))
                    .toList());
    ToolValue<?> tool =
        calls.size() == 1 ? loop.locked(loop::catalog).tool(calls.get(0).tool()) : null;
    if (tool == null || tool.signature().isModel()) {
      return input;
    }
    JsonValue given = Payloads.within(loop.engine().settings().limits(), "The arguments", input);
    try {
      // This runs the host's code, so it is not under the run's lock.
      return tool.normalise(tool.asPinned(given));
    } catch (WritException e) {
      Thrown.rethrowHostError(e);
      throw new WritException(
          ErrorCode.INVALID_INPUT,
          loop.masker().mask("The approval stays open. " + e.failure().message()));
    }
  }
}
