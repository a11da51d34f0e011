package dev.writ.postgres;

import static java.util.Objects.requireNonNull;

import com.github.kagkarlsson.scheduler.Scheduler;
import com.github.kagkarlsson.scheduler.SchedulerName;
import com.github.kagkarlsson.scheduler.jdbc.PostgreSqlJdbcCustomization;
import com.github.kagkarlsson.scheduler.task.CompletionHandler;
import com.github.kagkarlsson.scheduler.task.Task;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.RunId;
import dev.writ.run.Tenant;
import dev.writ.spi.Dispatcher;
import dev.writ.spi.TurnResult;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Shares runs out among nodes with nothing but PostgreSQL. The library db-scheduler does the
 * claiming, heartbeats, takeover and timers, by the database's clock. Thread-safe.
 *
 * <p>A turn holds a thread and no connection. If one tenant starts thousands of runs, the turns of
 * quieter tenants go ahead of most of them. Each node also sweeps for lost wake-ups once every
 * {@code takeoverAfter}, and wakes a run that has stood still for two sweeps. A sweep cannot tell
 * that from a queue, so it also wakes runs that only wait for a free node.
 */
public final class PostgresDispatcher implements Dispatcher {
  private static final int MISSED_HEARTBEATS = 6;
  private static final Duration POLL = Duration.ofMillis(500);
  private static final Duration LONGEST_BACK_OFF = Duration.ofMinutes(1);

  private final DataSource dataSource;
  private final int concurrency;
  private final Duration takeoverAfter;
  private final Database database;
  private final DatabaseClock clock;
  private final TurnTable turns;
  private volatile @Nullable Scheduler scheduler;

  private PostgresDispatcher(Builder settings) {
    this.dataSource = settings.dataSource;
    this.concurrency = settings.concurrency;
    this.takeoverAfter = settings.takeoverAfter;
    this.database = Database.open(dataSource, Format.CURRENT);
    this.clock = new DatabaseClock(database);
    this.turns = new TurnTable(database, clock);
  }

  /** A builder for a dispatcher on a data source such as {@link PostgresStore#open} takes. */
  public static Builder builder(DataSource dataSource) {
    return new Builder(dataSource);
  }

  @Override
  public synchronized void start(Node node) {
    if (scheduler != null) {
      throw new WritException(
          ErrorCode.INVALID_USE, "This dispatcher already serves a runtime. Build one for each.");
    }
    Task<String> task =
        Tasks.custom(TurnTable.TASK, String.class)
            .onFailure(
                (failed, turn) ->
                    turn.reschedule(
                        failed,
                        clock.instant().plus(backOff(failed.getExecution().consecutiveFailures))))
            .execute((instance, context) -> takeTurn(node, instance.getId()));
    Scheduler started =
        Scheduler.create(dataSource, task)
            .clock(clock::instant)
            .tableName(TurnTable.NAME)
            .serializer(TurnTable.TOKENS)
            .jdbcCustomization(new PostgreSqlJdbcCustomization(false, false))
            // The default name asks DNS for this host's.
            .schedulerName(new SchedulerName.Fixed("process " + ProcessHandle.current().pid()))
            .threads(concurrency)
            // No more rows than threads, since one that queued here would get no heartbeats.
            .pollUsingLockAndFetch(0.75, 1.0)
            .pollingInterval(POLL)
            .heartbeatInterval(takeoverAfter.dividedBy(MISSED_HEARTBEATS))
            .missedHeartbeatsLimit(MISSED_HEARTBEATS)
            .shutdownMaxWait(Duration.ofSeconds(10))
            .build();
    scheduler = started;
    started.start();
  }

  private static Duration backOff(int failures) {
    Duration doubled = POLL.multipliedBy(1L << Math.min(failures, 10));
    return doubled.compareTo(LONGEST_BACK_OFF) < 0 ? doubled : LONGEST_BACK_OFF;
  }

  private CompletionHandler<String> takeTurn(Node node, String instance) {
    int slash = instance.indexOf('/');
    TurnResult result =
        node.takeTurn(
            Tenant.of(instance.substring(0, slash)), RunId.of(instance.substring(slash + 1)));
    return (ended, operations) -> {
      if (turns.complete(ended.getExecution(), result)) {
        ifStarted(Scheduler::triggerCheckForDueExecutions);
      }
    };
  }

  @Override
  public void wake(Tenant tenant, RunId run) {
    // Neither a tenant nor an id can hold a slash.
    turns.wake(tenant.name() + "/" + run.value());
    ifStarted(Scheduler::triggerCheckForDueExecutions);
  }

  /** The time after which a silent node's runs are taken over. */
  @Override
  public Duration sweepInterval() {
    return takeoverAfter;
  }

  @Override
  public void stop() {
    ifStarted(Scheduler::pause);
  }

  @Override
  public synchronized void close() {
    ifStarted(
        running -> {
          if (!running.getSchedulerState().isShuttingDown()) {
            running.stop();
          }
        });
    database.close();
  }

  private void ifStarted(Consumer<Scheduler> action) {
    Optional.ofNullable(scheduler).ifPresent(action);
  }

  /** Builds a dispatcher. Not thread-safe. */
  public static final class Builder {
    private final DataSource dataSource;
    private int concurrency = 32;
    private Duration takeoverAfter = Duration.ofSeconds(30);

    private Builder(DataSource dataSource) {
      this.dataSource = requireNonNull(dataSource, "dataSource");
    }

    /** Sets how many runs this node executes at once, from 1 to 10,000. The default is 32. */
    public Builder concurrency(int runs) {
      if (runs < 1 || runs > 10_000) {
        throw new WritException(
            ErrorCode.INVALID_USE, "A node executes 1 to 10,000 runs at once, not " + runs + ".");
      }
      concurrency = runs;
      return this;
    }

    /**
     * Sets how long a node may be silent before others take its runs over, from a second to a day.
     * The default is 30 seconds. Give every node the same, and more than its longest pause.
     */
    public Builder takeoverAfter(Duration silence) {
      if (silence.compareTo(Duration.ofSeconds(1)) < 0
          || silence.compareTo(Duration.ofDays(1)) > 0) {
        throw new WritException(
            ErrorCode.INVALID_USE,
            "A takeover comes after a second to a day, not " + silence + ".");
      }
      takeoverAfter = silence;
      return this;
    }

    /**
     * The dispatcher. It creates or migrates the tables, and starts no thread until a runtime
     * starts it.
     *
     * @throws WritException as {@link PostgresStore#open} does
     */
    public PostgresDispatcher build() {
      return new PostgresDispatcher(this);
    }
  }
}
