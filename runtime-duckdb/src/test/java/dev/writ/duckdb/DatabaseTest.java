package dev.writ.duckdb;

import static dev.writ.duckdb.Fixtures.entries;
import static dev.writ.duckdb.Fixtures.run;
import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.spi.Store;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DatabaseTest {
  @TempDir Path folder;

  @Test
  void reading_even_a_long_run_uses_the_index() throws SQLException {
    try (Store store = DuckDbStore.open(folder)) {
      store.journal().append(run("a"), entries(1, 3));
      store.journal().append(run("b"), entries(1, 5000));
      store.journal().append(run("c"), entries(1, 3));
    }
    Fixtures.tamper(
        folder, "INSERT INTO writ_batches SELECT 'default/b', 5001 + range, 'x' FROM range(5000)");
    assertThat(
            query(
                "EXPLAIN ANALYZE " + EntryTables.ENTRIES_OF_RUNS.formatted("?"),
                List.of("default/b"),
                2))
        .singleElement()
        .asString()
        .contains("Index Scan");
  }

  @Test
  void new_rows_go_into_small_groups_even_after_a_large_one_so_that_a_checkpoint_rewrites_little()
      throws SQLException {
    Fixtures.seed(folder);
    Fixtures.tamper(
        folder, "INSERT INTO writ_batches SELECT 'old/' || range, 1, 'x' FROM range(5000)");
    try (Database database = Database.open(new Folder(folder));
        Connection connection = database.connection()) {
      for (int i = 0; i < 5; i++) {
        Sql.execute(
            connection,
            "INSERT INTO writ_batches SELECT 'new/' || range, 1, 'x' FROM range(1000); CHECKPOINT");
      }
    }

    String sizes =
        "SELECT sum(count) FROM pragma_storage_info('writ_batches') WHERE segment_type = 'BIGINT' GROUP BY row_group_id ORDER BY row_group_id";
    assertThat(query(sizes, List.of(), 1)).containsExactly("5001", "2048", "2048", "904");
  }

  @Test
  void the_database_can_fetch_and_load_nothing() throws SQLException {
    String sql =
        """
        SELECT value FROM duckdb_settings() WHERE name IN
          ('autoinstall_known_extensions', 'autoload_known_extensions', 'enable_external_access')""";
    assertThat(query(sql, List.of(), 1)).containsExactly("false", "false", "false");
  }

  @Test
  void a_bloom_filter_knows_every_run_that_it_was_given_and_few_others() {
    RunBloomFilter filter = new RunBloomFilter(10_000);
    IntStream.range(0, 20_000).forEach(i -> filter.add("default/r" + i));

    assertThat(IntStream.range(0, 20_000)).allMatch(i -> filter.mayHave("default/r" + i));
    assertThat(IntStream.range(20_000, 40_000).filter(i -> filter.mayHave("default/r" + i)))
        .hasSizeLessThan(60);
    assertThat(filter.isCrowded()).isFalse();
    filter.add("one/more");
    assertThat(filter.isCrowded()).isTrue();
  }

  private List<String> query(String sql, List<?> values, int column) throws SQLException {
    try (Database database = Database.open(new Folder(folder));
        Connection connection = database.connection()) {
      return Sql.query(connection, sql, values, row -> row.getString(column));
    }
  }
}
