package dev.writ.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.writ.Session;
import dev.writ.Writ;
import dev.writ.admin.Admin;
import dev.writ.admin.Encryption;
import dev.writ.admin.Retention;
import dev.writ.admin.StoreKey;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.model.Agent;
import dev.writ.model.Message;
import dev.writ.model.RequestedCall;
import dev.writ.model.ScriptedModel;
import dev.writ.policy.Secret;
import dev.writ.run.RunId;
import dev.writ.spi.Store;
import dev.writ.tool.Tool;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Starts, messages and signals that are a part of the host's own transaction. */
@Tag("interop")
class JoiningTest {
  private static final RunId RUN = RunId.of("r1");
  private static final RunId CHAT = RunId.of("chat");
  private static final Flow ORDER =
      Flow.parse(
          """
      writ: 1
      name: order
      steps: [{id: paid, uses: signal, with: {name: paid}}, {id: ship, needs: [paid], uses: ship, with: {to: ana}}]
      """);

  @RegisterExtension final Databases databases = new Databases();

  private final Deque<Writ> opened = new ArrayDeque<>();
  private final List<Parcel> shipped = new CopyOnWriteArrayList<>();
  private final BlockingQueue<String> heard = new LinkedBlockingQueue<>();
  private final Tool<Parcel> ship =
      Tool.once("ship", Parcel.class, (Parcel parcel) -> shipped.add(parcel))
          .askWhen(parcel -> parcel.to().equals("bo"));
  private final Agent clerk =
      Agent.named("clerk")
          .tools(ship)
          .model(
              ScriptedModel.of(
                  "main",
                  request -> {
                    String said = request.messages().get(request.messages().size() - 1).text();
                    return said.equals("ship")
                        ? Message.assistant(
                            "", List.of(new RequestedCall("c", "ship", "{\"to\":\"bo\"}")))
                        : Message.assistant("re: " + said, List.of());
                  }));

  record Parcel(String to) {}

  @AfterEach
  void close() {
    opened.forEach(Writ::close);
  }

  private Writ open(Store store, boolean executes) {
    opened.push(
        Writ.builder()
            .store(store)
            .register(clerk)
            .autoResume(executes)
            .listener(event -> heard.add(event.type()))
            .build());
    return opened.element();
  }

  private void transaction(DataSource pool, boolean commits, Consumer<Connection> work)
      throws SQLException {
    try (Connection connection = pool.getConnection()) {
      connection.setAutoCommit(false);
      work.accept(connection);
      if (commits) {
        connection.commit();
      } else {
        connection.rollback();
      }
    }
  }

  private void awaitEvent(String type) throws InterruptedException {
    while (!heard.take().equals(type)) {
      // An earlier event.
    }
  }

  private static StoreKey newKey() {
    String text = StoreKey.generate();
    return StoreKey.of(Secret.env("KEY"), reference -> Optional.of(text));
  }

  private static void assertRefused(ErrorCode code, ThrowingCallable action) {
    assertThat(catchThrowableOfType(WritException.class, action).code()).isEqualTo(code);
  }

  @Test
  void requests_take_effect_if_and_only_if_their_transaction_commits_and_take_no_other_connection()
      throws Exception {
    DataSource single =
        databases.pool(
            pool -> {
              pool.setMaximumPoolSize(1);
              pool.setConnectionTimeout(2000);
            });
    Writ web = open(PostgresStore.open(single), false);
    Consumer<Connection> requests =
        connection -> {
          web.joining(connection).start(ORDER, RUN, Map.of());
          web.joining(connection).signal(RUN, "paid", "s1", 5, "bank");
          web.joining(connection).session(clerk, CHAT).send("m1", "one");
          web.joining(connection).session(clerk, CHAT).send("m2", "two");
        };
    transaction(single, false, requests);
    assertThat(databases.count("writ_inbox") + databases.count("writ_runs")).isZero();
    transaction(single, true, requests);
    transaction(single, true, requests);
    web.close();

    Writ worker = open(databases.open(), true);
    awaitEvent("run.succeeded");
    assertThat(shipped).hasSize(1);
    assertThat(worker.session(CHAT).await().turns())
        .extracting(turn -> turn.outputs().get("result").asText())
        .containsExactly("re: one", "re: two");
    worker.run(RUN);
    assertThat(databases.count("writ_inbox")).isZero();
  }

  @Test
  void an_open_transaction_holds_up_no_run_and_a_committed_message_comes_before_an_approval()
      throws Exception {
    Writ writ = open(databases.open(), false);
    Session chat = writ.session(clerk, CHAT);
    chat.send("m1", "hello").await();
    List<String> approvals = new ArrayList<>();
    transaction(
        databases.pool(),
        true,
        connection -> {
          writ.joining(connection).session(clerk, CHAT).send("m3", "never mind");
          approvals.add(chat.send("m2", "ship").await().approvals().get(0).id());
        });

    assertRefused(ErrorCode.WAIT_CLOSED, () -> writ.approve(approvals.get(0), "ada"));
    assertThat(chat.await().result(String.class)).isEqualTo("re: never mind");
    assertThat(shipped).isEmpty();
  }

  @Test
  void a_request_that_has_become_impossible_is_set_aside_until_its_run_is_purged()
      throws Exception {
    PostgresStore store = databases.open();
    Writ writ = open(store, true);
    Session chat = writ.session(clerk, CHAT);
    chat.send("m1", "hello").await();
    transaction(
        databases.pool(),
        true,
        connection -> {
          assertRefused(
              ErrorCode.RUN_CONFLICT,
              () -> writ.joining(connection).session(CHAT).send("m1", "other"));
          writ.joining(connection).session(CHAT).send("m2", "late");
          chat.close("ada", "");
        });

    assertThat(chat.turns()).hasSize(1);
    assertThat(
            databases.count("writ_inbox WHERE refused = 'session_closed' AND body LIKE '%late%'"))
        .isOne();
    Admin.of(store).purge(Retention.runs(CHAT));
    assertThat(databases.count("writ_inbox")).isZero();
  }

  @Test
  void an_encrypted_store_keeps_requests_encrypted_and_its_key_until_they_are_delivered()
      throws Exception {
    StoreKey key = newKey();
    Encryption.enable(databases.open(), key);
    Writ web = open(Encryption.open(databases.open(), key), false);
    transaction(
        databases.pool(),
        true,
        connection -> web.joining(connection).session(clerk, CHAT).send("m1", "private"));
    web.close();

    assertThat(databases.count("writ_inbox WHERE body NOT LIKE '%private%'")).isOne();
    assertRefused(ErrorCode.INVALID_USE, () -> Encryption.rotate(databases.open(), key, newKey()));
    assertRefused(
        ErrorCode.INVALID_USE,
        () -> Admin.of(Encryption.open(databases.open(), key)).moveTo(Store.inMemory()));
    assertThat(
            open(Encryption.open(databases.open(), key), true)
                .session(CHAT)
                .await()
                .result(String.class))
        .isEqualTo("re: private");
  }

  @Test
  void a_connection_that_reaches_another_store_is_refused() throws Exception {
    Writ writ = open(databases.open(), true);
    databases.execute("CREATE SCHEMA neighbour");
    DataSource neighbour = databases.pool(pool -> pool.setSchema("neighbour"));
    open(PostgresStore.open(neighbour), false);

    transaction(
        neighbour,
        true,
        connection ->
            assertRefused(
                ErrorCode.INVALID_USE, () -> writ.joining(connection).start(ORDER, RUN, Map.of())));
  }
}
