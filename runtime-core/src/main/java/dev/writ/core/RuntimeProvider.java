package dev.writ.core;

import dev.writ.Writ;
import dev.writ.core.envelope.EnvelopeFile;
import dev.writ.core.eval.EvalValue;
import dev.writ.core.host.WritBuilder;
import dev.writ.core.replay.EnvelopeValue;
import dev.writ.core.store.DatasetValue;
import dev.writ.core.tool.MethodTools;
import dev.writ.core.tool.StepValue;
import dev.writ.core.tool.ToolValue;
import dev.writ.eval.Eval;
import dev.writ.flow.Flow;
import dev.writ.flow.Limits;
import dev.writ.internal.Core;
import dev.writ.json.JsonValue;
import dev.writ.replay.Envelope;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Step;
import dev.writ.tool.StepExecutor;
import dev.writ.tool.Tool;
import dev.writ.tool.Tools;
import java.io.InputStream;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Implements the factories of {@link Writ}, {@link Tool}, {@link Step} and {@link Envelope}. */
public final class RuntimeProvider implements Core.Runtimes {
  /** For the service loader. */
  public RuntimeProvider() {}

  @Override
  public Writ.Builder builder() {
    return new WritBuilder();
  }

  @Override
  public <I> Tool<I> tool(
      String name,
      EffectKind kind,
      Class<I> type,
      @Nullable JsonValue schema,
      Tool.Handler<I, ?> handler) {
    return ToolValue.of(name, kind, type, schema, handler);
  }

  @Override
  public <I> Step<I> step(
      String name, Class<I> type, @Nullable JsonValue schema, StepExecutor<I> executor) {
    return StepValue.of(name, type, schema, executor);
  }

  @Override
  public Tools tools(Object target) {
    return MethodTools.of(target);
  }

  @Override
  public String hashOf(Path dataset) {
    return DatasetValue.hashOf(dataset);
  }

  @Override
  public Eval eval(Flow flow) {
    return new EvalValue(flow);
  }

  @Override
  public Envelope readEnvelope(Path file, Limits limits) {
    return new EnvelopeValue(EnvelopeFile.read(file, limits), limits);
  }

  @Override
  public Envelope readEnvelope(InputStream in, Limits limits) {
    return new EnvelopeValue(EnvelopeFile.read("envelope", in, limits), limits);
  }
}
