package dev.writ.duckdb;

import static dev.writ.duckdb.Notes.KEY;
import static dev.writ.duckdb.Notes.NEXT;
import static dev.writ.duckdb.Notes.PLANTED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.admin.Admin;
import dev.writ.admin.Checkup;
import dev.writ.admin.Encryption;
import dev.writ.admin.StoreKey;
import dev.writ.run.Tenant;
import dev.writ.spi.Store;
import dev.writ.spi.StoreStatus.Phase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class KilledAdminTest {
  @TempDir Path folder;

  /** Two runs with an artifact each, and two artifacts that no run names. */
  private void killAt(List<String> cases, boolean encrypted) throws IOException {
    Path seed = folder.resolve("seed");
    Store store = DuckDbStore.open(seed);
    try (Writ writ = Notes.open(store)) {
      for (String id : List.of("a", "b")) {
        Notes.note(writ, id, PLANTED + id);
        store.artifacts().put(Tenant.DEFAULT, Notes.bytes(PLANTED + " orphan " + id));
      }
      if (encrypted) {
        Encryption.enable(store, KEY);
      }
    }
    for (String name : cases) {
      for (Path file : Notes.files(seed)) {
        Path copy = folder.resolve(name).resolve(seed.relativize(file));
        Files.createDirectories(copy.getParent());
        Files.copy(file, copy);
      }
    }
    DoomedAdmin.kill(folder, cases);
  }

  private static void assertHolds(Store store, long runs, long artifacts) {
    Checkup checkup = Admin.of(store).check();
    assertThat(checkup.damage()).isEmpty();
    assertThat(List.of(checkup.runs(), checkup.artifacts())).containsExactly(runs, artifacts);
  }

  @ParameterizedTest
  @ValueSource(strings = {"encrypt", "rotate"})
  void a_killed_change_of_key_loses_nothing_and_is_finished_by_asking_again(String chore)
      throws IOException {
    List<String> cases =
        Stream.of("rewrite-2", "put-2", "delete-2", "compact-1", "setKeyring-2")
            .map(point -> chore + "-" + point)
            .toList();
    killAt(cases, chore.equals("rotate"));
    StoreKey key = chore.equals("rotate") ? NEXT : KEY;
    for (String name : cases) {
      try (Store store = DuckDbStore.open(folder.resolve(name))) {
        assertThat(Encryption.inventory(store).isComplete()).as(name).isFalse();
        assertThat(Admin.of(Encryption.open(store, key)).check().damage()).as(name).isEmpty();
        DoomedAdmin.perform(name, store, folder);
        assertThat(Encryption.inventory(store).isComplete()).as(name).isTrue();
        assertHolds(Encryption.open(store, key), 2, 4);
      }
      assertThat(Notes.holding(PLANTED, folder.resolve(name))).as(name).isEmpty();
      assertThat(folder.resolve(name).resolve("artifacts/incoming")).isEmptyDirectory();
    }
  }

  @Test
  void a_killed_collection_purge_backup_or_compaction_leaves_a_sound_store() throws IOException {
    killAt(
        List.of(
            "collect-delete-2",
            "purge-purge-2",
            "purge-delete-2",
            "backup-scan-1",
            "compact-freely"),
        false);
    assertFinishes(
        "collect-delete-2", store -> assertHolds(store, 2, 3), store -> assertHolds(store, 2, 2));
    assertFinishes(
        "purge-purge-2", store -> assertHolds(store, 1, 4), store -> assertHolds(store, 0, 3));
    assertFinishes(
        "purge-delete-2",
        store -> assertHolds(store, 0, 3),
        store -> assertThat(Admin.of(store).collect(Duration.ZERO).artifacts()).hasSize(3));
    assertFinishes(
        "compact-freely", store -> assertHolds(store, 2, 4), store -> assertHolds(store, 2, 4));
    Path copy = folder.resolve("copy of backup-scan-1");
    assertFinishes(
        "backup-scan-1",
        store -> assertThat(copy).doesNotExist(),
        store -> {
          try (Store backup = DuckDbStore.open(copy)) {
            assertHolds(backup, 2, 4);
          }
        });
  }

  @Test
  void a_killed_move_leaves_at_most_one_store_in_use_and_is_finished_by_asking_again()
      throws IOException {
    List<String> cases = List.of("move-setStoreStatus-1", "move-scan-1", "move-setStoreStatus-2");
    killAt(cases, true);

    for (String name : cases) {
      Path moved = folder.resolve("copy of " + name);
      assertFinishes(
          name,
          store -> assertThat(moved).doesNotExist(),
          store -> assertThat(store.journal().storeStatus().phase()).isEqualTo(Phase.MOVED));
      try (Store store = Encryption.open(DuckDbStore.open(moved), KEY)) {
        assertHolds(store, 2, 4);
        assertThat(store.generation()).isZero();
      }
    }
    assertThat(folder).isDirectoryNotContaining("glob:**.writ-partial");
  }

  private void assertFinishes(String name, Consumer<Store> afterKill, Consumer<Store> afterRepeat) {
    try (Store store = DuckDbStore.open(folder.resolve(name))) {
      afterKill.accept(store);
      DoomedAdmin.perform(name, store, folder);
      afterRepeat.accept(store);
    }
  }
}
