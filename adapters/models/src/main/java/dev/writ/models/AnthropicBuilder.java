package dev.writ.models;

import dev.writ.json.JsonObject;
import dev.writ.model.Model;
import dev.writ.policy.Secret;
import java.util.List;

/**
 * The settings of a model behind Anthropic's Messages API.
 *
 * <p>{@code temperature}, {@code topP} and {@code topK} are refused from the API version
 * 2026-10-21, and {@code temperature} and {@code topK} also while the model thinks. An agent whose
 * {@code maxOutputTokens} is above 21,333 needs {@code stream}.
 */
public final class AnthropicBuilder extends ModelBuilder<AnthropicBuilder> {
  AnthropicBuilder(JsonObject settings) {
    super(settings);
  }

  @Override
  AnthropicBuilder with(String name, Object value) {
    return new AnthropicBuilder(settings.with(name, value));
  }

  @Override
  public Model build(String name) {
    return Models.anthropic(name, settings);
  }

  /** Whether the model thinks before it answers. */
  public enum Thinking {
    ADAPTIVE,
    DISABLED
  }

  /** How long a prompt stays cached. */
  public enum PromptCache {
    FIVE_MINUTES,
    ONE_HOUR
  }

  /** Whether the model thinks. */
  public AnthropicBuilder thinking(Thinking value) {
    return with("thinking", word(value));
  }

  /**
   * For older models, in place of {@link #thinking}: at least 1,024 tokens, and fewer than the
   * agent's {@code maxOutputTokens}.
   */
  public AnthropicBuilder thinkingBudget(int value) {
    return with("thinkingBudget", value);
  }

  /** Samples from that many of the likeliest tokens. */
  public AnthropicBuilder topK(int value) {
    return with("topK", value);
  }

  /** Texts at which the reply ends. */
  public AnthropicBuilder stop(String... texts) {
    return with("stop", List.of(texts));
  }

  /** Whether one reply may hold several calls. */
  public AnthropicBuilder parallelToolCalls(boolean on) {
    return with("parallelToolCalls", on);
  }

  /** Caches the conversation so far. A manifest writes {@code 5m} or {@code 1h}. */
  public AnthropicBuilder promptCache(PromptCache value) {
    return with("promptCache", value == PromptCache.ONE_HOUR ? "1h" : "5m");
  }

  /** By default it is {@code 2023-06-01}. */
  public AnthropicBuilder apiVersion(String value) {
    return with("apiVersion", value);
  }

  /** The names of the betas to turn on. */
  public AnthropicBuilder betas(String... texts) {
    return with("betas", List.of(texts));
  }

  /** A bearer token, in place of the key. */
  public AnthropicBuilder token(Secret reference) {
    return with("token", reference);
  }
}
