package dev.writ.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.Writ;
import dev.writ.admin.Admin;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.flow.Limits;
import dev.writ.json.JsonObject;
import dev.writ.run.Event;
import dev.writ.run.Reconciliation;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.run.Tenant;
import dev.writ.spi.Nodes;
import dev.writ.spi.Store;
import dev.writ.tool.Tool;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Runtimes that share a database know of each other. */
@Tag("interop")
class NodesTest {
  private static final RunId RUN = RunId.of("r1");

  @RegisterExtension final Databases databases = new Databases();

  private final Deque<Writ> opened = new ArrayDeque<>();

  @AfterEach
  void close() {
    opened.forEach(Writ::close);
  }

  private Writ.Builder alone() {
    return Writ.builder().store(databases.open());
  }

  private Writ.Builder node() {
    return alone()
        .dispatcher(
            PostgresDispatcher.builder(databases.pool())
                .takeoverAfter(Duration.ofSeconds(6))
                .build());
  }

  private Writ open(Writ.Builder builder) {
    opened.push(builder.build());
    return opened.element();
  }

  private static Flow calling(String tool) {
    return Flow.parse("{writ: 1, name: f, steps: [{id: a, uses: %s, with: x}]}".formatted(tool));
  }

  private static void assertRefused(ErrorCode code, ThrowingCallable action) {
    assertThatThrownBy(action)
        .isInstanceOfSatisfying(WritException.class, e -> assertThat(e.code()).isEqualTo(code));
  }

  @Test
  void a_runtime_with_no_dispatcher_shares_its_store_with_no_other_that_executes() {
    Writ node = open(node());
    assertRefused(ErrorCode.STORE_LOCKED, alone()::build);
    node.close();

    open(alone());
    assertRefused(ErrorCode.STORE_LOCKED, alone()::build);
    assertRefused(ErrorCode.STORE_LOCKED, node()::build);
    assertThat(open(alone().autoResume(false)).list(RunQuery.all())).isEmpty();
  }

  @Test
  void beside_a_host_with_no_dispatcher_another_runtime_reads_and_pauses_but_changes_no_run() {
    Semaphore sent = new Semaphore(0);
    Semaphore release = new Semaphore(0);
    Tool<String> pay =
        Tool.once(
            "pay",
            String.class,
            (String text) -> {
              sent.release();
              release.acquireUninterruptibly();
              return text;
            });
    Writ host = open(alone().register(pay));
    Run run = host.start(calling("pay"), RUN, Map.of());
    sent.acquireUninterruptibly();
    Writ other = open(alone().register(pay).autoResume(false));
    RunId second = RunId.of("r2");

    assertThat(other.run(RUN).status()).isEqualTo(RunStatus.RUNNING);
    assertRefused(ErrorCode.STORE_LOCKED, () -> other.resume(RUN));
    assertRefused(ErrorCode.STORE_LOCKED, () -> other.cancel(RUN, "ops", ""));
    assertRefused(ErrorCode.STORE_LOCKED, () -> other.start(calling("value"), second, Map.of()));
    assertRefused(ErrorCode.NOT_FOUND, () -> other.run(second));
    assertThat(other.pause("tool:mail", "ops", "")).hasSize(1);
    release.release();

    assertThat(run.await().status()).isEqualTo(RunStatus.SUCCEEDED);
    assertThat(host.run(RUN).events()).extracting(Event::type).doesNotContain("run.recovered");
    host.close();
    assertThat(other.start(calling("value"), second, Map.of()).await().status())
        .isEqualTo(RunStatus.SUCCEEDED);
  }

  @Test
  void a_store_is_neither_marked_as_restored_nor_moved_under_a_live_node() {
    Writ node = open(node());
    Admin admin = Admin.of(databases.open());

    assertRefused(ErrorCode.STORE_LOCKED, admin::markRestored);
    assertRefused(ErrorCode.STORE_LOCKED, () -> admin.moveTo(Store.inMemory()));
    node.close();
    assertThat(admin.markRestored()).isEqualTo(1);
  }

  @Test
  void the_lease_of_a_runtime_that_died_is_waited_out() {
    Nodes nodes = databases.open().nodes().orElseThrow();
    Writ first = open(alone());
    JsonObject description = nodes.live().values().iterator().next();
    first.close();
    assertThat(nodes.live()).isEmpty();
    nodes.renew("dead", Duration.ofSeconds(1), description);

    open(alone());

    assertThat(nodes.live()).hasSize(1).doesNotContainKey("dead");
  }

  @Test
  void not_applied_is_refused_on_every_node_while_one_is_still_making_the_write() {
    Semaphore release = new Semaphore(0);
    AtomicInteger writes = new AtomicInteger();
    Tool<String> stuck =
        Tool.once(
                "pay",
                String.class,
                (String text) -> {
                  release.acquireUninterruptibly();
                  return writes.incrementAndGet();
                })
            .timeout(Duration.ofMillis(200));
    Writ worker = open(node().register(stuck));
    Writ web = open(node().register(stuck).autoResume(false));
    String doubt = web.start(calling("pay"), RUN, Map.of()).await().doubts().get(0).id();

    for (Writ writ : List.of(worker, web)) {
      assertRefused(
          ErrorCode.STILL_RUNNING,
          () -> writ.reconcile(doubt, Reconciliation.notApplied(), "ops", ""));
    }

    release.release(2);
    while (!web.run(RUN).await().status().isFinished()) {
      Thread.onSpinWait();
    }
    assertThat(writes).hasValue(1);
    assertThat(web.run(RUN).caveats()).isEmpty();
  }

  @Test
  void in_a_rolling_deploy_a_run_goes_to_a_node_that_has_its_code() {
    Tool<String> fresh = Tool.once("fresh", String.class, (String text) -> text);
    open(node());
    open(node());
    Writ web = open(node().register(fresh).autoResume(false));
    assertThat(web.start(calling("fresh"), RUN, Map.of()).await().status())
        .as("with no node that has it")
        .isEqualTo(RunStatus.BLOCKED);

    open(node().register(fresh)).awaitRecovery();
    List<Run> runs =
        IntStream.range(1, 21)
            .mapToObj(n -> web.start(calling("fresh"), RunId.of("r" + n), Map.of()))
            .toList();

    assertThat(runs)
        .allSatisfy(run -> assertThat(run.await().status()).isEqualTo(RunStatus.SUCCEEDED));
    assertThat(runs.subList(1, 20))
        .allSatisfy(
            run ->
                assertThat(run.await().events())
                    .extracting(Event::type)
                    .doesNotContain("run.blocked"));
  }

  @Test
  void a_quiet_tenant_does_not_queue_behind_the_burst_of_another() {
    List<String> order = new CopyOnWriteArrayList<>();
    Tool<String> note =
        Tool.once("note", String.class, (text, call) -> order.add(call.tenant().name()));
    Writ web = open(node().register(note).autoResume(false));
    IntStream.range(0, 300)
        .forEach(
            n -> web.tenant(Tenant.of("big")).start(calling("note"), RunId.of("r" + n), Map.of()));
    Run quiet = web.tenant(Tenant.of("small")).start(calling("note"), RUN, Map.of());

    open(node().register(note));

    assertThat(quiet.await().status()).isEqualTo(RunStatus.SUCCEEDED);
    assertThat(order.indexOf("small")).isLessThan(200);
  }

  @Test
  void a_start_past_a_tenants_backlog_in_the_cluster_is_refused() {
    Writ first = open(node().autoResume(false));
    Flow flow = calling("value");
    IntStream.range(0, 5).forEach(n -> first.start(flow, RunId.of("r" + n), Map.of()));

    Writ second = open(node().autoResume(false).limits(Limits.defaults().backlog(5)));

    assertRefused(ErrorCode.OVERLOADED, () -> second.start(flow, RunId.of("late"), Map.of()));
    assertThat(second.tenant(Tenant.of("other")).start(flow, RUN, Map.of()).status())
        .isEqualTo(RunStatus.RUNNING);
  }

  @Test
  void times_are_the_databases() {
    databases.execute(
        "CREATE FUNCTION clock_timestamp() RETURNS timestamptz LANGUAGE sql AS $$ SELECT pg_catalog.clock_timestamp() + interval '3 days' $$");
    DataSource ahead =
        databases.pool(
            pool ->
                pool.setConnectionInitSql(
                    "SELECT set_config('search_path', current_schema() || ', pg_catalog', false)"));
    Writ node =
        open(
            Writ.builder()
                .store(PostgresStore.open(ahead))
                .dispatcher(PostgresDispatcher.builder(ahead).build()));
    Flow nap = Flow.parse("{writ: 1, name: f, steps: [{id: a, uses: sleep, with: {for: 1s}}]}");

    Run run = node.start(nap, RUN, Map.of()).await();

    assertThat(run.status()).isEqualTo(RunStatus.SUCCEEDED);
    assertThat(run.events())
        .allMatch(event -> event.time().isAfter(Instant.now().plus(Duration.ofDays(2))));
  }
}
