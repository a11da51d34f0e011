package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.RunRequest;
import dev.writ.Schedule;
import dev.writ.Schedule.Overlap;
import dev.writ.ScheduleStatus;
import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunMode;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.run.Tenant;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;
import org.assertj.core.api.AbstractStringAssert;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a schedule starts, and when. */
class ScheduleTest extends ScheduleFixture {

  @Test
  void each_due_time_gets_one_run_and_none_comes_early() {
    Writ writ = open(HOURLY);
    ScheduleStatus before = settleAt("09:59", writ);
    assertThat(before.next()).isEqualTo(at("10:00"));
    assertThat(before.last()).isEmpty();
    assertThat(reported).isEmpty();

    settleAt("10:00", writ);
    settleAt("10:30", writ);
    ScheduleStatus after = settleAt("11:00", writ);

    assertThat(reported).containsExactly("2030-01-01T10:00:00Z", "2030-01-01T11:00:00Z");
    assertThat(after.next()).isEqualTo(at("12:00"));
    assertThat(after.last()).contains(at("11:00"));
    assertThat(after.lastRun()).contains(RunId.of("report@20300101T110000Z"));
    assertReplays(writ.run(after.lastRun().orElseThrow()), report);
  }

  @Test
  void the_runtime_follows_its_clock_unasked_and_leaves_no_thread() throws InterruptedException {
    BlockingQueue<Thread> starters = new LinkedBlockingQueue<>();
    Writ writ =
        open(
            HOURLY.eachTime(
                (request, due) -> {
                  starters.add(Thread.currentThread());
                  return request;
                }));
    starters.clear();

    moveTo(at("10:00"));
    Thread starter = starters.take();
    settle(writ);
    writ.close();

    assertThat(reported).hasSize(1);
    assertThat(starter.isAlive()).isFalse();
    assertRefused(ErrorCode.CLOSED, writ::schedules);
  }

  @Test
  void a_run_has_its_schedules_tenant_inputs_and_context() {
    Tenant acme = Tenant.of("acme");
    Flow flow =
        flow(
            "inputs: {day: {type: string}, to: {type: string}}\nsteps: [{id: a, uses: value, with: x}]");
    Writ writ =
        open(
            Schedule.of("mail", "0 11 * * *", "Europe/Berlin", flow)
                .tenant(acme)
                .inputs(Map.of("to", "ana"))
                .context(Map.of("customer", "c-17"))
                .eachTime(
                    (request, due) ->
                        request.inputs(request.inputs().with("day", due.getDayOfWeek().name()))));

    Run run = writ.tenant(acme).run(settleAt("10:00", writ).lastRun().orElseThrow());

    assertThat(run.inputs()).isEqualTo(Json.from(Map.of("to", "ana", "day", "TUESDAY")));
    assertThat(run.context())
        .isEqualTo(
            Json.from(
                Map.of(
                    "customer", "c-17", "schedule", "mail", "due", "2030-01-01T11:00:00+01:00")));
    assertThat(run.events().get(0).data().get("actor").asText()).isEqualTo("schedule:mail");
    assertThat(store.journal().find(RunQuery.all().tenant(Tenant.DEFAULT))).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "30 2 * * *, 2030-03-31, 03:00:00+02:00",
    "30 2 * * *, 2030-10-27, 02:30:00+02:00",
    "30 * * * *, 2030-03-31, 01:30:00+01:00 03:30:00+02:00 04:30:00+02:00",
    "30 * * * *, 2030-10-27, 02:30:00+02:00 02:30:00+01:00 03:30:00+01:00"
  })
  void a_change_of_the_clocks_loses_no_run_and_doubles_none(String cron, String day, String times) {
    moveTo(Instant.parse(day + "T00:00:00Z"));
    Schedule schedule = Schedule.of("report", cron, "Europe/Berlin", REPORT);
    open(schedule);

    for (int quarter = 0; quarter < 12; quarter++) {
      closeAll();
      clock.advance(Duration.ofMinutes(15));
      open(schedule);
    }

    assertThat(reported)
        .isEqualTo(Stream.of(times.split(" ")).map(time -> day + "T" + time).toList());
  }

  @Test
  void a_time_is_skipped_while_the_previous_run_waits_and_stays_skipped() {
    report = report.askWhen(due -> true);
    Writ writ = open(HOURLY);
    RunId first = settleAt("10:00", writ).lastRun().orElseThrow();

    ScheduleStatus skipped = settleAt("11:00", writ);
    writ.approve(first.value(), "ana").await();
    writ = restartAt("11:01", HOURLY);
    settleAt("12:00", writ);

    assertThat(skipped.last()).contains(at("11:00"));
    assertThat(skipped.lastRun()).contains(first);
    assertThat(started(writ)).containsExactly("10:00", "12:00");
    assertThat(writ.run(RunId.of("writ.schedule-report-3")).inputs().get("decision").asText())
        .startsWith("Skip 2030-01-01T11:00:00Z");
  }

  @Test
  void times_that_wait_run_one_after_another_up_to_the_bound() {
    report = report.askWhen(due -> true);
    Writ writ = open(HOURLY.overlap(Overlap.WAIT).catchUp(2));
    settleAt("10:00", writ);

    assertThat(settleAt("13:30", writ).next()).isEqualTo(at("12:00"));
    assertThat(started(writ)).containsExactly("10:00");
    writ.approve(HOURLY.runId(at("10:00")).value(), "ana").await();
    settle(writ);
    assertThat(started(writ)).containsExactly("10:00", "12:00");
    writ.cancel(HOURLY.runId(at("12:00")), "ana", "").await();
    settle(writ);
    assertThat(started(writ)).containsExactly("10:00", "12:00", "13:00");
  }

  @Test
  void runs_overlap_if_that_is_allowed() {
    report = report.askWhen(due -> true);
    Writ writ = open(HOURLY.overlap(Overlap.ALLOW));

    settleAt("10:00", writ);
    settleAt("11:00", writ);

    assertThat(writ.list(RunQuery.all().status(RunStatus.WAITING))).hasSize(2);
  }

  @ParameterizedTest
  @CsvSource({
    "0, 14:02, ''",
    "0, 14:01, 14:00",
    "1, 14:30, 14:00",
    "3, 14:30, 12:00 13:00 14:00",
    "9, 14:30, 10:00 11:00 12:00 13:00 14:00"
  })
  void only_the_latest_missed_times_are_run(int catchUp, String back, String expected) {
    Schedule schedule = HOURLY.overlap(Overlap.ALLOW).catchUp(catchUp);
    open(schedule);

    Writ writ = restartAt(back, schedule);

    assertThat(String.join(" ", started(writ))).isEqualTo(expected);
    assertThat(writ.schedules().get(0).next()).isEqualTo(at("15:00"));
  }

  @Test
  void a_clock_that_goes_back_repeats_nothing() {
    Writ writ = open(HOURLY);
    settleAt("11:00", writ);

    writ = restartAt("09:30", HOURLY);
    settleAt("10:00", writ);

    assertThat(settleAt("11:00", writ).next()).isEqualTo(at("12:00"));
    assertThat(started(writ)).containsExactly("11:00");
  }

  @Test
  void a_schedule_that_is_far_ahead_of_the_clock_says_so_until_the_clock_is_right() {
    Writ writ = open(HOURLY);
    settleAt("15:00", writ);

    moveTo(at("10:00"));
    while (writ.schedules().get(0).failure().isEmpty()) {
      Thread.onSpinWait();
    }

    assertThat(settle(writ).failure().orElseThrow().message()).contains("T15:00", "T10:00");
    assertThat(settleAt("16:00", writ).failure()).isEmpty();
    assertThat(started(writ)).containsExactly("15:00", "16:00");
  }

  @Test
  void a_time_that_the_host_started_by_hand_is_not_run_again() {
    Writ writ = open(HOURLY);
    writ.start(HOURLY.request(at("10:00"))).await();

    assertThat(settleAt("10:00", writ).last()).contains(at("10:00"));
    assertThat(reported).hasSize(1);
  }

  @Test
  void a_runtime_that_does_not_resume_only_reports() {
    Writ writ = open(builder -> builder.register(report).schedule(HOURLY).autoResume(false));

    assertThat(settleAt("10:00", writ).last()).isEmpty();
    assertThat(store.journal().find(RunQuery.all())).isEmpty();

    settleAt("11:00", open(HOURLY));
    assertThat(writ.schedules().get(0).last()).contains(at("11:00"));
  }

  private AbstractStringAssert<?> assertNotBuilt(ErrorCode code, Schedule... schedules) {
    return assertRefused(code, () -> open(builder -> builder.register(report).schedule(schedules)))
        .startsWith("Schedule report");
  }

  @Test
  void a_schedule_that_could_never_run_is_refused_when_the_runtime_is_built() {
    ErrorCode misuse = ErrorCode.INVALID_USE;
    assertNotBuilt(misuse, Schedule.of("report", "0 9 30 2 *", "UTC", REPORT))
        .contains("0 9 30 2 *");
    assertNotBuilt(ErrorCode.INVALID_MANIFEST, Schedule.of("report", "@daily", "UTC", PAY));
    assertNotBuilt(ErrorCode.INVALID_INPUT, HOURLY.inputs(Map.of("colour", 1))).contains("colour");
    assertNotBuilt(ErrorCode.INVALID_INPUT, HOURLY.context(Map.of("a b", 1)));
    assertNotBuilt(misuse, HOURLY.context(Map.of("due", 1))).contains("other names");
    assertNotBuilt(misuse, HOURLY, HOURLY.catchUp(0)).contains("that name");
    assertNotBuilt(misuse, HOURLY.catchUp(2)).contains("Overlap.WAIT");
    assertNotBuilt(misuse, HOURLY.catchUp(0).overlap(Overlap.WAIT)).contains("catchUp");
    assertNotBuilt(misuse, HOURLY.eachTime((request, due) -> RunRequest.of(REPORT, ID)))
        .contains("Keep the id");
    assertNotBuilt(misuse, HOURLY.eachTime((request, due) -> request.mode(RunMode.UNSAFE)))
        .contains("allowUnsafe");
    assertRefused(misuse, () -> Writ.builder().schedule(HOURLY).build()).contains("store");
    assertThat(store.journal().find(RunQuery.all())).isEmpty();
  }

  @Test
  void a_bad_name_zone_or_bound_is_refused_where_it_is_given() {
    ErrorCode misuse = ErrorCode.INVALID_USE;
    assertRefused(misuse, () -> Schedule.of("a report", "@daily", "UTC", REPORT));
    assertRefused(misuse, () -> Schedule.of("report", "@daily", "Berlin", REPORT))
        .contains("Europe/Berlin");
    assertRefused(misuse, () -> HOURLY.catchUp(-1));
    assertRefused(misuse, () -> HOURLY.catchUp(1001));
  }
}
