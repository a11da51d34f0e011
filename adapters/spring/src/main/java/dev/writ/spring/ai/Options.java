package dev.writ.spring.ai;

import dev.writ.error.ErrorCode;
import dev.writ.json.JsonValue;
import dev.writ.model.PortableRequests;
import dev.writ.tool.ToolException;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Optional;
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
  static ChatOptions forRequest(
      ChatModel model, int limit, List<ToolCallback> tools, Optional<JsonValue> output) {
    ChatOptions defaults = of(model);
    boolean ownLimit = takesMaxCompletionTokens(defaults);
    if (SET_EXECUTION != null) {
      ToolCallingChatOptions options = ToolCallingChatOptions.builder().maxTokens(limit).build();
      if (ownLimit && Vendor.get(defaults, "copy") instanceof ToolCallingChatOptions copy) {
        options = copy;
        set(copy, "setMaxCompletionTokens", Integer.class, limit);
      }
      set(options, "setToolCallbacks", List.class, tools);
      ReflectionUtils.invokeMethod(SET_EXECUTION, options, false);
      return options;
    }
    ChatOptions.Builder<?> builder = defaults.mutate();
    if (ownLimit) {
      set(builder.maxTokens(null), "maxCompletionTokens", Integer.class, limit);
    } else {
      builder.maxTokens(limit);
    }
    if (builder instanceof ToolCallingChatOptions.Builder<?> calling) {
      calling.toolCallbacks(tools);
    } else if (!tools.isEmpty()) {
      throw ToolException.notApplied("This model's options have no place for tools.")
          .withCode(ErrorCode.PROVIDER_FAILED);
    }
    if (builder instanceof StructuredOutputChatOptions.Builder<?> structured
        && output.isPresent()) {
      structured.outputSchema(output.get().toString());
    }
    return builder.build();
  }

  /**
   * OpenAI's reasoning models refuse {@code maxTokens}, and Spring AI ignores it beside the other.
   */
  private static boolean takesMaxCompletionTokens(ChatOptions options) {
    String getter = "getMaxCompletionTokens";
    return ClassUtils.hasMethod(options.getClass(), getter)
        && (Vendor.get(options, getter) != null
            || PortableRequests.isOpenAiReasoningModel(String.valueOf(options.getModel())));
  }

  private static void set(Object owner, String setter, Class<?> type, Object value) {
    Method method = ClassUtils.getMethod(owner.getClass(), setter, type);
    ReflectionUtils.makeAccessible(method);
    ReflectionUtils.invokeMethod(method, owner, value);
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
