package dev.writ.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.admin.Admin;
import dev.writ.duckdb.DuckDbStore;
import dev.writ.run.RunQuery;
import dev.writ.run.RunSummary;
import dev.writ.run.Wait;
import dev.writ.spi.Store;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Building the library that kills takes a C compiler. */
@Tag("interop")
@EnabledOnOs(OS.LINUX)
@Timeout(value = 1, unit = TimeUnit.HOURS)
class MigrationTest {
  /** A store as a kill of 0.1.0 left it, with commits in DuckDB's log and in the commit log. */
  private static final Path FIXTURE = Path.of("../compatibility/formats/0.1.0/killed.zip");

  private static final RunQuery INBOX =
      RunQuery.all().waitingFor(Wait.Kind.APPROVAL, Wait.Kind.IN_DOUBT, Wait.Kind.SIGNAL);
  private static final int KILLED = 128 + 9;

  @TempDir Path folder;

  @Test
  void a_kill_before_any_change_that_a_migration_makes_to_the_disk_loses_nothing()
      throws Exception {
    Path killer = folder.resolve("kill.so");
    ProcessBuilder gcc =
        new ProcessBuilder(
            "gcc",
            "-shared",
            "-fPIC",
            "-o",
            killer.toString(),
            "src/test/resources/kill.c",
            "-ldl");
    assertThat(gcc.inheritIO().start().waitFor()).isZero();
    Map<RunSummary, List<Object>> whole = content(unzip("whole"));
    Set<String> leftovers = new TreeSet<>();

    int kills = 0;
    for (int exit = KILLED; exit == KILLED; ) {
      Path store = unzip("killed");
      ProcessBuilder child = Jvm.get().java(Upgrade.class, List.of(store.toString()));
      child.environment().put("LD_PRELOAD", killer.toString());
      child.environment().put("KILL_FOLDER", store.toRealPath().toString());
      child.environment().put("KILL_AT", String.valueOf(kills + 1));
      exit =
          child
              .redirectErrorStream(true)
              .redirectOutput(folder.resolve("log").toFile())
              .start()
              .waitFor();

      assertThat(exit).as(Files.readString(folder.resolve("log"))).isIn(KILLED, 0);
      Site.tree(store).forEach(file -> leftovers.add(file.getFileName().toString()));
      assertThat(content(store)).as("killed before change %d", kills + 1).isEqualTo(whole);
      assertThat(store).isDirectoryNotContaining("glob:**/journal.new*");
      Site.delete(store);
      kills += exit == KILLED ? 1 : 0;
    }

    assertThat(leftovers).as("what the kills met").contains("journal.new", "journal.commits-0");
    Campaign.report("A migration was killed before each of its %d changes to the disk", kills);
  }

  /** Finishes the migration, and gives each run's index and entries. */
  private static Map<RunSummary, List<Object>> content(Path folder) {
    Map<RunSummary, List<Object>> runs = new HashMap<>();
    Store store = DuckDbStore.open(folder);
    try (Writ writ = Writ.builder().store(store).autoResume(false).build()) {
      assertThat(writ.list(INBOX)).hasSize(3);
      assertThat(Admin.of(store).check().damage()).isEmpty();
      store
          .journal()
          .scan((run, entries) -> runs.put(run, List.of(run.index().orElseThrow(), entries.get())));
    }
    return runs;
  }

  private Path unzip(String name) throws IOException {
    Path store = folder.resolve(name);
    try (FileSystem zip = FileSystems.newFileSystem(FIXTURE)) {
      for (Path file : Site.tree(zip.getPath("/"))) {
        Files.copy(file, store.resolve(file.toString().substring(1)));
      }
    }
    return store;
  }

  /** Migrates a store's tables, drains its commit log, indexes its runs and closes it. */
  static final class Upgrade {
    private Upgrade() {}

    public static void main(String[] args) {
      try (Writ writ =
          Writ.builder().store(DuckDbStore.open(Path.of(args[0]))).autoResume(false).build()) {
        writ.list(INBOX);
      }
    }
  }
}
