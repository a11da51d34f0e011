package dev.writ.core.engine;

import dev.writ.Runs;
import dev.writ.Schedule;
import dev.writ.ScheduleStatus;
import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.tool.Tool;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Schedules on a clock that begins at 09:00 UTC on 1 January 2030. */
abstract class ScheduleFixture extends EngineFixture {
  static final Flow REPORT =
      flow(
          "context: {due: {type: string}}\nsteps: [{id: a, uses: report, with: '${{ context.due }}'}]");
  static final Schedule HOURLY = Schedule.of("report", "0 * * * *", "UTC", REPORT);

  /** The due time of each run that has made its call. */
  final List<String> reported = new CopyOnWriteArrayList<>();

  Tool<String> report = Tool.once("report", String.class, due -> reported.add(due));

  static Instant at(String time) {
    return Instant.parse("2030-01-01T" + time + ":00Z");
  }

  void moveTo(Instant time) {
    clock.advance(Duration.between(clock.instant(), time));
  }

  /** A runtime that has dealt with what is due. */
  Writ open(Schedule schedule) {
    Writ writ = open(builder -> builder.register(report).schedule(schedule));
    settle(writ);
    return writ;
  }

  /** Closes every runtime, and opens another at that time. */
  Writ restartAt(String time, Schedule schedule) {
    closeAll();
    moveTo(at(time));
    return open(schedule);
  }

  /** Lets the schedule deal with what is due, and its runs come to rest. */
  static ScheduleStatus settle(Writ writ) {
    ScheduleStatus status = writ.awaitSchedules().get(0);
    Runs runs = writ.tenant(status.schedule().tenant());
    runs.list(RunQuery.all().status(RunStatus.RUNNING).limit(10_000))
        .forEach(run -> runs.run(run.id()).await());
    return status;
  }

  ScheduleStatus settleAt(String time, Writ writ) {
    moveTo(at(time));
    return settle(writ);
  }

  /** The due times for which the schedule has runs, as hours and minutes in UTC. */
  static List<String> started(Runs writ) {
    return writ.list(RunQuery.all().context("schedule", "report")).stream()
        .map(run -> run.id().value().replaceAll(".*T(..)(..)00Z", "$1:$2"))
        .sorted()
        .toList();
  }
}
