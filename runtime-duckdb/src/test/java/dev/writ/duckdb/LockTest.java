package dev.writ.duckdb;

import static dev.writ.duckdb.Fixtures.assertFails;
import static dev.writ.duckdb.Fixtures.assertSeeded;
import static dev.writ.duckdb.Fixtures.entries;
import static dev.writ.duckdb.Fixtures.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.error.ErrorCode;
import dev.writ.spi.Store;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LockTest {
  @TempDir Path tmpdir;
  private Path folder;

  @BeforeEach
  void createFolder() throws IOException {
    folder = Files.createDirectory(tmpdir.resolve("store"));
  }

  @Test
  void a_second_process_is_told_who_holds_the_store_until_the_holder_dies() throws IOException {
    try (Child holder = new Child(tmpdir, "hold", folder)) {
      assertThat(holder.line()).isEqualTo("holding");

      assertFails(ErrorCode.STORE_LOCKED, () -> DuckDbStore.open(folder))
          .hasMessageContaining(
              "process %s (%s, user %s) since 2",
              holder.pid(), Child.class.getName(), System.getProperty("user.name"))
          .hasMessageContaining("Stop that process")
          .hasMessageNotContaining("hunter2");
    }

    assertSeeded(folder);
  }

  @Test
  void a_second_open_in_this_jvm_by_any_route_is_refused_and_leaves_the_lock_held()
      throws Exception {
    Path link = Files.createSymbolicLink(tmpdir.resolve("link"), folder);
    try (Store store = DuckDbStore.open(folder);
        URLClassLoader loader = secondCopyOfTheLibrary()) {
      for (Path route : List.of(folder, link)) {
        assertFails(ErrorCode.STORE_LOCKED, () -> DuckDbStore.open(route))
            .hasMessageContaining("That is this process");
      }
      var open = loader.loadClass(DuckDbStore.class.getName()).getMethod("open", Path.class);
      assertThatThrownBy(() -> open.invoke(null, folder))
          .cause()
          .hasMessageContaining("That is this process");

      try (Child other = new Child(tmpdir, "try-twice", folder)) {
        assertThat(other.line())
            .startsWith("store_locked")
            .contains("held by process " + ProcessHandle.current().pid() + " ");
      }
      store.journal().append(run("r1"), entries(1, 3));
    }

    assertSeeded(link);
  }

  @Test
  void closing_a_store_again_leaves_the_next_holder_its_lock() {
    Store first = DuckDbStore.open(folder);
    first.close();

    try (Store second = DuckDbStore.open(folder)) {
      first.close();

      assertThat(second.isExclusive()).isTrue();
      assertFails(ErrorCode.STORE_LOCKED, () -> DuckDbStore.open(folder));
    }
  }

  @Test
  void a_database_that_another_program_has_open_is_locked() throws Exception {
    Fixtures.seed(folder);

    try (Connection shell = Fixtures.connect(folder);
        Child child = new Child(tmpdir, "try-twice", folder)) {
      assertThat(child.line()).startsWith("store_locked: Something other than Writ has");
      assertFails(ErrorCode.STORE_LOCKED, () -> DuckDbStore.open(folder));
      assertThat(Format.versionOf(shell)).isEqualTo(Format.VERSION);
    }
  }

  private static URLClassLoader secondCopyOfTheLibrary() throws IOException {
    List<URL> urls = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
      urls.add(Path.of(entry).toUri().toURL());
    }
    return new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
  }
}
