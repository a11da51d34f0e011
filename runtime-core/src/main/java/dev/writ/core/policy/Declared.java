package dev.writ.core.policy;

import dev.writ.core.document.Field;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.util.List;
import java.util.Set;

/**
 * What is known of the names that a policy uses. Each method reports a name that cannot be right.
 * One that follows a path gives the JSON Schema of what is there, which is empty if nothing is
 * known.
 */
public interface Declared {

  /** What comes before an action's tag, where that stands for the tools that have it. */
  String ACTION = "action:";

  default void tool(Field field, String name) {}

  default void action(Field field, String tag) {}

  default void counter(Field field, String name) {}

  /** The trust sets that tools vouch for, which a policy need not declare. */
  default Set<String> vouchedSets() {
    return Set.of();
  }

  /** A path into the run's context. */
  default JsonObject context(Field field, List<JsonValue> keys) {
    return JsonObject.EMPTY;
  }

  /** A path into the run's inputs. */
  default JsonObject inputs(Field field, List<JsonValue> keys) {
    return JsonObject.EMPTY;
  }

  /** A path into the arguments of a tool, or of any of those that a wildcard selects. */
  default JsonObject input(Field field, String tool, List<JsonValue> keys) {
    return JsonObject.EMPTY;
  }

  /** A path into the result of a tool. */
  default JsonObject output(Field field, String tool, List<JsonValue> keys) {
    return JsonObject.EMPTY;
  }
}
