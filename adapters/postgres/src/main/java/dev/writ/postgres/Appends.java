package dev.writ.postgres;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.RunSummary;
import dev.writ.spi.Entry;
import dev.writ.spi.GroupCommit;
import dev.writ.spi.Meter;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Sends the appends that arrive together as one statement, and so as one commit.
 *
 * <p>No append holds up the others for long. A statement gives up on a locked row at once, and the
 * append that needs the row tries again by itself, with no connection between its attempts. If a
 * statement hangs for another reason, the next group goes ahead on another connection.
 */
final class Appends {
  /** How long a group waits for the one before it. */
  static final Duration PATIENCE = Duration.ofMillis(250);

  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(1);
  private static final String LOCKED = "55P03";

  private final Database database;
  private final GroupCommit<Request> groups;
  private final MeterQueue queue;

  /** An append, and what its group made of it. */
  static final class Request {
    final RunSummary run;
    final List<Entry> entries;
    private final List<Meter.Bound> bounds;

    /** Absent while it is certain that the append has yet to be judged. */
    private @Nullable Boolean written;

    private @Nullable WritException failure;

    private Request(RunSummary run, List<Entry> entries, List<Meter.Bound> bounds) {
      this.run = run;
      this.entries = entries;
      this.bounds = bounds;
    }

    long first() {
      return entries.get(0).sequence();
    }

    private Set<Meter> meters() {
      return JournalWrites.reservations(entries).stream()
          .map(taken -> new Meter(run.tenant(), taken.limit(), taken.key()))
          .collect(Collectors.toSet());
    }

    private long size() {
      return entries.stream().mapToLong(entry -> entry.body().length()).sum();
    }
  }

  Appends(Database database, Duration patience) {
    this.groups = GroupCommit.of(this::commit, Request::size, patience);
    this.database = database;
    this.queue = new MeterQueue(patience);
  }

  /** Statements take rows in the order of this key. */
  static String key(RunSummary run) {
    return run.tenant() + "/" + run.id();
  }

  /** Returns whether it was written. */
  boolean append(RunSummary run, List<Entry> entries, List<Meter.Bound> bounds) {
    Request request = new Request(run, entries, bounds);
    if (request.first() > 1 && bounds.isEmpty() && JournalWrites.reservations(entries).isEmpty()) {
      groups.join(request);
    }
    if (request.failure != null) {
      throw new WritException(
          request.failure.code(), request.failure.failure().message(), request.failure);
    }
    return request.written == null ? onceUnlocked(request) : request.written;
  }

  private boolean onceUnlocked(Request request) {
    long began = System.nanoTime();
    while (true) {
      try {
        return queue.inTurn(request.meters(), () -> alone(request));
      } catch (WritException e) {
        if (hasState(e, MeterTables.OVER_BOUND)) {
          throw new WritException(
              ErrorCode.STORE_CONFLICT,
              request.bounds.stream()
                  .map(bound -> bound.meter().limit())
                  .distinct()
                  .collect(
                      Collectors.joining(
                          " or ", "Limit ", " has too little left. Read it again.")));
        }
        long waited = System.nanoTime() - began;
        if (!hasState(e, LOCKED) || waited >= Sql.USUAL.toNanos()) {
          throw e;
        }
        // Unlike a sleep, this keeps an interrupt for later.
        new CompletableFuture<Boolean>()
            .completeOnTimeout(
                true, Math.min(waited, LONGEST_PAUSE.toNanos()), TimeUnit.NANOSECONDS)
            .join();
      }
    }
  }

  private boolean alone(Request request) {
    return database.use(
        "append to run " + request.run.id() + " in",
        sql -> JournalWrites.append(sql, request.run, request.entries, request.bounds));
  }

  /** A second append to one run is left to its caller. */
  private void commit(List<Request> group) {
    // In one order on every node, so that two groups seldom wait for each other's rows.
    Map<String, Request> byRun = new TreeMap<>();
    group.forEach(request -> byRun.putIfAbsent(key(request.run), request));
    List<Request> requests = List.copyOf(byRun.values());
    try {
      List<Request> written = send(requests);
      requests.forEach(request -> request.written = false);
      written.forEach(request -> request.written = true);
    } catch (WritException e) {
      if (!hasState(e, LOCKED) && (requests.size() == 1 || !wasRolledBack(e))) {
        requests.forEach(request -> request.failure = e);
      }
    } catch (RuntimeException | Error e) {
      WritException failure =
          new WritException(
              ErrorCode.STORE_FAILED, "Could not append to the PostgreSQL store: " + e, e);
      requests.forEach(request -> request.failure = failure);
    }
  }

  private List<Request> send(List<Request> requests) {
    if (requests.size() == 1) {
      return alone(requests.get(0)) ? requests : List.of();
    }
    return database.use("append to runs in", sql -> JournalWrites.extend(sql, requests));
  }

  /** After bad data or a deadlock each can try alone, and only the culprit fails. */
  private static boolean wasRolledBack(WritException failure) {
    return hasState(failure, "(22|23|54)...|40P01");
  }

  private static boolean hasState(WritException failure, String pattern) {
    return failure.getCause() instanceof SQLException cause
        && String.valueOf(cause.getSQLState()).matches(pattern);
  }
}
