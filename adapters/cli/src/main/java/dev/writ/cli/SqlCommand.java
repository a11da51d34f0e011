package dev.writ.cli;

import dev.writ.duckdb.SqlAudit;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonString;
import dev.writ.run.RunQuery;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "sql", description = "Run one SELECT over the audit views. It can change nothing.")
final class SqlCommand implements Subcommand {
  @Parameters(
      paramLabel = "QUERY",
      description = "Such as: select status, count(*) from runs group by status")
  String query = "";

  @Option(names = "--csv", paramLabel = "FILE", description = "Write the result there as CSV.")
  @Nullable Path csv;

  @Option(
      names = "--parquet",
      paramLabel = "FILE",
      description = "Write the result there as Parquet.")
  @Nullable Path parquet;

  @Mixin SearchOptions search = new SearchOptions();
  @Mixin ScopeOption scope = new ScopeOption();

  @Override
  public Report execute(Host host) {
    if (csv != null && parquet != null) {
      throw new WritException(ErrorCode.INVALID_USE, "Give --csv or --parquet, and not both.");
    }
    RunQuery runs = scope.tenant == null ? search.query() : search.query().tenant(scope.tenant);
    try (SqlAudit audit = SqlAudit.of(host.storage().existing().open(), runs)) {
      Path file = csv == null ? parquet : csv;
      if (file != null) {
        long rows = csv == null ? audit.exportParquet(query, file) : audit.exportCsv(query, file);
        return Damages.report(
            Json.object().with("file", file.toString()).with("count", rows),
            new Page().line("Wrote " + Page.count(rows, "row") + " to " + file + "."),
            audit.damage());
      }
      SqlAudit.Result result = audit.query(query);
      List<List<String>> table = new ArrayList<>(List.of(result.columns()));
      result
          .rows()
          .forEach(
              row ->
                  table.add(
                      row.stream()
                          .map(
                              cell ->
                                  cell instanceof JsonString text ? text.value() : cell.toString())
                          .toList()));
      return Damages.report(
          Json.object().with("columns", result.columns()).with("rows", result.rows()),
          new Page().table("", table),
          audit.damage());
    }
  }
}
