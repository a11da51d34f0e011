package dev.writ.retrieval;

import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.knowledge.Embedding;
import dev.writ.knowledge.MemoryEntry;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Optional;

/**
 * One record of a namespace's log. {@link #encode} and {@link #decode} are the only way between a
 * record and the bytes that are stored, and those bytes are opaque to everything else.
 */
sealed interface Change {
  /** An entry. Its sequence orders it among those of its namespace. */
  record Put(long sequence, MemoryEntry entry) implements Change {}

  record Delete(String key) implements Change {}

  /**
   * Ends a write, whose records count for nothing without it. It stays as the receipt for that id.
   */
  record Commit(String writeId, long millis) implements Change {}

  /** The length of a JSON text, that text, and any vector as big-endian floats. */
  static byte[] encode(Change change) {
    Optional<Embedding> embedding =
        change instanceof Put put ? put.entry().embedding() : Optional.empty();
    byte[] json =
        toJson(change)
            .with("model", embedding.map(vector -> vector.space().model()).orElse(null))
            .toString()
            .getBytes(StandardCharsets.UTF_8);
    byte[] vector = Vectors.toBytes(embedding.map(Embedding::values).orElse(new float[0]));
    return ByteBuffer.allocate(Integer.BYTES + json.length + vector.length)
        .putInt(json.length)
        .put(json)
        .put(vector)
        .array();
  }

  static Change decode(byte[] stored) {
    ByteBuffer bytes = ByteBuffer.wrap(stored);
    int length = bytes.getInt();
    JsonObject json =
        Json.parse(new String(stored, Integer.BYTES, length, StandardCharsets.UTF_8)).asObject();
    if (json.find("delete").isPresent()) {
      return new Delete(json.get("delete").asText());
    } else if (json.find("commit").isPresent()) {
      return new Commit(json.get("commit").asText(), json.get("millis").asLong());
    }
    MemoryEntry entry = MemoryEntry.fromJson(json.get("put"));
    return new Put(
        json.get("sequence").asLong(),
        Settings.text(json, "model")
            .map(
                model ->
                    entry.embedding(
                        Vectors.fromBytes(model, bytes.position(Integer.BYTES + length))))
            .orElse(entry));
  }

  private static JsonObject toJson(Change change) {
    if (change instanceof Put put) {
      return Json.object().with("put", put.entry().toJson()).with("sequence", put.sequence());
    } else if (change instanceof Commit commit) {
      return Json.object().with("commit", commit.writeId()).with("millis", commit.millis());
    }
    return Json.object().with("delete", ((Delete) change).key());
  }
}
