package dev.writ.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.writ.Writ;
import dev.writ.postgres.PostgresDispatcher;
import dev.writ.postgres.PostgresStore;
import dev.writ.run.Event;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.run.SessionTurn;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.jdbc.core.JdbcTemplate;

/**
 * Two Spring nodes, each with a pool of ten, hold 200 chats at once. Each message is sent in a
 * transaction with a row of the host's. One node is killed with a transaction open, a payment made
 * but not recorded, and its other work wherever that happens to be.
 */
@Tag("interop")
@Timeout(value = 10, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ChatFleetTest {
  private static final List<String> CHATS =
      IntStream.range(0, 200).mapToObj(i -> "chat-" + i).toList();

  @RegisterExtension final Postgres postgres = new Postgres();
  private final ExecutorService clients = Executors.newCachedThreadPool();
  private final AtomicInteger doubts = new AtomicInteger();
  private JdbcTemplate database;
  private NodeJvm doomed;
  private NodeJvm steady;

  @AfterEach
  void stopEverything() {
    clients.shutdownNow();
    Optional.ofNullable(doomed).ifPresent(NodeJvm::kill);
    Optional.ofNullable(steady).ifPresent(NodeJvm::kill);
  }

  @Test
  void no_message_is_lost_doubled_or_answered_twice_through_repeats_rollbacks_and_a_kill()
      throws Exception {
    DataSource pool = postgres.pool();
    database = new JdbcTemplate(pool);
    database.execute("CREATE TABLE message (chat text, id text, PRIMARY KEY (chat, id))");
    database.execute("CREATE TABLE ledger (chat text, pid bigint)");
    doomed = new NodeJvm(postgres.url(), 10);
    steady = new NodeJvm(postgres.url(), 0);
    doomed.awaitReady();
    steady.awaitReady();
    clients.submit(() -> doomed.ask("send chat-0 never-committed pay:chat-0 stall"));
    doomed.awaitStall();

    CompletionService<Object> work = new ExecutorCompletionService<>(clients);
    work.submit(this::killAtItsStall);
    CHATS.forEach(chat -> work.submit(client(chat)));
    for (int i = 0; i <= CHATS.size(); i++) {
      work.take().get();
    }

    assertThat(doubts).as("payments that the kill left in doubt").hasPositiveValue();
    assertThat(database.queryForList("SELECT chat FROM ledger", String.class))
        .containsExactlyInAnyOrderElementsOf(CHATS);
    assertThat(database.queryForList("SELECT DISTINCT pid FROM ledger", Long.class))
        .containsExactlyInAnyOrder(doomed.pid(), steady.pid());
    try (Writ reader =
        Writ.builder()
            .store(PostgresStore.open(pool))
            .dispatcher(PostgresDispatcher.builder(pool).build())
            .autoResume(false)
            .build()) {
      CHATS.forEach(chat -> assertWhole(chat, reader.session(RunId.of(chat)).run()));
    }
    assertThat(database.queryForList("SELECT id, refused FROM writ_inbox")).isEmpty();
  }

  private Object killAtItsStall() throws IOException {
    doomed.awaitStall();
    doomed.kill();
    return doomed;
  }

  /** The first three messages follow each other without waiting for an answer, on either node. */
  private Callable<Object> client(String chat) {
    boolean even = CHATS.indexOf(chat) % 2 == 0;
    NodeJvm near = even ? doomed : steady;
    NodeJvm far = even ? steady : doomed;
    return () -> {
      rollBack(near, chat, "too-early");
      send(near, chat, "m1", "hello");
      send(far, chat, "m2", "broken");
      send(far, chat, "m1", "hello");
      rollBack(far, chat, "declined");
      send(near, chat, "m3", "pay:" + chat);
      send(far, chat, "m3", "pay:" + chat);
      assertThat(answer(far, chat)).isEqualTo("hello broken pay:" + chat);
      send(near, chat, "m3", "pay:" + chat);
      send(far, chat, "m4", "thanks");
      assertThat(answer(near, chat)).isEqualTo("hello broken pay:" + chat + " thanks");
      return chat;
    };
  }

  /** A client that gets no reply asks the other node, as it would through a load balancer. */
  private String ask(NodeJvm node, String... words) throws IOException {
    String request = String.join(" ", words);
    Optional<String> reply = node.ask(request);
    return reply.isPresent() ? reply.get() : steady.ask(request).orElseThrow();
  }

  private void send(NodeJvm node, String chat, String id, String text) throws IOException {
    assertThat(ask(node, "send", chat, id, text, "commit")).isEqualTo("committed");
  }

  private void rollBack(NodeJvm node, String chat, String id) throws IOException {
    assertThat(ask(node, "send", chat, id, "pay:" + chat, "rollback")).isEqualTo("rolled back");
  }

  /** On a loaded machine a live node can lose a run too. Its write's outcome settles that doubt. */
  private String answer(NodeJvm node, String chat) throws IOException, InterruptedException {
    while (true) {
      String reply = ask(node, "await", chat);
      assertThat(reply).matches("answer .*|doubt \\d+ \\S+|waiting");
      if (reply.startsWith("answer ")) {
        return reply.substring("answer ".length());
      } else if (reply.startsWith("doubt " + doomed.pid() + " ")
          && hasLeftTheDatabase(doomed)
          && !holdsLease(reply.split(" ")[2])) {
        assertThat(ask(steady, "reconcile", chat)).isEqualTo("reconciled");
        doubts.incrementAndGet();
      } else {
        LockSupport.parkNanos(Duration.ofMillis(200).toNanos());
        if (Thread.interrupted()) {
          throw new InterruptedException();
        }
      }
    }
  }

  /** Until then a statement of the node's could still add to the ledger. */
  private boolean hasLeftTheDatabase(NodeJvm node) {
    return database
        .queryForList(
            "SELECT 1 FROM pg_stat_activity WHERE application_name = ?", "node " + node.pid())
        .isEmpty();
  }

  /**
   * A run that a node lost just before its kill is in doubt while the node's lease still stands.
   */
  private boolean holdsLease(String runtime) {
    return !database
        .queryForList(
            "SELECT 1 FROM writ_nodes WHERE name = ? AND expires > clock_timestamp()", runtime)
        .isEmpty();
  }

  private void assertWhole(String chat, Run run) {
    assertThat(database.queryForList("SELECT id FROM message WHERE chat = ?", String.class, chat))
        .as(chat)
        .containsExactlyInAnyOrder("m1", "m2", "m3", "m4");
    assertThat(run.turns())
        .as(chat)
        .extracting(
            SessionTurn::messageId,
            SessionTurn::status,
            turn -> turn.outputs().get("result").asText())
        .containsExactly(
            tuple("m1", RunStatus.SUCCEEDED, "hello"),
            tuple("m2", RunStatus.SUCCEEDED, "hello broken"),
            tuple("m3", RunStatus.SUCCEEDED, "hello broken pay:" + chat),
            tuple("m4", RunStatus.SUCCEEDED, "hello broken pay:" + chat + " thanks"));
    for (String type : List.of("message.received", "turn.started", "turn.succeeded")) {
      assertThat(run.events().stream().map(Event::type).filter(type::equals))
          .as("%s of %s", type, chat)
          .hasSize(4);
    }
  }
}
