package dev.writ.core.policy;

import dev.writ.core.document.Field;
import dev.writ.core.expr.Reference;
import dev.writ.json.JsonValue;
import java.util.List;

/**
 * What a manifest knows of the names that its policy uses. Each method reports a name that cannot
 * be right. A ceiling serves many flows, so it can know none of them.
 */
public interface Declared {

  default void tool(Field field, String name) {}

  default void counter(Field field, String name) {}

  /** A path that starts with {@code context}. */
  default void context(Field field, Reference path) {}

  /** A path into the arguments of a tool, which must lead to a number if that is said. */
  default void input(Field field, String tool, List<JsonValue> keys, boolean number) {}

  /** A path into the result of a tool. */
  default void output(Field field, String tool, List<JsonValue> keys) {}
}
