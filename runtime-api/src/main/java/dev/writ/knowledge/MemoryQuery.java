package dev.writ.knowledge;

import static java.util.Objects.requireNonNull;

import dev.writ.json.JsonObject;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A search of a namespace: by text, by vector, by both, or with neither for the newest entries.
 * Immutable: each setting returns a copy.
 */
public final class MemoryQuery {
  /** The most entries that a search may ask for. */
  public static final int MAX_TOP_K = 100;

  private static final int MAX_FILTERS = 32;

  private final int topK;
  private final @Nullable String text;
  private final @Nullable Embedding embedding;
  private final JsonObject where;

  private MemoryQuery(
      int topK, @Nullable String text, @Nullable Embedding embedding, JsonObject where) {
    this.topK = topK;
    this.text = text;
    this.embedding = embedding;
    this.where = where;
  }

  /** A query for that many of the newest entries. */
  public static MemoryQuery top(int topK) {
    return new MemoryQuery(
        Require.between(1, MAX_TOP_K, "topK", topK), null, null, JsonObject.EMPTY);
  }

  /** The most entries to return. */
  public int topK() {
    return topK;
  }

  /** The words to match. They are plain text, in no query language. */
  public Optional<String> text() {
    return Optional.ofNullable(text);
  }

  /** Ranks by these words. */
  public MemoryQuery text(String words) {
    return new MemoryQuery(topK, requireNonNull(words, "text"), embedding, where);
  }

  /** The vector to be near. */
  public Optional<Embedding> embedding() {
    return Optional.ofNullable(embedding);
  }

  /** Ranks by cosine similarity to this vector. */
  public MemoryQuery embedding(Embedding vector) {
    return new MemoryQuery(topK, text, requireNonNull(vector, "embedding"), where);
  }

  /** The filter, which applies before ranking. */
  public JsonObject where() {
    return where;
  }

  /**
   * Keeps the entries whose metadata has each of these values. With a list on either side, any one
   * value will do.
   */
  public MemoryQuery where(Object named) {
    JsonObject filter = MemoryEntry.flat("A filter", named);
    Require.between(0, MAX_FILTERS, "The number of names in a filter", filter.members().size());
    return new MemoryQuery(topK, text, embedding, filter);
  }
}
