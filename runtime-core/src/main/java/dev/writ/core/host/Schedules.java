package dev.writ.core.host;

import dev.writ.Schedule;
import dev.writ.ScheduleStatus;
import dev.writ.core.cron.Timetable;
import dev.writ.core.runtime.Engine;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A runtime's schedules, and the threads that advance them. Thread-safe.
 *
 * <p>The threads are not the engine's, so a scheduled start is held to the backlog as the host's
 * starts are, and one that hangs keeps no run from going on. Without schedules there are none.
 */
final class Schedules {
  private static final Logger LOG = LoggerFactory.getLogger(Schedules.class);

  /** The clock is read at least this often, since it can jump and the timer's own cannot. */
  private static final Duration TICK = Duration.ofSeconds(1);

  /** How long an interrupted start has to end. */
  private static final Duration UNWINDING = Duration.ofSeconds(5);

  private static final int MAX_THREADS = 4;

  private final Engine engine;
  private final List<ScheduleDriver> drivers = new ArrayList<>();
  private final List<Thread> threads = new CopyOnWriteArrayList<>();
  private final ScheduledThreadPoolExecutor timer;

  private Schedules(Engine engine, Map<Schedule, Timetable> timetables) {
    this.engine = engine;
    timetables.forEach(
        (schedule, timetable) -> drivers.add(new ScheduleDriver(engine, schedule, timetable)));
    this.timer =
        new ScheduledThreadPoolExecutor(Math.min(drivers.size(), MAX_THREADS), this::newThread);
  }

  static Schedules start(Engine engine, Map<Schedule, Timetable> timetables) {
    Schedules schedules = new Schedules(engine, timetables);
    if (engine.settings().autoResume()) {
      schedules.drivers.forEach(driver -> schedules.tickAfter(Duration.ZERO, driver));
    }
    return schedules;
  }

  private Thread newThread(Runnable body) {
    Thread thread = new Thread(body, "writ-schedules-" + (threads.size() + 1));
    thread.setDaemon(true);
    threads.add(thread);
    return thread;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A driver keeps and logs its own failures.
  private void tickAfter(Duration delay, ScheduleDriver driver) {
    try {
      timer.schedule(() -> tick(driver), TimeUnit.NANOSECONDS.convert(delay), TimeUnit.NANOSECONDS);
    } catch (RejectedExecutionException e) {
      LOG.debug("A schedule stops because the runtime is closed");
    }
  }

  private void tick(ScheduleDriver driver) {
    Duration delay = TICK;
    try {
      if (driver.idleUntil().filter(engine.settings().now()::isBefore).isEmpty()) {
        driver.advance();
      }
      delay =
          driver
              .idleUntil()
              .map(time -> Duration.between(engine.settings().now(), time))
              .filter(left -> left.compareTo(TICK) < 0)
              .orElse(TICK);
    } finally {
      tickAfter(delay, driver);
    }
  }

  List<ScheduleStatus> statuses() {
    engine.checkOpen();
    return drivers.stream().map(ScheduleDriver::status).toList();
  }

  /** Does on the caller's thread what the timer would do soon. */
  List<ScheduleStatus> await() {
    engine.checkOpen();
    if (engine.settings().autoResume()) {
      drivers.forEach(ScheduleDriver::advance);
    }
    return statuses();
  }

  /** Call this after the store is closed, since an interrupt could close a file of it too early. */
  void close() {
    timer.shutdownNow();
    long deadline = System.nanoTime() + UNWINDING.toNanos();
    try {
      for (Thread thread : threads) {
        TimeUnit.NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
        if (thread.isAlive()) {
          LOG.warn(
              "Thread {} outlives the runtime, because the code on it ignores interrupts",
              thread.getName());
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
