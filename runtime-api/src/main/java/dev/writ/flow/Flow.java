package dev.writ.flow;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.error.WritException;
import dev.writ.internal.Core;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.policy.Contract;
import dev.writ.policy.Policy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * A manifest that has been read or built. Immutable. Reading checks only its syntax; planning or
 * starting it reports every other problem at once, since some depend on the registered tools.
 */
@ImplementedByWrit
public interface Flow {
  /**
   * Reads a YAML or JSON manifest in UTF-8 or, with a byte-order mark, UTF-16. Its folder is the
   * default workspace of its runs.
   *
   * <p>A {@code .json} file must be JSON. In YAML, scalars follow version 1.2, so {@code NO} and
   * {@code on} are text. Where text is expected, an unquoted {@code 1.10} or {@code true} is
   * refused, and an unquoted {@code 007} is refused anywhere. Anchors and aliases work. Merge keys,
   * tags other than {@code !!str}, {@code .inf}, {@code .nan} and a second document are refused.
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

  /**
   * Like {@link #read(Path, Limits)}, from a copy of the file's folder, such as one that has been
   * verified. Neither the manifest nor a sub-flow's file is read from the disk.
   *
   * @param folder the bytes of each file by its path in the folder, with {@code /} between names
   */
  static Flow read(Path file, Limits limits, Map<String, byte[]> folder) {
    return Core.get(Core.Manifests.class).readFlow(file, limits, folder);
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

  /**
   * This flow, naming its agents only by their names, so that it runs the registered ones. A flow
   * that was made from an agent otherwise runs that very agent, or is refused.
   */
  Flow byName();

  /** The manifest as written, with aliases expanded. */
  JsonValue toJson();

  /**
   * This flow with the flows, agents and tool declarations of a pack that its manifest names, or
   * that such a pack does. A name that is declared twice is a compile error, and a pack cannot set
   * policy, models or a budget.
   *
   * @param identity what the plan records about the pack, such as its version and digest
   */
  Flow including(String name, Flow pack, JsonValue identity);

  /** Builds a flow. Methods are named for the manifest's keys. Not thread-safe. */
  @ImplementedByWrit
  interface Builder {
    /** Says what the flow is for. */
    Builder description(String text);

    /** Sets the semantic version, such as {@code 1.2.0}, which a sub-flow must have. */
    Builder version(String version);

    /** Declares an input by its JSON Schema. It is required unless the schema has a default. */
    Builder input(String name, JsonValue schema);

    /** Declares a required input with the {@linkplain Json#schema schema of a Java type}. */
    Builder input(String name, Class<?> type);

    /** Declares a value of the context, which the flow's rules and templates can then read. */
    Builder context(String name, JsonValue schema);

    /** Declares a value of the context for each component of a record. */
    Builder context(Class<? extends Record> type);

    /** Adds grants and rules. */
    Builder policy(Policy policy);

    /** Sets what a run may spend. */
    Builder budget(Budget budget);

    /** Sets how many steps may execute at once. The default is 1. */
    Builder concurrency(int steps);

    /** Declares a key of working memory by its JSON Schema, whose default is its first value. */
    Builder memory(String key, JsonValue schema);

    /**
     * Declares a sub-flow, which steps use as {@code flow:NAME}. It needs a version, and cannot set
     * a budget, concurrency, models, agents or {@code onFailure}: those are the root flow's.
     */
    Builder flow(String name, Flow subFlow);

    /** Binds every step to a contract. */
    default Builder contract(Contract contract) {
      return setting("contract", contract);
    }

    /**
     * Adds rules or verifiers that apply to every step or, by their phase, to the end of the run.
     */
    Builder verify(String... names);

    /**
     * Sets any other top-level key, such as {@code verification} or {@code datasets}, to what a
     * manifest would have there. A mapping or a list is merged with what the key has.
     */
    Builder setting(String key, Object value);

    /** Runs the steps' declared inverses if the run fails. */
    Builder compensateOnFailure();

    /**
     * Adds a step that uses a built-in step, a registered tool or Java step, {@code agent:NAME} or
     * {@code flow:NAME}.
     */
    Builder step(String id, String uses, Consumer<StepBuilder> settings);

    /** Adds a step that uses nothing, whose settings must give it a route. */
    Builder step(String id, Consumer<StepBuilder> settings);

    /** Declares an output: any value, whose strings may hold templates. */
    Builder output(String name, Object value);

    /** The flow. */
    Flow build();
  }

  /** Builds one step of a flow. */
  @ImplementedByWrit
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

    /** Sets the rules or verifiers that check the step. */
    StepBuilder verify(String... names);

    /** Runs the step even if some of its needs were skipped, so that branches can rejoin. */
    StepBuilder joinAny();

    /** Runs the step however its needs ended, as a clean-up must. */
    StepBuilder joinAlways();

    /** Lets the run go on if this step fails. */
    StepBuilder continueOnFailure();

    /**
     * Repeats the step for each item of a list, or of a template that gives one, binding {@code
     * item} and {@code index}. The output is a list. <b>A longer list fails the step.</b>
     */
    StepBuilder foreach(Object items, int maxItems);

    /** Like {@link #foreach}, over every combination: {@code item} has a member for each axis. */
    StepBuilder matrix(Map<String, ?> axes, int maxItems);

    /**
     * Repeats the step while the condition holds, binding {@code previous} and {@code index}. The
     * output is the last pass's. <b>A condition that still holds after {@code max} passes fails the
     * step.</b>
     */
    StepBuilder loop(String condition, int max);

    /** Like {@link #loop(String, int)}, with the first value of {@code previous}. */
    StepBuilder loop(String condition, int max, Object initial);

    /**
     * Chooses among steps by the value of an expression. Each case is that value as text, and each
     * of its steps must need this one.
     */
    StepBuilder route(String on, Map<String, List<String>> cases);

    /** Like {@link #route(String, Map)}, with the steps for any other value. */
    StepBuilder route(String on, Map<String, List<String>> cases, List<String> otherwise);

    /** Allows 2 to 100 attempts in all, with a back-off that grows from a second to a minute. */
    StepBuilder retry(int attempts);

    /** Like {@link #retry(int)}, with the first back-off. One over a minute does not grow. */
    StepBuilder retry(int attempts, Duration backoff);

    /** Like {@link #retry(int)}, with the first and the longest back-off. */
    StepBuilder retry(int attempts, Duration backoff, Duration maxBackoff);

    /**
     * Names the tool, Java step or agent that undoes this step. The templates of its input may also
     * read this step's {@code input} and {@code output}, but not {@code memory}.
     */
    StepBuilder compensate(String uses, Object input);

    /** Writes a key of working memory once the step has succeeded. It may read {@code output}. */
    StepBuilder remember(String key, Object value);
  }
}
