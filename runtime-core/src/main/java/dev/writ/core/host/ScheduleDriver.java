package dev.writ.core.host;

import dev.writ.Runs;
import dev.writ.Schedule;
import dev.writ.Schedule.Overlap;
import dev.writ.ScheduleStatus;
import dev.writ.core.cron.Timetable;
import dev.writ.core.event.Actor;
import dev.writ.core.host.ScheduleLog.Position;
import dev.writ.core.runtime.Engine;
import dev.writ.core.tool.Thrown;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.run.RunId;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes one schedule forward on this node. Every node does the same, and none leads.
 *
 * <p>A decision to run a time is recorded first, and the run is started by whichever node then
 * finds it missing. No later time is decided until it exists. So a crash or a failure between the
 * two loses nothing, and the run's id keeps it from being started twice.
 *
 * <p>One thread at a time advances, under this object's monitor. The status is read without it.
 */
final class ScheduleDriver {
  private static final Logger LOG = LoggerFactory.getLogger(ScheduleDriver.class);

  /** How late a time may be before a schedule that does not catch up leaves it out. */
  private static final Duration GRACE = Duration.ofMinutes(1);

  /**
   * A clock that is set back by no more than this is taken to have been corrected in the usual way.
   */
  private static final Duration CLOCK_SLIP = Duration.ofHours(1);

  private static final Duration FIRST_RETRY = Duration.ofSeconds(1);
  private static final Duration LONGEST_RETRY = Duration.ofMinutes(1);

  private final Engine engine;
  private final Schedule schedule;
  private final Timetable timetable;
  private final ScheduleLog log;
  private final Runs runs;
  private final Actor actor;
  private final long generation;
  private final Instant built;

  /**
   * Whether the log has shown this node's definition. It is put there only once, so that the old
   * and new nodes of a rolling deploy do not take turns at it without end.
   */
  private boolean declared;

  /** The oldest time within the bound on catching up. Each advance searches for it at most once. */
  private @Nullable Instant oldestOwed;

  private Duration retry = FIRST_RETRY;
  private volatile @Nullable Instant idleUntil;
  private volatile Instant advanced;
  private volatile @Nullable Failure failure;

  private record StatusValue(
      Schedule schedule,
      Instant next,
      Optional<Instant> last,
      Optional<RunId> lastRun,
      Optional<Failure> failure)
      implements ScheduleStatus {}

  ScheduleDriver(Engine engine, Schedule schedule, Timetable timetable) {
    this.engine = engine;
    this.schedule = schedule;
    this.timetable = timetable;
    this.log = new ScheduleLog(engine, schedule);
    this.runs = new TenantRuns(schedule.tenant(), engine);
    this.actor = new Actor("schedule:" + schedule.name(), "");
    this.generation = engine.settings().generation();
    this.built = engine.settings().now();
    this.advanced = built;
  }

  ScheduleStatus status() {
    Position position = log.newest();
    return new StatusValue(
        schedule,
        nextTime(position, engine.settings().now()),
        Optional.ofNullable(position.last()),
        Optional.ofNullable(position.lastRun()).map(schedule::runId),
        Optional.ofNullable(failure));
  }

  /**
   * There is nothing to do before this time. It is empty while only the store can tell, and once
   * the clock has been set far back.
   */
  Optional<Instant> idleUntil() {
    boolean setBack = advanced.isAfter(engine.settings().now().plus(CLOCK_SLIP));
    return setBack ? Optional.empty() : Optional.ofNullable(idleUntil);
  }

  /** Deals with every time that is due. A failure is kept for the status, and not thrown. */
  synchronized void advance() {
    Instant now = engine.settings().now();
    advanced = now;
    oldestOwed = null;
    try {
      while (step(now)) {
        engine.checkOpen();
      }
      failure = null;
      retry = FIRST_RETRY;
    } catch (RuntimeException | Error e) {
      engine.checkOpen();
      Failure why =
          e instanceof WritException known
              ? known.failure()
              : new Failure(ErrorCode.HOST_FAILED, Thrown.describe(e));
      LOG.warn("Schedule {} will be tried again in {}: {}", schedule, retry, why);
      failure = why;
      idleUntil = now.plus(retry);
      retry = Collections.min(List.of(retry.multipliedBy(2), LONGEST_RETRY));
    }
  }

  /** Starts a run or records a decision, and returns false if there is no call for either. */
  private boolean step(Instant now) {
    Position position = log.newest();
    Instant lastRun = position.lastRun();
    Stage previous = lastRun == null ? Stage.OVER : stageOf(schedule.runId(lastRun));
    if (lastRun != null && previous == Stage.MISSING) {
      if (position.generation() == generation) {
        start(lastRun);
        return true;
      }
      // This store is a restored copy, and its original may have run that time.
      position = position.withoutRun();
    }
    if (!declared && !isOwn(position)) {
      append(position, position.last(), position.lastRun(), "Defined as " + timetable.definition());
      return true;
    }
    declared = true;
    return decide(position, previous == Stage.UNFINISHED, now);
  }

  /** Records what becomes of the next time, and returns false if that must be left for later. */
  private boolean decide(Position position, boolean overlaps, Instant now) {
    Instant due = timetable.after(doneUntil(position));
    if (doneUntil(position).isAfter(now.plus(CLOCK_SLIP))) {
      // Going back would be as wrong as waiting, if it is this clock that errs. A person must say.
      throw new WritException(
          ErrorCode.HOST_FAILED,
          "The schedule has come as far as %s, and the clock says %s, so it starts nothing. Set the clock right. If it was wrong before, give the schedule a new name."
              .formatted(doneUntil(position), now));
    } else if (due.isAfter(now)) {
      idleUntil = due;
      return false;
    } else if (overlaps && schedule.overlap().equals(Overlap.WAIT)) {
      idleUntil = null;
      return false;
    }
    oldestOwed = oldestOwed == null ? nextTime(position, now) : oldestOwed;
    due = due.isBefore(oldestOwed) ? oldestOwed : due;
    if (overlaps && schedule.overlap().equals(Overlap.SKIP)) {
      skip(position, due, "the previous run is unfinished");
    } else if (schedule.catchUp() == 0 && now.isAfter(due.plus(GRACE))) {
      skip(position, due, "it was missed");
    } else {
      append(position, due, due, "Run " + due + missedBefore(due, position));
    }
    return true;
  }

  private void skip(Position position, Instant due, String why) {
    String decision = "Skip " + due + ", because " + why + missedBefore(due, position);
    append(position, due, position.lastRun(), decision);
  }

  private String missedBefore(Instant due, Position position) {
    Instant first = timetable.after(doneUntil(position));
    return first.isBefore(due) ? ". Earlier times from " + first + " on were missed" : "";
  }

  private void append(
      Position before, @Nullable Instant last, @Nullable Instant lastRun, String decision) {
    log.append(
        new Position(
            before.number() + 1, timetable.definition(), generation, since(before), last, lastRun),
        decision + ".",
        actor);
  }

  private boolean isOwn(Position position) {
    return position.definition().equals(timetable.definition())
        && position.generation() == generation;
  }

  /** A schedule that is new, edited or restored owes nothing from before this runtime was built. */
  private Instant since(Position position) {
    return isOwn(position) ? position.since() : built;
  }

  private Instant doneUntil(Position position) {
    Instant last = position.last();
    return last != null && last.isAfter(since(position)) ? last : since(position);
  }

  private Instant nextTime(Position position, Instant now) {
    return timetable.firstOfLast(Math.max(1, schedule.catchUp()), doneUntil(position), now);
  }

  private enum Stage {
    MISSING,
    UNFINISHED,
    OVER
  }

  private Stage stageOf(RunId id) {
    try {
      return runs.run(id).status().isFinished() ? Stage.OVER : Stage.UNFINISHED;
    } catch (WritException e) {
      if (e.code().equals(ErrorCode.NOT_FOUND)) {
        return Stage.MISSING;
      } else if (e.code().equals(ErrorCode.PURGED) || e.code().equals(ErrorCode.STORE_CORRUPT)) {
        return Stage.OVER;
      }
      throw e;
    }
  }

  private void start(Instant due) {
    try {
      runs.start(schedule.request(due), actor.name(), "It was due at " + due + ".");
    } catch (WritException e) {
      // Another node may have got in first, with the request of another deploy.
      if (stageOf(schedule.runId(due)) == Stage.MISSING) {
        throw e;
      }
    }
  }
}
