package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Session;
import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Flow;
import dev.writ.model.Agent;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.SessionTurn;
import dev.writ.spi.Transaction;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** On a store with no inbox, what is asked for in a transaction waits in memory for its commit. */
class AfterCommitTest extends SessionFixture {
  private final Agent clerk = agent(pay);
  private final List<Consumer<Boolean>> actions = new ArrayList<>();
  private final ThreadLocal<Transaction> current = new ThreadLocal<>();
  private final Writ writ =
      open(
          builder ->
              builder.register(clerk).transactions(() -> Optional.ofNullable(current.get())));

  private void transaction(boolean commits, Runnable work) {
    current.set(
        new Transaction() {
          @Override
          public Optional<Connection> connection() {
            return Optional.empty();
          }

          @Override
          public void afterCompletion(Consumer<Boolean> action) {
            actions.add(action);
          }
        });
    work.run();
    current.remove();
    actions.forEach(action -> action.accept(commits));
    actions.clear();
  }

  @Test
  void nothing_happens_in_a_transaction_that_rolls_back() {
    transaction(
        false,
        () -> {
          writ.start(PAY, ID, Map.of());
          writ.session(clerk, CHAT).send("m1", "pay ana");
        });

    assertThat(writ.list(RunQuery.all())).isEmpty();
  }

  @Test
  void requests_take_effect_in_order_at_the_commit_and_cannot_be_awaited_before() {
    Flow waits = flow("steps: [{id: a, uses: signal, with: {name: go}}]");
    List<Run> started = new ArrayList<>();
    Session chat = writ.session(clerk, CHAT);
    transaction(
        true,
        () -> {
          started.add(writ.start(waits, ID, Map.of()));
          writ.signal(ID, "go", "s1", "now", "ada");
          chat.send("m1", "one");
          assertThat(chat.send("m2", "two").turns()).hasSize(2);
          assertRefused(ErrorCode.INVALID_USE, started.get(0)::await);
          assertRefused(ErrorCode.INVALID_USE, chat::await);
          assertThat(writ.list(RunQuery.all())).isEmpty();
        });

    assertSucceeded(started.get(0).await());
    assertThat(chat.await().turns()).extracting(SessionTurn::messageId).containsExactly("m1", "m2");
  }

  @Test
  void a_refusal_comes_while_the_transaction_can_still_roll_back() {
    run(writ, PAY);
    Session chat = writ.session(clerk, CHAT);
    say(chat, "m1", "hello");
    chat.close("ada", "");

    transaction(
        true,
        () -> {
          assertRefused(ErrorCode.RUN_CONFLICT, () -> writ.start(PAY, ID, Map.of("amount", 1)));
          assertRefused(
              ErrorCode.INVALID_INPUT,
              () -> writ.start(PAY, RunId.of("r2"), Map.of("amount", "much")));
          assertRefused(ErrorCode.SESSION_CLOSED, () -> chat.send("m2", "hello"));
          assertRefused(
              ErrorCode.NOT_FOUND, () -> writ.signal(RunId.of("r3"), "go", "s1", "", "ada"));
          assertThat(actions).isEmpty();
        });
  }

  @Test
  void an_inner_transaction_that_commits_stands_when_the_outer_one_with_the_same_ids_rolls_back() {
    Session chat = writ.session(clerk, CHAT);
    transaction(
        false,
        () -> {
          writ.start(PAY, ID, Map.of());
          chat.send("m1", "one");
          List<Consumer<Boolean>> suspended = List.copyOf(actions);
          actions.clear();
          transaction(
              true,
              () -> {
                writ.start(PAY, ID, Map.of());
                chat.send("m2", "two");
              });
          actions.addAll(suspended);
        });

    assertSucceeded(writ.run(ID).await());
    assertThat(chat.await().turns()).extracting(SessionTurn::messageId).containsExactly("m2");
  }
}
