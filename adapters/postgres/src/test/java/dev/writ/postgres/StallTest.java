package dev.writ.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.writ.admin.Admin;
import dev.writ.admin.Retention;
import dev.writ.error.WritException;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.spi.Entry;
import dev.writ.spi.Journal;
import dev.writ.spi.Store;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What hangs must hold up nothing else. The time limits are the real ones. */
@Tag("interop")
class StallTest {
  private static final String SILENCE = "fall silent";

  @RegisterExtension final Databases database = new Databases();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<AutoCloseable> sockets = new CopyOnWriteArrayList<>();
  private final Semaphore silenced = new Semaphore(0);

  @AfterEach
  void stop() throws Exception {
    threads.shutdownNow();
    for (AutoCloseable socket : sockets) {
      socket.close();
    }
  }

  @Test
  void appends_that_hang_fail_in_the_stated_time_while_the_others_go_on() throws Exception {
    Journal journal = PostgresStore.open(relayed()).journal();
    List<String> locked = List.of("locked-1", "locked-2", "locked-3", "locked-4", "locked-5");
    List.of("sound", "slow", "silent", "blocked").forEach(run -> append(journal, run, 1, ""));
    locked.forEach(run -> append(journal, run, 1, ""));
    database.execute(
        """
        CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql
          AS $$ BEGIN PERFORM pg_sleep(600); RETURN NEW; END $$;
        CREATE TRIGGER stall BEFORE INSERT ON writ_entries
          FOR EACH ROW WHEN (NEW.body = 'slow') EXECUTE FUNCTION stall()""");
    String sleeping = "pg_stat_activity WHERE wait_event = 'PgSleep'";
    try (Connection holder = database.pool().getConnection()) {
      holder.setAutoCommit(false);
      new Sql(holder).execute("SELECT FROM writ_runs WHERE id LIKE 'locked%' FOR UPDATE");
      long began = System.nanoTime();
      List<Future<String>> hung = new ArrayList<>();
      // The second is more than the sockets buffer, so it hangs while it is being sent.
      hung.add(threads.submit(() -> append(journal, "silent", 2, SILENCE)));
      silenced.acquire();
      hung.add(threads.submit(() -> append(journal, "blocked", 2, SILENCE.repeat(2_000_000))));
      silenced.acquire();
      hung.add(threads.submit(() -> append(journal, "slow", 2, "slow")));
      while (database.count(sleeping) == 0) {
        assertThat(hung).noneMatch(Future::isDone);
      }
      locked.forEach(run -> hung.add(threads.submit(() -> append(journal, run, 2, ""))));

      for (int sequence = 2; sequence < 22; sequence++) {
        assertThat(append(journal, "sound", sequence, "")).isEqualTo("ok");
      }

      assertThat(hung).noneMatch(Future::isDone);
      for (Future<String> append : hung) {
        assertThat(append.get()).isEqualTo("store_failed");
      }
      assertThat(Duration.ofNanos(System.nanoTime() - began).toSeconds()).isBetween(30L, 50L);
    }
    assertThat(database.count(sleeping)).as("left running in the server").isZero();
    assertThat(append(journal, "silent", 2, "")).isEqualTo("ok");
    assertThat(append(journal, "locked-1", 2, "")).isEqualTo("ok");
  }

  /**
   * A purge that wanted the tables to itself would wait for this writer, and appends for the purge.
   */
  @Test
  void a_purge_takes_no_lock_that_stops_another_node() throws Exception {
    Store store = database.open();
    append(store.journal(), "r1", 1, "");
    try (Connection node = database.pool().getConnection()) {
      node.setAutoCommit(false);
      new Sql(node)
          .execute(
              "LOCK writ_keyring, writ_runs, writ_entries, writ_artifacts, writ_chunks IN ROW EXCLUSIVE MODE");

      threads
          .submit(() -> Admin.of(store).purge(Retention.finishedBefore(Instant.EPOCH)))
          .get(1, TimeUnit.MINUTES);
    }
    assertThat(database.count("pg_class WHERE oid = 'writ_entries'::regclass AND reltuples = 1"))
        .as("vacuumed")
        .isEqualTo(1);
  }

  private static String append(Journal journal, String run, int sequence, String body) {
    try {
      journal.append(
          RunSummary.of(
              Tenant.DEFAULT,
              RunId.of(run),
              "pay",
              RunStatus.RUNNING,
              Instant.EPOCH,
              Instant.EPOCH),
          List.of(Entry.of(sequence, Instant.EPOCH, "t", "", body)));
      return "ok";
    } catch (WritException e) {
      return e.code().code();
    }
  }

  /** A pool with fewer connections than appends will hang, which reaches the server by a relay. */
  private HikariDataSource relayed() throws IOException {
    InetAddress loopback = InetAddress.getByName("127.0.0.1");
    ServerSocket relay = new ServerSocket(0, 50, loopback);
    sockets.add(relay);
    String url = database.pool().getJdbcUrl();
    int port = URI.create(url.substring("jdbc:".length())).getPort();
    threads.submit(
        () -> {
          while (true) {
            Socket client = relay.accept();
            Socket server = new Socket(loopback, port);
            sockets.addAll(List.of(client, server));
            threads.submit(() -> forward(client, server));
            threads.submit(() -> forward(server, client));
          }
        });
    return database.pool(
        pool -> {
          pool.setJdbcUrl(url.replace(":" + port + "/", ":" + relay.getLocalPort() + "/"));
          pool.setMaximumPoolSize(6);
        });
  }

  /** At the agreed words it stops reading, and leaves both sockets open. */
  private boolean forward(Socket from, Socket to) throws IOException {
    to.setTcpNoDelay(true);
    byte[] buffer = new byte[1 << 16];
    for (int count; (count = from.getInputStream().read(buffer)) > 0; ) {
      if (new String(buffer, 0, count, StandardCharsets.ISO_8859_1).contains(SILENCE)) {
        silenced.release();
        return false;
      }
      to.getOutputStream().write(buffer, 0, count);
    }
    to.close();
    return true;
  }
}
