package dev.writ;

import static java.util.Objects.requireNonNull;

import dev.writ.flow.Budget;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.policy.Contract;
import dev.writ.policy.Policy;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What an observed run is judged by, besides the host's ceiling. Immutable: each setting returns a
 * copy. A run keeps what it began with, so an agent gains nothing by editing its contract.
 */
public final class ObserveRequest {
  private final JsonObject settings;
  private final JsonObject context;
  private final @Nullable Path workspace;
  private final boolean shadow;

  private ObserveRequest(
      JsonObject settings, JsonObject context, @Nullable Path workspace, boolean shadow) {
    this.context = context;
    this.settings = settings;
    this.workspace = workspace;
    this.shadow = shadow;
  }

  /** A request with no rules. The name stands where a run has that of its flow. */
  public static ObserveRequest named(String name) {
    return new ObserveRequest(
        Json.object().with("name", requireNonNull(name, "name")), JsonObject.EMPTY, null, false);
  }

  /** Sets the rules. Grants are not applied, since only a tool's own code knows what it touches. */
  public ObserveRequest policy(Policy policy) {
    return with("policy", policy.toJson());
  }

  /**
   * Sets the limits. Each call counts as one of {@code toolCalls}, and the host {@linkplain
   * Observation#spent reports} the rest.
   */
  public ObserveRequest budget(Budget budget) {
    return with("budget", budget.limits());
  }

  /** Sets the task's contract. Without one, a high-risk call gets a reminder and nothing more. */
  public ObserveRequest contract(Contract contract) {
    return with("contract", contract.toJson());
  }

  /**
   * Sets what a manifest would have under {@code verification}. It applies when the run is
   * finished, and its rules can call nothing.
   */
  public ObserveRequest verification(Object section) {
    return with("verification", section);
  }

  private ObserveRequest with(String key, Object value) {
    return new ObserveRequest(settings.with(key, value), context, workspace, shadow);
  }

  /** What has been set, by the keys of a manifest. */
  public JsonObject settings() {
    return settings;
  }

  /** Sets the context, as {@link RunRequest#context(Object)} does. */
  public ObserveRequest context(Object named) {
    return new ObserveRequest(
        settings, RunRequest.named("context values", named), workspace, shadow);
  }

  /** The context. */
  public JsonObject context() {
    return context;
  }

  /** Sets the folder that a contract's scope is relative to. */
  public ObserveRequest workspace(Path folder) {
    return new ObserveRequest(settings, context, folder.toAbsolutePath().normalize(), shadow);
  }

  /** The workspace, if one was set. */
  public Optional<Path> workspace() {
    return Optional.ofNullable(workspace);
  }

  /** Has the contract only record what it would have decided. */
  public ObserveRequest shadowGuard() {
    return new ObserveRequest(settings, context, workspace, true);
  }

  /** Whether the contract is shadowed. */
  public boolean shadowsGuard() {
    return shadow;
  }
}
