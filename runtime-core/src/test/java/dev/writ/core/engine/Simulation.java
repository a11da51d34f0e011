package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.admin.Admin;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Budget;
import dev.writ.policy.Policy;
import dev.writ.run.Approver;
import dev.writ.run.Reconciliation;
import dev.writ.run.Run;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.run.Wait;
import dev.writ.spi.Entry;
import dev.writ.spi.Store;
import dev.writ.tool.Component;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Invocation;
import dev.writ.tool.Step;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One world for a random flow: its tools, its people, the order in which calls finish, and its
 * troubles. Those are crashes, outages, deploys that add to its tools, and restores from a backup.
 * Its writes are under a limit, past which two supervisors must approve each.
 */
final class Simulation implements AutoCloseable {
  private static final int WRITES_UNASKED = 3;
  private static final Policy LIMITS =
      Policy.builder()
          .limit(
              "writes",
              limit ->
                  limit.on("tool:once").max(WRITES_UNASKED).askWhenOver().role("lead").approvers(2))
          .build();

  /** The writes that an approval has let past the limit. */
  private final Set<String> lifted = ConcurrentHashMap.newKeySet();

  private final Random random;
  private final Map<String, Integer> refusals = new ConcurrentHashMap<>();
  private final Map<String, String> keysByTag = new ConcurrentHashMap<>();
  private final Set<String> seen = ConcurrentHashMap.newKeySet();
  private final AtomicInteger dispatches = new AtomicInteger();
  private final List<Semaphore> inFlight = new CopyOnWriteArrayList<>();
  private final BlockingQueue<Boolean> news = new LinkedBlockingQueue<>();
  private final ExecutorService awaiter = Executors.newCachedThreadPool();
  private final long outageSeed;
  private Store store = Store.inMemory();
  private Store backup;
  private int dispatchesAtBackup;
  private final List<Component[]> releases = new ArrayList<>();
  private volatile int limit;
  private int crashesLeft;
  private FaultyStore faulty;
  private volatile Writ writ;

  final List<String> applied = new CopyOnWriteArrayList<>();
  final List<String> violations = new CopyOnWriteArrayList<>();
  int crashes;
  int restores;

  Simulation(long seed, int crashes) {
    this.random = new Random(seed);
    this.crashesLeft = crashes;
    this.outageSeed = crashes == 0 ? 0 : seed;
    open();
  }

  /** Each start after a crash is a release with new descriptions and a further tool. */
  private void deploy() {
    Tool<String> once = tool("once", EffectKind.ONCE);
    Tool<String> read = tool("read", EffectKind.READ);
    Step<String> code =
        Step.of(
                "code",
                String.class,
                (tag, context) -> {
                  context.callAll(
                      List.of(
                          Invocation.of("once", "first of " + tag + " ok"),
                          Invocation.of("read", "second of " + tag + " ok")));
                  return context.call(once, tag);
                })
            .tools(
                Stream.concat(
                        Stream.of(once, read),
                        IntStream.range(0, crashes)
                            .mapToObj(n -> tool("added" + n, EffectKind.READ)))
                    .toArray(Tool<?>[]::new));
    releases.add(new Component[] {code, tool("keyed", EffectKind.KEYED)});
  }

  /** The code of the release that the run began under, which its first event names. */
  Component[] components(Run run) {
    Matcher release =
        Pattern.compile("Release (\\d+)").matcher(run.events().get(0).data().toString());
    return releases.get(release.find() ? Integer.parseInt(release.group(1)) : 0);
  }

  int lifts() {
    return lifted.size();
  }

  /**
   * Every write that happened counts, once, and nothing else does. The store's figures are the
   * events'.
   */
  void checkLimit() {
    assertThat(writ.usage(LIMITS, "writes").used())
        .as("what the limit has counted of %s", applied)
        .isEqualByComparingTo(BigDecimal.valueOf(applied.size()));
    assertThat(Admin.of(store).check().damage()).isEmpty();
  }

  int outages() {
    return refusals.size();
  }

  private Tool<String> tool(String name, EffectKind kind) {
    return Tool.of(
            name,
            kind,
            String.class,
            (tag, call) -> {
              if (outageSeed != 0
                  && Objects.hash(outageSeed, tag) % 4 == 0
                  && refusals.merge(tag, 1, Integer::sum) <= 4) {
                throw ToolException.unavailable("Down", Duration.ofHours(1));
              }
              // A call that has met an outage is counted once, however often it is sent.
              if (!refusals.containsKey(tag) && dispatches.incrementAndGet() > limit) {
                violations.add("The budget was exceeded by " + tag);
              }
              Semaphore turn = new Semaphore(0);
              inFlight.add(turn);
              news.add(true);
              turn.acquire();
              boolean first = seen.add(tag);
              if (tag.endsWith("fails") || (tag.endsWith("flaky") && first)) {
                throw ToolException.notApplied("Refused");
              } else if (kind == EffectKind.ONCE) {
                applied.add(tag);
                if (restores == 0
                    && applied.stream().filter(one -> !lifted.contains(one)).count()
                        > WRITES_UNASKED) {
                  violations.add("The limit was passed by " + tag);
                }
              } else if (kind == EffectKind.KEYED
                  && !keysByTag
                      .computeIfAbsent(tag, unused -> call.idempotencyKey())
                      .equals(call.idempotencyKey())) {
                violations.add("The key of " + tag + " changed");
              }
              if (tag.endsWith("lost") && first) {
                throw new IOException("Reset");
              }
              return "did " + tag;
            })
        .description("Release " + crashes)
        .askWhen(tag -> tag.endsWith("approved") || tag.endsWith("refused"));
  }

  private void open() {
    deploy();
    FaultyStore next = new FaultyStore(store);
    AtomicInteger appendsLeft =
        new AtomicInteger(crashesLeft-- > 0 ? 1 + random.nextInt(8) : Integer.MAX_VALUE);
    Predicate<List<Entry>> crash =
        entries -> appendsLeft.decrementAndGet() == 0 && next.crash() && news.add(true);
    if (random.nextBoolean()) {
      next.failsBefore = crash;
    } else {
      next.failsAfter = crash;
    }
    next.exclusive = random.nextBoolean();
    faulty = next;
    writ =
        Writ.builder()
            .store(next)
            .register(releases.get(crashes))
            .policy(LIMITS)
            .closeTimeout(Duration.ZERO)
            .build();
  }

  /** Takes a run to its end. The request is repeated after every crash, as a host would. */
  Run finish(int toolCalls, Function<Writ, Run> request) throws InterruptedException {
    // A derived run goes on from what its source has spent, under the limit that it was raised to.
    limit = Math.max(limit, toolCalls);
    backup = null;
    for (int turn = 0; turn < 1000; turn++) {
      try {
        Run run = rest(request.apply(writ));
        if (run.status().isFinished()) {
          return run;
        }
        assertThat(run.waits()).as("the waits of %s", run).isNotEmpty();
        answer(run, run.waits().get(random.nextInt(run.waits().size())));
      } catch (WritException e) {
        if (!faulty.crashed) {
          throw e;
        }
        crashes++;
        writ.close();
        inFlight.clear();
        backUpOrRestore();
        open();
      }
    }
    throw new AssertionError("The run does not end");
  }

  /**
   * Only a backup that has every run is taken, since a copy cannot know of one that began later.
   */
  private void backUpOrRestore() {
    if (backup != null) {
      store = backup;
      backup = null;
      dispatches.set(dispatchesAtBackup);
      restores++;
    } else if (random.nextBoolean()
        && store.journal().count(RunQuery.all().status(RunStatus.RUNNING, RunStatus.WAITING)) > 0) {
      backup = Store.inMemory();
      Admin.of(store).copyTo(backup);
      dispatchesAtBackup = dispatches.get();
    }
  }

  /** Lets the calls in flight finish in a random order, until the run can go no further. */
  private Run rest(Run run) throws InterruptedException {
    CompletableFuture<Run> rested = CompletableFuture.supplyAsync(run::await, awaiter);
    rested.whenComplete((result, error) -> news.add(true));
    while (!rested.isDone()) {
      if (faulty.crashed) {
        throw new WritException(ErrorCode.STORE_FAILED, "Crashed");
      }
      // While news keeps coming, more calls may join those that there are to choose from.
      if (news.poll(inFlight.isEmpty() ? 1000 : 1, TimeUnit.MILLISECONDS) == null
          && !inFlight.isEmpty()) {
        inFlight.remove(random.nextInt(inFlight.size())).release();
      }
    }
    try {
      return rested.join();
    } catch (CompletionException e) {
      throw (RuntimeException) e.getCause();
    }
  }

  private void answer(Run run, Wait wait) {
    String tag =
        wait.effect().map(effect -> effect.input().toString().replace("\"", "")).orElse("");
    if (wait.kind().equals(Wait.Kind.BUDGET)) {
      limit += 1 + random.nextInt(6);
      writ.raiseBudget(run.id(), Budget.unlimited().limit(Budget.TOOL_CALLS, limit), "cfo", "");
    } else if (wait.kind().equals(Wait.Kind.IN_DOUBT)) {
      writ.reconcile(
          wait.id(),
          applied.contains(tag)
              ? Reconciliation.applied("did " + tag)
              : Reconciliation.notApplied(),
          "ops",
          "");
    } else if (wait.kind().equals(Wait.Kind.APPROVAL) && tag.endsWith("refused")) {
      writ.deny(wait.id(), Approver.of("lead", "lead"), "", "");
    } else if (wait.kind().equals(Wait.Kind.APPROVAL)) {
      if (!wait.needed().isEmpty()) {
        lifted.add(tag);
      }
      writ.approve(wait.id(), Approver.of("lead " + random.nextInt(2), "lead"), "");
    } else if (wait.kind().equals(Wait.Kind.TIMER)) {
      writ.resume(run.id());
    }
  }

  @Override
  public void close() {
    writ.close();
    awaiter.shutdownNow();
  }
}
