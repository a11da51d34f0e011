package dev.writ.duckdb;

import static dev.writ.duckdb.Fixtures.assertFails;
import static dev.writ.duckdb.Fixtures.assertRefusedUntouched;
import static dev.writ.duckdb.Fixtures.entries;
import static dev.writ.duckdb.Fixtures.read;
import static dev.writ.duckdb.Fixtures.run;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.error.ErrorCode;
import dev.writ.run.RunId;
import dev.writ.run.RunIndex;
import dev.writ.run.RunQuery;
import dev.writ.run.Tenant;
import dev.writ.run.Wait;
import dev.writ.spi.Entry;
import dev.writ.spi.LogFile;
import dev.writ.spi.Reservation;
import dev.writ.spi.Store;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What opening makes of the log that a crash, or worse, has left. */
class CommitLogTest {
  @TempDir Path folder;
  private Folder home;
  private Path file;

  /** Where each record of the file ends. */
  private final List<Integer> ends = new ArrayList<>();

  /** DuckDB has entries 1 to 3 as record 1, and the log has two more in each of three records. */
  @BeforeEach
  void crash() throws IOException {
    Fixtures.seed(folder);
    home = new Folder(folder);
    file = home.commitLogs().get(0);
    CommitLog log = new CommitLog(home, 1);
    for (int first = 4; first < 10; first += 2) {
      write(log, first, first + 1);
      ends.add((int) Files.size(file));
    }
    log.close();
  }

  private static void write(CommitLog log, long first, long last) throws IOException {
    log.write(List.of(Records.encode(new Append(run("r1"), entries(first, last)))));
  }

  @Test
  void opening_drains_the_log_and_doing_so_again_changes_nothing() throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    assertOpensWith(9);
    assertThat(file).doesNotExist();

    Files.write(file, bytes);
    assertOpensWith(9);
  }

  @Test
  void the_index_reservations_and_deliveries_are_recovered_with_their_append() throws IOException {
    RunIndex index =
        RunIndex.EMPTY
            .wake(Instant.EPOCH)
            .waitingFor(Wait.Kind.SIGNAL, Instant.EPOCH)
            .code(Set.of("pay@1"));
    Entry entry =
        entries(10, 10)
            .get(0)
            .owedTo(Set.of("mail", "audit"))
            .reservations(
                List.of(new Reservation("daily", "key", Instant.EPOCH, new BigDecimal("9.95"))));
    CommitLog log = new CommitLog(home, 4);
    log.turn();
    log.write(List.of(Records.encode(new Append(run("r1").index(index), List.of(entry)))));
    log.close();

    try (Store store = DuckDbStore.open(folder)) {
      assertThat(read(store, "r1")).endsWith(entry);
      assertThat(store.journal().find(RunQuery.all()).get(0).index()).contains(index);
    }
  }

  @Test
  void a_drained_log_does_not_bring_a_purged_run_back() throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    try (Store store = DuckDbStore.open(folder)) {
      store.journal().purge(Tenant.DEFAULT, RunId.of("r1"), 9, entries(1, 1).get(0));
      store.journal().compact();
    }
    Files.write(file, bytes);
    assertOpensWith(1);
  }

  @Test
  void a_last_record_that_a_kill_tore_at_any_byte_is_dropped_whole_and_holds_no_run()
      throws IOException {
    // A kill during the write of record 4 leaves the header as record 3 did.
    try (LogFile log = LogFile.open(file)) {
      log.write(0, Records.fileHeader(3));
    }
    byte[] bytes = Files.readAllBytes(file);

    for (int length = ends.get(1); length < ends.get(2); length++) {
      assertRecovers(Arrays.copyOf(bytes, length), 7, false);
      // In a file that is being overwritten, what follows the cut is old bytes.
      byte[] mixed = bytes.clone();
      Arrays.fill(mixed, length, mixed.length, (byte) 0x5A);
      assertRecovers(mixed, 7, false);
    }

    assertOpensWith(7);
    try (Store store = DuckDbStore.open(folder)) {
      store.journal().append(run("r1"), entries(8, 8));
    }
    assertOpensWith(8);
  }

  @Test
  void a_kill_before_the_header_names_a_whole_record_or_before_any_write_holds_no_run()
      throws IOException {
    try (LogFile log = LogFile.open(file)) {
      log.write(0, Records.fileHeader(3));
    }
    Files.createFile(home.commitLogs().get(1));

    assertOpensWith(9);
  }

  @Test
  void damage_at_any_byte_of_the_last_record_raises_the_generation() throws IOException {
    byte[] bytes = Files.readAllBytes(file);

    for (int at = ends.get(1); at < ends.get(2); at++) {
      assertRecovers(Arrays.copyOf(bytes, at), 7, true);
      byte[] overwritten = bytes.clone();
      Arrays.fill(overwritten, at, bytes.length, (byte) 0x5A);
      assertRecovers(overwritten, 7, true);
      assertRecovers(flipped(bytes, at), 7, true);
    }

    assertOpensWith(7, 1);
    assertOpensWith(7, 1);
  }

  @Test
  void damage_to_the_header_raises_the_generation_since_it_could_hide_a_loss() throws IOException {
    byte[] bytes = Files.readAllBytes(file);

    for (int at = 0; at < Records.FILE_HEADER; at++) {
      assertRecovers(flipped(bytes, at), 9, true);
    }
    Files.write(file, new byte[bytes.length]);

    assertOpensWith(3, 1);
  }

  @Test
  void a_log_that_was_emptied_or_deleted_raises_the_generation_once() throws IOException {
    assertRecovers(new byte[0], 3, true);
    Files.delete(file);

    assertOpensWith(3, 1);
    assertOpensWith(3, 1);
  }

  @Test
  void a_log_of_format_1_opens_and_damage_at_any_byte_of_its_end_raises_the_generation()
      throws IOException {
    byte[] first = format1(2, 4);
    byte[] last = format1(3, 5);
    // Behind them is a record that was drained, as in a file that is being overwritten.
    byte[] bytes =
        ByteBuffer.allocate(3 * first.length).put(first).put(last).put(format1(1, 3)).array();
    assertRecovers(bytes, 5, false);

    for (int at = first.length; at < first.length + last.length; at++) {
      assertRecovers(flipped(bytes, at), 4, true);
    }

    assertOpensWith(4, 1);
  }

  /** A record of one entry, as Writ 0.1.0 wrote it. */
  private static byte[] format1(long number, long sequence) {
    ByteBuffer out = ByteBuffer.allocate(200).position(12).putLong(number);
    Consumer<String> text = value -> out.putInt(value.length()).put(value.getBytes(UTF_8));
    List.of("default", "r1", "pay", "running").forEach(text);
    out.putLong(0).putLong(0).putLong(sequence).putInt(1).putLong(sequence);
    List.of("noted", "step", "body " + sequence).forEach(text);
    out.putInt(0, 0xFF57_4C01).putInt(8, out.position() - 20);
    CRC32C sum = new CRC32C();
    sum.update(out.array(), 8, out.position() - 8);
    return Arrays.copyOf(out.putInt(4, (int) sum.getValue()).array(), out.position());
  }

  private static byte[] flipped(byte[] bytes, int at) {
    byte[] damaged = bytes.clone();
    damaged[at] ^= 1;
    return damaged;
  }

  private void assertRecovers(byte[] log, int last, boolean held) throws IOException {
    Files.write(file, log);
    CommitLog.Recovered found = CommitLog.recover(home, 1);
    assertThat(found.batch().entriesOf("default/r1")).isEqualTo(entries(4, last));
    assertThat(found.mayLackItsEnd()).isEqualTo(held);
  }

  @Test
  void damage_at_any_byte_before_the_last_record_is_refused_untouched() throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    for (int at = Records.FILE_HEADER; at < ends.get(1); at++) {
      byte[] damaged = bytes.clone();
      damaged[at] ^= 1;
      Files.write(file, damaged);
      assertFails(ErrorCode.STORE_CORRUPT, this::recovered);
    }
    assertRefusedUntouched(ErrorCode.STORE_CORRUPT, folder)
        .hasMessageContaining("record 3 is damaged or missing");
  }

  @Test
  void records_are_found_in_both_files_and_over_older_ones() throws IOException {
    byte[] older = Files.readAllBytes(file);
    assertOpensWith(9);
    Files.write(file, older);
    CommitLog log = new CommitLog(home, 4);
    log.turn();
    write(log, 10, 12);
    log.turn();
    write(log, 13, 13);
    log.close();

    assertOpensWith(13);
  }

  @Test
  void a_log_whose_other_file_is_lost_is_refused_untouched() throws IOException {
    CommitLog log = new CommitLog(home, 4);
    log.turn();
    write(log, 10, 10);
    log.close();
    Files.delete(file);

    assertRefusedUntouched(ErrorCode.STORE_CORRUPT, folder).hasMessageContaining("record 2");
  }

  @Test
  void a_log_without_its_database_is_refused_untouched() throws IOException {
    Files.delete(home.database());

    assertThat(DuckDbStore.exists(folder)).isTrue();
    assertRefusedUntouched(ErrorCode.STORE_CORRUPT, folder).hasMessageContaining("missing");
  }

  @Test
  void a_log_that_does_not_follow_on_from_its_database_is_refused() throws SQLException {
    Fixtures.tamper(folder, "UPDATE writ_runs SET entries = 2");

    assertFails(ErrorCode.STORE_CORRUPT, () -> DuckDbStore.open(folder));
    assertThat(file).exists();
  }

  @Test
  void compacting_leaves_no_drained_record_behind() {
    try (Store store = DuckDbStore.open(folder)) {
      store.journal().append(run("r1"), entries(10, 10));
      assertThat(file).isNotEmptyFile();

      store.journal().compact();
      assertThat(folder).isDirectoryNotContaining("glob:**/journal.commits*");
      store.journal().append(run("r1"), entries(11, 11));
    }
    assertOpensWith(11);
  }

  @Test
  void readers_see_every_acknowledged_append_while_it_is_being_drained() {
    try (Store store = DuckDbStore.open(folder)) {
      AtomicBoolean done = new AtomicBoolean();
      CompletableFuture<Void> drains =
          CompletableFuture.runAsync(
              () -> {
                while (!done.get()) {
                  store.journal().find(RunQuery.all());
                }
              });
      try {
        for (int last = 10; last < 110; last++) {
          store.journal().append(run("r1"), entries(last, last));
          assertThat(read(store, "r1")).isEqualTo(entries(1, last));
        }
      } finally {
        done.set(true);
      }
      drains.join();
    }
  }

  private List<Entry> recovered() throws IOException {
    return CommitLog.recover(home, 1).batch().entriesOf("default/r1");
  }

  private void assertOpensWith(int entries) {
    assertOpensWith(entries, 0);
  }

  private void assertOpensWith(int entries, long generation) {
    try (Store store = DuckDbStore.open(folder)) {
      assertThat(store.generation()).isEqualTo(generation);
      assertThat(read(store, "r1")).isEqualTo(entries(1, entries));
    }
  }
}
