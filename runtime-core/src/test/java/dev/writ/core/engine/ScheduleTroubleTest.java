package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Schedule;
import dev.writ.Schedule.Overlap;
import dev.writ.ScheduleStatus;
import dev.writ.Writ;
import dev.writ.admin.Admin;
import dev.writ.admin.Retention;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.flow.Limits;
import dev.writ.json.JsonValue;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.spi.Entry;
import dev.writ.tool.Step;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Schedules through restarts, deploys, purges, failures and rival nodes. */
class ScheduleTroubleTest extends ScheduleFixture {
  private final FaultyStore faulty = new FaultyStore(store);

  private Writ openFaulty(Schedule schedule) {
    return open(builder -> builder.store(faulty).register(report).schedule(schedule));
  }

  @Test
  void an_edited_expression_owes_nothing_from_before_the_edit_and_all_after_it() {
    Schedule edited = Schedule.of("report", "30 * * * *", "UTC", REPORT);
    settleAt("10:00", open(HOURLY));

    assertThat(started(restartAt("12:45", edited))).containsExactly("10:00");
    assertThat(started(restartAt("13:45", edited))).containsExactly("10:00", "13:30");
  }

  @Test
  void another_spelling_or_other_inputs_are_no_edit() {
    open(HOURLY);

    Writ writ =
        restartAt(
            "10:30", Schedule.of("report", "@hourly", "UTC", REPORT).context(Map.of("tier", 1)));

    assertThat(started(writ)).containsExactly("10:00");
  }

  @Test
  void in_a_rolling_deploy_each_node_keeps_its_times_and_shared_ones_run_once() {
    Writ old = open(HOURLY.overlap(Overlap.ALLOW));
    moveTo(at("09:45"));
    Writ fresh = open(Schedule.of("report", "0,30 * * * *", "UTC", REPORT).overlap(Overlap.ALLOW));

    settleAt("10:00", old);
    settle(fresh);
    settleAt("10:30", old);
    settle(fresh);
    fresh.close();
    settleAt("11:00", old);

    assertThat(started(old)).containsExactly("10:00", "10:30", "11:00");
  }

  @Test
  void a_purge_leaves_one_record_and_no_time_runs_again() {
    Schedule schedule = HOURLY.overlap(Overlap.ALLOW).catchUp(5);
    Writ writ = open(schedule);
    settleAt("11:00", writ);

    Admin.of(store).tenant(Tenant.DEFAULT).purge(Retention.wholeTenant());

    assertThat(store.journal().find(RunQuery.all()))
        .extracting(RunSummary::id)
        .containsExactly(RunId.of("writ.schedule-report-3"));
    assertThat(started(restartAt("13:30", schedule))).containsExactly("12:00", "13:00");
    assertThat(reported).hasSize(4);
  }

  @Test
  void a_restart_reads_a_few_records_however_many_there_are() {
    Schedule schedule =
        Schedule.of("report", "* * * * *", "UTC", REPORT).overlap(Overlap.ALLOW).catchUp(200);
    ScheduleStatus before = settleAt("23:00", open(schedule));
    assertThat(reported).hasSize(200).doesNotHaveDuplicates();
    closeAll();
    AtomicInteger reads = new AtomicInteger();
    faulty.failsToRead = run -> reads.incrementAndGet() < 0;

    Writ writ =
        open(
            builder -> builder.store(faulty).register(report).schedule(schedule).autoResume(false));

    assertThat(writ.schedules().get(0).lastRun()).isEqualTo(before.lastRun());
    assertThat(reads).as("twice the logarithm of 201 records").hasValueBetween(1, 16);
  }

  @Test
  void a_start_that_lacks_a_secret_is_kept_through_a_restart_until_it_has_one() {
    Secrets secrets = new Secrets(null);
    UnaryOperator<Writ.Builder> host =
        builder ->
            builder
                .register(secrets, report.secrets(Secrets.KEY))
                .schedule(HOURLY.overlap(Overlap.ALLOW).catchUp(0));
    Writ writ = open(host);

    assertThat(settleAt("10:00", writ).failure().orElseThrow().message()).contains("KEY");
    closeAll();
    moveTo(at("10:30"));
    secrets.value = "made-up-value";

    assertThat(settle(open(host)).failure()).isEmpty();
    assertThat(reported).containsExactly("2030-01-01T10:00:00Z");
  }

  @Test
  void a_start_that_throws_is_tried_again_unasked() throws InterruptedException {
    AtomicBoolean broken = new AtomicBoolean();
    Semaphore mended = new Semaphore(0);
    Writ writ =
        open(
            HOURLY.eachTime(
                (request, due) -> {
                  if (broken.get()) {
                    throw new IllegalStateException("No calendar.");
                  }
                  mended.release();
                  return request;
                }));
    broken.set(true);
    assertThat(settleAt("10:00", writ).failure().orElseThrow().message()).contains("No calendar.");

    mended.drainPermits();
    broken.set(false);
    moveTo(at("10:05"));
    mended.acquire();

    assertThat(settle(writ).failure()).isEmpty();
    assertThat(reported).hasSize(1);
  }

  @Test
  void a_start_waits_for_room_in_the_backlog() {
    Semaphore release = new Semaphore(0);
    Step<JsonValue> hold =
        work(
            (input, step) -> {
              release.acquire();
              return "done";
            });
    Writ writ =
        open(
            builder ->
                builder
                    .register(report, hold)
                    .schedule(HOURLY)
                    .limits(Limits.defaults().concurrency(1).backlog(3)));
    settle(writ);
    IntStream.range(0, 4).forEach(i -> writ.start(WORK, RunId.of("busy-" + i), Map.of()));

    moveTo(at("10:00"));
    writ.awaitSchedules();
    Optional<Failure> failure = writ.schedules().get(0).failure();
    release.release(4);

    assertThat(failure.map(Failure::code)).contains(ErrorCode.OVERLOADED);
    IntStream.range(0, 4).forEach(i -> writ.run(RunId.of("busy-" + i)).await());
    settle(writ);
    assertThat(reported).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({"1, false", "1, true", "2, false", "2, true"})
  void a_crash_around_the_record_or_the_start_costs_no_run(int start, boolean stored) {
    Writ writ = openFaulty(HOURLY);
    settle(writ);
    AtomicInteger starts = new AtomicInteger();
    Predicate<List<Entry>> crash =
        entries ->
            entries.get(0).sequence() == 1 && starts.incrementAndGet() == start && faulty.crash();
    faulty.failsBefore = stored ? entries -> false : crash;
    faulty.failsAfter = stored ? crash : entries -> false;

    moveTo(at("10:00"));
    assertRefused(ErrorCode.STORE_FAILED, writ::awaitSchedules);
    restartAt("10:20", HOURLY);

    assertThat(reported).containsExactly("2030-01-01T10:00:00Z");
  }

  @Test
  void a_restored_store_runs_no_time_that_its_original_may_have_run() {
    Secrets secrets = new Secrets(null);
    report = report.secrets(Secrets.KEY);
    settleAt("10:00", open(builder -> builder.register(secrets, report).schedule(HOURLY)));
    closeAll();
    secrets.value = "made-up-value";
    faulty.generation = 1;
    moveTo(at("12:30"));

    Writ writ = open(builder -> builder.store(faulty).register(secrets, report).schedule(HOURLY));
    settle(writ);
    settleAt("13:00", writ);

    assertThat(reported).containsExactly("2030-01-01T13:00:00Z");
  }

  @Test
  void a_node_that_would_run_a_time_abides_by_the_node_that_skipped_it() {
    report = report.askWhen(due -> true);
    Writ skipper = open(HOURLY);
    settleAt("10:00", skipper);
    SettableClock ahead = new SettableClock();
    ahead.advance(Duration.ofHours(1));
    Writ runner =
        open(
            builder ->
                builder
                    .store(faulty)
                    .clock(ahead)
                    .register(report)
                    .schedule(HOURLY.overlap(Overlap.ALLOW)));
    settle(runner);
    AtomicBoolean raced = new AtomicBoolean();
    faulty.failsBefore =
        entries -> {
          if (entries.get(0).sequence() == 1 && !raced.getAndSet(true)) {
            settleAt("11:00", skipper);
          }
          return false;
        };

    ahead.advance(Duration.ofHours(1));
    ScheduleStatus status = runner.awaitSchedules().get(0);

    assertThat(raced).isTrue();
    assertThat(status.last()).contains(at("11:00"));
    assertThat(status.failure()).isEmpty();
    assertThat(started(runner)).containsExactly("10:00");
  }

  @Test
  void closing_interrupts_a_start_that_hangs() throws InterruptedException {
    BlockingQueue<Thread> hanging = new LinkedBlockingQueue<>();
    Writ writ =
        open(
            HOURLY.eachTime(
                (request, due) -> {
                  if (due.getHour() == 11) {
                    hanging.add(Thread.currentThread());
                    while (!Thread.currentThread().isInterrupted()) {
                      LockSupport.park();
                    }
                  }
                  return request;
                }));
    moveTo(at("11:00"));
    Thread thread = hanging.take();

    assertThat(writ.schedules().get(0).last()).contains(at("11:00"));
    writ.close();

    assertThat(thread.isAlive()).isFalse();
    assertThat(started(open(HOURLY))).containsExactly("11:00");
  }
}
