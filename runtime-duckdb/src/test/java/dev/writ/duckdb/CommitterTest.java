package dev.writ.duckdb;

import static dev.writ.duckdb.Fixtures.assertFails;
import static dev.writ.duckdb.Fixtures.entries;
import static dev.writ.duckdb.Fixtures.run;
import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.duckdb.Committer.Request;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.Tenant;
import dev.writ.spi.Entry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Groups whose members are chosen, where racing threads would leave them to chance. */
class CommitterTest {
  @TempDir Path folder;
  private Database database;
  private DuckDbJournal journal;

  @BeforeEach
  void open() {
    database = Database.open(new Folder(folder), Format.CURRENT);
    journal = new DuckDbJournal(database);
  }

  @AfterEach
  void close() {
    journal.close();
  }

  @Test
  void a_conflict_fails_no_other_append_of_its_group() {
    assertThat(commit(append("a", 1, 2), append("a", 1, 1), append("b", 2, 2), append("a", 3, 3)))
        .containsExactly("ok", "store_conflict", "store_conflict", "ok");

    assertThat(read("a")).isEqualTo(entries(1, 3));
    assertThat(journal.find(RunQuery.all())).containsExactly(run("a"));
  }

  @Test
  void bad_data_fails_no_other_append_of_its_group_and_leaves_no_part_behind() {
    Entry unstorable = Entry.of(2, Instant.MAX, "noted", "", "");
    Append bad = new Append(run("b"), List.of(entries(1, 1).get(0), unstorable));

    assertThat(commit(append("a", 1, 2), bad, append("c", 1, 1)))
        .containsExactly("ok", "store_failed", "ok");

    assertThat(read("a")).isEqualTo(entries(1, 2));
    assertThat(read("b")).isEmpty();
    assertThat(read("c")).isEqualTo(entries(1, 1));
  }

  @Test
  void after_a_failed_commit_reads_and_appends_tell_the_truth() throws IOException {
    Path obstacle = Files.createDirectory(database.folder().log());

    assertThat(commit(append("a", 1, 2), append("a", 1, 1), append("b", 1, 1)))
        .containsOnly("store_failed");
    assertThat(read("a")).isEmpty();

    Files.delete(obstacle);
    assertThat(commit(append("a", 3, 3), append("a", 1, 1)))
        .containsExactly("store_conflict", "ok");
    assertThat(read("a")).isEqualTo(entries(1, 1));
  }

  @Test
  void half_a_surrogate_pair_is_refused_rather_than_altered() {
    List<Entry> entries = List.of(Entry.of(1, Instant.EPOCH, "noted", "", "a\uD800b"));

    assertFails(ErrorCode.INVALID_USE, () -> journal.append(run("a"), entries));
  }

  @Test
  void reading_even_a_long_run_uses_the_index() throws SQLException {
    commit(append("a", 1, 3), append("b", 1, 5000), append("c", 1, 3));

    try (Connection connection = database.connection()) {
      String explain = "EXPLAIN ANALYZE " + Tables.ENTRIES_OF_RUN;
      List<String> plan =
          Sql.query(connection, explain, List.of("default/b"), row -> row.getString(2));
      assertThat(plan).singleElement().asString().contains("Index Scan");
    }
  }

  @Test
  void the_database_can_fetch_and_load_nothing() throws SQLException {
    String sql =
        """
        SELECT value FROM duckdb_settings() WHERE name IN
          ('autoinstall_known_extensions', 'autoload_known_extensions', 'enable_external_access')""";

    try (Connection connection = database.connection()) {
      List<String> values = Sql.query(connection, sql, List.of(), row -> row.getString(1));
      assertThat(values).containsExactly("false", "false", "false");
    }
  }

  private static Append append(String id, long first, long last) {
    return new Append(run(id), entries(first, last));
  }

  private List<String> commit(Append... appends) {
    List<Request> group =
        Stream.of(appends).map(append -> new Request(append, new CompletableFuture<>())).toList();
    new Committer(database).commit(group);
    return group.stream()
        .map(
            r ->
                r.answer()
                    .handle((done, e) -> e == null ? "ok" : ((WritException) e).code().code()))
        .map(outcome -> outcome.getNow("unanswered"))
        .toList();
  }

  private List<Entry> read(String id) {
    return journal.read(Tenant.DEFAULT, RunId.of(id));
  }
}
