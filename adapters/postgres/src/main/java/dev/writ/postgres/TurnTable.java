package dev.writ.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.kagkarlsson.scheduler.serializer.Serializer;
import com.github.kagkarlsson.scheduler.task.Execution;
import dev.writ.spi.TurnResult;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;

/**
 * The scheduler's table: a row for each run that has a turn going on, due or on a timer.
 *
 * <p>The scheduler cannot reschedule a row that it is executing, and a wake-up may come just then.
 * So each wake-up writes a new token as the task's data, and a turn that ends to find another token
 * than it began with is due again at once.
 */
final class TurnTable {
  static final String NAME = "writ_turns";
  static final String TASK = "turn";

  /** Keeps the tokens as text, in place of the scheduler's Java serialization. */
  static final Serializer TOKENS =
      new Serializer() {
        @Override
        public byte[] serialize(Object token) {
          return token.toString().getBytes(UTF_8);
        }

        @Override
        public <T> T deserialize(Class<T> type, byte[] token) {
          return type.cast(new String(token, UTF_8));
        }
      };

  /**
   * How far before now a quiet tenant's wake-ups are dated, and how much later each further one is.
   */
  private static final Duration HEAD_START = Duration.ofMinutes(5);

  private static final Duration COST_OF_A_TURN = Duration.ofMillis(50);
  private static final int TENANTS_REMEMBERED = 10_000;

  private final Database database;
  private final DatabaseClock clock;

  /** The date of each tenant's last wake-up from this node. */
  private final Map<String, Instant> lastDue = new ConcurrentHashMap<>();

  TurnTable(Database database, DatabaseClock clock) {
    this.clock = clock;
    this.database = database;
  }

  /** A row starts at a random version, so that a stale turn cannot match a later row of its run. */
  void wake(String instance) {
    update(
        """
        INSERT INTO writ_turns AS t (task_name, task_instance, task_data, execution_time, picked, version)
        VALUES (?, ?, ?, ?, false, ?)
        ON CONFLICT (task_name, task_instance) DO UPDATE
          SET task_data = excluded.task_data,
            execution_time = least(t.execution_time, excluded.execution_time)""",
        TASK,
        instance,
        TOKENS.serialize(UUID.randomUUID()),
        due(instance.substring(0, instance.indexOf('/'))),
        ThreadLocalRandom.current().nextLong(Long.MAX_VALUE / 2));
  }

  /**
   * The scheduler takes the rows that have been due for longest first. So a tenant's burst is
   * spread over the head start, and the wake-ups of quieter tenants come before most of it.
   */
  private Instant due(String tenant) {
    Instant now = clock.instant();
    Instant earliest = now.minus(HEAD_START);
    if (lastDue.size() > TENANTS_REMEMBERED) {
      lastDue.clear();
    }
    return lastDue.merge(
        tenant,
        earliest,
        (last, unused) ->
            Collections.min(
                List.of(now, Collections.max(List.of(earliest, last.plus(COST_OF_A_TURN))))));
  }

  /** Stores the result of a turn. Returns whether the run is due again at once. */
  boolean complete(Execution turn, TurnResult result) {
    String instance = turn.taskInstance.getId();
    byte[] token = TOKENS.serialize(turn.taskInstance.getData());
    if (result.delay().isEmpty()
        && update(
                "DELETE FROM writ_turns WHERE task_name = ? AND task_instance = ? AND version = ? AND task_data = ?",
                TASK,
                instance,
                turn.version,
                token)
            > 0) {
      return false;
    }
    Instant now = clock.instant();
    Duration delay = result.delay().orElse(Duration.ZERO);
    int released =
        update(
            """
        UPDATE writ_turns
        SET execution_time = CASE WHEN task_data = ? THEN ?::timestamptz ELSE ? END, version = version + 1,
          picked = false, picked_by = NULL, last_heartbeat = NULL, consecutive_failures = 0
        WHERE task_name = ? AND task_instance = ? AND version = ?""",
            token,
            now.plus(delay),
            now,
            TASK,
            instance,
            turn.version);
    if (released == 0) {
      // The turn was taken away, and may since have set a timer that nobody else knows of.
      wake(instance);
    }
    return delay.isZero();
  }

  private int update(String statement, Object... values) {
    clock.adjust();
    return database.use("schedule a turn in", sql -> sql.update(statement, values));
  }
}
