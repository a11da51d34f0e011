package dev.writ.core.state;

import dev.writ.json.JsonObject;

/** How much of a step rests on a simulated result, from least to most. */
enum Taint {
  NONE(""),
  /** Its input or output does. That spreads to the steps that read it. */
  VALUE("value"),
  /** Whether it ran at all does. That spreads to every step that needs it. */
  BRANCH("branch");

  private final String name;

  Taint(String name) {
    this.name = name;
  }

  static Taint of(JsonObject data) {
    String name = Fields.text(data, "simulated");
    return name.isEmpty() ? NONE : name.equals(VALUE.name) ? VALUE : BRANCH;
  }

  JsonObject mark(JsonObject data) {
    return this == NONE ? data : data.with("simulated", name);
  }

  Taint and(Taint other) {
    return compareTo(other) >= 0 ? this : other;
  }
}
