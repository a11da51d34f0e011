package dev.writ.models;

/**
 * The names that servers of Chat Completions have for the output limit.
 *
 * <p>The default is {@code max_completion_tokens} at OpenAI and Azure and for OpenAI's reasoning
 * models. Elsewhere it is {@code max_tokens}, since Ollama knows no other.
 */
public enum MaxTokensField {
  MAX_TOKENS,
  MAX_COMPLETION_TOKENS
}
