package dev.writ.core.expr;

import dev.writ.core.document.TextForm;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.util.Optional;

/** What an expression can read. */
public interface Scope {
  /** A scope that has these variables and no steps. */
  static Scope of(JsonObject variables, TextForm form) {
    return new Scope() {
      @Override
      public Optional<JsonValue> variable(String name) {
        return variables.find(name);
      }

      @Override
      public TextForm textForm() {
        return form;
      }
    };
  }

  /** A variable, such as {@code inputs}; empty if there is none of that name. */
  Optional<JsonValue> variable(String name);

  /** The form in which the expression compares text. */
  default TextForm textForm() {
    return TextForm.NFC;
  }

  /** A step's {@code output}, {@code status} or {@code error}; empty if it has none as yet. */
  default Optional<JsonValue> step(String id, Reference.Source part) {
    return Optional.empty();
  }

  /**
   * Whether the value of an argument, or every item of it, is in a trust set. Only a policy has
   * those.
   */
  default boolean trusts(String set, String argument, JsonValue value) {
    return false;
  }
}
