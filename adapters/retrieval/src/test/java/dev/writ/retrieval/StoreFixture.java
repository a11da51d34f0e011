package dev.writ.retrieval;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.knowledge.Embedding;
import dev.writ.knowledge.MemoryEntry;
import dev.writ.knowledge.MemoryQuery;
import dev.writ.knowledge.Namespace;
import dev.writ.run.Tenant;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A store in a folder of its own, called directly. */
abstract class StoreFixture {
  static final Namespace NOTES = new Namespace(Tenant.DEFAULT, "notes");
  static final MemoryQuery TOP = MemoryQuery.top(10);

  final Hands clock = new Hands();
  @TempDir Path folder;
  LuceneMemory store;

  @BeforeEach
  void open() {
    store = LuceneMemory.in(folder).withClock(clock);
  }

  @AfterEach
  void close() {
    store.release();
  }

  void put(MemoryEntry... entries) {
    store.put(NOTES, UUID.randomUUID().toString(), List.of(entries));
  }

  void delete(String key) {
    store.delete(NOTES, UUID.randomUUID().toString(), List.of(key));
  }

  List<String> keys(MemoryQuery query) {
    return store.search(NOTES, query).matches().stream().map(match -> match.entry().key()).toList();
  }

  static Embedding vector(float... values) {
    return Embedding.of("test", values);
  }

  List<Path> files() throws IOException {
    try (Stream<Path> tree = Files.walk(folder)) {
      return tree.filter(Files::isRegularFile).toList();
    }
  }

  Path log() throws IOException {
    return files().stream().filter(file -> file.endsWith("entries.log")).findFirst().orElseThrow();
  }

  static void assertRefused(ErrorCode code, Runnable call) {
    assertThat(catchThrowableOfType(WritException.class, call::run))
        .extracting(WritException::code)
        .isEqualTo(code);
  }
}
