package dev.writ.testkit.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Subscription;
import dev.writ.Writ;
import dev.writ.admin.Admin;
import dev.writ.admin.Encryption;
import dev.writ.admin.StoreKey;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Flow;
import dev.writ.policy.Secret;
import dev.writ.run.Event;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.spi.Entry;
import dev.writ.spi.Journal;
import dev.writ.spi.Owed;
import dev.writ.spi.Position;
import dev.writ.spi.Store;
import dev.writ.spi.StoreStatus;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/**
 * Holds a journal that serves subscriptions to its further promises. Extend it beside {@link
 * JournalIndexContract}, and supply the store.
 */
public abstract class DeliveryContract {
  private static final Tenant ACME = Tenant.of("acme");
  private static final RunId R1 = RunId.of("r1");
  private static final RunId R2 = RunId.of("r2");
  private static final Instant NOON = Instant.parse("2026-03-29T12:00:00.123Z");

  private @Nullable Store store;

  /** For subclasses. */
  protected DeliveryContract() {}

  /**
   * Opens the store under test. The first call in a test must give an empty store. A later one
   * comes after that was closed, and must give the same content again.
   */
  protected abstract Store open();

  @AfterEach
  void close() {
    if (store != null) {
      store.close();
      store = null;
    }
  }

  @Test
  void it_lists_what_each_run_owes_one_subscriber_and_the_oldest_debt_first() {
    append(ACME, R1, entry(1, 0), entry(2, 5, "mail", "audit"));
    append(Tenant.DEFAULT, R1, entry(1, 3, "mail"));
    append(ACME, R2, entry(1, 0, "audit"));
    append(ACME, R1, entry(3, 1, "mail"));

    assertThat(journal().owed("mail"))
        .containsExactly(new Owed(Tenant.DEFAULT, R1, 1, at(3)), new Owed(ACME, R1, 2, at(5)));
    assertThat(journal().owed("Mail")).isEmpty();
  }

  @Test
  void an_acknowledgement_settles_one_subscriber_of_one_run_up_to_its_position() {
    append(ACME, R1, entry(1, 1, "mail"), entry(2, 2, "mail", "audit"), entry(3, 3, "mail"));
    append(Tenant.DEFAULT, R1, entry(1, 9, "mail"));
    List<Position> made =
        List.of(new Position(ACME, R1, 2), new Position(ACME, R2, Long.MAX_VALUE));

    journal().acknowledge("mail", made);
    journal().acknowledge("mail", made);
    journal().acknowledge("mail", List.of());

    for (int opened = 0; opened < 2; opened++) {
      assertThat(journal().read(ACME, R1))
          .containsExactly(entry(1, 1), entry(2, 2, "audit"), entry(3, 3, "mail"));
      assertThat(journal().owed("mail"))
          .containsExactly(new Owed(ACME, R1, 1, at(3)), new Owed(Tenant.DEFAULT, R1, 1, at(9)));
      close();
    }
  }

  @Test
  void appends_that_arrive_together_each_keep_their_own_deliveries() throws Exception {
    Journal journal = journal();
    Checks.race(
        8,
        n -> {
          RunId run = RunId.of("r" + n);
          for (int sequence = 1; sequence <= 10; sequence++) {
            append(
                ACME,
                run,
                sequence % 3 == n % 3 ? entry(sequence, 0) : entry(sequence, 0, "all", "to" + n));
            if (sequence == 6) {
              journal.acknowledge("all", List.of(new Position(ACME, run, sequence)));
            }
          }
          return n;
        });

    for (int n = 0; n < 8; n++) {
      RunId run = RunId.of("r" + n);
      assertThat(journal.owed("to" + n))
          .containsExactly(new Owed(ACME, run, n % 3 == 1 ? 6 : 7, NOON));
      assertThat(journal.owed("all")).contains(new Owed(ACME, run, n % 3 == 1 ? 2 : 3, NOON));
    }
  }

  @Test
  void a_purge_and_a_rewrite_replace_what_is_owed() {
    append(ACME, R1, entry(1, 0, "mail"));
    append(ACME, R2, entry(1, 0));

    journal().purge(ACME, R1, 1, entry(1, 0));
    journal().rewrite(ACME, R2, List.of(entry(1, 4, "mail")));

    assertThat(journal().owed("mail")).containsExactly(new Owed(ACME, R2, 1, at(4)));
  }

  @Test
  void a_listed_run_is_read_as_it_is_now_even_if_the_journal_reads_ahead() {
    List<RunId> runs = IntStream.range(0, 7).mapToObj(n -> RunId.of("r" + n)).toList();
    runs.forEach(run -> append(ACME, run, entry(1, runs.indexOf(run), "mail")));
    assertThat(journal().owed("mail")).hasSize(7);
    append(ACME, runs.get(1), entry(2, 9, "mail"));

    assertThat(journal().readAfter(ACME, runs.get(0), 0)).containsExactly(entry(1, 0, "mail"));
    append(ACME, runs.get(2), entry(2, 9, "mail"));
    journal().acknowledge("mail", List.of(new Position(ACME, runs.get(3), 1)));
    journal().rewrite(ACME, runs.get(4), List.of(entry(1, 9, "audit")));
    journal().purge(ACME, runs.get(5), 1, entry(1, 9));

    assertThat(runs.stream().skip(1).map(run -> journal().readAfter(ACME, run, 0)))
        .containsExactly(
            List.of(entry(1, 1, "mail"), entry(2, 9, "mail")),
            List.of(entry(1, 2, "mail"), entry(2, 9, "mail")),
            List.of(entry(1, 3)),
            List.of(entry(1, 9, "audit")),
            List.of(entry(1, 9)),
            List.of(entry(1, 6, "mail")));
  }

  @Test
  void a_store_that_has_moved_takes_no_acknowledgement() {
    append(ACME, R1, entry(1, 0, "mail"));
    journal()
        .setStoreStatus(StoreStatus.ORIGINAL, new StoreStatus(0, StoreStatus.Phase.MOVED, "move"));

    Checks.assertFails(
        ErrorCode.STORE_MOVED,
        () -> journal().acknowledge("mail", List.of(new Position(ACME, R1, 1))));
    assertThat(journal().owed("mail")).hasSize(1);
  }

  @Test
  void what_a_runtime_without_the_subscriber_recorded_is_delivered_after_encryption()
      throws InterruptedException {
    BlockingQueue<Event> received = new LinkedBlockingQueue<>();
    Subscription mail =
        Subscription.of("mail", "run.*", delivery -> received.add(delivery.event()));
    Writ.builder().store(open()).subscription(mail).build().close();
    try (Writ writ = Writ.builder().store(open()).build()) {
      writ.start(
              Flow.parse("{writ: 1, name: f, steps: [{id: a, uses: value, with: x}]}"),
              R1,
              Map.of())
          .await();
    }
    StoreKey key = StoreKey.of(Secret.env("KEY"), reference -> Optional.of("a".repeat(42) + "A="));
    try (Store clear = open()) {
      Encryption.enable(clear, key);
      assertThat(Admin.of(Encryption.open(clear, key)).check().damage()).isEmpty();
    }

    try (Writ writ =
        Writ.builder().store(Encryption.open(open(), key)).subscription(mail).build()) {
      assertThat(List.of(received.take(), received.take()))
          .extracting(Event::type)
          .containsExactly("run.started", "run.succeeded");
      assertThat(writ.subscriptions())
          .extracting(Subscription.Status::name)
          .containsExactly("mail");
    }
    assertThat(journal().owed("mail")).isEmpty();
    assertThat(received).isEmpty();
  }

  private Journal journal() {
    if (store == null) {
      store = open();
    }
    return store.journal();
  }

  private void append(Tenant tenant, RunId run, Entry... entries) {
    journal()
        .append(RunSummary.of(tenant, run, "pay", RunStatus.WAITING, NOON, NOON), List.of(entries));
  }

  private static Entry entry(long sequence, int millisAfterNoon, String... owedTo) {
    return Entry.of(sequence, at(millisAfterNoon), "noted", "", "body " + sequence)
        .owedTo(Set.of(owedTo));
  }

  private static Instant at(int millisAfterNoon) {
    return NOON.plusMillis(millisAfterNoon);
  }
}
