package dev.writ.core.engine;

import static java.util.Objects.requireNonNull;

import dev.writ.core.gate.AuthorityValue;
import dev.writ.core.gate.Thrown;
import dev.writ.core.state.ArtifactValue;
import dev.writ.core.state.EffectState;
import dev.writ.core.state.Payloads;
import dev.writ.core.state.Report;
import dev.writ.core.state.RunSetup;
import dev.writ.core.state.RunState;
import dev.writ.core.store.HashingStream;
import dev.writ.core.tool.ToolValue;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.flow.Limits;
import dev.writ.json.Json;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonValue;
import dev.writ.policy.Authority;
import dev.writ.run.Reconciliation;
import dev.writ.run.RunId;
import dev.writ.run.Tenant;
import dev.writ.spi.ArtifactStore;
import dev.writ.tool.ToolCall;
import dev.writ.tool.ToolException;
import java.io.InputStream;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;

/** One call as the tool's code sees it, and what that code's result or exception says about it. */
final class ToolCallValue implements ToolCall {
  private final RunSetup run;
  private final EffectState effect;
  private final Authority authority;
  private final ArtifactStore store;
  private final Limits limits;
  private final List<ArtifactValue> artifacts = new CopyOnWriteArrayList<>();

  ToolCallValue(RunState state, EffectState effect, Engine engine) {
    this.run = state.setup();
    this.effect = effect;
    this.authority = new AuthorityValue(run.workspace(), run.policies(state.ceiling()));
    this.store = engine.store().artifacts();
    this.limits = engine.settings().limits();
  }

  <I> Report dispatch(ToolValue<I> tool, Job job) {
    Object result;
    try {
      result = tool.handler().handle(tool.decode(effect.input()), this);
    } catch (ToolException e) {
      return new Report.Failed(e.failure(), e.mayHaveChanged());
    } catch (Throwable e) {
      boolean cutShort = job.wasInterrupted() || Thrown.isTimeout(e);
      if (effect.isWrite() || cutShort || Thrown.isTransport(e)) {
        return new Report.Lost("It threw " + Thrown.describe(e), !cutShort);
      }
      return new Report.Failed(
          new Failure(ErrorCode.TOOL_FAILED, tool.name() + " threw " + Thrown.describe(e)), false);
    }
    try {
      return new Report.Succeeded(
          Payloads.output(
              limits, "The result of " + tool.name(), Json.from(result), tool.signature().output()),
          List.copyOf(artifacts));
    } catch (RuntimeException e) {
      ErrorCode code =
          e instanceof WritException known && known.code().equals(ErrorCode.LIMIT_EXCEEDED)
              ? known.code()
              : ErrorCode.INVALID_OUTPUT;
      return new Report.Failed(
          new Failure(
              code,
              (effect.isWrite() ? "The write happened, and its result is unusable. " : "")
                  + Thrown.describe(e)),
          true);
    }
  }

  <I> Optional<Reconciliation> lookUp(ToolValue<I> tool) throws Exception {
    Optional<Reconciliation> finding =
        requireNonNull(tool.hook()).handle(tool.decode(effect.input()), this);
    return Objects.requireNonNullElse(finding, Optional.empty());
  }

  @Override
  public Tenant tenant() {
    return run.tenant();
  }

  @Override
  public RunId run() {
    return run.id();
  }

  @Override
  public String step() {
    return effect.step();
  }

  @Override
  public String idempotencyKey() {
    return effect.idempotencyKey();
  }

  @Override
  public Authority authority() {
    return authority;
  }

  @Override
  public JsonValue pinned() {
    return run.pins().find(effect.tool()).orElse(JsonNull.NULL);
  }

  @Override
  public int maxResultBytes() {
    return limits.payloadBytes();
  }

  @Override
  public String artifact(String name, InputStream content) {
    HashingStream counted = new HashingStream(content);
    String digest = store.put(run.tenant(), counted);
    if (!digest.equals(counted.digest())) {
      throw new WritException(
          ErrorCode.STORE_CORRUPT,
          "The artifact store gave "
              + digest
              + " for bytes whose digest is "
              + counted.digest()
              + ".");
    }
    artifacts.add(new ArtifactValue(digest, name, counted.size(), step(), List.of()));
    return digest;
  }
}
