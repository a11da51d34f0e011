package dev.writ.langchain4j;

import dev.langchain4j.agent.tool.ReturnBehavior;
import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.exception.ToolArgumentsException;
import dev.langchain4j.exception.ToolExecutionException;
import dev.langchain4j.invocation.InvocationContext;
import dev.langchain4j.invocation.InvocationParameters;
import dev.langchain4j.service.tool.AiServiceTool;
import dev.langchain4j.service.tool.DefaultToolExecutor;
import dev.langchain4j.service.tool.ToolExecutionResult;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolCall;
import dev.writ.tool.ToolException;
import java.util.Arrays;

/** A LangChain4j tool behind the gate. */
final class ImportedTool implements Tool.Handler<JsonValue, JsonValue> {
  private final AiServiceTool tool;

  private ImportedTool(AiServiceTool tool) {
    this.tool = tool;
  }

  static Tool<JsonValue> of(AiServiceTool tool, EffectKind kind) {
    if (tool.returnBehavior() != null && tool.returnBehavior() != ReturnBehavior.TO_LLM) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "Tool "
              + tool.name()
              + " has a returnBehavior, and a tool of Writ's cannot end a conversation. Set that on the tool that GovernedChatModel.tools() gives instead.");
    }
    return Tool.of(
            tool.name(),
            kind,
            Specifications.input(tool.toolSpecification()),
            new ImportedTool(tool))
        .description(Messages.orEmpty(tool.toolSpecification().description()));
  }

  @Override
  public JsonValue handle(JsonValue input, ToolCall call) throws Exception {
    ToolExecutionRequest request =
        ToolExecutionRequest.builder()
            .id(call.idempotencyKey())
            .name(tool.name())
            .arguments(input.toString())
            .build();
    InvocationContext context =
        InvocationContext.builder()
            .chatMemoryId(call.run().value())
            .invocationParameters(InvocationParameters.from(LangChain4j.CALL, call))
            .build();
    ToolExecutionResult result;
    try {
      result = tool.toolExecutor().executeWithContext(request, context);
    } catch (ToolArgumentsException e) {
      throw unbound(e);
    } catch (ToolExecutionException e) {
      // What the method threw says whether the outcome is known.
      throw e.getCause() instanceof Exception thrown ? thrown : e;
    } catch (RuntimeException e) {
      throw failedToBind(e) ? unbound(e) : e;
    }
    String text = Messages.orEmpty(result.resultText());
    if (result.isError() && tool.toolExecutor() instanceof DefaultToolExecutor) {
      // This executor makes an error result of whatever the method threw, so the text is not meant
      // for a model, and the outcome is unknown.
      throw new ToolExecutionException(text);
    } else if (result.isError()) {
      throw ToolException.failed(text);
    }
    try {
      return result.result() instanceof String ? Json.from(text) : Json.parse(text);
    } catch (WritException notJson) {
      return Json.from(text);
    }
  }

  /**
   * Unless it is built to wrap them, LangChain4j's executor lets errors of binding escape as they
   * are. Only their stack shows that the method was not entered.
   */
  private boolean failedToBind(RuntimeException e) {
    return tool.toolExecutor().getClass() == DefaultToolExecutor.class
        && Arrays.stream(e.getStackTrace())
            .anyMatch(
                frame ->
                    frame.getClassName().equals(DefaultToolExecutor.class.getName())
                        && frame.getMethodName().equals("prepareArguments"));
  }

  /** The message is about the model's own arguments, which it can correct. */
  private static ToolException unbound(RuntimeException e) {
    return ToolException.notApplied(String.valueOf(e.getMessage()))
        .withCode(ErrorCode.INVALID_INPUT);
  }
}
