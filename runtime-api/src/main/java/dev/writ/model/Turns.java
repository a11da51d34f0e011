package dev.writ.model;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.error.WritException;
import dev.writ.internal.Core;
import dev.writ.tool.Component;
import dev.writ.tool.StepContext;
import dev.writ.tool.ToolDescription;
import java.util.List;

/**
 * The two halves of an {@link Agent}'s turn, for a step that runs a loop of its own or another
 * library's. Like the context that it uses, it is valid for one entry into the step, on that
 * thread.
 */
@ImplementedByWrit
public interface Turns {
  /**
   * Turns with these tools and steps, which the step must have been given. Models among them are
   * left out.
   *
   * @throws WritException {@code invalid_use} if one is not the step's
   */
  static Turns of(StepContext context, Component... tools) {
    return Core.get(Core.Agents.class).turns(context, List.of(tools));
  }

  /**
   * The tools as a request describes them: under names that every provider accepts, and taking
   * objects.
   */
  List<ToolDescription> tools();

  /**
   * Calls one of the step's models, and returns its complete reply with the tokens that were
   * charged.
   *
   * @throws WritException as {@link StepContext#call} does; or {@code model_truncated}, {@code
   *     model_refused} or {@code provider_failed} if the reply must not be acted on
   */
  ModelReply ask(Model model, ModelRequest request);

  /**
   * Makes the calls together, and returns a result for each in order. An unknown tool, bad
   * arguments, a denial or a failure is a result that is an error. A call that must wait, or is in
   * doubt, unwinds the step. Of a result over 100,000 bytes the model learns only that it
   * succeeded.
   */
  List<Message> answer(List<RequestedCall> calls);
}
