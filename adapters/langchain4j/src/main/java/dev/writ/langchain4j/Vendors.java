package dev.writ.langchain4j;

import dev.langchain4j.model.ModelProvider;
import dev.langchain4j.model.chat.request.ChatRequestParameters;
import dev.langchain4j.model.output.TokenUsage;
import dev.writ.error.ErrorCode;
import dev.writ.model.PortableRequests;
import dev.writ.model.Usage;
import dev.writ.tool.ToolException;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What only a provider's own module of LangChain4j knows. The host brings those modules, so their
 * members are found by name.
 */
final class Vendors {
  /** By the name of LangChain4j's constant, since a host's release may lack some of them. */
  private static final Map<String, String> TELEMETRY_NAMES =
      Map.ofEntries(
          Map.entry("ANTHROPIC", "anthropic"),
          Map.entry("AMAZON_BEDROCK", "aws.bedrock"),
          Map.entry("AZURE_OPEN_AI", "azure.ai.openai"),
          Map.entry("COHERE", "cohere"),
          Map.entry("GOOGLE_AI_GEMINI", "gcp.gemini"),
          Map.entry("GOOGLE_GENAI", "gcp.gen_ai"),
          Map.entry("GOOGLE_VERTEX_AI_ANTHROPIC", "gcp.vertex_ai"),
          Map.entry("GOOGLE_VERTEX_AI_GEMINI", "gcp.vertex_ai"),
          Map.entry("MISTRAL_AI", "mistral_ai"),
          Map.entry("OLLAMA", "ollama"),
          Map.entry("OPEN_AI", "openai"),
          Map.entry("WATSONX", "ibm.watsonx.ai"));

  private Vendors() {}

  static Optional<String> telemetryName(ModelProvider provider) {
    return Optional.ofNullable(TELEMETRY_NAMES.get(provider.name()));
  }

  static boolean isGemini(ModelProvider provider) {
    return provider.name().endsWith("GEMINI") || provider.name().equals("GOOGLE_GENAI");
  }

  /**
   * Anthropic and Bedrock count cached tokens beside the input, and OpenAI and Gemini inside it.
   * Gemini's thinking is in neither the input nor the output.
   */
  static Usage usage(TokenUsage usage) {
    long readBeside = count(usage, "cacheReadInputTokens");
    long writtenBeside =
        count(usage, "cacheCreationInputTokens") + count(usage, "cacheWriteInputTokens");
    return Usage.of(
            orZero(usage.inputTokenCount()) + readBeside + writtenBeside,
            orZero(usage.outputTokenCount()))
        .cached(
            readBeside
                + count(usage, "inputTokensDetails", "cachedTokens")
                + count(usage, "cachedContentTokenCount"))
        .cacheWrites(writtenBeside + count(usage, "inputTokensDetails", "cacheWriteTokens"))
        .reasoning(count(usage, "outputTokensDetails", "reasoningTokens"))
        .atLeast(orZero(usage.totalTokenCount()));
  }

  /** Parameters with only the output limit, under the name that the model takes. */
  static ChatRequestParameters limit(ChatRequestParameters defaults, int tokens) {
    String own = "maxCompletionTokens";
    if (method(defaults, own).isEmpty()
        || (count(defaults, own) == 0
            && !PortableRequests.isOpenAiReasoningModel(String.valueOf(defaults.modelName())))) {
      return ChatRequestParameters.builder().maxOutputTokens(tokens).build();
    }
    return call(defaults, "builder")
        .flatMap(builder -> call(builder, own, tokens))
        .flatMap(builder -> call(builder, "build"))
        .map(ChatRequestParameters.class::cast)
        .orElseThrow(
            () ->
                ToolException.notApplied(
                        "The model's parameters have no builder for its output limit. Give LangChain4j.model a function that sets it.")
                    .withCode(ErrorCode.INVALID_USE));
  }

  private static long count(Object owner, String... getters) {
    Optional<Object> value = Optional.of(owner);
    for (String getter : getters) {
      value = value.flatMap(object -> call(object, getter));
    }
    return value.orElse(null) instanceof Number number ? number.longValue() : 0;
  }

  private static long orZero(@Nullable Integer count) {
    return count == null ? 0 : count;
  }

  /** Empty if there is no such method, or it returns null. */
  private static Optional<Object> call(Object owner, String name, Object... arguments) {
    Optional<Method> method = method(owner, name, arguments);
    try {
      return method.isEmpty()
          ? Optional.empty()
          : Optional.ofNullable(method.get().invoke(owner, arguments));
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Cannot call " + method.orElseThrow(), e);
    }
  }

  private static Optional<Method> method(Object owner, String name, Object... arguments) {
    try {
      Class<?>[] types = Stream.of(arguments).map(Object::getClass).toArray(Class<?>[]::new);
      return Optional.of(owner.getClass().getMethod(name, types));
    } catch (NoSuchMethodException e) {
      return Optional.empty();
    }
  }
}
