package dev.writ.models;

/**
 * How much a model reasons. Anthropic takes {@code LOW} and above, and Gemini {@code MINIMAL} to
 * {@code HIGH}.
 */
public enum ReasoningEffort {
  NONE,
  MINIMAL,
  LOW,
  MEDIUM,
  HIGH,
  XHIGH,
  MAX
}
