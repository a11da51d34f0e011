package dev.writ.knowledge;

import static java.util.Objects.requireNonNull;

import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One thing that is remembered. Immutable: each setting returns a copy. */
public final class MemoryEntry {
  /** The most characters that a text may have. */
  public static final int MAX_TEXT = 65_536;

  private static final int MAX_METADATA_BYTES = 16_384;
  private static final Duration MAX_RETENTION = Duration.ofDays(36_500);

  private final JsonObject json;
  private final @Nullable Embedding embedding;

  private MemoryEntry(JsonObject json, @Nullable Embedding embedding) {
    this.json = json;
    this.embedding = embedding;
  }

  /** An entry with no metadata, language or vector, which is kept until it is deleted. */
  public static MemoryEntry of(String key, String text) {
    Require.between(1, MAX_TEXT, "The length of an entry's text", text.length());
    return new MemoryEntry(
        JsonObject.of(
            Map.of(
                "key", new JsonString(Require.name("A key", key)), "text", new JsonString(text))),
        null);
  }

  /** The entry that {@link #toJson} wrote. */
  public static MemoryEntry fromJson(JsonValue json) {
    JsonObject members = json.asObject();
    MemoryEntry entry = of(members.get("key").asText(), members.get("text").asText());
    entry = members.find("metadata").map(entry::metadata).orElse(entry);
    entry = members.find("language").map(JsonValue::asText).map(entry::language).orElse(entry);
    entry =
        members
            .find("retentionMillis")
            .map(JsonValue::asLong)
            .map(Duration::ofMillis)
            .map(entry::retention)
            .orElse(entry);
    return members
        .find("writtenMillis")
        .map(JsonValue::asLong)
        .map(Instant::ofEpochMilli)
        .map(entry::written)
        .orElse(entry);
  }

  /** Everything but the vector, in a form that a store can keep. */
  public JsonObject toJson() {
    return json;
  }

  /** Its name within its namespace. */
  public String key() {
    return json.get("key").asText();
  }

  /** What is searched. */
  public String text() {
    return json.get("text").asText();
  }

  /** What filters match. */
  public JsonObject metadata() {
    return json.find("metadata").orElse(JsonObject.EMPTY).asObject();
  }

  /**
   * Sets the metadata from a map, a record or a JSON object of up to 16 KiB. Each value is a scalar
   * or a list of them.
   */
  public MemoryEntry metadata(Object named) {
    JsonObject metadata = flat("Metadata", named);
    return with("metadata", metadata.members().isEmpty() ? null : metadata);
  }

  static JsonObject flat(String what, Object named) {
    JsonObject object = Json.from(named).asObject();
    Require.that(
        object.byteSize() <= MAX_METADATA_BYTES,
        "%s may have %s bytes, not %s.",
        what,
        MAX_METADATA_BYTES,
        object.byteSize());
    object
        .members()
        .forEach(
            (name, value) ->
                Require.that(
                    !(value instanceof JsonObject) && value.depth() <= 1,
                    "%s may hold text, numbers, booleans and lists of them, but '%s' is nested.",
                    what,
                    name));
    return object;
  }

  /** The ISO 639 code of its text's language. */
  public Optional<String> language() {
    return json.find("language").map(JsonValue::asText);
  }

  /** Sets the language. */
  public MemoryEntry language(String code) {
    return with("language", Require.name("A language", code));
  }

  /** Its text's vector. */
  public Optional<Embedding> embedding() {
    return Optional.ofNullable(embedding);
  }

  /** Sets the vector. */
  public MemoryEntry embedding(Embedding vector) {
    return new MemoryEntry(json, requireNonNull(vector, "embedding"));
  }

  /** How long it is kept after it is written. */
  public Optional<Duration> retention() {
    return json.find("retentionMillis").map(JsonValue::asLong).map(Duration::ofMillis);
  }

  /** Sets the retention, from a millisecond to 36,500 days. */
  public MemoryEntry retention(Duration time) {
    Require.that(
        time.compareTo(Duration.ofMillis(1)) >= 0 && time.compareTo(MAX_RETENTION) <= 0,
        "A retention is from a millisecond to 36,500 days, not %s.",
        time);
    return with("retentionMillis", time.toMillis());
  }

  /** When a store took it; empty until then. */
  public Optional<Instant> written() {
    return json.find("writtenMillis").map(JsonValue::asLong).map(Instant::ofEpochMilli);
  }

  /** Sets that time, to the millisecond. A store does this on each write. */
  public MemoryEntry written(Instant time) {
    return with("writtenMillis", time.toEpochMilli());
  }

  /** The first moment at which it is gone, if it has been written and has a retention. */
  public Optional<Instant> expires() {
    return written().flatMap(time -> retention().map(time::plus));
  }

  private MemoryEntry with(String name, @Nullable Object value) {
    return new MemoryEntry(json.with(name, value), embedding);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof MemoryEntry that
        && json.equals(that.json)
        && Objects.equals(embedding, that.embedding);
  }

  @Override
  public int hashCode() {
    return json.hashCode();
  }

  @Override
  public String toString() {
    return json.toString();
  }
}
