package dev.writ.spring.ai;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.model.EmbeddingTool;
import dev.writ.model.Model;
import dev.writ.tool.Component;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolCall;
import dev.writ.tool.ToolException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ToolContext;
import org.springframework.ai.embedding.EmbeddingModel;
import org.springframework.ai.embedding.EmbeddingResponse;
import org.springframework.ai.support.ToolCallbacks;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.ai.tool.definition.ToolDefinition;
import org.springframework.ai.tool.execution.ToolExecutionException;
import org.springframework.ai.tool.function.FunctionToolCallback;
import org.springframework.ai.tool.method.MethodToolCallback;
import org.springframework.core.NestedExceptionUtils;

/**
 * Makes Writ's models and tools of Spring AI's. They keep their own connections and keys, so a
 * policy's rules apply to them and its grants of hosts and secrets do not.
 *
 * <p>A 429, 503, 529 or failed connection is an outage that costs nothing, and the client's {@code
 * Retry-After} is not seen. A redirect, 400 to 405, 413, 415 or 422 is {@code provider_failed}, and
 * a finish reason that Writ does not know fails the call too. Any other error, and a stream with no
 * finish reason, is a lost reply.
 *
 * <p>Requests are rewritten, errors are recognised, and cached tokens and thinking are charged, as
 * for Writ's own providers. Writ's limit of a reply replaces the one in the model's options. For
 * Gemini and Anthropic, a schema's references are replaced by their definitions. Reasoning goes
 * back with its signatures, but Spring AI 1.1 can send back only Gemini's.
 *
 * <p>A tool with {@code returnDirect} is refused. Arguments that Spring AI cannot bind fail with
 * {@code invalid_input}, and cause no doubt.
 */
public final class SpringAi {
  /** The key of the {@link ToolCall} in the {@code ToolContext} that a tool can take. */
  public static final String CALL = "writ.call";

  /** The methods that Spring AI's callbacks call to bind arguments. */
  private static final Set<String> BINDING =
      Set.of("extractToolArguments", "buildMethodArguments", "fromJson");

  private SpringAi() {}

  /**
   * A model served by this one, which is never allowed to execute a tool. <b>Turn its retries
   * off</b>: Writ counts a call as one dispatch however often the client sends it.
   */
  public static Model model(String name, ChatModel model) {
    return model(name, model, false);
  }

  /** Like {@link #model}, and streams each reply, whose text it reports as progress. */
  public static Model streaming(String name, ChatModel model) {
    return model(name, model, true);
  }

  private static Model model(String name, ChatModel model, boolean streams) {
    String id = Options.of(model).getModel();
    return Model.of(
        name, new ChatModelClient(id == null ? name : id, model, Vendor.of(model), streams));
  }

  /**
   * An {@linkplain EmbeddingTool embedding tool} served by this model.
   *
   * @param id the model's id, which a run pins. Spring AI does not tell it.
   */
  public static Tool<JsonValue> embeddings(String name, String id, EmbeddingModel model) {
    return EmbeddingTool.of(
        name,
        id,
        (request, call) -> {
          EmbeddingResponse response =
              Failures.sorted(call, () -> model.embedForResponse(request.texts()));
          Optional.ofNullable(response.getMetadata().getUsage().getPromptTokens())
              .ifPresent(request::used);
          return response.getResults().stream().map(result -> numbers(result.getOutput())).toList();
        });
  }

  private static List<Float> numbers(float[] vector) {
    return IntStream.range(0, vector.length).mapToObj(i -> vector[i]).toList();
  }

  /** Every {@code @Tool} method of the object, each as a {@code once} write. */
  public static Component tools(Object object) {
    List<Tool<JsonValue>> tools =
        methods(object).values().stream().map(method -> tool(method, EffectKind.ONCE)).toList();
    return registry -> tools.forEach(registry::add);
  }

  /**
   * The object's {@code @Tool} method that has this tool name.
   *
   * @throws WritException {@code not_found}
   */
  public static Tool<JsonValue> tool(Object object, String name, EffectKind kind) {
    Map<String, ToolCallback> methods = methods(object);
    ToolCallback method = methods.get(name);
    if (method == null) {
      throw new WritException(
          ErrorCode.NOT_FOUND,
          object.getClass().getName()
              + " has no tool named "
              + name
              + ". It has "
              + methods.keySet()
              + ".");
    }
    return tool(method, kind);
  }

  /** Any callback, such as a function's or an MCP server's. */
  public static Tool<JsonValue> tool(ToolCallback callback, EffectKind kind) {
    ToolDefinition definition = callback.getToolDefinition();
    if (callback.getToolMetadata().returnDirect()) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "Tool "
              + definition.name()
              + " has returnDirect, and a tool of Writ's cannot end a conversation. Remove it.");
    }
    return Tool.of(
            definition.name(),
            kind,
            Json.parse(definition.inputSchema()),
            (input, call) -> execute(callback, input, call))
        .description(definition.description());
  }

  private static JsonValue execute(ToolCallback callback, JsonValue input, ToolCall call)
      throws Exception {
    String text;
    try {
      text = Messages.orEmpty(callback.call(input.toString(), new ToolContext(Map.of(CALL, call))));
    } catch (RuntimeException e) {
      if (failedToBind(callback, e)) {
        throw ToolException.notApplied(
                "The arguments do not fit the tool. "
                    + NestedExceptionUtils.getMostSpecificCause(e).getMessage())
            .withCode(ErrorCode.INVALID_INPUT);
      }
      // What the method threw says whether the outcome is known.
      throw e instanceof ToolExecutionException && e.getCause() instanceof Exception thrown
          ? thrown
          : e;
    }
    try {
      return Json.parse(text);
    } catch (WritException notJson) {
      return Json.from(text);
    }
  }

  /**
   * Spring AI throws the same types before, in and after a tool's code. Only the stack shows that
   * the callback was still binding its arguments. Whatever is not recognised leaves the outcome
   * unknown.
   */
  private static boolean failedToBind(ToolCallback callback, RuntimeException e) {
    if (!(callback instanceof MethodToolCallback || callback instanceof FunctionToolCallback)) {
      return false;
    }
    StackTraceElement[] stack = e.getStackTrace();
    // From the outside in, because the tool's own code may use a callback too.
    for (int i = stack.length - 1; i > 0; i--) {
      if (stack[i].getClassName().equals(callback.getClass().getName())) {
        return BINDING.contains(stack[i - 1].getMethodName());
      }
    }
    return false;
  }

  /** Reflection's order can differ from one process to the next, and a request's must not. */
  private static Map<String, ToolCallback> methods(Object object) {
    Map<String, ToolCallback> byName = new TreeMap<>();
    for (ToolCallback method : ToolCallbacks.from(object)) {
      byName.put(method.getToolDefinition().name(), method);
    }
    return byName;
  }
}
