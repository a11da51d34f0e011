package dev.writ.duckdb;

import dev.writ.json.Json;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonNumber;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The values of a query's result, as JSON and as CSV. */
final class Cells {
  /** What a spreadsheet takes for the start of a formula, also after blanks and in full width. */
  private static final Pattern FORMULA =
      Pattern.compile("[\\t\\r\\n]|[\\s\\p{Z}\\p{Cc}]*+[=+\\-@＝＋－＠]");

  private Cells() {}

  static List<String> names(ResultSet rows) throws SQLException {
    List<String> names = new ArrayList<>();
    for (int column = 1; column <= rows.getMetaData().getColumnCount(); column++) {
      names.add(rows.getMetaData().getColumnLabel(column));
    }
    return List.copyOf(names);
  }

  static List<JsonValue> values(ResultSet row) throws SQLException {
    List<JsonValue> values = new ArrayList<>();
    for (int column = 1; column <= row.getMetaData().getColumnCount(); column++) {
      values.add(value(row, column));
    }
    return List.copyOf(values);
  }

  private static JsonValue value(ResultSet row, int column) throws SQLException {
    Object value = row.getObject(column);
    if (value == null || value instanceof Boolean) {
      return Json.from(value);
    } else if (value instanceof Number number && Double.isFinite(number.doubleValue())) {
      return new JsonNumber(new BigDecimal(number.toString()));
    } else if (row.getMetaData().getColumnType(column) == Types.TIMESTAMP) {
      // The driver's own type would pass through the JVM's time zone.
      return new JsonString(
          row.getObject(column, LocalDateTime.class).toInstant(ZoneOffset.UTC).toString());
    }
    return new JsonString(row.getString(column));
  }

  /** One line of RFC 4180. Text is always quoted, so NULL and empty text differ. */
  static String csv(List<JsonValue> values) {
    return values.stream().map(Cells::csv).collect(Collectors.joining(",", "", "\r\n"));
  }

  private static String csv(JsonValue value) {
    if (value instanceof JsonString text) {
      String guard = FORMULA.matcher(text.value()).lookingAt() ? "'" : "";
      return '"' + guard + text.value().replace("\"", "\"\"") + '"';
    }
    return value instanceof JsonNull ? "" : value.toString();
  }
}
