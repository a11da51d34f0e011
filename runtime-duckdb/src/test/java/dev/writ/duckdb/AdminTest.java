package dev.writ.duckdb;

import static dev.writ.duckdb.Fixtures.assertFails;
import static dev.writ.duckdb.Notes.KEY;
import static dev.writ.duckdb.Notes.NEXT;
import static dev.writ.duckdb.Notes.PLANTED;
import static dev.writ.duckdb.Notes.holding;
import static dev.writ.duckdb.Notes.note;
import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.admin.Admin;
import dev.writ.admin.Checkup;
import dev.writ.admin.Damage;
import dev.writ.admin.Encryption;
import dev.writ.admin.Retention;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.run.Tenant;
import dev.writ.spi.Store;
import dev.writ.spi.StoreStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AdminTest {
  @TempDir Path folder;

  private Path home() {
    return folder.resolve("it's a store");
  }

  /** The control of a search: it finds the text where it is, though that is compressed. */
  private void assertPlanted() throws IOException {
    assertThat(holding(PLANTED, home())).contains(Path.of("journal.duckdb"));
  }

  private static String large(int kilobytes) {
    byte[] noise = new byte[kilobytes * 768];
    new Random(kilobytes).nextBytes(noise);
    return PLANTED + Base64.getEncoder().encodeToString(noise);
  }

  @Test
  void the_search_sees_the_end_of_a_batch_that_spans_blocks_even_once_it_is_deleted()
      throws IOException, SQLException {
    String end = "the very end, the very end";
    try (Store store = DuckDbStore.open(home())) {
      store
          .journal()
          .append(
              Fixtures.run("r1"), List.of(Fixtures.entries(1, 1).get(0).body(large(900) + end)));
    }
    assertThat(holding(end, home())).containsExactly(Path.of("journal.duckdb"));

    Fixtures.tamper(home(), "DELETE FROM writ_batches");

    assertThat(holding(end, home())).containsExactly(Path.of("journal.duckdb"));
  }

  @Test
  void encrypting_leaves_no_plaintext_or_digest_in_any_byte_and_rotating_no_old_keyring()
      throws IOException {
    String hash;
    try (Writ writ = Notes.open(DuckDbStore.open(home()))) {
      hash = note(writ, "a", large(300)).artifacts().get(0).digest().substring("sha256:".length());
    }
    Files.writeString(home().resolve("artifacts/incoming/left-by-a-kill"), PLANTED);
    assertPlanted();
    String wrapped;
    try (Store store = DuckDbStore.open(home())) {
      Encryption.enable(store, KEY);
      wrapped = store.journal().keyring().orElseThrow().keys();
    }
    try (Writ writ = Notes.open(Encryption.open(DuckDbStore.open(home()), KEY))) {
      note(writ, "b", large(200));
    }
    assertThat(holding(PLANTED, home())).isEmpty();
    assertThat(holding(hash, home())).isEmpty();
    assertThat(holding(wrapped, home())).isNotEmpty();
    try (Store store = DuckDbStore.open(home())) {
      assertThat(Encryption.inventory(store).events()).containsOnlyKeys(1);
      Encryption.rotate(store, KEY, NEXT);
      assertThat(Admin.of(Encryption.open(store, NEXT)).check().damage()).isEmpty();
    }
    assertThat(holding(wrapped, home())).isEmpty();
    assertFails(ErrorCode.STORE_KEY, () -> Encryption.open(DuckDbStore.open(home()), KEY));
    DuckDbStore.open(home()).close(); // The refusal gave up the lock.
  }

  @Test
  void a_purge_gives_the_space_back_while_the_runtime_goes_on() throws IOException {
    try (Writ writ = Notes.open(DuckDbStore.open(home()))) {
      note(writ, "old", large(8000));
    }
    assertPlanted();
    long before = Files.size(home().resolve("journal.duckdb"));
    Store store = DuckDbStore.open(home());
    try (Writ writ = Notes.open(store)) {
      CompletableFuture<Void> others =
          CompletableFuture.runAsync(
              () ->
                  IntStream.range(0, 10)
                      .forEach(i -> note(writ.tenant(Tenant.of("b")), "n" + i, "note " + i)));
      Admin.of(store).purge(Retention.runs(RunId.of("old")));
      others.join();
      assertThat(Admin.of(store).check())
          .matches(Checkup::isSound)
          .extracting(Checkup::runs)
          .isEqualTo(10L);
      assertThat(Files.size(home().resolve("journal.duckdb"))).isLessThan(before - 6_000_000);
    }
    assertThat(holding(PLANTED, home())).isEmpty();
  }

  @Test
  void a_backup_of_a_busy_store_is_sound_and_can_be_restored() {
    Store store = DuckDbStore.open(home());
    AtomicBoolean stop = new AtomicBoolean();
    try (Writ writ = Notes.open(store)) {
      note(writ, "first", "first");
      CompletableFuture<Void> busy =
          CompletableFuture.runAsync(
              () -> {
                for (int i = 0; !stop.get(); i++) {
                  note(writ, "n" + i, "note " + i);
                }
              });
      try {
        assertThat(DuckDbStore.copy(store, folder.resolve("backup")).damage()).isEmpty();
      } finally {
        stop.set(true);
      }
      busy.join();
      assertFails(ErrorCode.INVALID_USE, () -> DuckDbStore.copy(store, home()));
    }
    try (Store backup = DuckDbStore.open(folder.resolve("backup"))) {
      assertThat(Admin.of(backup).check().damage()).isEmpty();
      DuckDbStore.copy(backup, folder.resolve("restored"));
    }
    try (Writ writ = Notes.open(DuckDbStore.open(folder.resolve("restored")))) {
      assertThat(writ.list(RunQuery.all().limit(10_000)))
          .isNotEmpty()
          .allSatisfy(
              run ->
                  assertThat(writ.run(run.id()).await().status()).isEqualTo(RunStatus.SUCCEEDED));
    }
  }

  @Test
  void a_backup_that_fails_leaves_nothing_and_spares_one_that_is_under_way() {
    Fixtures.seed(home());
    Path backup = folder.resolve("backup");
    try (Store store = DuckDbStore.open(home())) {
      Consumer<Path> failing =
          draft -> {
            throw new WritException(ErrorCode.STORE_FAILED, "The disk is full.");
          };
      assertFails(ErrorCode.STORE_FAILED, () -> DuckDbStore.copy(store, backup, failing));
      assertThat(folder).isDirectoryNotContaining("glob:**/backup*");

      DuckDbStore.copy(
          store,
          backup,
          draft -> assertFails(ErrorCode.STORE_LOCKED, () -> DuckDbStore.copy(store, backup)));
    }
    Fixtures.assertSeeded(backup);
  }

  @Test
  void a_move_that_stops_before_its_folder_appears_is_finished_by_asking_again()
      throws IOException {
    Fixtures.seed(home());
    Path moved = folder.resolve("moved");
    Path obstacle = moved.resolve("obstacle");
    try (Store store = DuckDbStore.open(home())) {
      assertFails(
          ErrorCode.STORE_FAILED,
          () -> DuckDbStore.move(store, moved, draft -> obstacle.toFile().mkdirs()));
      assertFails(ErrorCode.STORE_MOVED, () -> DuckDbStore.move(store, folder.resolve("other")));
      Files.delete(obstacle);

      assertThat(DuckDbStore.move(store, moved).runs()).isEqualTo(1);
    }

    assertThat(folder.toFile().list()).containsExactlyInAnyOrder("it's a store", "moved");
    try (Store store = DuckDbStore.open(moved)) {
      assertThat(store.generation()).isZero();
      store.journal().append(Fixtures.run("r1"), Fixtures.entries(4, 4));
    }
  }

  @Test
  void damage_is_named_and_takes_no_other_run_down() throws IOException, SQLException {
    String digest;
    try (Writ writ = Notes.open(DuckDbStore.open(home()))) {
      note(writ, "bad", "one");
      digest = note(writ, "good", PLANTED).artifacts().get(0).digest();
    }
    Fixtures.tamper(
        home(), "UPDATE writ_batches SET entries = entries[:-9] WHERE run = 'default/bad'");
    Path artifacts = home().resolve("artifacts");
    Files.writeString(artifacts.resolve(holding(PLANTED, artifacts).get(0)), "rot");
    Path export = Files.writeString(folder.resolve("export"), "earlier");
    try (Store store = DuckDbStore.open(home());
        SqlAudit audit = SqlAudit.of(store, RunQuery.all())) {
      List<Damage> damage = Admin.of(store).check().damage();
      assertThat(damage)
          .extracting(Damage::subject)
          .containsExactly("run bad", "artifact " + digest);
      assertThat(DuckDbStore.copy(store, folder.resolve("backup")).damage())
          .containsExactlyInAnyOrderElementsOf(damage);
      store
          .journal()
          .readEach(
              store.journal().find(RunQuery.all()),
              (run, entries) -> {
                if (run.id().value().equals("bad")) {
                  assertFails(ErrorCode.STORE_CORRUPT, entries::get);
                } else {
                  assertThat(entries.get()).isEqualTo(Fixtures.read(store, "good"));
                }
              });
      assertFails(ErrorCode.STORE_CORRUPT, () -> DuckDbStore.move(store, folder.resolve("moved")))
          .hasMessageContainingAll("not moved", "run bad", digest);
      assertThat(folder).isDirectoryNotContaining("glob:**/moved*");
      assertThat(store.journal().storeStatus()).isEqualTo(StoreStatus.ORIGINAL);
      assertThat(
              audit
                  .query("FROM (SELECT run FROM runs UNION SELECT subject FROM damaged) ORDER BY 1")
                  .rows())
          .hasToString("[[\"good\"], [\"run bad\"]]");
      assertFails(ErrorCode.STORE_CORRUPT, () -> Admin.of(store).exportArtifact(digest, export));
    }
    assertThat(export).hasContent("earlier");
  }
}
