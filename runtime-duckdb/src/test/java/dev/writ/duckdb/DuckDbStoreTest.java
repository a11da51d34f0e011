package dev.writ.duckdb;

import static dev.writ.duckdb.Fixtures.assertFails;
import static dev.writ.duckdb.Fixtures.assertSeeded;
import static dev.writ.duckdb.Fixtures.entries;
import static dev.writ.duckdb.Fixtures.read;
import static dev.writ.duckdb.Fixtures.run;
import static dev.writ.duckdb.Fixtures.seed;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.RunQuery;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.spi.ArtifactStore;
import dev.writ.spi.Journal;
import dev.writ.spi.Store;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DuckDbStoreTest {
  @TempDir Path folder;

  @Test
  void asking_whether_a_store_exists_creates_nothing() {
    Path nested = folder.resolve("a/b");
    assertThat(DuckDbStore.exists(folder)).isFalse();
    assertThat(DuckDbStore.exists(nested)).isFalse();
    assertThat(folder).isEmptyDirectory();

    seed(nested);

    assertThat(DuckDbStore.exists(nested)).isTrue();
  }

  @Test
  void a_closed_store_is_the_documented_files_with_no_log() {
    try (Store store = DuckDbStore.open(folder)) {
      store.journal().append(run("r1"), entries(1, 3));
      store.artifacts().put(Tenant.DEFAULT, InputStream.nullInputStream());
    }

    assertThat(folder.toFile().list())
        .containsExactlyInAnyOrder("journal.duckdb", "artifacts", "writ.lock", "writ.holder");
  }

  @ParameterizedTest
  @ValueSource(strings = {"two words", "it's \"quoted\"", "md:a=b&c#%20*[x]", "données 日本 😀"})
  void an_unusual_path_works(String name) {
    assumeTrue(
        name.matches("\\p{ASCII}*") || "UTF-8".equals(System.getProperty("sun.jnu.encoding")));

    seed(folder.resolve(name));

    assertSeeded(folder.resolve(name));
    assertThat(folder.toFile().list()).containsExactly(name);
  }

  @ParameterizedTest
  @ValueSource(strings = {"a;threads=1", "a?b", "a\\b"})
  void a_path_that_duckdb_would_misread_is_refused_even_behind_a_link(String name)
      throws IOException {
    Path path = folder.resolve(name);
    assertFails(ErrorCode.STORE_FAILED, () -> DuckDbStore.open(path))
        .hasMessageContaining("Choose a folder with no");
    assertThat(folder).isEmptyDirectory();

    Path link = Files.createSymbolicLink(folder.resolve("link"), Files.createDirectory(path));
    assertFails(ErrorCode.STORE_FAILED, () -> DuckDbStore.open(link)).hasMessageContaining(name);
    assertThat(path).isEmptyDirectory();
  }

  @Test
  void a_file_in_place_of_the_folder_is_refused_untouched() throws IOException {
    Path file = Files.writeString(folder.resolve("runs"), "mine");

    assertFails(ErrorCode.STORE_FAILED, () -> DuckDbStore.open(file))
        .hasMessageContaining(file + " is a file");
    assertFails(ErrorCode.STORE_FAILED, () -> DuckDbStore.open(file.resolve("below")));
    assertThat(DuckDbStore.exists(file)).isFalse();
    assertThat(file).hasContent("mine");
  }

  @Test
  void a_folder_that_cannot_be_written_is_refused_and_not_left_locked() throws IOException {
    // Permissions would not stop root, which runs the tests in many containers.
    Path obstacle = Files.createDirectory(new Folder(folder).lock());

    assertFails(ErrorCode.STORE_FAILED, () -> DuckDbStore.open(folder))
        .hasMessageContaining("Choose a folder that this user can write to");

    Files.delete(obstacle);
    seed(folder);
  }

  @Test
  void an_interrupt_fails_nothing_and_is_kept() {
    Thread.currentThread().interrupt();
    try {
      seed(folder.resolve("new"));
      assertSeeded(folder.resolve("new"));
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }
  }

  @Test
  void a_closed_store_has_no_thread_and_refuses_all_use() {
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    Store store = DuckDbStore.open(folder);
    Journal journal = store.journal();
    ArtifactStore artifacts = store.artifacts();
    journal.append(run("r1"), entries(1, 1));
    String digest = artifacts.put(Tenant.DEFAULT, InputStream.nullInputStream());

    store.close();

    assertThat(Thread.getAllStackTraces().keySet()).isSubsetOf(before);
    assertFails(ErrorCode.CLOSED, () -> journal.append(run("r1"), entries(2, 2)));
    assertFails(ErrorCode.CLOSED, () -> read(store, "r1"));
    assertFails(ErrorCode.CLOSED, () -> journal.find(RunQuery.all()));
    assertFails(ErrorCode.CLOSED, () -> artifacts.open(Tenant.DEFAULT, digest));
    assertFails(
        ErrorCode.CLOSED, () -> artifacts.put(Tenant.DEFAULT, InputStream.nullInputStream()));
  }

  @Test
  void closing_under_many_writers_keeps_just_what_was_acknowledged() throws Exception {
    int writers = 306;
    CountDownLatch busy = new CountDownLatch(writers);
    ExecutorService pool = Executors.newCachedThreadPool();
    List<Future<Long>> acknowledged = new ArrayList<>();
    try (Store store = DuckDbStore.open(folder)) {
      for (int i = 0; i < writers; i++) {
        RunSummary run = run("r" + i);
        acknowledged.add(pool.submit(() -> appendUntilClosed(store.journal(), run, busy)));
      }
      busy.await();
    } finally {
      pool.shutdown();
    }

    try (Store store = DuckDbStore.open(folder)) {
      for (int i = 0; i < writers; i++) {
        assertThat(read(store, "r" + i)).isEqualTo(entries(1, acknowledged.get(i).get()));
      }
    }
  }

  private static long appendUntilClosed(Journal journal, RunSummary run, CountDownLatch busy) {
    for (long next = 1; ; next++) {
      try {
        journal.append(run, entries(next, next));
      } catch (WritException e) {
        assertThat(e.code()).isEqualTo(ErrorCode.CLOSED);
        return next - 1;
      } finally {
        if (next == 1) {
          busy.countDown();
        }
      }
    }
  }
}
