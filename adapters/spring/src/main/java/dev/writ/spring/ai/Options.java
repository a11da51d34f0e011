package dev.writ.spring.ai;

import dev.writ.error.ErrorCode;
import dev.writ.model.ModelRequest;
import dev.writ.tool.ToolException;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.ai.model.tool.StructuredOutputChatOptions;
import org.springframework.ai.model.tool.ToolCallingChatOptions;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * All that differs between the two generations of Spring AI. In 1.1 a model merges a prompt's
 * options with its own and executes tools itself. In 2 it takes them as they are, and the chat
 * client executes tools.
 */
final class Options {
  private static final @Nullable Method SET_EXECUTION =
      ClassUtils.getMethodIfAvailable(
          ToolCallingChatOptions.class, "setInternalToolExecutionEnabled", Boolean.class);

  private Options() {}

  @SuppressWarnings({"deprecation", "removal"}) // Only this name is in both.
  static ChatOptions of(ChatModel model) {
    return model.getDefaultOptions();
  }

  static boolean takesSchema(ChatModel model) {
    return SET_EXECUTION == null && of(model) instanceof StructuredOutputChatOptions;
  }

  /** Options under which the model is told of these tools, and executes none. */
  static ChatOptions forRequest(ChatModel model, ModelRequest request, List<ToolCallback> tools) {
    if (SET_EXECUTION != null) {
      ChatOptions options =
          ToolCallingChatOptions.builder()
              .toolCallbacks(tools)
              .maxTokens(request.maxOutputTokens())
              .build();
      ReflectionUtils.invokeMethod(SET_EXECUTION, options, false);
      return options;
    }
    ChatOptions.Builder<?> builder = of(model).mutate().maxTokens(request.maxOutputTokens());
    if (builder instanceof ToolCallingChatOptions.Builder<?> calling) {
      calling.toolCallbacks(tools);
    } else if (!tools.isEmpty()) {
      throw ToolException.notApplied("This model's options have no place for tools.")
          .withCode(ErrorCode.PROVIDER_FAILED);
    }
    if (builder instanceof StructuredOutputChatOptions.Builder<?> structured
        && request.output().isPresent()) {
      structured.outputSchema(request.output().get().toString());
    }
    return builder.build();
  }

  /** Whether a model that gets these options is expected to execute the calls of its own reply. */
  static boolean leaveToolsToTheModel(@Nullable ChatOptions options) {
    return SET_EXECUTION != null
        && !Boolean.FALSE.equals(formerly(options, "getInternalToolExecutionEnabled"));
  }

  /** Whether they name tools that Spring would look up among its beans. */
  static boolean nameTools(@Nullable ChatOptions options) {
    return formerly(options, "getToolNames") instanceof Set<?> names && !names.isEmpty();
  }

  private static @Nullable Object formerly(@Nullable ChatOptions options, String getter) {
    Method method = ClassUtils.getMethodIfAvailable(ToolCallingChatOptions.class, getter);
    return method != null && options instanceof ToolCallingChatOptions
        ? ReflectionUtils.invokeMethod(method, options)
        : null;
  }
}
