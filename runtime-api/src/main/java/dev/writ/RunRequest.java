package dev.writ;

import static java.util.Objects.requireNonNull;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.model.Agent;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunMode;
import dev.writ.run.RunStatus;
import dev.writ.tool.Step;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Everything that starts a run. Immutable: each setting returns a copy. */
public final class RunRequest {
  private final Flow flow;
  private final RunId id;
  private final JsonObject inputs;
  private final JsonObject context;
  private final RunMode mode;
  private final @Nullable Path workspace;
  private final boolean deprecated;
  private final boolean shadow;

  private RunRequest(
      Flow flow,
      RunId id,
      JsonObject inputs,
      JsonObject context,
      RunMode mode,
      @Nullable Path workspace,
      boolean deprecated,
      boolean shadow) {
    this.shadow = shadow;
    this.flow = requireNonNull(flow, "flow");
    this.id = requireNonNull(id, "id");
    this.inputs = inputs;
    this.context = context;
    this.mode = requireNonNull(mode, "mode");
    this.workspace = workspace;
    this.deprecated = deprecated;
  }

  /** A live run with no inputs. */
  public static RunRequest of(Flow flow, RunId id) {
    return new RunRequest(
        flow, id, JsonObject.EMPTY, JsonObject.EMPTY, RunMode.LIVE, null, false, false);
  }

  /** A live run of an agent alone. */
  public static RunRequest of(Agent agent, RunId id, Object prompt) {
    return of(agent.flow().build(), id).inputs(Map.of("prompt", prompt));
  }

  /** A live run of a Java step alone. */
  public static RunRequest of(Step<?> step, RunId id, Object input) {
    return of(step.flow().build(), id).inputs(Map.of("input", input));
  }

  /** Sets the input {@code messages} to the conversation of a run that succeeded. */
  public RunRequest continuing(Run earlier) {
    if (earlier.status() != RunStatus.SUCCEEDED || earlier.conversation().items().isEmpty()) {
      throw new WritException(
          ErrorCode.INVALID_INPUT,
          "Run "
              + earlier.id()
              + " has no finished conversation to continue. Its status is "
              + earlier.status()
              + ".");
    }
    return inputs(inputs.with("messages", earlier.conversation()));
  }

  /** The flow to run. */
  public Flow flow() {
    return flow;
  }

  /** The same request for another flow. */
  public RunRequest flow(Flow other) {
    return new RunRequest(other, id, inputs, context, mode, workspace, deprecated, shadow);
  }

  /** The run's id. */
  public RunId id() {
    return id;
  }

  /** Sets the inputs from a map, a record or a JSON object. */
  public RunRequest inputs(Object named) {
    return new RunRequest(
        flow, id, named("inputs", named), context, mode, workspace, deprecated, shadow);
  }

  static JsonObject named(String what, Object named) {
    JsonValue value = Json.from(named);
    if (!(value instanceof JsonObject object)) {
      throw new WritException(
          ErrorCode.INVALID_INPUT,
          "A run's " + what + " have names: pass a map or a record. Found " + value.type() + ".");
    }
    return object;
  }

  /** The inputs. */
  public JsonObject inputs() {
    return inputs;
  }

  /**
   * Sets the context from a map, a record or a JSON object: what the host knows of whom the run
   * serves. Tools, rules and templates read it, no model can set it, and runs can be found by it.
   * It may have 64 values and 64 KiB, and is stored with the run and exported in its envelope.
   */
  public RunRequest context(Object named) {
    return new RunRequest(
        flow, id, inputs, named("context values", named), mode, workspace, deprecated, shadow);
  }

  /** The context. */
  public JsonObject context() {
    return context;
  }

  /** Sets the mode. {@code PLAN} and {@code OBSERVE} are refused, because they execute no flow. */
  public RunRequest mode(RunMode runMode) {
    if (runMode == RunMode.PLAN) {
      throw new WritException(
          ErrorCode.INVALID_USE, "Planning starts no run. Call Writ.plan(flow).");
    } else if (runMode == RunMode.OBSERVE) {
      throw new WritException(
          ErrorCode.INVALID_USE, "Observing executes no flow. Call Runs.observe.");
    }
    return new RunRequest(flow, id, inputs, context, runMode, workspace, deprecated, shadow);
  }

  /** The mode. */
  public RunMode mode() {
    return mode;
  }

  /** Sets the folder that relative paths start from, in place of the manifest's own folder. */
  public RunRequest workspace(Path folder) {
    return new RunRequest(
        flow, id, inputs, context, mode, folder.toAbsolutePath().normalize(), deprecated, shadow);
  }

  /**
   * Lets the run use a flow or a dataset that is deprecated. The run records this, and those
   * derived from it inherit it.
   */
  public RunRequest allowDeprecated() {
    return new RunRequest(flow, id, inputs, context, mode, workspace, true, shadow);
  }

  /** Whether deprecated flows and datasets are allowed. */
  public boolean allowsDeprecated() {
    return deprecated;
  }

  /**
   * Has contracts only record what they would have decided. The run, and any that is derived from
   * it, is then not certifiable.
   */
  public RunRequest shadowGuard() {
    return new RunRequest(flow, id, inputs, context, mode, workspace, deprecated, true);
  }

  /** Whether contracts are shadowed. */
  public boolean shadowsGuard() {
    return shadow;
  }

  /** The workspace, if one was set. */
  public Optional<Path> workspace() {
    return Optional.ofNullable(workspace);
  }
}
