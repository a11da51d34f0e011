package dev.writ.models;

/** How the Responses API sums up a model's reasoning. */
public enum ReasoningSummary {
  AUTO,
  CONCISE,
  DETAILED
}
