package dev.writ.core.plan;

import dev.writ.core.document.Document;
import dev.writ.core.document.Field;
import dev.writ.core.json.JsonValues;
import dev.writ.core.json.Schema;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/** Checks the context that a host gives a run against what the run's flows declare. */
public final class RunContext {
  static final String KEY = "context";

  /**
   * Each value is indexed at every commit, so a context names a customer and does not describe one.
   */
  private static final int MAX_VALUES = 64;

  private static final int MAX_BYTES = 64 * 1024;

  private RunContext() {}

  /**
   * The schemas that the flow and its sub-flows declare. Of two for one name, the root's is shown.
   */
  static Map<String, JsonValue> declaredBy(PlanValue plan) {
    Map<String, JsonValue> schemas = new TreeMap<>();
    plan.allFlows().forEach(flow -> ownOf(flow).forEach(schemas::putIfAbsent));
    return Collections.unmodifiableMap(schemas);
  }

  private static Map<String, JsonValue> ownOf(PlanValue flow) {
    return JsonValues.section(flow.manifest(), KEY).members();
  }

  /** The context with the default of each declared value that was left out. Nothing is checked. */
  public static JsonObject withDefaults(PlanValue plan, JsonObject given) {
    return PlanValue.withDefaults(declaredBy(plan), given);
  }

  /**
   * The context with its defaults. It may have values that no flow declares, for tools and the
   * ceiling to read.
   *
   * @throws WritException {@code invalid_input} or {@code limit_exceeded}, with every problem
   */
  public static JsonObject bind(PlanValue plan, JsonObject given) {
    if (given.members().size() > MAX_VALUES || given.byteSize() > MAX_BYTES) {
      throw new WritException(
          ErrorCode.LIMIT_EXCEEDED,
          "A run's context may have %s values and %s bytes. Keep ids there, and pass the rest as inputs."
              .formatted(MAX_VALUES, MAX_BYTES));
    }
    JsonObject bound = withDefaults(plan, given);
    return Document.of("context of '" + plan.name() + "'", bound)
        .check(
            ErrorCode.INVALID_INPUT,
            context -> {
              context.members().keySet().forEach(name -> Compiler.identifier(context.key(name)));
              plan.allFlows()
                  .forEach(
                      flow -> ownOf(flow).forEach((name, schema) -> check(context, name, schema)));
              return bound;
            });
  }

  private static void check(Field context, String name, JsonValue schema) {
    Field value = context.at(name);
    if (context.has(name)) {
      value.report("Does not fit its schema: ", Schema.trusted(schema).check(value.value()));
    } else {
      value.report("This value is required. Give it with RunRequest.context or --context.");
    }
  }
}
