package dev.writ.duckdb;

import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.spi.IndexRow;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The two text columns of a run's index, laid out for DuckDB's scans. Each term is a line with a
 * JSON string.
 *
 * <p>Terms that many runs share go in {@code terms}. That column then has few distinct values, and
 * DuckDB tests each of them once, however many runs there are. A run's context and parent would
 * spoil this, so they follow the first line of {@code details}. That column is not compressed, so
 * it is searched without being decoded.
 */
record IndexText(String details, String terms) {
  static IndexText of(IndexRow row) {
    StringBuilder details = new StringBuilder(row.details());
    StringBuilder terms = new StringBuilder();
    for (JsonValue term : Json.parse(row.terms()).asList()) {
      (IndexRow.isRare(term.asText()) ? details : terms).append(line(term.asText()));
    }
    return new IndexText(details.toString(), terms.toString());
  }

  /** The column that has the term, if the run does. */
  static String column(String term) {
    return IndexRow.isRare(term) ? "details" : "terms";
  }

  /** What that column then contains. JSON has no line break of its own. */
  static String line(String term) {
    return "\n" + Json.from(term);
  }

  IndexRow toRow(@Nullable Long wake, @Nullable Long waitingSince, @Nullable Long generation) {
    List<String> lines = List.of((details + terms).split("\n", -1));
    String array = "[" + String.join(",", lines.subList(1, lines.size())) + "]";
    return new IndexRow(wake, waitingSince, generation, lines.get(0), array);
  }
}
