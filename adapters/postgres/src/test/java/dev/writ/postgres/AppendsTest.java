package dev.writ.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.error.WritException;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.spi.Entry;
import dev.writ.spi.GroupCommit;
import dev.writ.spi.Journal;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** One append is kept from its connection, so that those which queue behind it form one group. */
@Tag("interop")
class AppendsTest {
  private static final Tenant ACME = Tenant.of("acme");

  @RegisterExtension final Databases database = new Databases();
  private final CompletableFuture<Boolean> held = new CompletableFuture<>();
  private final CompletableFuture<Boolean> released = new CompletableFuture<>();
  private Journal journal;

  private record Append(String run, int sequence, String body) {}

  @BeforeEach
  void startRuns() {
    DataSource pool = database.pool();
    Object gated =
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {DataSource.class},
            (proxy, method, arguments) -> {
              if (Thread.currentThread().getName().equals("held")) {
                held.complete(true);
                released.join();
              }
              return method.invoke(pool, arguments);
            });
    journal =
        new PostgresJournal(Database.open((DataSource) gated, Format.CURRENT), Duration.ofHours(1));
    List.of("held", "a", "b", "c").forEach(run -> append(new Append(run, 1, "first")));
  }

  @Test
  void a_group_is_one_commit_in_which_each_append_is_fenced_by_itself() throws Exception {
    assertThat(
            together(
                new Append("c", 2, "of c"),
                new Append("b", 3, "early"),
                new Append("a", 2, "of a"),
                new Append("a", 2, "rival"),
                new Append("absent", 2, "of none")))
        .containsExactly("ok", "store_conflict", "ok", "store_conflict", "store_conflict");

    assertThat(bodies("a")).containsExactly("first", "of a");
    assertThat(bodies("b")).containsExactly("first");
    assertThat(bodies("c")).containsExactly("first", "of c");
    assertThat(
            database.count(
                "(SELECT DISTINCT xmin::text FROM writ_entries WHERE body LIKE 'of %') t"))
        .isEqualTo(1);
  }

  @Test
  void an_append_that_the_server_cannot_take_fails_alone() throws Exception {
    assertThat(together(new Append("a", 2, "nul \0"), new Append("b", 2, "sound")))
        .containsExactly("store_failed", "ok");

    assertThat(bodies("a")).containsExactly("first");
    assertThat(bodies("b")).containsExactly("first", "sound");
  }

  @Test
  void a_failure_of_the_server_fails_the_whole_group() throws Exception {
    database.execute(
        """
        CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql
          AS $$ BEGIN RAISE disk_full; END $$;
        CREATE TRIGGER full_disk BEFORE INSERT ON writ_entries
          FOR EACH ROW WHEN (NEW.body = 'last straw') EXECUTE FUNCTION refuse()""");

    assertThat(together(new Append("a", 2, "last straw"), new Append("b", 2, "sound")))
        .containsExactly("store_failed", "store_failed");

    assertThat(bodies("b")).containsExactly("first");
  }

  @Test
  void plaintext_gets_into_no_encrypted_store_beside_a_sealed_append() throws Exception {
    database.execute("INSERT INTO writ_keyring (mark, keys) VALUES ('sealed:', '{}')");

    List<String> outcomes = together(new Append("a", 2, "plain"), new Append("b", 2, "sealed:x"));

    assertThat(outcomes).containsExactly("store_key", "ok");
    assertThat(bodies("a")).containsExactly("first");
    assertThat(bodies("b")).containsExactly("first", "sealed:x");
  }

  @Test
  void a_group_is_refused_by_a_store_that_has_moved() throws Exception {
    database.execute("INSERT INTO writ_status VALUES (0, 'moved', 'id')");

    assertThat(together(new Append("a", 2, "late"), new Append("b", 2, "late")))
        .containsExactly("store_moved", "store_moved");
  }

  @Test
  void a_locked_row_holds_up_only_its_own_member_of_a_group() throws Exception {
    try (Connection holder = database.pool().getConnection()) {
      holder.setAutoCommit(false);
      new Sql(holder).execute("SELECT FROM writ_runs WHERE id = 'a' FOR UPDATE");
      FutureTask<List<String>> group =
          new FutureTask<>(() -> together(new Append("a", 2, "of a"), new Append("b", 2, "of b")));
      new Thread(group).start();
      while (bodies("b").size() < 2) {
        assertThat(group).isNotDone();
      }
      holder.rollback();

      assertThat(group.get()).containsExactly("ok", "ok");
    }
  }

  private List<String> together(Append... appends) throws Exception {
    List<FutureTask<String>> tasks = new ArrayList<>();
    new Thread(() -> append(new Append("held", 2, "sealed:held")), "held").start();
    held.join();
    for (Append append : appends) {
      tasks.add(new FutureTask<>(() -> append(append)));
      Thread thread = new Thread(tasks.get(tasks.size() - 1));
      thread.start();
      while (!(LockSupport.getBlocker(thread) instanceof GroupCommit)) {
        assertThat(Thread.interrupted()).as("timed out").isFalse();
        Thread.yield();
      }
    }
    released.complete(true);
    List<String> outcomes = new ArrayList<>();
    for (FutureTask<String> task : tasks) {
      outcomes.add(task.get());
    }
    return outcomes;
  }

  private String append(Append append) {
    RunId id = RunId.of(append.run());
    try {
      journal.append(
          RunSummary.of(ACME, id, "pay", RunStatus.RUNNING, Instant.EPOCH, Instant.EPOCH),
          List.of(Entry.of(append.sequence(), Instant.EPOCH, "t", "", append.body())));
      return "ok";
    } catch (WritException e) {
      return e.code().code();
    }
  }

  private List<String> bodies(String run) {
    return journal.read(ACME, RunId.of(run)).stream().map(Entry::body).toList();
  }
}
