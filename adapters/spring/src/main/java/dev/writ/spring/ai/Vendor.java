package dev.writ.spring.ai;

import static java.util.Objects.requireNonNullElse;

import dev.writ.json.JsonValue;
import dev.writ.model.PortableRequests;
import dev.writ.model.Usage;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.util.ReflectionUtils;

/**
 * The provider behind one of Spring AI's models. The host brings each provider's module, so this
 * goes by the module's package, and finds its members by name.
 *
 * @param module the part of that package after {@code org.springframework.ai}, or empty
 */
record Vendor(String module) {
  private static final Pattern MODULE = Pattern.compile("org\\.springframework\\.ai\\.(\\w+)\\.");

  private static final Map<String, String> TELEMETRY_NAMES =
      Map.of(
          "anthropic", "anthropic",
          "azure", "azure.ai.openai",
          "bedrock", "aws.bedrock",
          "deepseek", "deepseek",
          "google", "gcp.gen_ai",
          "mistralai", "mistral_ai",
          "ollama", "ollama",
          "openai", "openai",
          "openaisdk", "openai",
          "vertexai", "gcp.vertex_ai");

  /** The options show the provider even if the host has wrapped the model. */
  static Vendor of(ChatModel model) {
    Matcher module = MODULE.matcher(Options.of(model).getClass().getName());
    return new Vendor(module.lookingAt() ? module.group(1) : "");
  }

  Optional<String> telemetryName() {
    return Optional.ofNullable(TELEMETRY_NAMES.get(module));
  }

  boolean isGemini() {
    return module.equals("google") || module.equals("vertexai");
  }

  /** Spring AI refuses a schema with definitions for Gemini, and drops them for Anthropic. */
  JsonValue schema(JsonValue schema) {
    return PortableRequests.schema(
        isGemini() || module.equals("anthropic") ? References.inline(schema) : schema);
  }

  /**
   * Anthropic and Bedrock count cached tokens beside the input, and the others inside it. Gemini's
   * thinking is in neither the input nor the output.
   */
  static Usage usage(org.springframework.ai.chat.metadata.Usage usage) {
    Object own = usage.getNativeUsage();
    long readBeside = count(own, "cacheReadInputTokens");
    long writtenBeside =
        count(own, "cacheCreationInputTokens") + count(own, "cacheWriteInputTokens");
    return Usage.of(
            requireNonNullElse(usage.getPromptTokens(), 0) + readBeside + writtenBeside,
            requireNonNullElse(usage.getCompletionTokens(), 0))
        .cached(Math.max(readBeside, count(usage, "getCacheReadInputTokens")))
        .cacheWrites(Math.max(writtenBeside, count(usage, "getCacheWriteInputTokens")))
        .atLeast(requireNonNullElse(usage.getTotalTokens(), 0));
  }

  private static long count(@Nullable Object owner, String getter) {
    Object value = get(owner, getter);
    Object present = value instanceof Optional<?> optional ? optional.orElse(null) : value;
    return present instanceof Number number ? number.longValue() : 0;
  }

  /** What a method with no arguments returns, or null if there is no such method. */
  static @Nullable Object get(@Nullable Object owner, String getter) {
    Method method = owner == null ? null : ReflectionUtils.findMethod(owner.getClass(), getter);
    return method != null && method.trySetAccessible()
        ? ReflectionUtils.invokeMethod(method, owner)
        : null;
  }
}
