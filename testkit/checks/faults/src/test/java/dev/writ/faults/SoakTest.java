package dev.writ.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.admin.Admin;
import dev.writ.admin.Retention;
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
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/**
 * A bad week for three nodes in JVMs of their own: outages of the provider and the bank, two
 * rolling deploys, kills and a purge. A fourth node starts the runs, and answers as a careful
 * operator would.
 */
@Tag("interop")
class SoakTest {
  private static final int RUNS = Campaign.size("runs", 200, 5000);

  /** How many runs may be unfinished before another is started. */
  private static final int WINDOW = RUNS / 10;

  private final Deque<Process> nodes = new ArrayDeque<>();
  private final Map<String, Integer> seen = new TreeMap<>();
  private final Set<RunId> purged = new HashSet<>();
  private final Set<RunId> blocked = new HashSet<>();
  private String database;
  private Outside outside;
  private SupportNode front;
  private int release;

  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  Path folder;

  @Test
  @Timeout(value = 1, unit = TimeUnit.HOURS)
  void no_run_fails_or_stays_blocked_and_no_write_repeats() throws Exception {
    long began = System.nanoTime();
    try (PostgresServer server = PostgresServer.start();
        Outside world = new Outside()) {
      outside = world;
      database = server.newDatabase();
      front = new SupportNode(database, outside.url(), 0, false);
      try {
        while (nodes.size() < 3) {
          addNode();
        }
        startRuns();
        outside.providerOutage.set(0);
        outside.bankOutage.set(0);
        while (count(RunStatus.RUNNING, RunStatus.WAITING) > 0) {
          operate();
        }
        check();
      } finally {
        nodes.forEach(node -> node.destroyForcibly().onExit().join());
        front.close();
      }
    }
    Campaign.report(
        "%d agent runs in %d s: %d requests failed, %d runs were purged, %d were seen blocked; %s",
        RUNS,
        Duration.ofNanos(System.nanoTime() - began).toSeconds(),
        outside.failed.get(),
        purged.size(),
        blocked.size(),
        seen);
  }

  private void startRuns() throws Exception {
    for (int n = 0; n < RUNS; n++) {
      if (n % (RUNS / 20) == 0) {
        disturb(n / (RUNS / 20));
      }
      while (n % 10 == 0 && count(RunStatus.RUNNING, RunStatus.WAITING) > WINDOW) {
        operate();
      }
      front.writ.start(front.agent, RunId.of("order-" + n), "order-" + n);
    }
  }

  private void disturb(int twentieth) throws Exception {
    switch (twentieth) {
      case 2, 13 -> outside.providerOutage.set(4 * WINDOW);
      case 8, 16 -> outside.bankOutage.set(4 * WINDOW);
      case 3, 9, 15, 18 -> {
        note("kills");
        nodes.remove().destroyForcibly().onExit().join();
        addNode();
      }
      case 4, 12 -> {
        // The front has the new release as soon as one node does, so two nodes lack the code of the
        // next runs.
        release++;
        replaceNode();
        front.close();
        front = new SupportNode(database, outside.url(), release, false);
      }
      case 5, 6, 14, 17 -> replaceNode();
      case 10 ->
          Admin.of(front.store)
              .purge(Retention.finishedBefore(Instant.now()))
              .runs()
              .forEach(
                  run -> {
                    assertThat(run.status()).as("%s", run).isEqualTo(RunStatus.SUCCEEDED);
                    purged.add(run.id());
                  });
      default -> {}
    }
  }

  private void addNode() throws IOException {
    Process node =
        Jvm.get()
            .java(
                SupportNode.class,
                List.of(database, outside.url(), String.valueOf(release)),
                "-Xmx512m",
                "-Dwrit.full=" + Campaign.FULL,
                "-Dorg.slf4j.simpleLogger.log.dev.writ=warn")
            .redirectError(ProcessBuilder.Redirect.appendTo(folder.resolve("nodes.log").toFile()))
            .start();
    nodes.add(node);
    assertThat(node.inputReader().readLine()).as("see %s", folder).isEqualTo("ready");
  }

  private void replaceNode() throws IOException, InterruptedException {
    note("replacements");
    Process old = nodes.element();
    old.getOutputStream().close();
    assertThat(old.waitFor()).as("see %s", folder).isZero();
    nodes.remove();
    addNode();
  }

  private long count(RunStatus first, RunStatus... others) {
    return front.store.journal().count(RunQuery.all().status(first, others));
  }

  private void note(String what) {
    seen.merge(what, 1, Integer::sum);
  }

  /**
   * Approves each refund twice, and settles each doubt by the bank's ledger. It resumes nothing.
   */
  private void operate() {
    assertThat(count(RunStatus.FAILED, RunStatus.CANCELLED)).as("the runs that failed").isZero();
    front.writ.list(RunQuery.all().status(RunStatus.BLOCKED)).forEach(run -> blocked.add(run.id()));
    for (RunSummary summary :
        front.writ.list(RunQuery.all().waitingFor(Wait.Kind.APPROVAL, Wait.Kind.IN_DOUBT))) {
      Run run = front.writ.run(summary.id());
      for (Wait approval : run.approvals()) {
        front.writ.approve(approval.id(), "ada");
        front.writ.approve(approval.id(), "ada");
        note("approvals");
      }
      run.doubts().forEach(doubt -> reconcile(run, doubt));
    }
    // Between two looks at a journal that other processes append to.
    LockSupport.parkNanos(Duration.ofMillis(200).toNanos());
  }

  private void reconcile(Run run, Wait doubt) {
    long sender =
        run.events().stream()
            .filter(event -> event.type().equals("effect.intent"))
            .reduce((earlier, later) -> later)
            .orElseThrow()
            .data()
            .get("process")
            .asObject()
            .get("pid")
            .asLong();
    boolean dead = nodes.stream().noneMatch(node -> node.pid() == sender);
    boolean applied = outside.refunds.containsKey(run.id().value());
    try {
      if (applied || dead) {
        front.writ.reconcile(
            doubt.id(),
            applied ? Reconciliation.applied(true) : Reconciliation.notApplied(),
            "ada",
            "");
        note(applied ? "doubts found applied" : "doubts found not applied");
      }
    } catch (WritException e) {
      assertThat(e.code()).isIn(ErrorCode.WAIT_CLOSED, ErrorCode.STILL_RUNNING);
    }
  }

  private void check() {
    assertThat(count(RunStatus.SUCCEEDED) + purged.size())
        .as("the runs that succeeded")
        .isEqualTo(RUNS);
    assertThat(outside.refunds)
        .hasSize(RUNS)
        .allSatisfy((order, times) -> assertThat(times).as(order).isOne());
    assertThat(outside.letters)
        .hasSize(RUNS)
        .allSatisfy((order, keys) -> assertThat(keys).as(order).hasSize(1));
    assertThat(outside.failed.get())
        .as("the requests that met an outage")
        .isGreaterThan(8 * WINDOW);
    assertThat(purged).isNotEmpty();
    assertThat(Admin.of(front.store).check().damage()).isEmpty();
  }
}
