package dev.writ.testkit.contract;

import static dev.writ.testkit.contract.Checks.assertFails;
import static dev.writ.testkit.contract.Checks.race;
import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.admin.Admin;
import dev.writ.admin.Encryption;
import dev.writ.admin.StoreKey;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.policy.Secret;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.spi.ArtifactStore;
import dev.writ.spi.Entry;
import dev.writ.spi.Journal;
import dev.writ.spi.Keyring;
import dev.writ.spi.Store;
import dev.writ.spi.StoreStatus;
import dev.writ.spi.StoreStatus.Phase;
import java.io.ByteArrayInputStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;
import org.junit.jupiter.api.Test;

/**
 * Holds a store that keeps a {@link StoreStatus} to its promises about copies, restores and moves.
 * Extend it beside {@link JournalContract}, and supply the store.
 */
public abstract class RestoreContract {
  private static final Tenant ACME = Tenant.of("acme");
  private static final Keyring KEYS = new Keyring("body", "keys");
  private static final Entry TOMBSTONE = Entry.of(1, Instant.EPOCH, "run.purged", "", "body");
  private static final Set<String> WRITES =
      Set.of("append", "purge", "setKeyring", "setStoreStatus");

  /** How many of those calls it takes to move a store that {@link #fill} has filled. */
  private static final int WRITES_OF_A_MOVE = 9;

  private final Store other = Store.inMemory();
  private @Nullable Store store;

  /** For subclasses. */
  protected RestoreContract() {}

  /**
   * Opens the store under test. The first call in a test must give an empty store. A later one
   * comes after that was closed, and must give the same content again.
   */
  protected abstract Store open();

  @AfterEach
  void closeStore() {
    if (store != null) {
      store.close();
      store = null;
    }
  }

  @Test
  void a_status_is_set_only_in_place_of_the_expected_one_and_lasts() {
    StoreStatus next = new StoreStatus(7, Phase.MOVING_OUT, "id");
    assertThat(store().generation()).isZero();
    assertFails(ErrorCode.STORE_CONFLICT, () -> store().journal().setStoreStatus(next, next));
    store().journal().setStoreStatus(StoreStatus.ORIGINAL, next);
    store().journal().compact();
    closeStore();

    assertThat(store().journal().storeStatus()).isEqualTo(next);
    assertThat(store().generation()).isEqualTo(7);
  }

  @Test
  void each_copy_and_each_mark_is_a_later_generation() {
    fill(other);
    Store second = Store.inMemory();

    Admin.of(other).copyTo(before(store(), call -> heldIfItHasRuns(store())));
    closeStore();
    assertThat(store().generation()).isEqualTo(1);
    assertThat(Admin.of(store()).markRestored()).isEqualTo(2);
    closeStore();
    Admin.of(store()).copyTo(second);

    assertThat(List.of(other.generation(), store().generation(), second.generation()))
        .containsExactly(0L, 2L, 3L);
    assertThat(content(second)).isEqualTo(content(other));
  }

  private static void heldIfItHasRuns(Store target) {
    if (!target.journal().find(RunQuery.all()).isEmpty()) {
      assertThat(target.generation()).isPositive();
    }
  }

  @Test
  void an_encrypted_store_is_marked_and_moved_without_its_key() {
    String text = StoreKey.generate();
    StoreKey key = StoreKey.of(Secret.env("KEY"), unused -> Optional.of(text));
    Encryption.enable(store(), key);
    append(Encryption.open(store(), key), "a", 1);

    Admin.of(store()).markRestored();
    Admin.of(store()).moveTo(other);

    Store moved = Encryption.open(other, key);
    assertThat(moved.generation()).isEqualTo(1);
    assertThat(read(moved, "a")).containsExactly(entry(1));
    assertFails(ErrorCode.STORE_MOVED, () -> append(Encryption.open(store(), key), "a", 2));
  }

  @Test
  void a_moved_store_can_be_read_and_takes_no_write_until_it_is_marked() {
    fill(store());
    Admin.of(store()).moveTo(other);
    closeStore();
    Journal journal = store().journal();
    RunId id = RunId.of("a");

    assertFails(ErrorCode.STORE_MOVED, () -> append(store(), "a", 2));
    assertFails(ErrorCode.STORE_MOVED, () -> append(store(), "new", 1));
    assertFails(ErrorCode.STORE_MOVED, () -> journal.rewrite(ACME, id, List.of(entry(1))));
    assertFails(ErrorCode.STORE_MOVED, () -> journal.purge(ACME, id, 1, TOMBSTONE));
    assertFails(ErrorCode.STORE_MOVED, () -> journal.setKeyring(Optional.of(KEYS), KEYS));
    assertFails(ErrorCode.STORE_MOVED, () -> Admin.of(store()).moveTo(Store.inMemory()));
    assertThat(content(store())).isEqualTo(content(other));

    append(other, "a", 2);
    assertThat(Admin.of(store()).moveTo(other).runs()).as("asked again").isEqualTo(2);
    assertThat(other.generation()).isZero();
    assertThat(Admin.of(store()).markRestored()).isEqualTo(1);
    append(store(), "a", 2);
  }

  @Test
  void a_move_under_writers_loses_no_acknowledged_append()
      throws InterruptedException, ExecutionException {
    Store source = store();
    CompletableFuture<Boolean> busy = new CompletableFuture<>();
    List<Integer> acknowledged =
        race(
            5,
            racer -> {
              if (racer > 0) {
                return appendUntilMoved(source, "r" + racer, busy);
              }
              busy.join();
              Admin.of(source).moveTo(other);
              return 0;
            });

    for (int racer = 1; racer < acknowledged.size(); racer++) {
      assertThat(read(other, "r" + racer)).hasSize(acknowledged.get(racer));
    }
  }

  private static int appendUntilMoved(Store store, String run, CompletableFuture<Boolean> busy) {
    for (int count = 0; ; count++) {
      try {
        append(store, run, count + 1);
      } catch (WritException e) {
        busy.complete(true);
        assertThat(e.code()).isEqualTo(ErrorCode.STORE_MOVED);
        return count;
      }
      if (count == 20) {
        busy.complete(true);
      }
    }
  }

  @RepeatedTest(WRITES_OF_A_MOVE)
  void a_move_out_that_is_cut_short_is_finished_by_asking_again(RepetitionInfo at) {
    cutShortAndFinish(this::store, () -> other, at.getCurrentRepetition());
  }

  @RepeatedTest(WRITES_OF_A_MOVE)
  void a_move_in_that_is_cut_short_is_finished_by_asking_again(RepetitionInfo at) {
    cutShortAndFinish(() -> other, this::store, at.getCurrentRepetition());
  }

  /** From that write on every write fails, which leaves what a kill would. */
  private void cutShortAndFinish(Supplier<Store> source, Supplier<Store> target, int write) {
    fill(source.get());
    AtomicInteger writes = new AtomicInteger();
    Consumer<String> kill =
        call -> {
          if (WRITES.contains(call) && writes.incrementAndGet() >= write) {
            throw new WritException(ErrorCode.STORE_FAILED, "The process has ended.");
          }
        };
    assertFails(
        ErrorCode.STORE_FAILED,
        () -> Admin.of(before(source.get(), kill)).moveTo(before(target.get(), kill)));
    closeStore();
    if (!content(target.get()).isEmpty()) {
      assertFails(ErrorCode.STORE_MOVED, () -> append(source.get(), "a", 2));
      assertFails(ErrorCode.STORE_MOVED, target.get()::generation);
      assertFails(ErrorCode.STORE_MOVED, Admin.of(target.get())::markRestored);
    }

    assertThat(Admin.of(source.get()).moveTo(target.get()).runs()).isEqualTo(2);

    assertThat(content(target.get())).isEqualTo(content(source.get()));
    assertThat(target.get().journal().find(RunQuery.all())).containsExactly(run("a"));
    assertThat(target.get().journal().keyring()).contains(KEYS);
    assertThat(target.get().generation()).isZero();
    assertFails(ErrorCode.STORE_MOVED, () -> append(source.get(), "a", 2));
    append(target.get(), "a", 2);
  }

  @Test
  void a_move_that_fails_leaves_the_source_in_use_and_the_target_unusable() {
    fill(store());
    Runnable failing =
        () -> {
          throw new WritException(ErrorCode.STORE_FAILED, "The disk is full.");
        };

    assertFails(ErrorCode.STORE_FAILED, () -> Admin.of(store()).moveTo(other, failing));

    append(store(), "a", 2);
    assertThat(store().generation()).isZero();
    assertFails(ErrorCode.STORE_MOVED, other::generation);
    assertFails(ErrorCode.INVALID_USE, () -> Admin.of(store()).moveTo(other));
  }

  @Test
  void a_target_that_cannot_be_marked_and_an_admin_of_one_tenant_are_refused() {
    append(store(), "a", 1);
    Admin admin = Admin.of(store());
    Store unmarkable =
        before(
            other,
            call -> {
              if (call.equals("setStoreStatus")) {
                throw new WritException(ErrorCode.INVALID_USE, "It is not implemented.");
              }
            });

    assertFails(ErrorCode.INVALID_USE, () -> admin.copyTo(unmarkable));
    assertFails(ErrorCode.INVALID_USE, () -> admin.moveTo(unmarkable));
    assertFails(ErrorCode.INVALID_USE, () -> admin.moveTo(store()));
    assertFails(ErrorCode.INVALID_USE, () -> admin.tenant(ACME).moveTo(other));
    assertFails(ErrorCode.INVALID_USE, admin.tenant(ACME)::markRestored);

    assertThat(content(other)).isEmpty();
    assertThat(store().journal().storeStatus()).isEqualTo(StoreStatus.ORIGINAL);
  }

  private Store store() {
    if (store == null) {
      store = open();
    }
    return store;
  }

  /** A run, a tombstone, an artifact and a keyring. */
  private static void fill(Store store) {
    append(store, "a", 1);
    append(store, "gone", 1);
    store.journal().purge(ACME, RunId.of("gone"), 1, TOMBSTONE);
    store.artifacts().put(ACME, new ByteArrayInputStream(new byte[] {1, 2, 3}));
    store.journal().setKeyring(Optional.empty(), KEYS);
  }

  private static Map<Object, Object> content(Store store) {
    Map<Object, Object> content = new HashMap<>();
    store.journal().scan((run, entries) -> content.put(run, entries.get()));
    store.artifacts().forEach(stored -> content.put(stored.address(), stored.size()));
    return content;
  }

  private static void append(Store store, String run, long sequence) {
    store.journal().append(run(run), List.of(entry(sequence)));
  }

  private static List<Entry> read(Store store, String run) {
    return store.journal().read(ACME, RunId.of(run));
  }

  private static RunSummary run(String id) {
    return RunSummary.of(
        ACME, RunId.of(id), "pay", RunStatus.RUNNING, Instant.EPOCH, Instant.EPOCH);
  }

  private static Entry entry(long sequence) {
    return Entry.of(sequence, Instant.EPOCH, "noted", "", "body " + sequence);
  }

  /** The store, with the name of each call to its journal given to the action first. */
  private static Store before(Store real, Consumer<String> action) {
    Object journal =
        Proxy.newProxyInstance(
            Journal.class.getClassLoader(),
            new Class<?>[] {Journal.class},
            (proxy, method, arguments) -> {
              action.accept(method.getName());
              try {
                return method.invoke(real.journal(), arguments);
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            });
    return new Wrapped((Journal) journal, real.artifacts());
  }

  private record Wrapped(Journal journal, ArtifactStore artifacts) implements Store {
    @Override
    public void close() {}
  }
}
