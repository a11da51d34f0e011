package dev.writ.retrieval;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.error.ErrorCode;
import dev.writ.knowledge.MemoryEntry;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.lucene.util.IOUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MemoryDurabilityTest extends StoreFixture {
  private static final List<MemoryEntry> FIRST = List.of(MemoryEntry.of("k", "first"));

  @Test
  void a_repeated_write_undoes_no_later_one_even_after_a_purge_and_a_restart() {
    store.put(NOTES, "put", FIRST);
    store.delete(NOTES, "delete", List.of("k"));
    store.put(NOTES, "put", FIRST);
    assertThat(keys(TOP)).isEmpty();

    put(MemoryEntry.of("k", "second"));
    store.compact();
    store.release();
    store.put(NOTES, "put", FIRST);
    store.delete(NOTES, "delete", List.of("k"));

    assertThat(store.get(NOTES, "k").map(MemoryEntry::text)).contains("second");
  }

  @Test
  void every_write_that_returned_survives_a_kill_and_none_survives_in_part() throws Exception {
    int next = 0;
    for (int writes : new int[] {3, 18, 40}) {
      Process child =
          new ProcessBuilder(
                  Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                  "-XX:TieredStopAtLevel=1",
                  "-cp",
                  System.getProperty("java.class.path"),
                  EndlessWriter.class.getName(),
                  folder.toString(),
                  "" + next)
              .redirectError(ProcessBuilder.Redirect.DISCARD)
              .start();
      int acknowledged = -1;
      try (BufferedReader lines = child.inputReader()) {
        for (int i = 0; i < writes; i++) {
          acknowledged = Integer.parseInt(lines.readLine());
        }
        assertRefused(ErrorCode.STORE_LOCKED, () -> keys(TOP));
      } finally {
        child.destroyForcibly().waitFor();
      }

      int last = Integer.parseInt(store.get(NOTES, "last").orElseThrow().text().strip());
      assertThat(last).isGreaterThanOrEqualTo(acknowledged);
      for (int number = 0; number <= last; number++) {
        assertThat(keys(TOP.text("word" + number))).containsExactly("k" + number);
      }
      assertThat(store.get(NOTES, "k" + (last + 1))).isEmpty();
      store.release();
      next = last + 1;
    }
    assertThat(Files.size(log())).as("compacted on the way").isLessThan(1_500_000);
  }

  @Test
  void a_write_cut_short_at_any_byte_is_dropped_whole_and_can_be_repeated() throws IOException {
    store = store.withIndexInMemory();
    store.put(NOTES, "1", FIRST);
    int kept = (int) Files.size(log());
    List<MemoryEntry> pair = List.of(MemoryEntry.of("k", "2"), MemoryEntry.of("l", "2"));
    store.put(NOTES, "2", pair);
    byte[] whole = Files.readAllBytes(log());

    for (int length = kept; length < whole.length; length++) {
      store.release();
      Files.write(log(), Arrays.copyOf(whole, length));
      assertThat(store.get(NOTES, "k").map(MemoryEntry::text)).contains("first");
      assertThat(store.get(NOTES, "l")).isEmpty();
    }
    store.put(NOTES, "2", pair);
    store.release();
    Files.write(log(), new byte[4096], StandardOpenOption.APPEND);

    assertThat(keys(TOP.text("2"))).containsExactly("l", "k");
    assertThat(log()).hasBinaryContent(whole);
  }

  @Test
  void a_changed_byte_in_any_record_is_reported_and_nothing_is_cut_off() throws IOException {
    store.put(NOTES, "1", FIRST);
    store.delete(NOTES, "2", List.of("k"));
    store.release();
    byte[] whole = Files.readAllBytes(log());
    int records = "writ-memory 1\n".length() + 37;

    for (int at = records; at < whole.length; at++) {
      byte[] damaged = whole.clone();
      damaged[at] ^= 0x10;
      Files.write(log(), damaged);
      assertRefused(ErrorCode.STORE_CORRUPT, () -> store.get(NOTES, "k"));
      assertThat(log()).hasBinaryContent(damaged);
    }
    whole["writ-memory ".length()] = '2';
    Files.write(log(), whole);
    assertRefused(ErrorCode.STORE_TOO_NEW, () -> store.get(NOTES, "k"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"missing", "damaged", "behind", "of an older log", "rebuilt"})
  void the_log_alone_decides_whatever_became_of_the_index(String state, @TempDir Path copy)
      throws IOException {
    put(
        MemoryEntry.of("old", "tea"),
        MemoryEntry.of("changed", "tea"),
        MemoryEntry.of("kept", "tea").embedding(vector(1, 0)));
    store.release();
    Path index = log().resolveSibling("index");
    copy(index, copy);
    delete("old");
    put(MemoryEntry.of("changed", "coffee"), MemoryEntry.of("new", "tea").embedding(vector(1, 1)));
    if (state.equals("of an older log")) {
      store.compact();
    }
    store.release();

    switch (state) {
      case "missing" -> IOUtils.rm(index);
      case "damaged" -> damage(index);
      case "rebuilt" -> store.rebuild(NOTES);
      default -> copy(copy, index);
    }

    assertThat(keys(TOP.text("tea"))).containsExactly("new", "kept");
    assertThat(keys(TOP.embedding(vector(1, 0)))).containsExactly("kept", "new");
  }

  private static void copy(Path from, Path to) throws IOException {
    IOUtils.rm(to);
    try (Stream<Path> tree = Files.walk(from)) {
      for (Path path : tree.toList()) {
        Files.copy(path, to.resolve(from.relativize(path).toString()));
      }
    }
  }

  /** Changes a term, which nothing but a checksum would notice. */
  private void damage(Path index) throws IOException {
    List<Path> holders = holding("tea").stream().filter(file -> file.startsWith(index)).toList();
    assertThat(holders).isNotEmpty();
    for (Path file : holders) {
      Files.writeString(
          file,
          Files.readString(file, StandardCharsets.ISO_8859_1).replace("tea", "tee"),
          StandardCharsets.ISO_8859_1);
    }
  }

  private List<Path> holding(String text) throws IOException {
    List<Path> found = new ArrayList<>();
    for (Path file : files()) {
      if (!file.endsWith("lock")
          && Files.readString(file, StandardCharsets.ISO_8859_1).contains(text)) {
        found.add(file);
      }
    }
    return found;
  }

  @Test
  void a_purge_takes_what_is_gone_out_of_every_file() throws IOException {
    put(
        MemoryEntry.of("a", "xylophone"),
        MemoryEntry.of("b", "quokka").retention(Duration.ofDays(1)),
        MemoryEntry.of("c", "zeppelin"),
        MemoryEntry.of("d", "marmalade"));
    store.release();
    delete("a");
    put(MemoryEntry.of("c", "balloon"));
    clock.move(Duration.ofDays(1));
    store.release();
    List<String> gone = List.of("xylophone", "quokka", "zeppelin");
    for (String word : gone) {
      assertThat(holding(word)).contains(log());
    }

    store.compact();

    for (String word : gone) {
      assertThat(holding(word)).isEmpty();
    }
    assertThat(holding("marmalade"))
        .contains(log())
        .anyMatch(file -> file.getParent().endsWith("index"));
    assertThat(keys(TOP)).containsExactly("c", "d");
  }

  @Test
  void an_index_in_memory_leaves_only_the_log_on_disk() throws IOException {
    put(MemoryEntry.of("k", "marmalade").embedding(vector(1)));
    store.release();
    store = store.withIndexInMemory();

    assertThat(keys(TOP.embedding(vector(1)))).containsExactly("k");
    store.release();
    assertThat(files()).containsExactlyInAnyOrder(log(), folder.resolve("lock"));
  }

  @Test
  void reading_creates_nothing_and_a_second_store_is_refused_until_the_first_lets_go() {
    LuceneMemory second = LuceneMemory.in(folder);
    assertThat(keys(TOP)).isEmpty();
    store.compact();
    assertThat(folder).isEmptyDirectory();

    store.put(NOTES, "1", FIRST);
    assertRefused(ErrorCode.STORE_LOCKED, () -> second.get(NOTES, "k"));
    store.release();
    store = second;

    assertThat(keys(TOP)).containsExactly("k");
  }

  @Test
  void an_interrupted_caller_leaves_the_store_usable() {
    store.put(NOTES, "1", FIRST);

    Thread.currentThread().interrupt();
    assertRefused(ErrorCode.STORE_FAILED, store::compact);
    Thread.interrupted();

    put(MemoryEntry.of("l", "first"));
    assertThat(keys(TOP.text("first"))).containsExactly("l", "k");
  }
}
