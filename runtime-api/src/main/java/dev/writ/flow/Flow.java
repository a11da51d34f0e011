package dev.writ.flow;

import dev.writ.error.WritException;
import dev.writ.internal.Core;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.policy.Policy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Consumer;

/**
 * A manifest that has been read or built. Immutable. Reading checks only its syntax; planning or
 * starting it reports every other problem at once, since some depend on the registered tools.
 */
public interface Flow {
  /**
   * Reads a YAML or JSON manifest in UTF-8 or, with a byte-order mark, UTF-16. Its folder is the
   * default workspace of its runs.
   *
   * @throws WritException {@code invalid_manifest}, {@code limit_exceeded} or {@code not_found}
   */
  static Flow read(Path file) {
    return read(file, Limits.defaults());
  }

  /** Like {@link #read(Path)}, under other limits. */
  static Flow read(Path file, Limits limits) {
    return Core.get(Core.Manifests.class).readFlow(file, limits);
  }

  /** Like {@link #read(Path)}, from text. The flow has no default workspace. */
  static Flow parse(String text) {
    return parse(text, Limits.defaults());
  }

  /** Like {@link #parse(String)}, under other limits. */
  static Flow parse(String text, Limits limits) {
    return Core.get(Core.Manifests.class).parseFlow(text, limits);
  }

  /** Builds in Java what a manifest says in YAML. Both give the same plan and digest. */
  static Builder builder(String name) {
    return Core.get(Core.Manifests.class).flowBuilder(name);
  }

  /** The manifest as written, with aliases expanded. */
  JsonValue toJson();

  /** Builds a flow. Methods are named for the manifest's keys. Not thread-safe. */
  interface Builder {
    /** Says what the flow is for. */
    Builder description(String text);

    /** Declares an input by its JSON Schema. It is required unless the schema has a default. */
    Builder input(String name, JsonValue schema);

    /** Declares a required input with the {@linkplain Json#schema schema of a Java type}. */
    Builder input(String name, Class<?> type);

    /** Adds grants and rules. */
    Builder policy(Policy policy);

    /** Sets what a run may spend. */
    Builder budget(Budget budget);

    /** Sets how many steps may execute at once. The default is 1. */
    Builder concurrency(int steps);

    /** Adds a step that uses {@code value}, {@code assert}, or a registered tool or Java step. */
    Builder step(String id, String uses, Consumer<StepBuilder> settings);

    /** Declares an output: any value, whose strings may hold templates. */
    Builder output(String name, Object value);

    /** The flow. */
    Flow build();
  }

  /** Builds one step of a flow. */
  interface StepBuilder {
    /** Adds steps that must succeed first. A step can read only its ancestors. */
    StepBuilder needs(String... steps);

    /** Sets the whole input: any value, whose strings may hold templates. */
    StepBuilder with(Object input);

    /** Sets one member of the input. */
    StepBuilder with(String name, Object value);

    /** Skips the step, and those that need it, unless the expression is true. */
    StepBuilder when(String expression);

    /** Bounds the time that the step executes without a break. Waiting does not count. */
    StepBuilder timeout(Duration timeout);

    /** Fails the step unless its output fits this JSON Schema. */
    StepBuilder output(JsonValue schema);
  }
}
