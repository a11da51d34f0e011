package dev.writ.models;

/** How much one of OpenAI's models writes. */
public enum Verbosity {
  LOW,
  MEDIUM,
  HIGH
}
