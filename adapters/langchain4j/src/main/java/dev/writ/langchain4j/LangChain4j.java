package dev.writ.langchain4j;

import static java.util.Objects.requireNonNull;

import dev.langchain4j.data.embedding.Embedding;
import dev.langchain4j.data.segment.TextSegment;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.chat.request.ChatRequestParameters;
import dev.langchain4j.model.embedding.EmbeddingModel;
import dev.langchain4j.model.output.Response;
import dev.langchain4j.model.output.TokenUsage;
import dev.langchain4j.service.tool.AiServiceTool;
import dev.langchain4j.service.tool.ToolService;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.JsonValue;
import dev.writ.model.EmbeddingTool;
import dev.writ.model.Model;
import dev.writ.tool.Component;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolCall;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/**
 * Makes Writ's models and tools of LangChain4j's. They keep their own connections and keys, so a
 * policy's rules apply to them and its grants of hosts and secrets do not.
 *
 * <p>A 429, 503, 529 or failed connection is an outage that costs nothing, and the client's {@code
 * Retry-After} is not seen. A redirect, 400 to 405, 413, 415 or 422 is {@code provider_failed}, and
 * so is what LangChain4j calls non-retriable if it has no status. Any other error, and a stream
 * with no finish reason, is a lost reply. A failure names the exception's class, and the log has
 * its message.
 *
 * <p>Requests are rewritten, errors are recognised, and cached tokens and thinking are charged, as
 * for Writ's own providers. Whether a schema is strict is the client's own setting, and a grammar
 * that is too large fails the call. Reasoning goes back to the model as it came.
 *
 * <p>Arguments that LangChain4j cannot bind fail with {@code invalid_input}, and cause no doubt. A
 * tool's memory id is the run's id. Neither that nor its parameters come from an AI Service.
 */
public final class LangChain4j {
  /**
   * The key of the {@link ToolCall} in the {@code InvocationParameters} that a tool's method can
   * take.
   */
  public static final String CALL = "writ.call";

  private LangChain4j() {}

  /**
   * A model served by this one. <b>Build it with {@code maxRetries(0)}</b>: Writ counts a call as
   * one dispatch however often the client sends it.
   */
  public static Model model(String name, ChatModel model) {
    return model(name, Chat.of(model));
  }

  /** Like {@link #model(String, ChatModel)}, and reports the answer's text as progress. */
  public static Model streaming(String name, StreamingChatModel model) {
    return model(name, Chat.of(model));
  }

  /**
   * Like {@link #model(String, ChatModel)}, for a model that takes its output limit in a parameter
   * of its own. OpenAI's {@code maxCompletionTokens} is found without this.
   */
  public static Model model(
      String name, ChatModel model, IntFunction<? extends ChatRequestParameters> limit) {
    return model(name, Chat.of(model), requireNonNull(limit, "limit"));
  }

  private static Model model(String name, Chat chat) {
    return model(name, chat, tokens -> Vendors.limit(chat.defaults(), tokens));
  }

  private static Model model(
      String name, Chat chat, IntFunction<? extends ChatRequestParameters> limit) {
    String id = chat.defaults().modelName();
    return Model.of(name, new ChatModelClient(id == null ? name : id, chat, limit));
  }

  /** An {@linkplain EmbeddingTool embedding tool} served by this model. */
  public static Tool<JsonValue> embeddings(String name, EmbeddingModel model) {
    return EmbeddingTool.of(
        name,
        model.modelName(),
        (request, call) -> {
          Response<List<Embedding>> response =
              Failures.sorted(
                  call,
                  () -> model.embedAll(request.texts().stream().map(TextSegment::from).toList()));
          Optional.ofNullable(response.tokenUsage())
              .map(TokenUsage::inputTokenCount)
              .ifPresent(request::used);
          return response.content().stream().map(Embedding::vectorAsList).toList();
        });
  }

  /** Every {@code @Tool} method of the object, each as a {@code once} write. */
  public static Component tools(Object object) {
    List<Tool<JsonValue>> tools =
        methods(object).map(method -> tool(method, EffectKind.ONCE)).toList();
    return registry -> tools.forEach(registry::add);
  }

  /**
   * The object's {@code @Tool} method that has this tool name.
   *
   * @throws WritException {@code not_found}
   */
  public static Tool<JsonValue> tool(Object object, String name, EffectKind kind) {
    return methods(object)
        .filter(method -> method.name().equals(name))
        .findAny()
        .map(method -> tool(method, kind))
        .orElseThrow(
            () ->
                new WritException(
                    ErrorCode.NOT_FOUND,
                    object.getClass().getName()
                        + " has no tool named "
                        + name
                        + ". It has "
                        + methods(object).map(AiServiceTool::name).toList()
                        + "."));
  }

  /**
   * A tool that was put together in code, or that a {@code ToolProvider} gave.
   *
   * <p>If you build a {@code DefaultToolExecutor} yourself, have it propagate exceptions. Otherwise
   * it hides their type, and a {@code ToolException} counts as any other exception.
   */
  public static Tool<JsonValue> tool(AiServiceTool tool, EffectKind kind) {
    return ImportedTool.of(tool, kind);
  }

  /** Reflection's order can differ from one process to the next, and a request's must not. */
  private static Stream<AiServiceTool> methods(Object object) {
    return ToolService.findTools(object).stream().sorted(Comparator.comparing(AiServiceTool::name));
  }
}
