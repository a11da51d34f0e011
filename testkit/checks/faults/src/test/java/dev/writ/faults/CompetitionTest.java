package dev.writ.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.RunRequest;
import dev.writ.admin.Admin;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.Reconciliation;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.run.RunSummary;
import dev.writ.run.Wait;
import dev.writ.testkit.PostgresServer;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/**
 * Three nodes in JVMs of their own compete for the same limits, and are killed in the middle of
 * refunds. The runs ask for about twice what the limits allow, and the bank keeps the ledger that
 * they are held to.
 */
@Tag("interop")
class CompetitionTest {
  private static final int RUNS = Campaign.size("runs", 1000, 10_000);
  private static final int CUSTOMERS = RUNS / 100;
  private static final int KILLS = 4;

  private final Random random = new Random(Long.getLong("writ.seed", 1));
  private final List<Process> nodes = new CopyOnWriteArrayList<>();
  private final AtomicInteger requests = new AtomicInteger();
  private final AtomicInteger kills = new AtomicInteger();
  private final List<RunId> started = new ArrayList<>();
  private String database;
  private Outside bank;
  private RefundNode front;
  private int doubts;

  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  Path folder;

  @Test
  @Timeout(value = 1, unit = TimeUnit.HOURS)
  void no_limit_is_passed_and_nothing_is_refused_below_one() throws Exception {
    long began = System.nanoTime();
    try (PostgresServer server = PostgresServer.start();
        Outside outside = new Outside()) {
      bank = outside;
      database = server.newDatabase();
      front = new RefundNode(database, bank.url(), false);
      try {
        replaceDeadNodes();
        bank.arrives = this::killNowAndThen;
        startUnderAPause();
        until(() -> count(RunQuery.all().status(RunStatus.RUNNING, RunStatus.WAITING)) == 0);
        assertThat(kills).hasValue(KILLS);
        assertThat(doubts).as("the doubts").isGreaterThanOrEqualTo(KILLS);
        String figures = check();
        Campaign.report(
            "%d competing runs in %d s, with %d kills and %d doubts: %s",
            RUNS, Duration.ofNanos(System.nanoTime() - began).toSeconds(), KILLS, doubts, figures);
      } finally {
        nodes.forEach(node -> node.destroyForcibly().onExit().join());
        front.close();
      }
    }
  }

  /** The pause holds on every node, and then lets all of the runs go at once. */
  private void startUnderAPause() throws IOException {
    front.writ.pause("tool:refund", "olga", "");
    for (int n = 0; n < RUNS; n++) {
      int order = random.nextInt(10) == 0 ? random.nextInt(n + 1) : n;
      RunRequest request =
          RunRequest.of(RefundNode.REFUND, RunId.of("run-" + n))
              .inputs(new RefundNode.Refund("order-" + order, 1 + random.nextInt(20)))
              .context(Map.of("customer", "customer-" + order % CUSTOMERS));
      started.add(front.writ.start(request).id());
    }
    until(() -> count(RunQuery.all().waitingFor(Wait.Kind.PAUSE)) > RUNS / 2);
    assertThat(bank.refunds).as("what was paid during the pause").isEmpty();
    front.writ.unpause("tool:refund", "olga", "");
  }

  /** Kills the node that sent a refund. Of every two such refunds, one is still made. */
  private boolean killNowAndThen(String pid) {
    int number = requests.incrementAndGet();
    if (number % (RUNS / 12) != 0 || number / (RUNS / 12) > KILLS) {
      return true;
    }
    nodes.stream()
        .filter(node -> node.pid() == Long.parseLong(pid))
        .forEach(node -> node.destroyForcibly().onExit().join());
    return kills.incrementAndGet() % 2 == 0;
  }

  private void replaceDeadNodes() throws IOException {
    nodes.removeIf(node -> !node.isAlive());
    while (nodes.size() < 3) {
      addNode();
    }
  }

  private void addNode() throws IOException {
    Process node =
        Jvm.get()
            .java(
                RefundNode.class,
                List.of(database, bank.url()),
                "-Xmx512m",
                "-Dwrit.full=" + Campaign.FULL,
                "-Dorg.slf4j.simpleLogger.log.dev.writ=warn")
            .redirectError(ProcessBuilder.Redirect.appendTo(folder.resolve("nodes.log").toFile()))
            .start();
    nodes.add(node);
    assertThat(node.inputReader().readLine()).as("see %s", folder).isEqualTo("ready");
  }

  private long count(RunQuery query) {
    return front.store.journal().count(query);
  }

  /** Meanwhile it replaces nodes, and settles each doubt by the bank's ledger. */
  private void until(BooleanSupplier done) throws IOException {
    while (!done.getAsBoolean()) {
      replaceDeadNodes();
      for (RunSummary run : front.writ.list(RunQuery.all().waitingFor(Wait.Kind.IN_DOUBT))) {
        front.writ.run(run.id()).doubts().forEach(doubt -> reconcile(run.id(), doubt));
      }
      // Between two looks at a journal that other processes append to.
      LockSupport.parkNanos(Duration.ofMillis(200).toNanos());
    }
  }

  private void reconcile(RunId run, Wait doubt) {
    try {
      front.writ.reconcile(
          doubt.id(),
          wasPaid(run) ? Reconciliation.applied("true") : Reconciliation.notApplied(),
          "ada",
          "");
      doubts++;
    } catch (WritException e) {
      assertThat(e.code()).isIn(ErrorCode.WAIT_CLOSED, ErrorCode.STILL_RUNNING);
    }
  }

  private boolean wasPaid(RunId run) {
    return bank.refunds.containsKey(run.value());
  }

  private String check() {
    List<Run> runs = started.stream().map(front.writ::run).toList();
    List<Run> paid = runs.stream().filter(run -> wasPaid(run.id())).toList();
    assertThat(bank.refunds.values()).containsOnly(1);
    assertThat(paid)
        .allMatch(run -> run.status() == RunStatus.SUCCEEDED)
        .extracting(CompetitionTest::order)
        .doesNotHaveDuplicates();
    Map<String, Integer> paidTo =
        paid.stream()
            .collect(
                Collectors.toMap(CompetitionTest::customer, CompetitionTest::euros, Integer::sum));
    paidTo.forEach(
        (customer, euros) -> {
          assertThat(euros).as("what %s was paid", customer).isLessThanOrEqualTo(RefundNode.DAILY);
          assertThat(front.writ.usage(RefundNode.LIMITS, "daily", customer).used().intValueExact())
              .isEqualTo(euros);
        });
    checkRefusals(runs);
    checkRate(paid);
    assertThat(front.writ.usage(RefundNode.LIMITS, "rate").waiting()).isZero();
    assertThat(Admin.of(front.store).check().damage()).isEmpty();
    return "%d paid and %d denied; the customers got %s euros"
        .formatted(
            paid.size(), runs.size() - paid.size(), paidTo.values().stream().sorted().toList());
  }

  /** A write that a kill left in doubt rightly counted, even if it was then given back. */
  private void checkRefusals(List<Run> runs) {
    List<Run> sent = runs.stream().filter(run -> run.effects().get(0).dispatches() > 0).toList();
    Map<String, Integer> everReserved =
        sent.stream()
            .collect(
                Collectors.toMap(CompetitionTest::customer, CompetitionTest::euros, Integer::sum));
    Map<String, List<RunId>> sentFor =
        sent.stream()
            .collect(
                Collectors.groupingBy(
                    CompetitionTest::order, Collectors.mapping(Run::id, Collectors.toList())));
    assertThat(runs.stream().filter(run -> !wasPaid(run.id())))
        .hasSizeGreaterThan(RUNS / 4)
        .allSatisfy(
            run -> {
              assertThat(run.failure().orElseThrow().code())
                  .as("%s", run)
                  .isEqualTo(ErrorCode.DENIED);
              boolean orderTaken =
                  sentFor.getOrDefault(order(run), List.of()).stream()
                      .anyMatch(other -> !other.equals(run.id()));
              int others =
                  everReserved.get(customer(run))
                      - (run.effects().get(0).dispatches() > 0 ? euros(run) : 0);
              assertThat(orderTaken || others + euros(run) > RefundNode.DAILY)
                  .as("%s had no room", run)
                  .isTrue();
            });
  }

  private static void checkRate(List<Run> paid) {
    List<Instant> times =
        paid.stream()
            .map(
                run ->
                    run.events().stream()
                        .filter(event -> event.type().equals("effect.intent"))
                        .reduce((earlier, later) -> later)
                        .orElseThrow()
                        .time())
            .sorted()
            .toList();
    for (int i = RefundNode.PER_SECOND; i < times.size(); i++) {
      assertThat(Duration.between(times.get(i - RefundNode.PER_SECOND), times.get(i)))
          .isGreaterThanOrEqualTo(Duration.ofSeconds(1));
    }
  }

  private static String customer(Run run) {
    return run.context().get("customer").asText();
  }

  private static String order(Run run) {
    return run.inputs().get("order").asText();
  }

  private static int euros(Run run) {
    return (int) run.inputs().get("euros").asLong();
  }
}
