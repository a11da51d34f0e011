package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.writ.Delivery;
import dev.writ.RunRequest;
import dev.writ.Runs;
import dev.writ.Subscriber;
import dev.writ.Subscription;
import dev.writ.Writ;
import dev.writ.admin.Admin;
import dev.writ.admin.Purge;
import dev.writ.admin.Retention;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.policy.Policy;
import dev.writ.policy.Secret;
import dev.writ.run.Effect;
import dev.writ.run.Event;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunMode;
import dev.writ.run.RunQuery;
import dev.writ.run.Tenant;
import dev.writ.run.Wait;
import dev.writ.spi.Journal;
import dev.writ.spi.Store;
import dev.writ.tool.Tool;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Subscriptions in one runtime at a time. */
class SubscriptionTest extends EngineFixture {
  private static final Flow QUICK = flow("steps: [{id: a, uses: value, with: x}]");
  private static final Duration SOON = Duration.ofMillis(2);
  private static final Duration NEVER = Duration.ofDays(1);

  private final BlockingQueue<Delivery> received = new LinkedBlockingQueue<>();
  private final Tool<?> pay = ledger.tool().askWhen(payment -> true);
  private final Admin admin = Admin.of(store);

  private Subscription mail(String... types) {
    return Subscription.of("mail", List.of(types), received::add);
  }

  /** It notes each attempt, and then refuses those that match. */
  private Subscription refusing(String type, Duration backOff, Predicate<Delivery> refused) {
    Subscriber subscriber =
        delivery -> {
          received.add(delivery);
          if (refused.test(delivery)) {
            throw new IOException("The mail server is down");
          }
        };
    return Subscription.of("mail", type, subscriber).backOff(backOff, backOff);
  }

  private Writ restart(Subscription subscription) {
    closeAll();
    return open(builder -> builder.register(pay).subscription(subscription));
  }

  private List<Delivery> take(int count) throws InterruptedException {
    List<Delivery> taken = new ArrayList<>();
    while (taken.size() < count) {
      taken.add(received.take());
    }
    return taken;
  }

  private static Run quick(Runs runs, String id) {
    return runs.start(QUICK, RunId.of(id), Map.of()).await();
  }

  private static String label(Delivery delivery) {
    return delivery.event().run() + " " + delivery.event().type();
  }

  @Test
  void a_subscriber_gets_from_an_approval_to_its_wait_and_can_answer_it()
      throws InterruptedException {
    Writ writ = restart(mail("approval.requested", "run.succeeded"));
    Run waiting = run(writ.tenant(Tenant.of("acme")), PAY);

    Delivery asked = received.take();
    assertThat(asked.waitId()).contains(onlyWait(waiting));
    assertThat(asked.openWait().flatMap(Wait::effect).map(Effect::tool)).contains("pay");
    asked.runs().approve(asked.waitId().orElseThrow(), "lead");

    Delivery done = received.take();
    assertSucceeded(done.run());
    assertThat(done.waitId()).isEmpty();
    assertThat(done.id()).isNotEqualTo(asked.id());
    assertThat(asked.openWait()).isEmpty();
    assertThat(reopen().subscriptions())
        .singleElement()
        .extracting(Subscription.Status::owed)
        .isEqualTo(0L);
    assertThat(received).isEmpty();
  }

  @Test
  void the_events_of_each_run_come_once_and_in_order_through_failures()
      throws InterruptedException {
    Predicate<Delivery> refused =
        delivery -> delivery.event().sequence() % 7 == 0 && delivery.attempt() < 3;
    Writ writ = restart(refusing("*", SOON, refused));
    Flow chain =
        flow(
            "steps:\n"
                + IntStream.range(0, 30)
                    .mapToObj(i -> "  - {id: s%s, uses: value, with: x}\n".formatted(i))
                    .collect(Collectors.joining()));

    List<Run> runs =
        IntStream.range(0, 12)
            .parallel()
            .mapToObj(i -> writ.start(chain, RunId.of("r" + i), Map.of()).await())
            .toList();

    Map<RunId, List<Long>> taken = new HashMap<>();
    for (int left = runs.stream().mapToInt(run -> run.events().size()).sum(); left > 0; ) {
      Delivery next = received.take();
      if (!refused.test(next)) {
        taken
            .computeIfAbsent(next.event().run(), unused -> new ArrayList<>())
            .add(next.event().sequence());
        left--;
      }
    }
    closeAll();
    assertThat(received).isEmpty();
    runs.forEach(
        run ->
            assertThat(taken.get(run.id()))
                .isEqualTo(run.events().stream().map(Event::sequence).toList()));
  }

  @Test
  void runs_that_are_refused_hold_up_no_other_and_come_again_after_a_restart()
      throws InterruptedException {
    Writ writ =
        restart(
            refusing("run.*", NEVER, delivery -> delivery.event().run().value().startsWith("bad")));
    IntStream.range(0, 20).forEach(i -> quick(writ, "bad" + i));
    List<Delivery> refused = take(20);
    clock.advance(Duration.ofMinutes(5));
    quick(writ, "good");

    assertThat(take(2))
        .map(SubscriptionTest::label)
        .containsExactly("good run.started", "good run.succeeded");
    Subscription.Status behind = reopen().subscriptions().get(0);
    assertThat(List.of(behind.owed(), behind.lag(), behind.isServed()))
        .containsExactly(40L, Duration.ofMinutes(5), false);
    assertThat(log.text()).contains("A delivery to mail failed", "The mail server is down");

    restart(mail("run.*"));
    assertThat(take(40))
        .map(Delivery::id)
        .doesNotHaveDuplicates()
        .containsAll(refused.stream().map(Delivery::id).toList());
  }

  @Test
  void the_back_off_doubles_and_the_status_names_the_failure_without_its_secret() throws Exception {
    Secret token =
        Secret.file(Files.writeString(folder.resolve("token"), "hunter2-hunter2").toString());
    BlockingQueue<Long> times = new LinkedBlockingQueue<>();
    Subscriber leaky =
        delivery -> {
          times.add(System.nanoTime());
          throw new IOException("Refused " + delivery.secret(token));
        };
    Writ writ =
        restart(
            Subscription.of("mail", "run.succeeded", leaky)
                .backOff(Duration.ofMillis(20), NEVER)
                .policy(Policy.parse("secrets: ['" + token + "']")));
    quick(writ, "r1");

    long last = times.take();
    for (long least = 15; least <= 120; least *= 2) {
      long next = times.take();
      assertThat(Duration.ofNanos(next - last)).isGreaterThanOrEqualTo(Duration.ofMillis(least));
      last = next;
    }
    assertThat(writ.subscriptions().get(0).failure().orElseThrow()).contains("Run r1", Secret.MASK);
    assertThat(log.text()).contains("Refused").doesNotContain("hunter2");
  }

  @Test
  void a_receiver_that_is_down_is_not_called_for_every_run_at_once() throws InterruptedException {
    restart(mail("run.succeeded"));
    Writ writer = reopen();
    IntStream.range(0, 60).forEach(i -> quick(writer, "r" + i));
    long began = System.nanoTime();

    restart(refusing("run.succeeded", NEVER, delivery -> true));
    take(40);

    assertThat(Duration.ofNanos(System.nanoTime() - began))
        .isGreaterThanOrEqualTo(Duration.ofSeconds(1));
  }

  @Test
  void a_subscriber_that_hangs_is_interrupted_and_is_released_at_the_close()
      throws InterruptedException {
    AtomicInteger releases = new AtomicInteger();
    Subscriber hanging =
        new Subscriber() {
          @Override
          public void receive(Delivery delivery) throws InterruptedException {
            received.add(delivery);
            new CountDownLatch(1).await();
          }

          @Override
          public void release() {
            releases.incrementAndGet();
          }
        };
    Subscription mail = Subscription.of("mail", "run.succeeded", hanging).backOff(SOON, SOON);
    Writ writ = restart(mail.timeout(Duration.ofMillis(50)));
    quick(writ, "r1");
    assertThat(take(2)).map(Delivery::attempt).isSorted().doesNotHaveDuplicates();
    assertThat(writ.subscriptions().get(0).failure()).isPresent();
    closeAll();
    received.clear();

    open(builder -> builder.subscription(mail.timeout(NEVER)).closeTimeout(Duration.ZERO));
    received.take();
    assertThat(reopen().subscriptions().get(0).owed()).isEqualTo(1);
    assertThat(releases).hasValue(2);
    assertThat(log.text()).doesNotContain("outlives");
  }

  @Test
  void a_deploy_changes_the_types_and_drops_what_nobody_asks_for_any_more()
      throws InterruptedException {
    restart(mail("run.started", "run.succeeded"));
    quick(reopen(), "old");
    assertThat(admin.check().damage()).isEmpty();

    Writ writ = restart(mail("step.succeeded", "run.succeeded"));
    assertThat(label(received.take())).isEqualTo("old run.succeeded");
    quick(writ, "new");

    assertThat(take(2))
        .map(SubscriptionTest::label)
        .containsExactly("new step.succeeded", "new run.succeeded");
    Subscription.Status status = reopen().subscriptions().get(0);
    assertThat(status.types()).containsExactly("run.succeeded", "step.succeeded");
    assertThat(status.owed()).isZero();
  }

  @Test
  void removing_a_subscription_frees_its_runs_for_a_purge() {
    Writ serving = restart(mail("run.*"));
    assertRefused(ErrorCode.INVALID_USE, () -> serving.unsubscribe("mail", "olga", ""))
        .contains("live runtime");
    Writ writ = reopen();
    quick(writ, "r1");
    assertThat(admin.purge(Retention.runs(ID)).kept().values())
        .singleElement()
        .asString()
        .contains("mail");
    assertRefused(ErrorCode.NOT_FOUND, () -> writ.unsubscribe("mial", "olga", ""))
        .contains("'mail'");

    assertThat(writ.unsubscribe("mail", "olga", "We use the console.")).isEqualTo(2);

    quick(writ, "r2");
    assertThat(writ.unsubscribe("mail", "olga", "")).isZero();
    assertThat(writ.subscriptions()).isEmpty();
    assertThat(admin.purge(Retention.runs(ID, RunId.of("r2"))).runs()).hasSize(2);
  }

  @Test
  void the_list_is_in_no_listing_and_survives_a_purge_a_copy_and_a_move() {
    List<Event> heard = new CopyOnWriteArrayList<>();
    Writ first = open(builder -> builder.listener(heard::add).subscription(mail("run.succeeded")));
    assertThat(first.list(RunQuery.all())).isEmpty();
    assertRefused(ErrorCode.INVALID_USE, () -> first.tenant(Tenant.of("writ.own")));
    closeAll();
    assertThat(heard).isEmpty();
    Purge purge = admin.purge(Retention.finishedBefore(clock.instant().plus(NEVER)));
    assertThat(purge.runs()).isEmpty();
    assertThat(purge.kept()).isEmpty();
    quick(open(), "r1");
    closeAll();
    List<RunId> listed = new ArrayList<>();
    admin.forEachRun(RunQuery.all(), run -> listed.add(run.id()));
    assertThat(listed).containsExactly(ID);

    Store ofOneTenant = Store.inMemory();
    Store moved = Store.inMemory();
    admin.tenant(Tenant.DEFAULT).copyTo(ofOneTenant);
    admin.moveTo(moved);

    for (Store copy : List.of(ofOneTenant, moved)) {
      assertThat(Admin.of(copy).check().damage()).isEmpty();
      Writ writ = open(builder -> builder.store(copy));
      quick(writ, "r2");
      assertThat(writ.subscriptions().get(0).owed()).isEqualTo(2);
    }
  }

  @Test
  void dry_runs_pauses_and_earlier_events_are_owed_to_nobody() {
    quick(open(), "earlier");
    restart(mail("*"));
    Writ writ = reopen(pay);

    writ.start(RunRequest.of(PAY, ID).mode(RunMode.DRY_RUN)).await();
    writ.pause("tool:pay", "olga", "");

    assertThat(writ.subscriptions().get(0).owed()).isZero();
  }

  @Test
  void the_only_writer_of_a_store_reads_the_list_once_and_never_polls()
      throws InterruptedException {
    List<String> calls = new CopyOnWriteArrayList<>();
    AtomicBoolean losesAReply = new AtomicBoolean();
    Store exclusive =
        (Store)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Store.class, Journal.class},
                (proxy, method, arguments) -> {
                  if (method.getDeclaringClass() == Store.class) {
                    return switch (method.getName()) {
                      case "isExclusive" -> true;
                      case "journal" -> proxy;
                      default -> method.invoke(store, arguments);
                    };
                  }
                  calls.add(method.getName() + Arrays.toString(arguments));
                  Object result = method.invoke(store.journal(), arguments);
                  if (method.getName().equals("append")
                      && arguments[1].toString().contains("run.succeeded")
                      && losesAReply.getAndSet(false)) {
                    throw new WritException(ErrorCode.STORE_FAILED, "The reply was lost.");
                  }
                  return result;
                });
    Writ writ = open(builder -> builder.store(exclusive));
    quick(writ, "r1");
    quick(writ, "r2");
    assertThat(calls).filteredOn(call -> call.contains("writ.own")).hasSize(1);
    restart(mail("run.succeeded"));
    quick(reopen(), "r3");
    closeAll();

    Writ serving = open(builder -> builder.store(exclusive).subscription(mail("run.succeeded")));
    assertThat(label(received.take())).isEqualTo("r3 run.succeeded");
    calls.clear();
    losesAReply.set(true);
    catchThrowable(() -> quick(serving, "r4")); // The caller may or may not see the failure.

    assertThat(label(received.take())).isEqualTo("r4 run.succeeded");
    assertThat(losesAReply).isFalse();
    assertThat(received.poll(600, TimeUnit.MILLISECONDS)).isNull();
    assertThat(calls).noneMatch(call -> call.startsWith("owed") || call.contains("writ.own"));
  }

  @Test
  void a_subscription_that_could_not_work_is_refused() {
    assertRefused(ErrorCode.INVALID_USE, () -> restart(mail("aproval.requested")))
        .contains("'approval.requested'?");
    assertRefused(ErrorCode.INVALID_USE, () -> restart(mail("approvals.*")))
        .contains("'approval.*'?");
    assertRefused(ErrorCode.INVALID_USE, () -> restart(mail("done"))).contains("run.*");
    assertRefused(
            ErrorCode.INVALID_USE,
            () -> restart(mail("*").policy(Policy.parse("deny: [{tool: pay}]"))))
        .contains("[deny]");
    assertRefused(
            ErrorCode.INVALID_USE,
            () -> open(builder -> builder.subscription(mail("*")).subscription(mail("*"))))
        .contains("Two");
    assertRefused(
            ErrorCode.INVALID_USE,
            () -> open(builder -> builder.store(new FaultyStore(store)).subscription(mail("*"))))
        .contains("index");
    assertRefused(ErrorCode.INVALID_USE, () -> Writ.builder().subscription(mail("*")).build())
        .contains("store");
    assertRefused(ErrorCode.INVALID_USE, this::mail).contains("no events");
    assertRefused(ErrorCode.INVALID_USE, () -> Subscription.of("my mail", "*", received::add))
        .contains("name");
    assertRefused(ErrorCode.INVALID_USE, () -> mail("*").backOff(NEVER, SOON)).contains("longer");
    assertRefused(ErrorCode.INVALID_USE, () -> mail("*").timeout(Duration.ZERO))
        .contains("timeout");
    assertThat(open().subscriptions()).isEmpty();
  }
}
