package dev.writ.duckdb;

import static java.util.Objects.requireNonNull;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.spi.GroupCommit;
import dev.writ.spi.Meter;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Checks the sequences and bounds of a group of appends, and makes those that pass durable in the
 * log.
 */
final class Committer {
  private final Folder folder;
  private final CommitLog log;
  private final Backlog backlog;
  private final RunHeadCache heads;
  private final Meters meters;
  private final GroupCommit<Request> groups = GroupCommit.of(this::commit, Request::size);

  /** Guards the log. It is fair, so that a stream of groups cannot keep the drain out. */
  private final ReentrantLock writing = new ReentrantLock(true);

  /** An append on its way, and what became of it. */
  static final class Request {
    private final Append append;
    private final byte[] bytes;
    private boolean written;
    private @Nullable WritException refusal;

    Request(Append append) {
      this.append = append;
      this.bytes = Records.encode(append);
    }

    long size() {
      return bytes.length;
    }

    void throwUnlessWritten() {
      if (!written) {
        throw Errors.again(requireNonNull(refusal, "Its group was not committed"));
      }
    }
  }

  Committer(Folder folder, CommitLog log, Backlog backlog, RunHeadCache heads, Meters meters) {
    this.folder = folder;
    this.log = log;
    this.backlog = backlog;
    this.heads = heads;
    this.meters = meters;
  }

  void append(Append append) {
    Request request = new Request(append);
    backlog.reserve(request.size());
    try {
      groups.join(request);
    } finally {
      if (!request.written) {
        backlog.release(request.size());
      }
    }
    request.throwUnlessWritten();
  }

  void commit(List<Request> group) {
    writing.lock();
    try {
      MeterTree sums = meters.tree();
      List<Request> accepted = admit(group, sums);
      if (!accepted.isEmpty()) {
        write(accepted, sums);
      }
    } catch (IOException | RuntimeException | Error e) {
      // The conflicts go too: the append that won over them may not have happened.
      group.forEach(request -> request.refusal = failure(request, e));
    } finally {
      writing.unlock();
    }
  }

  private List<Request> admit(List<Request> group, MeterTree sums) {
    List<Request> accepted = new ArrayList<>();
    Map<String, Long> latest = new HashMap<>();
    for (Request request : group) {
      Append append = request.append;
      String key = append.key();
      try {
        long last = latest.containsKey(key) ? latest.get(key) : backlog.lastOf(key);
        Tables.Head head = last == 0 ? heads.of(key) : new Tables.Head(last, false);
        if (append.first() == head.entries() + 1 && !head.purged()) {
          request.refusal = reserve(append, sums);
          if (request.refusal == null) {
            accepted.add(request);
            latest.put(key, append.last());
          }
        } else {
          request.refusal =
              new WritException(
                  ErrorCode.STORE_CONFLICT,
                  "Run %s has %s entries, so entry %s cannot be next. Read it again."
                      .formatted(append.run().id(), head.entries(), append.first()));
        }
      } catch (SQLException e) {
        request.refusal = failure(request, e);
      }
    }
    return accepted;
  }

  /** Adds the append to the meters, or returns its refusal and leaves them as they were. */
  private static @Nullable WritException reserve(Append append, MeterTree sums)
      throws SQLException {
    MeterTree draft = sums.draft();
    draft.add(append);
    for (Meter.Bound bound : append.bounds()) {
      if (!draft.holds(bound)) {
        return new WritException(
            ErrorCode.STORE_CONFLICT,
            "Limit " + bound.meter().limit() + " has too little left. Read it again.");
      }
    }
    sums.adopt(draft);
    return null;
  }

  private void write(List<Request> accepted, MeterTree sums) throws IOException {
    List<Append> appends = accepted.stream().map(request -> request.append).toList();
    long bytes = accepted.stream().mapToLong(Request::size).sum();
    long record = log.write(accepted.stream().map(request -> request.bytes).toList());
    try {
      meters.publish(sums, () -> backlog.add(record, appends, sums.changes(), bytes));
    } catch (RuntimeException | Error e) {
      log.stop(new IOException("memory no longer matches the log: " + e, e));
      throw e;
    }
    accepted.forEach(request -> request.written = true);
  }

  private WritException failure(Request request, Throwable cause) {
    return Errors.explain(folder, "append to run " + request.append.run().id() + " in", cause);
  }

  /** Keeps every append out until {@link #resume}. */
  void pause() {
    writing.lock();
  }

  void resume() {
    writing.unlock();
  }
}
