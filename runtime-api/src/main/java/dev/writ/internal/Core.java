package dev.writ.internal;

import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.eval.Eval;
import dev.writ.flow.Flow;
import dev.writ.flow.Limits;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.model.Agent;
import dev.writ.model.Model;
import dev.writ.model.ModelClient;
import dev.writ.model.ModelProvider;
import dev.writ.model.Prices;
import dev.writ.model.Turns;
import dev.writ.policy.Contract;
import dev.writ.policy.Policy;
import dev.writ.replay.Envelope;
import dev.writ.spi.ArtifactStore;
import dev.writ.spi.Ed25519;
import dev.writ.spi.Store;
import dev.writ.tool.Component;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Step;
import dev.writ.tool.StepContext;
import dev.writ.tool.StepExecutor;
import dev.writ.tool.Tool;
import dev.writ.tool.Tools;
import dev.writ.verify.Rule;
import java.io.InputStream;
import java.nio.file.Path;
import java.security.PrivateKey;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds the implementations of the API's static factories. Each part loads on first use, so that
 * planning a flow pays for no engine.
 */
public final class Core {
  private static final ClassValue<Object> PARTS =
      new ClassValue<>() {
        @Override
        protected Object computeValue(Class<?> part) {
          return ServiceLoader.load(part, Core.class.getClassLoader())
              .findFirst()
              .orElseThrow(
                  () ->
                      new WritException(
                          ErrorCode.INVALID_USE,
                          "Writ's engine is not on the class path. Depend on dev.writ:writ-runtime-duckdb, or on dev.writ:writ-runtime-core with a store of your own."));
        }
      };

  private Core() {}

  public static <T> T get(Class<T> part) {
    return part.cast(PARTS.get(part));
  }

  /** Behind {@link Json}. */
  public interface Values {
    JsonValue parse(String text);

    JsonValue encode(Object value);

    <T> T decode(JsonValue value, Class<T> type);

    JsonValue schema(Class<?> type);

    String text(byte[] bytes);
  }

  /** Behind {@link Flow} and {@link Policy}. */
  public interface Manifests {
    Flow readFlow(Path file, Limits limits);

    Flow readFlow(Path file, Limits limits, Map<String, byte[]> folder);

    Flow parseFlow(String text, Limits limits);

    Flow.Builder flowBuilder(String name);

    Policy readPolicy(Path file);

    Policy parsePolicy(String text);

    Policy.Builder policyBuilder();

    Contract readContract(Path file);

    Contract parseContract(String text);

    Duration duration(String text);
  }

  /** Behind {@link Store} and {@link ArtifactStore}. */
  public interface Stores {
    Store inMemory();

    ArtifactStore artifactsInFolder(Path folder);
  }

  /** Behind {@link Ed25519}. */
  public interface Keys {
    byte[] sign(String privateKey, byte[] message);

    BiPredicate<byte[], byte[]> verifier(String publicKeys);

    PrivateKey privateKey(String pem);
  }

  /** Behind {@link Agent}, {@link Model}, {@link Prices} and {@link Rule}. */
  public interface Agents {
    Agent agent(String name);

    Turns turns(StepContext context, List<Component> tools);

    Flow.Builder flowOf(Step<?> step);

    Tool<JsonValue> artifactWriter();

    Model model(String name, ModelClient client);

    Model model(String name, ModelProvider provider, JsonValue settings);

    Prices readPrices(Path file);

    Prices parsePrices(String text);

    Rule rule(String id, Rule.Code code);

    Rule expressionRule(String id, String that);

    Rule judge(String id, Model model, String criteria);
  }

  /** Behind {@link Writ}, {@link Tool}, {@link Step} and {@link Envelope}. */
  public interface Runtimes {
    Writ.Builder builder();

    <I> Tool<I> tool(
        String name,
        EffectKind kind,
        Class<I> type,
        @Nullable JsonValue schema,
        Tool.Handler<I, ?> handler);

    <I> Step<I> step(
        String name, Class<I> type, @Nullable JsonValue schema, StepExecutor<I> executor);

    Tools tools(Object target);

    String hashOf(Path dataset);

    Eval eval(Flow flow);

    Envelope readEnvelope(Path file, Limits limits);

    Envelope readEnvelope(InputStream in, Limits limits);
  }
}
