package dev.writ.retrieval;

import static java.util.Objects.requireNonNull;

import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.knowledge.Embedding;
import dev.writ.tool.Step;
import dev.writ.tool.StepContext;
import dev.writ.tool.Tool;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How matches are ordered: by words, by vectors, or by both. Immutable. */
public final class Ranking {
  static final Map<String, JsonObject> SETTINGS =
      Map.of(
          "ranking",
          Settings.oneOf(List.of("text", "vector", "hybrid")),
          "embedding",
          Embedder.SETTINGS);

  private final boolean byText;
  private final @Nullable Embedder embedder;

  private Ranking(boolean byText, @Nullable Embedder embedder) {
    this.byText = byText;
    this.embedder = embedder;
  }

  /** BM25. This is the default. */
  public static Ranking text() {
    return new Ranking(true, null);
  }

  /**
   * Cosine similarity.
   *
   * <p>Up to 5,000 candidates are all compared, and so are more if a filter makes that quicker.
   * Otherwise the search walks Lucene's HNSW graph, and can miss a neighbour.
   */
  public static Ranking vector(Embedder embedder) {
    return new Ranking(false, requireNonNull(embedder, "embedder"));
  }

  /** Both, joined by reciprocal rank fusion. */
  public static Ranking hybrid(Embedder embedder) {
    return new Ranking(true, requireNonNull(embedder, "embedder"));
  }

  static Ranking read(JsonObject settings) {
    Optional<Embedder> embedder = settings.find("embedding").map(Embedder::read);
    String ranking =
        Settings.text(settings, "ranking").orElse(embedder.isPresent() ? "hybrid" : "text");
    if (ranking.equals("text") == embedder.isPresent()) {
      throw Settings.invalid(
          "The ranking '%s' %s 'embedding'.",
          ranking, embedder.isPresent() ? "takes no" : "needs an");
    }
    return new Ranking(!ranking.equals("vector"), embedder.orElse(null));
  }

  boolean byText() {
    return byText;
  }

  Optional<Embedder> embedder() {
    return Optional.ofNullable(embedder);
  }

  Optional<Embedding.Space> space() {
    return embedder().map(Embedder::space);
  }

  String name() {
    return embedder == null ? "text" : byText ? "hybrid" : "vector";
  }

  /** The step, able to call the tool of its own and any that embeds. */
  Step<JsonValue> serving(Step<JsonValue> step, Tool<JsonValue> own) {
    return embedder == null ? step.tools(own) : embedder.serving(step, own);
  }

  /** The input with its query's {@code vector}, if it needs one. */
  JsonObject withVector(JsonObject input, StepContext context) {
    Optional<String> query = Settings.text(input, "query");
    return embedder == null || query.isEmpty()
        ? input
        : input.with("vector", embedder.embed(List.of(query.get()), context).get(0));
  }

  /** The vector in a tool's input. */
  Optional<Embedding> vectorIn(JsonValue input) {
    return space().map(space -> Vectors.fromJson(space, input.asObject().get("vector")));
  }
}
