package dev.writ.duckdb;

import static dev.writ.duckdb.Fixtures.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.admin.Encryption;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Budget;
import dev.writ.flow.Flow;
import dev.writ.json.JsonString;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.Tenant;
import dev.writ.spi.Store;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;
import org.duckdb.DuckDBDriver;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SqlAuditTest {
  private static final Flow ORDER =
      Flow.parse(
          """
      writ: 1
      name: order
      policy: {ask: ["tool:pay"]}
      steps:
        - {id: quote, uses: keep, with: quote}
        - {id: pay, needs: [quote], uses: pay, with: ana}
        - {id: receipt, needs: [pay], uses: keep, with: receipt}
      """);
  private static final Store RAW = Store.inMemory();
  private static SqlAudit audit;

  @TempDir Path folder;

  @BeforeAll
  static void record() {
    Encryption.enable(RAW, Notes.KEY);
    Store store = Encryption.open(RAW, Notes.KEY);
    Tool<String> pay =
        Tool.of(
            "pay",
            EffectKind.ONCE,
            String.class,
            (to, call) -> {
              call.charge(Budget.MONEY, new BigDecimal("12.000345"));
              return "paid";
            });
    Clock clock = Clock.fixed(Instant.parse("2026-03-29T02:30:00.123Z"), ZoneOffset.UTC);
    try (Writ writ = Writ.builder().store(store).clock(clock).register(Notes.KEEP, pay).build()) {
      List.of("paid", "refused", "waiting")
          .forEach(id -> writ.start(ORDER, RunId.of(id), Map.of()).await());
      writ.approve("paid", "lead", "=HYPERLINK(\"x\")").await();
      writ.deny("refused", "lead", "Too much").await();
      Notes.note(writ.tenant(Tenant.of("other")), "foreign", "note");
    }
    audit = SqlAudit.of(store, RunQuery.all().tenant(Tenant.DEFAULT).limit(1));
  }

  @AfterAll
  static void close() {
    audit.close();
  }

  private static List<String> rows(String sql) {
    return audit.query(sql).rows().stream()
        .map(
            row ->
                row.stream()
                    .map(cell -> cell instanceof JsonString text ? text.value() : cell.toString())
                    .collect(Collectors.joining(" ")))
        .toList();
  }

  @Test
  void the_views_tell_what_the_selected_runs_did() {
    assertThat(rows("SELECT run, status, started, error_code FROM runs ORDER BY run DESC;"))
        .containsExactly(
            "waiting waiting 2026-03-29T02:30:00.123Z null",
            "refused failed 2026-03-29T02:30:00.123Z approval_denied",
            "paid succeeded 2026-03-29T02:30:00.123Z null");
    assertThat(rows("SELECT run, tool, input, outcome, actor FROM approvals ORDER BY run"))
        .containsExactly(
            "paid pay \"ana\" granted lead",
            "refused pay \"ana\" denied lead",
            "waiting pay \"ana\" open null");
    assertThat(
            rows(
                "SELECT decision, dispatches, outcome FROM effects WHERE tool = 'pay' ORDER BY run"))
        .containsExactly("ask 1 succeeded", "ask 0 refused", "ask 0 open");
    assertThat(rows("SELECT status FROM steps WHERE step = 'pay' ORDER BY run"))
        .containsExactly("succeeded", "failed", "waiting");
    assertThat(rows("SELECT sum(money), sum(tool_calls) FROM costs"))
        .containsExactly("12.000345 5");
    assertThat(rows("SELECT run, amount FROM spent WHERE counter = 'money'"))
        .containsExactly("paid 12.000345");
    assertThat(
            rows(
                "SELECT DISTINCT v.run, v.result, b.result FROM verifications v JOIN ballots b ON b.run = v.run AND b.verification = v.number"))
        .containsExactly("paid pass pass");
    assertThat(
            rows(
                "SELECT c.step, p.step FROM lineage l JOIN artifacts c USING (run, digest) JOIN artifacts p ON p.run = l.run AND p.digest = l.parent"))
        .containsExactly("receipt quote");
    assertThat(rows("SELECT DISTINCT tenant FROM events")).containsExactly("default");
    assertFails(ErrorCode.STORE_KEY, () -> SqlAudit.of(RAW, RunQuery.all()));
  }

  @Test
  void the_manual_lists_every_view_with_its_columns() throws IOException {
    String manual = Files.readString(Path.of("../docs/sql.md"));
    assertThat(rows("SHOW TABLES"))
        .hasSize(View.values().length + 1)
        .allSatisfy(
            view -> {
              String columns =
                  String.join("`, `", audit.query("FROM " + view).columns())
                      .replace("tenant`, `run`, `", "");
              assertThat(manual.lines().filter(line -> line.startsWith("| `" + view + "` |")))
                  .singleElement()
                  .asString()
                  .endsWith("| `" + columns + "` |");
            });
  }

  @Test
  void nothing_but_one_select_over_the_views_runs() throws IOException {
    Path file = Files.writeString(folder.resolve("private.csv"), "a\n1\n");
    for (String sql :
        List.of(
            "",
            "SELEC 1",
            "DROP VIEW runs",
            "SELECT 1; DROP VIEW runs",
            "SELECT 1'); DROP VIEW runs; --",
            "DELETE FROM internal.loaded_runs",
            "SET enable_external_access = true",
            "FROM read_csv('" + file + "')",
            "COPY runs TO '" + folder.resolve("out.csv") + "'",
            "ATTACH '" + folder.resolve("x.db") + "'")) {
      assertFails(ErrorCode.INVALID_INPUT, () -> audit.query(sql));
      assertFails(ErrorCode.INVALID_INPUT, () -> audit.exportParquet(sql, folder.resolve("out")));
    }
    assertFails(ErrorCode.INVALID_INPUT, () -> audit.query("SELECT flo FROM runs"))
        .hasMessageContaining("flow");
    assertFails(ErrorCode.LIMIT_EXCEEDED, () -> audit.query("FROM range(1000000000000)"));
    assertThat(rows("SELECT count(*) FROM runs")).containsExactly("3");
    assertThat(Notes.files(folder)).containsExactly(file);
  }

  @Test
  void csv_keeps_as_text_whatever_a_spreadsheet_would_run() {
    Path file = folder.resolve("out.csv");
    String sql =
        "SELECT reason AS \"@why\", -1 AS n, ' +1' AS a, '-2' AS b, 'x,' || chr(10) AS c, NULL AS d FROM approvals WHERE run = 'paid'";
    assertThat(audit.exportCsv(sql, file)).isEqualTo(1);
    assertThat(file)
        .content()
        .isEqualTo(
            "\"'@why\",\"n\",\"a\",\"b\",\"c\",\"d\"\r\n\"'=HYPERLINK(\"\"x\"\")\",-1,\"' +1\",\"'-2\",\"x,\n\",\r\n");
  }

  @Test
  void parquet_keeps_the_values_and_their_types() throws SQLException {
    Path file = folder.resolve("new/costs.parquet");
    assertThat(audit.exportParquet("FROM costs", file)).isEqualTo(3);
    try (Connection reader = new DuckDBDriver().connect("jdbc:duckdb:", new Properties())) {
      assertThat(
              Sql.query(
                  reader,
                  "SELECT max(money) FROM read_parquet(?)",
                  List.of(file.toString()),
                  row -> row.getObject(1)))
          .containsExactly(new BigDecimal("12.000345000000"));
    }
  }
}
