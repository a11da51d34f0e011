package dev.writ.duckdb;

import static java.util.Objects.requireNonNull;

import dev.writ.admin.Admin;
import dev.writ.admin.Damage;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.run.RunQuery;
import dev.writ.spi.AtomicFile;
import dev.writ.spi.Store;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * SQL over the runs of any store, as of one moment. The views live in a private DuckDB database in
 * memory, so no query can change the store, read a file or see a run that was not selected.
 * Thread-safe; queries take turns.
 *
 * <p>An effect's {@code outcome} is {@code succeeded}, {@code simulated}, {@code failed}, {@code
 * refused} (never sent), {@code in_doubt} or {@code open}. Its {@code decision} and {@code rule}
 * are a limit's if that was stricter than the rules, and {@code waiting_for} is the kind of wait
 * that holds it now. {@code traces.effect} is {@code effects.number}, and {@code
 * ballots.verification} is {@code verifications.number}. A trace's {@code value} is JSON, cut after
 * 200 characters, and a call has rows for up to 20 trusted values and 20 others. The number in its
 * {@code origin} counts only calls to tools, so it can be lower than {@code effects.number}. Tools
 * named {@code writ.*} are Writ's own.
 *
 * <p>An approval's {@code outcome} is {@code granted}, {@code amended}, {@code denied}, {@code
 * expired}, {@code voided} or {@code open}. Its {@code why} is what the approvers were told, and
 * its {@code actor}, {@code reason} and {@code roles} are those of the answer that closed it. An
 * {@code answer} is {@code endorsed} if more people were still needed. A call that is approved with
 * other arguments is refused with {@code approval_amended}, and the call that replaces it has
 * {@code amended} set.
 *
 * <p>{@code context} is JSON. {@code money} is NULL where nothing was priced. Amounts have 12
 * decimal places, and include open reservations. A session's run has only its own part of the
 * spending, so sum by {@code runs.session}. While it is idle, its status is {@code waiting} and its
 * error is the last turn's. Purged runs, the reservations of meters, and other inputs and outputs
 * are in no view.
 */
public final class SqlAudit implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SqlAudit.class);
  private static final int MAX_ROWS = 100_000;
  private static final long MAX_BYTES = 64 << 20;
  private static final int MAX_SECONDS = 300;

  private final DuckDBConnection connection;
  private final Path outbox;
  private final List<Damage> damage;
  private boolean closed;

  /** What a query gave. */
  public sealed interface Result permits ResultValue {
    /** The names of its columns. */
    List<String> columns();

    /** Numbers, booleans and nulls as such, times as ISO 8601 in UTC, and all else as text. */
    List<List<JsonValue>> rows();
  }

  private record ResultValue(List<String> columns, List<List<JsonValue>> rows) implements Result {}

  private interface Work<T> {
    T run(Statement statement) throws SQLException, IOException;
  }

  private interface Export {
    long write(Statement statement, OutputStream bytes) throws SQLException, IOException;
  }

  private SqlAudit(DuckDBConnection connection, Path outbox, List<Damage> damage) {
    this.connection = connection;
    this.outbox = outbox;
    this.damage = damage;
  }

  /**
   * Reads and verifies the runs that {@linkplain RunQuery#matches match}, whatever the page. <b>A
   * query that names no tenant selects them all.</b> The store is not used afterwards.
   *
   * @throws WritException {@code store_key} if the store is encrypted and was opened without its
   *     key
   */
  public static SqlAudit of(Store store, RunQuery runs) {
    // The one place that DuckDB may write to. It exists only during an export.
    Path outbox =
        Path.of(System.getProperty("java.io.tmpdir"))
            .toAbsolutePath()
            .resolve("writ-export-" + UUID.randomUUID());
    try {
      DuckDBConnection connection = connect();
      try {
        List<Damage> damage = Views.load(connection, Admin.of(store), runs);
        Sql.execute(
            connection,
            "SET allowed_directories = ["
                + Sql.literal(outbox)
                + "]; SET enable_external_access = false; SET lock_configuration = true");
        return new SqlAudit(connection, outbox, damage);
      } catch (SQLException | RuntimeException e) {
        connection.close();
        throw e;
      }
    } catch (SQLException e) {
      throw Views.failed(e);
    } catch (LinkageError e) {
      throw Errors.nativeLibrary(e);
    }
  }

  private static DuckDBConnection connect() throws SQLException {
    Properties settings = new Properties();
    settings.setProperty("autoinstall_known_extensions", "false");
    settings.setProperty("autoload_known_extensions", "false");
    settings.setProperty("temp_directory", ""); // Nothing that was decrypted may spill to disk.
    settings.setProperty("memory_limit", "2GiB");
    settings.setProperty(DuckDBDriver.JDBC_STREAM_RESULTS, "true");
    return (DuckDBConnection) new DuckDBDriver().connect("jdbc:duckdb:", settings);
  }

  /**
   * The selected runs that could not be read. They are in the view {@code damaged}, and in no
   * other.
   */
  public List<Damage> damage() {
    return damage;
  }

  /**
   * Runs one {@code SELECT}, for up to five minutes.
   *
   * @throws WritException {@code invalid_input} if it is anything else or fails; {@code
   *     limit_exceeded} beyond 100,000 rows or 64 MiB, which need an export
   */
  public Result query(String sql) {
    return run(
        statement -> {
          try (ResultSet found = statement.executeQuery(select(sql))) {
            List<List<JsonValue>> rows = new ArrayList<>();
            long bytes = 0;
            while (found.next()) {
              List<JsonValue> row = Cells.values(found);
              rows.add(row);
              bytes += row.stream().mapToLong(JsonValue::byteSize).sum();
              if (rows.size() > MAX_ROWS || bytes > MAX_BYTES) {
                throw new WritException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "The result has more than 100,000 rows or 64 MiB. Add a LIMIT, or export it.");
              }
            }
            return new ResultValue(Cells.names(found), Collections.unmodifiableList(rows));
          }
        });
  }

  /**
   * Writes a query's result as CSV by RFC 4180, in UTF-8, with a header. Text that a spreadsheet
   * would run as a formula gets an apostrophe in front. The file is replaced once it is whole.
   *
   * @return how many rows
   */
  public long exportCsv(String sql, Path file) {
    return export(
        file,
        (statement, bytes) -> {
          Instant deadline = Instant.now().plusSeconds(MAX_SECONDS);
          try (ResultSet found = statement.executeQuery(select(sql));
              Writer out = new OutputStreamWriter(bytes, StandardCharsets.UTF_8.newEncoder())) {
            out.write(Cells.csv(Json.from(Cells.names(found)).asList()));
            long rows = 0;
            for (; found.next(); rows++) {
              if (Instant.now().isAfter(deadline)) {
                throw new SQLException("It took more than five minutes");
              }
              out.write(Cells.csv(Cells.values(found)));
            }
            return rows;
          }
        });
  }

  /**
   * Writes a query's result as Parquet, by way of a private folder in {@code java.io.tmpdir}. The
   * file is replaced once it is whole.
   *
   * @return how many rows
   */
  public long exportParquet(String sql, Path file) {
    return export(
        file,
        (statement, bytes) -> {
          Path written = outbox.resolve("result.parquet");
          Files.move(
              Files.createTempDirectory(requireNonNull(outbox.getParent()), "writ-"), outbox);
          try {
            long rows =
                statement.executeLargeUpdate(
                    "COPY (" + select(sql) + ") TO " + Sql.literal(written) + " (FORMAT parquet)");
            Files.copy(written, bytes);
            return rows;
          } finally {
            Files.deleteIfExists(written);
            Files.delete(outbox);
          }
        });
  }

  private long export(Path file, Export export) {
    return run(
        statement -> {
          AtomicLong rows = new AtomicLong();
          AtomicFile.replace(file, bytes -> rows.set(export.write(statement, bytes)));
          return rows.get();
        });
  }

  /** DuckDB's own parser then sees to it that the text is a single SELECT. */
  private static String select(String sql) {
    return "SELECT * FROM query(" + Sql.literal(sql) + ")";
  }

  private synchronized <T> T run(Work<T> work) {
    if (closed) {
      throw new WritException(ErrorCode.CLOSED, "This audit is closed.");
    }
    try (Statement statement = connection.createStatement()) {
      statement.setQueryTimeout(MAX_SECONDS);
      return work.run(statement);
    } catch (SQLException e) {
      String why =
          String.valueOf(e.getMessage())
              .replaceFirst("(?s)^.*pending query result\\s*Error: ", "")
              .replaceFirst("(?s)\\s*LINE \\d+:.*", "");
      throw new WritException(
          ErrorCode.INVALID_INPUT,
          "The query failed. " + why + "\nGive one SELECT. SHOW TABLES lists the views.",
          e);
    } catch (IOException e) {
      throw new WritException(ErrorCode.INVALID_USE, "Could not write the export: " + e, e);
    }
  }

  /** Frees the views' memory. Closing twice is harmless. */
  @Override
  public synchronized void close() {
    closed = true;
    try {
      connection.close();
    } catch (SQLException e) {
      LOG.warn("Could not close an audit's database", e);
    }
  }
}
