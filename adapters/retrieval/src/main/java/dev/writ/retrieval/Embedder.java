package dev.writ.retrieval;

import static java.util.Objects.requireNonNull;

import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.knowledge.Embedding;
import dev.writ.model.EmbeddingTool;
import dev.writ.run.Effect;
import dev.writ.tool.Component;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Invocation;
import dev.writ.tool.Step;
import dev.writ.tool.StepContext;
import dev.writ.tool.Tool;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An embedding model, behind a read tool that turns {@code {texts}} into {@code {vectors}}. Every
 * call goes through the gate. Immutable.
 *
 * <p>A vector has up to 4,096 dimensions, and passages are embedded in batches of 64. The step
 * hands vectors to its search tool, which any flow of the tenant could also call. That can skew the
 * tenant's ranking, but cannot add a passage.
 */
public final class Embedder implements Component {
  private static final String LEXICAL_TOOL = "embeddings.lexical";
  private static final JsonObject TEXTS =
      Settings.list(Settings.WORDS).with("minItems", 1).with("maxItems", 2048);
  private static final JsonObject DIMENSIONS = Settings.whole(1, Embedding.MAX_DIMENSIONS);
  private static final JsonObject OUTPUT =
      Settings.object(Map.of("vectors", Settings.list(Settings.VECTOR)), "vectors");

  static final JsonObject SETTINGS =
      Settings.object(
          Map.of("tool", Settings.WORDS, "model", Settings.WORDS, "dimensions", DIMENSIONS),
          "model",
          "dimensions");

  private final String toolName;
  private final Embedding.Space space;
  private final @Nullable Tool<JsonValue> tool;

  /** A host's own embedding code. It must be thread-safe. */
  @FunctionalInterface
  public interface Code {
    /** One vector for each text, in the same order. */
    List<float[]> embed(List<String> texts) throws Exception;
  }

  /**
   * One tool serves every length, so that any number of lexical embedders can be registered
   * together.
   */
  private static final class Lexical {
    static final Tool<JsonValue> TOOL =
        Tool.of(
                LEXICAL_TOOL,
                EffectKind.READ,
                Settings.object(
                    Map.of("texts", TEXTS, "dimensions", DIMENSIONS), "texts", "dimensions"),
                (input, call) -> {
                  int dimensions = Settings.number(input, "dimensions").orElseThrow();
                  return vectors(
                      Settings.texts(input, "texts").stream()
                          .map(text -> LexicalHash.embed(text, dimensions))
                          .toList());
                })
            .description(
                "Hashes the spelling of texts into vectors. They are lexical, and carry no meaning.")
            .returns(OUTPUT)
            .version(LexicalHash.MODEL);
  }

  private Embedder(String toolName, Embedding.Space space, @Nullable Tool<JsonValue> tool) {
    this.toolName = requireNonNull(toolName, "tool");
    this.space = space;
    this.tool = tool;
  }

  /**
   * The model {@code lexical-hash-1}, which needs no network or key. <b>It is lexical, not
   * semantic</b>: it finds "refunds" for "refnud", and never "money back".
   */
  public static Embedder lexical(int dimensions) {
    return new Embedder(
        LEXICAL_TOOL, new Embedding.Space(LexicalHash.MODEL, dimensions), Lexical.TOOL);
  }

  /**
   * The host's own code, as an {@linkplain EmbeddingTool embedding tool} of that name. Register it
   * if a manifest names the tool.
   */
  public static Embedder of(String tool, String model, int dimensions, Code code) {
    Embedding.Space space = new Embedding.Space(model, dimensions);
    requireNonNull(code, "code");
    return new Embedder(
        tool,
        space,
        EmbeddingTool.of(
                tool, space.toString(), (request, call) -> numbers(tool, code, request.texts()))
            .returns(OUTPUT));
  }

  private static List<List<BigDecimal>> numbers(String tool, Code code, List<String> texts)
      throws Exception {
    List<float[]> vectors = code.embed(texts);
    checkCount(tool, vectors, texts);
    return vectors.stream().map(Vectors::toNumbers).toList();
  }

  private static void checkCount(String tool, List<?> vectors, List<String> texts) {
    if (vectors.size() != texts.size()) {
      throw Contract.broken(
          "The tool %s gave %s vectors for %s texts.", tool, vectors.size(), texts.size());
    }
  }

  /**
   * A tool that is registered apart, such as that of {@code Models.embeddings}. Its version must be
   * the model's id, alone or followed by {@code /} and the dimensions. Otherwise nothing is sent to
   * it.
   */
  public static Embedder tool(String tool, String model, int dimensions) {
    return new Embedder(tool, new Embedding.Space(model, dimensions), null);
  }

  static Embedder read(JsonValue settings) {
    String model = Settings.text(settings, "model").orElseThrow();
    int dimensions = Settings.number(settings, "dimensions").orElseThrow();
    Optional<String> tool = Settings.text(settings, "tool");
    if (tool.isPresent() == model.equals(LexicalHash.MODEL)) {
      throw Settings.invalid(
          "An embedding needs the 'tool' that serves its model, except %s, which takes none.",
          LexicalHash.MODEL);
    }
    return tool.map(name -> tool(name, model, dimensions)).orElseGet(() -> lexical(dimensions));
  }

  private static JsonObject vectors(List<float[]> vectors) {
    return Json.object().with("vectors", vectors.stream().map(Vectors::toJson).toList());
  }

  @Override
  public void addTo(Registry registry) {
    if (tool != null) {
      registry.add(tool);
    }
  }

  Embedding.Space space() {
    return space;
  }

  /** The step, able to call the tool of its own and this one. */
  Step<JsonValue> serving(Step<JsonValue> step, Tool<JsonValue> own) {
    return tool == null ? step.tools(own).calls(toolName) : step.tools(own, tool);
  }

  /** The vectors as the journal has them, so that passing them on stores them no second time. */
  List<JsonValue> embed(List<String> texts, StepContext context) {
    String served = context.version(toolName);
    if (!served.equals(space.model()) && !served.equals(space.toString())) {
      throw Contract.broken(
          "The embedding model should be %s, but the version of the tool %s is '%s'. Correct one of them.",
          space, toolName, served);
    }
    JsonObject input =
        Json.object()
            .with("texts", texts)
            .with("dimensions", toolName.equals(LEXICAL_TOOL) ? space.dimensions() : null);
    Effect effect = context.callAll(List.of(Invocation.of(toolName, input))).get(0);
    Optional<Failure> failure = effect.failure();
    if (failure.isPresent()) {
      throw new WritException(failure.get().code(), failure.get().message());
    } else if (effect.simulated()) {
      return Collections.nCopies(texts.size(), Vectors.toJson(new float[space.dimensions()]));
    }
    List<JsonValue> vectors = Settings.items(effect.output().orElseThrow(), "vectors");
    checkCount(toolName, vectors, texts);
    vectors.forEach(vector -> Vectors.fromJson(space, vector));
    return vectors;
  }
}
