package dev.writ.retrieval;

import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.knowledge.MemoryEntry;
import dev.writ.knowledge.MemoryMatches;
import dev.writ.knowledge.MemoryQuery;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.store.FSDirectory;
import org.apache.lucene.util.IOUtils;
import org.apache.lucene.util.Version;
import org.jspecify.annotations.Nullable;

/**
 * A namespace's entries and their index. Not thread-safe, and unusable after any exception but a
 * refusal.
 *
 * <p>The log is written first and the index follows. Each commit of the index is marked with how
 * much of which log it covers, so opening indexes only the rest. An index that is missing, damaged
 * or of another log is built again.
 */
final class OpenNamespace implements Closeable {
  static final String INDEX = "index";

  /** Raise it when the same entry would be indexed otherwise. */
  private static final String LAYOUT = "2/" + Version.LATEST;

  private static final long COMMIT_EVERY_BYTES = 32L << 20;
  private static final long LEAST_DEAD_BYTES = 1L << 20;

  private final Path folder;
  private final boolean indexOnDisk;
  private final Cover cover;
  private Entries entries;
  private Index index;
  private long indexed;

  OpenNamespace(Path folder, boolean indexOnDisk, Cover cover, Instant now) throws IOException {
    this.cover = cover;
    this.folder = folder;
    this.indexOnDisk = indexOnDisk;
    Set<String> deleted = new HashSet<>();
    entries =
        new Entries(
            folder,
            cover,
            (change, place) -> {
              if (change instanceof Change.Delete delete) {
                deleted.add(delete.key());
              } else if (change instanceof Change.Put put) {
                deleted.remove(put.entry().key());
              }
            });
    deleted.addAll(entries.expire(now));
    try {
      Index kept = indexOnDisk ? resume(deleted) : null;
      index = kept == null ? build() : kept;
    } catch (IOException | RuntimeException e) {
      IOUtils.closeWhileHandlingException(entries);
      throw e;
    }
  }

  private Path indexFolder() {
    return folder.resolve(INDEX);
  }

  /** The index on disk, brought up to date; null if it is of no use. */
  private @Nullable Index resume(Set<String> deleted) throws IOException {
    Index kept = null;
    try {
      kept = new Index(FSDirectory.open(indexFolder()));
      Map<String, String> mark = kept.mark();
      indexed = Long.parseLong(mark.getOrDefault("end", "0"));
      if (mark.equals(mark(indexed)) && indexed <= entries.log().end()) {
        kept.check();
        for (String key : deleted) {
          kept.delete(key);
        }
        fill(kept, indexed);
        // They differ if an entry expired, and the clock has since gone back.
        if (kept.searcher().reader().numDocs() == entries.size()) {
          return kept;
        }
      }
    } catch (IOException | RuntimeException unusable) {
      if (Thread.currentThread().isInterrupted()) {
        IOUtils.closeWhileHandlingException(kept);
        throw unusable;
      }
    }
    IOUtils.closeWhileHandlingException(kept);
    return null;
  }

  private Index build() throws IOException {
    IOUtils.rm(indexFolder());
    Index fresh =
        new Index(indexOnDisk ? FSDirectory.open(indexFolder()) : new ByteBuffersDirectory());
    try {
      fill(fresh, 0);
      commit(fresh);
      return fresh;
    } catch (IOException | RuntimeException e) {
      IOUtils.closeWhileHandlingException(fresh);
      throw e;
    }
  }

  private void fill(Index target, long offset) throws IOException {
    for (String key : entries.keysFrom(offset)) {
      target.put(item(entries.find(key).orElseThrow()));
    }
  }

  private Map<String, String> mark(long end) {
    return Map.of(
        "layout", LAYOUT, "generation", entries.log().generation(), "end", Long.toString(end));
  }

  private void commit(Index target) throws IOException {
    indexed = entries.log().end();
    target.commit(mark(indexed));
  }

  private static Index.Item item(Change.Put put) {
    MemoryEntry entry = put.entry();
    List<JsonValue> tags = tags(entry.metadata()).stream().flatMap(List::stream).toList();
    return new Index.Item(
        entry.key(),
        -put.sequence(),
        entry.language().orElse(Languages.ANY),
        entry.text(),
        tags,
        entry.embedding());
  }

  /** For each name, a tag for each of its values. */
  private static List<List<JsonValue>> tags(JsonObject named) {
    List<List<JsonValue>> tags = new ArrayList<>();
    named
        .members()
        .forEach(
            (name, value) -> {
              List<JsonValue> values =
                  value instanceof JsonArray list ? list.items() : List.of(value);
              tags.add(values.stream().map(one -> Json.from(List.of(name, one))).toList());
            });
    return tags;
  }

  void expire(Instant now) throws IOException {
    for (String key : entries.expire(now)) {
      index.delete(key);
    }
  }

  void write(String writeId, List<MemoryEntry> puts, List<String> deletes, Instant now)
      throws IOException {
    for (Change change : entries.write(writeId, puts, deletes, now)) {
      if (change instanceof Change.Put put) {
        index.put(item(put));
      } else if (change instanceof Change.Delete delete) {
        index.delete(delete.key());
      }
    }
    if (entries.deadBytes() > Math.max(LEAST_DEAD_BYTES, entries.log().end() / 2)) {
      compact(now);
    } else if (entries.log().end() - indexed > COMMIT_EVERY_BYTES) {
      commit(index);
    }
  }

  Optional<MemoryEntry> get(String key) throws IOException {
    return entries.find(key).map(Change.Put::entry);
  }

  MemoryMatches search(MemoryQuery query) throws IOException {
    Searcher searcher = index.searcher().where(tags(query.where()));
    List<MemoryMatches.Match> matches = new ArrayList<>();
    for (Searcher.Hit hit : searcher.search(query.text(), query.embedding(), query.topK())) {
      matches.add(new MemoryMatches.Match(get(hit.key()).orElseThrow(), hit.score()));
    }
    return MemoryMatches.of(matches).unembedded(searcher.unembedded(query.embedding()));
  }

  /** Takes what is replaced, deleted or expired out of the log and the index. */
  void compact(Instant now) throws IOException {
    index.expunge();
    entries.compact(now);
    entries = new Entries(folder, cover, (change, place) -> {});
    commit(index);
  }

  void rebuild() throws IOException {
    index.close();
    index = build();
  }

  /** Saves the next opener the work of catching up. */
  void checkpoint() throws IOException {
    commit(index);
  }

  @Override
  public void close() throws IOException {
    IOUtils.close(index, entries);
  }
}
