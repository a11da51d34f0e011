package dev.writ.core.host;

import static dev.writ.core.document.Errors.misuse;

import dev.writ.Schedule;
import dev.writ.Schedule.Overlap;
import dev.writ.core.cron.Timetable;
import dev.writ.core.event.RunSetup;
import dev.writ.core.json.Payloads;
import dev.writ.core.plan.RunContext;
import dev.writ.core.runtime.Plans;
import dev.writ.core.runtime.Settings;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.run.RunMode;
import java.time.Instant;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Refuses, when a runtime is built, a schedule that could never start a run. What can come and go,
 * such as a secret or a server, is left to each start.
 */
final class ScheduleCheck {
  private ScheduleCheck() {}

  /** The timetable of each schedule, in their order. */
  static Map<Schedule, Timetable> timetables(
      List<Schedule> schedules, Plans plans, Settings settings) {
    Map<Schedule, Timetable> timetables = new LinkedHashMap<>();
    Set<List<Object>> names = new HashSet<>();
    for (Schedule schedule : schedules) {
      try {
        if (!names.add(List.of(schedule.tenant(), schedule.name()))) {
          throw misuse("Another schedule has that name. Give each its own.");
        }
        checkChoices(schedule);
        Timetable timetable = new Timetable(schedule.cron(), schedule.zone());
        checkRequest(schedule, timetable.after(settings.now()), plans, settings);
        timetables.put(schedule, timetable);
      } catch (WritException e) {
        throw new WritException(
            e.code(),
            "Schedule %s, at '%s', cannot be used. %s"
                .formatted(schedule, schedule.cron(), e.getMessage()),
            e);
      }
    }
    return timetables;
  }

  private static void checkChoices(Schedule schedule) {
    if (schedule.catchUp() > 1 && schedule.overlap().equals(Overlap.SKIP)) {
      throw misuse(
          "The first run that catches up would make it skip the others. Choose Overlap.WAIT or Overlap.ALLOW.");
    } else if (schedule.catchUp() == 0 && schedule.overlap().equals(Overlap.WAIT)) {
      throw misuse(
          "A time that waits counts as missed, and it catches up on none. Raise catchUp, or choose Overlap.SKIP.");
    }
  }

  private static void checkRequest(Schedule schedule, Instant due, Plans plans, Settings settings) {
    RunSetup run =
        Admission.of(
                schedule.tenant(), schedule.request(due), settings.generation(), plans, settings)
            .run();
    run.plan().bind(Payloads.within(settings.limits(), "The run's input", run.given()).asObject());
    RunContext.bind(run.plan(), run.context());
    Optional<Failure> refusal =
        run.mode() == RunMode.UNSAFE && !settings.allowsUnsafe()
            ? Optional.of(Settings.UNSAFE)
            : Releases.refusal(run);
    if (refusal.isPresent()) {
      throw new WritException(refusal.get().code(), refusal.get().message());
    }
  }
}
