package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Derivation;
import dev.writ.Writ;
import dev.writ.admin.Admin;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.run.RunId;
import dev.writ.run.RunIndex;
import dev.writ.run.RunMode;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.run.Wait;
import dev.writ.spi.ArtifactStore;
import dev.writ.spi.Entry;
import dev.writ.spi.Journal;
import dev.writ.spi.Store;
import dev.writ.tool.Tool;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a summary's index says, and which runs a runtime reads when it starts. */
class RestartTest extends EngineFixture {
  private static final RunQuery INBOX = RunQuery.all().waitingFor(Wait.Kind.APPROVAL);

  private final Tool<?> pay = ledger.tool().askWhen(payment -> true);
  private final List<String> reads = new CopyOnWriteArrayList<>();
  private final CountDownLatch succeeded = new CountDownLatch(1);
  private final AtomicInteger failingWrites = new AtomicInteger();

  private enum Kind {
    /** Keeps the index. */
    INDEXING,
    /** Has only the three abstract methods, around a journal that keeps the index. */
    WRAPPER,
    /** Stores six fields of a summary, and selects by those. */
    PLAIN
  }

  /** The store, seen through a journal of that kind which notes the runs that are read. */
  private final class Seen implements Store, Journal {
    private final Kind kind;

    Seen(Kind kind) {
      this.kind = kind;
    }

    @Override
    public void append(RunSummary run, List<Entry> entries) {
      store.journal().append(kind == Kind.PLAIN ? Journals.withoutIndex(run) : run, entries);
    }

    @Override
    public List<Entry> read(Tenant tenant, RunId run) {
      if (tenant.equals(Tenant.DEFAULT)) {
        reads.add(run.value());
      }
      return store.journal().read(tenant, run);
    }

    @Override
    public List<RunSummary> find(RunQuery query) {
      RunStatus[] statuses = query.statuses().toArray(RunStatus[]::new);
      return store
          .journal()
          .find(kind == Kind.PLAIN ? RunQuery.all().status(statuses[0], statuses) : query);
    }

    @Override
    public boolean keepsIndex() {
      return kind == Kind.INDEXING;
    }

    @Override
    public void reindex(Map<RunSummary, Long> runs) {
      if (failingWrites.getAndDecrement() > 0) {
        throw new WritException(ErrorCode.STORE_FAILED, "The disk is gone.");
      }
      store.journal().reindex(runs);
    }

    @Override
    public Journal journal() {
      return this;
    }

    @Override
    public ArtifactStore artifacts() {
      return store.artifacts();
    }

    @Override
    public void close() {}
  }

  private Writ restart(Kind kind) {
    closeAll();
    reads.clear();
    return open(
        builder ->
            builder.store(new Seen(kind)).register(pay).listener(on("run.succeeded", succeeded)));
  }

  private static Flow sleep(String time) {
    return flow("steps: [{id: nap, uses: sleep, with: {for: " + time + "}}]");
  }

  /**
   * Leaves a run that waits for approval, one whose timer is overdue and one whose timer is far.
   */
  private void fill(Kind kind) {
    Writ writ = restart(kind);
    writ.start(sleep("1h"), RunId.of("due"), Map.of()).await();
    writ.start(sleep("9h"), RunId.of("far"), Map.of()).await();
    writ.start(PAY, RunId.of("asks"), Map.of()).await();
    closeAll();
    clock.advance(Duration.ofHours(2));
  }

  private void awaitSuccess() throws InterruptedException {
    assertThat(succeeded.await(60, TimeUnit.SECONDS)).isTrue();
  }

  private static RunIndex indexOf(Writ writ, RunId id) {
    return writ.list(RunQuery.all()).stream()
        .filter(run -> run.id().equals(id))
        .findAny()
        .orElseThrow()
        .index()
        .orElseThrow();
  }

  @Test
  void the_index_follows_the_waits_the_code_and_the_parent_of_a_run() {
    Writ writ = open(pay);
    Instant began = clock.instant();
    Flow both =
        flow(
            """
        concurrency: 3
        steps:
          - {id: nap, uses: sleep, with: {for: 1h}}
          - {id: a, uses: pay, with: {to: ana, amount: 1}}
          - {id: b, needs: [nap], uses: pay, with: {to: ben, amount: 2}}
        """);
    String first = run(writ, both).approvals().get(0).id();
    RunIndex index = indexOf(writ, ID);
    assertThat(index.waits()).isEqualTo(Map.of(Wait.Kind.TIMER, began, Wait.Kind.APPROVAL, began));
    assertThat(index.wake()).contains(began.plusSeconds(3600));
    assertThat(index.code()).anyMatch(code -> code.matches("pay@[0-9a-f]{16}"));

    clock.advance(Duration.ofHours(1));
    writ.run(ID).await();
    assertThat(indexOf(writ, ID).waits()).isEqualTo(Map.of(Wait.Kind.APPROVAL, began));
    writ.approve(first, "lead").await();
    assertThat(indexOf(writ, ID).waits()).isEqualTo(Map.of(Wait.Kind.APPROVAL, clock.instant()));
    writ.cancel(ID, "ops", "").await();
    assertThat(indexOf(writ, ID))
        .isEqualTo(
            RunIndex.EMPTY
                .mode(RunMode.LIVE)
                .spent(Map.of("steps", BigDecimal.valueOf(3), "toolCalls", BigDecimal.ONE))
                .answered(2, Duration.ofHours(1)));

    RunId fork = RunId.of("fork");
    writ.derive(Derivation.fork(ID).id(fork).from("nap"), "ops", "").await();
    assertThat(writ.list(RunQuery.all().parent(ID)))
        .extracting(RunSummary::id)
        .containsExactly(fork);
  }

  @ParameterizedTest
  @EnumSource(names = {"INDEXING", "WRAPPER"})
  void a_start_reads_only_the_run_that_is_due(Kind kind) throws InterruptedException {
    fill(kind);

    Writ writ = restart(kind);

    awaitSuccess();
    assertThat(writ.awaitRecovery()).isEmpty();
    assertThat(writ.list(INBOX)).extracting(RunSummary::id).containsExactly(RunId.of("asks"));
    assertThat(reads).containsOnly("due");
  }

  @Test
  void a_journal_without_an_index_loses_no_timer_and_gives_no_false_inbox()
      throws InterruptedException {
    fill(Kind.PLAIN);

    Writ writ = restart(Kind.PLAIN);

    awaitSuccess();
    assertThat(writ.awaitRecovery()).isEmpty();
    assertThat(reads).containsOnly("due", "far", "asks");
    assertRefused(ErrorCode.INVALID_USE, () -> writ.list(INBOX)).contains("keeps no index");
  }

  @Test
  void migrated_runs_are_indexed_once_and_their_timers_fire() throws InterruptedException {
    fill(Kind.PLAIN);

    assertThat(restart(Kind.INDEXING).awaitRecovery()).isEmpty();
    awaitSuccess();
    Writ writ = restart(Kind.INDEXING);

    assertThat(writ.awaitRecovery()).isEmpty();
    assertThat(writ.list(RunQuery.all().dueBy(clock.instant().plus(Duration.ofDays(1)))))
        .extracting(RunSummary::id)
        .containsExactly(RunId.of("far"));
    assertThat(reads).isEmpty();
    assertThat(Admin.of(store).check().damage()).isEmpty();
  }

  @Test
  void an_inbox_misses_no_migrated_run_even_if_nothing_is_resumed() {
    fill(Kind.PLAIN);

    Writ writ = open(builder -> builder.autoResume(false));

    assertThat(writ.list(INBOX)).extracting(RunSummary::id).containsExactly(RunId.of("asks"));
    assertThat(writ.run(RunId.of("due")).status()).isEqualTo(RunStatus.WAITING);
  }

  @Test
  void an_answer_that_no_runtime_acted_on_is_taken_up_by_the_next_start()
      throws InterruptedException {
    Writ passive = open(builder -> builder.register(pay).autoResume(false));
    passive.approve(onlyWait(run(passive, PAY)), "lead");
    assertThat(ledger.rows).isEmpty();

    restart(Kind.INDEXING);

    awaitSuccess();
    assertThat(ledger.rows).hasSize(1);
  }

  @Test
  @Tag("slow")
  void a_far_timer_that_was_not_read_fires_when_its_time_comes() throws InterruptedException {
    run(open(), sleep("9h"));
    restart(Kind.INDEXING).awaitRecovery();
    assertThat(reads).isEmpty();

    clock.advance(Duration.ofHours(9));

    awaitSuccess();
  }

  @Test
  @Tag("slow")
  void indexing_that_fails_is_tried_again() throws InterruptedException {
    fill(Kind.PLAIN);
    failingWrites.set(1);

    restart(Kind.INDEXING);

    awaitSuccess();
    assertThat(log.text()).contains("Could not index");
  }
}
