package dev.writ.models;

/** The names that servers of Chat Completions have for the output limit. */
public enum MaxTokensField {
  MAX_TOKENS,
  MAX_COMPLETION_TOKENS
}
