package dev.writ.duckdb;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.duckdb.DuckDBConnection;

/**
 * Commits a group of appends in one transaction, and answers each. It remembers nothing: every
 * group checks its sequences against the database, so no failure can leave it with a false belief.
 */
final class Committer {
  private final Database database;

  /** An append, and where its caller waits to hear what became of it. */
  record Request(Append append, CompletableFuture<Void> answer) {}

  Committer(Database database) {
    this.database = database;
  }

  /** Its monitor keeps every other writer out of the database. */
  synchronized void commit(List<Request> group) {
    boolean committing = false;
    try (DuckDBConnection connection = database.connection()) {
      Sql.execute(connection, "BEGIN");
      List<Conflict> conflicts = write(connection, group);
      committing = true;
      Sql.execute(connection, "COMMIT");
      conflicts.forEach(Conflict::report); // Only now, when the append that won is durable.
      group.forEach(request -> request.answer().complete(null));
    } catch (SQLException | RuntimeException | Error e) {
      // Before the commit nothing was written, so each can try alone and only the culprit fails.
      // A failed commit may have happened, and a second try would then report a false conflict.
      for (Request request : group) {
        if (committing || group.size() == 1) {
          String action = "append to run " + request.append().run().id() + " in";
          request.answer().completeExceptionally(Errors.explain(database.folder(), action, e));
        } else {
          commit(List.of(request));
        }
      }
    }
  }

  /** Writes the appends that follow on from their run, and returns the refusals of the others. */
  private static List<Conflict> write(DuckDBConnection connection, List<Request> group)
      throws SQLException {
    Map<String, Tables.Head> stored =
        Tables.heads(connection, group.stream().map(request -> request.append().key()).toList());
    List<Conflict> conflicts = new ArrayList<>();
    List<Append> accepted = new ArrayList<>();
    Map<String, Append> latest = new LinkedHashMap<>();
    for (Request request : group) {
      Append append = request.append();
      Append before = latest.get(append.key());
      Tables.Head head = stored.getOrDefault(append.key(), Tables.Head.NONE);
      long count = before == null ? head.entries() : before.last();
      if (append.first() == count + 1 && !head.purged()) {
        accepted.add(append);
        latest.put(append.key(), append);
      } else {
        conflicts.add(new Conflict(request, count));
      }
    }
    Tables.insertEntries(connection, accepted);
    List<Append> created = new ArrayList<>();
    List<Append> extended = new ArrayList<>();
    latest.forEach((key, append) -> (stored.containsKey(key) ? extended : created).add(append));
    if (!created.isEmpty()) {
      Tables.insertRuns(connection, created);
    }
    if (!extended.isEmpty()) {
      Tables.updateRuns(connection, extended);
    }
    return conflicts;
  }

  private record Conflict(Request request, long count) {
    void report() {
      String message =
          "Run %s has %s entries, so entry %s cannot be next. Read it again."
              .formatted(request.append().run().id(), count, request.append().first());
      request.answer().completeExceptionally(new WritException(ErrorCode.STORE_CONFLICT, message));
    }
  }
}
