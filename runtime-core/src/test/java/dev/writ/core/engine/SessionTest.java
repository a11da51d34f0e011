package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Derivation;
import dev.writ.Session;
import dev.writ.Writ;
import dev.writ.admin.Admin;
import dev.writ.error.ErrorCode;
import dev.writ.json.JsonValue;
import dev.writ.model.Agent;
import dev.writ.run.Reconciliation;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.run.SessionTurn;
import dev.writ.run.Verification;
import dev.writ.run.Vote;
import dev.writ.run.Wait;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Step;
import dev.writ.tool.Tool;
import dev.writ.verify.Rule;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SessionTest extends SessionFixture {
  private final Agent clerk = agent(pay, look);

  @Test
  void each_message_gets_one_turn_that_sees_the_conversation_even_after_a_restart() {
    assertThat(say(open(clerk).session(clerk, CHAT), "m1", "hello")).isEqualTo("re: hello");
    Session chat = reopen(clerk).session(clerk, CHAT);
    assertThat(say(chat, "m2", "again")).isEqualTo("re: again");

    assertThat(lastTold()).containsExactly("hello", "re: hello", "again");
    assertThat(chat.run().status()).isEqualTo(RunStatus.WAITING);
    assertThat(chat.run().waits()).isEmpty();
    assertThat(chat.turn("m1").outputs().get("result").asText()).isEqualTo("re: hello");
    assertThat(chat.runs()).hasSize(1);
    assertReplays(chat, clerk);
    assertThat(Admin.of(store).check().damage()).isEmpty();
  }

  @Test
  void a_message_that_is_sent_again_is_answered_once_and_its_id_cannot_be_used_for_another() {
    Session chat = open(clerk).session(clerk, CHAT);
    say(chat, "m1", "pay ana");
    say(chat, "m1", "pay ana");
    assertRefused(ErrorCode.RUN_CONFLICT, () -> chat.send("m1", "pay bo"));
    chat.close("ada", "");
    chat.send("m1", "pay ana");

    assertThat(ledger.payees()).containsExactly("ana");
    assertThat(chat.turns()).hasSize(1);
  }

  @Test
  void messages_from_many_threads_each_get_one_turn_in_their_senders_order() {
    Writ writ = open(clerk);
    IntStream.range(0, 4)
        .parallel()
        .forEach(
            sender ->
                IntStream.range(0, 20)
                    .forEach(
                        n ->
                            writ.session(clerk, CHAT)
                                .send(sender + "-" + n / 2, sender + "-" + n / 2)));

    List<SessionTurn> turns = writ.session(CHAT).await().turns();
    assertThat(turns)
        .hasSize(40)
        .allMatch(turn -> turn.outputs().get("result").asText().equals("re: " + turn.messageId()));
    assertThat(
            turns.stream().map(SessionTurn::messageId).filter(id -> id.startsWith("2-")).toList())
        .isSorted();
  }

  @Test
  void a_message_voids_an_open_approval_and_the_model_decides_again() {
    Writ writ = open(clerk);
    Session chat = writ.session(clerk, CHAT);
    String approval = onlyWait(chat.send("m1", "pay stranger").await());

    assertThat(say(chat, "m2", "never mind")).isEqualTo("re: never mind");

    assertRefused(ErrorCode.WAIT_CLOSED, () -> writ.approve(approval, "ada"));
    assertThat(ledger.rows).isEmpty();
    assertThat(lastTold()).hasSize(4).element(2).asString().startsWith("superseded");
    assertThat(chat.turns())
        .extracting(SessionTurn::status)
        .containsExactly(RunStatus.CANCELLED, RunStatus.SUCCEEDED);
    assertThat(requests).hasSize(2);
    assertReplays(chat, clerk);
  }

  @Test
  void a_message_that_comes_while_the_model_thinks_is_read_before_its_write() {
    Session chat = open(clerk).session(clerk, CHAT);
    thinking = () -> chat.send("m2", "never mind");

    assertThat(say(chat, "m1", "pay ana")).isEqualTo("re: never mind");
    assertThat(ledger.rows).isEmpty();
    assertReplays(chat, clerk);
  }

  @Test
  void a_message_stops_a_write_that_is_approved_or_paused_and_has_not_gone_out() {
    Writ writ = open(builder -> builder.register(clerk).autoResume(false));
    Session chat = writ.session(clerk, CHAT);
    writ.approve(onlyWait(chat.send("m1", "pay stranger").await()), "ada");
    say(chat, "m2", "never mind");
    writ.pause("tool:pay", "ada", "");
    assertThat(chat.send("m3", "pay ana").await().waits())
        .extracting(Wait::kind)
        .containsExactly(Wait.Kind.PAUSE);
    say(chat, "m4", "stop");
    writ.unpause("tool:pay", "ada", "");

    assertThat(chat.await().waits()).isEmpty();
    assertThat(ledger.rows).isEmpty();
  }

  @Test
  void a_message_does_not_cut_code_off_between_two_of_its_writes() {
    AtomicReference<Session> chat = new AtomicReference<>();
    Tool<String> debit =
        Tool.once(
            "debit", String.class, (String from) -> chat.get().send("m2", "hello").id().value());
    Step<JsonValue> transfer =
        work(
            (input, context) ->
                List.of(context.call(debit, "ana"), context.call(pay, Ledger.payment("bo", "5"))),
            debit,
            pay);
    chat.set(
        open(transfer)
            .session(
                flow(
                    """
        inputs: {prompt: {type: string}}
        steps: [{id: work, uses: work, when: "inputs.prompt == 'transfer'"}]
        """),
                CHAT));
    chat.get().send("m1", "transfer");

    assertThat(chat.get().await().turns())
        .extracting(SessionTurn::status)
        .containsExactly(RunStatus.SUCCEEDED, RunStatus.SUCCEEDED);
    assertThat(ledger.payees()).containsExactly("bo");
  }

  @Test
  void a_message_waits_behind_a_write_in_doubt() {
    Agent unlucky =
        agent(
            Ledger.tool(
                EffectKind.ONCE,
                (payment, call) -> {
                  throw new IOException("reset");
                }));
    Writ writ = open(unlucky);
    Session chat = writ.session(unlucky, CHAT);
    String doubt = onlyWait(chat.send("m1", "pay ana").await());

    assertThat(chat.send("m2", "hello").await().doubts()).hasSize(1);
    assertRefused(ErrorCode.INVALID_USE, () -> chat.run().result(String.class)).contains(doubt);
    writ.reconcile(doubt, Reconciliation.applied(new Ledger.Receipt(7)), "ada", "");

    assertThat(chat.await().result(String.class)).isEqualTo("re: hello");
    assertThat(lastTold()).contains("{\"row\":7}");
  }

  @Test
  void a_turn_that_fails_ends_no_session_and_is_left_out_of_the_conversation() {
    Session chat = open(clerk).session(clerk, CHAT);
    say(chat, "m1", "hello");
    assertRefused(ErrorCode.PROVIDER_FAILED, () -> say(chat, "m2", "fail"));
    assertThat(chat.run().failure()).isPresent();

    say(chat, "m3", "again");
    assertThat(lastTold()).containsExactly("hello", "re: hello", "again");
    assertReplays(chat, clerk);
  }

  @Test
  void the_model_hears_of_a_write_that_a_failed_turn_made() {
    Session chat =
        open(clerk)
            .session(
                flow(
                    """
        inputs: {prompt: {type: string}, messages: {type: array}}
        steps:
          - {id: talk, uses: "agent:clerk", with: {prompt: "${{ inputs.prompt }}", messages: "${{ inputs.messages }}"}}
          - {id: pay, needs: [talk], uses: pay, with: {to: ana, amount: 1}, when: "inputs.prompt == 'go'"}
          - {id: check, needs: [pay], uses: assert, with: {that: "false"}}
        outputs: {result: "${{ steps.talk.output.text }}"}
        """),
                CHAT);
    assertRefused(ErrorCode.ASSERTION_FAILED, () -> say(chat, "m1", "go"));
    say(chat, "m2", "well?");

    assertThat(lastTold()).hasSize(3).element(1).asString().contains("pay", "ana", "succeeded");
  }

  @Test
  void each_turn_is_verified_by_itself() {
    List<Integer> callsSeen = new CopyOnWriteArrayList<>();
    Rule polite =
        Rule.of(
                "polite",
                subject -> {
                  callsSeen.add(subject.effects().size());
                  return subject.output().toString().contains("rude")
                      ? Vote.fail("It is rude.")
                      : Vote.pass();
                })
            .phase(Verification.Phase.END);
    Session chat = open(clerk, polite).session(clerk.flow().verify("polite").build(), CHAT);

    assertRefused(ErrorCode.VERIFICATION_FAILED, () -> say(chat, "m1", "rude"));
    assertThat(say(chat, "m2", "kind")).isEqualTo("re: kind");
    assertThat(callsSeen).containsExactly(1, 1);
    assertReplays(chat, clerk, polite);
  }

  @Test
  void closing_lets_the_messages_that_were_sent_have_their_turns() {
    Writ writ = open(clerk);
    Session chat = writ.session(clerk, CHAT);
    String approval = onlyWait(chat.send("m1", "pay stranger").await());
    chat.close("ada", "Solved.");
    assertRefused(ErrorCode.SESSION_CLOSED, () -> chat.send("m2", "hello"));
    writ.approve(approval, "ada");

    assertSucceeded(chat.await());
    assertThat(chat.run().result(String.class)).startsWith("done");
    assertReplays(chat, clerk);
  }

  @Test
  void cancelling_stops_a_session_at_once() {
    Writ writ = open(clerk);
    Session chat = writ.session(clerk, CHAT);
    chat.send("m1", "pay stranger").await();

    assertThat(writ.cancel(CHAT, "ada", "").await().turns())
        .extracting(SessionTurn::status)
        .containsExactly(RunStatus.CANCELLED);
    assertRefused(ErrorCode.SESSION_CLOSED, () -> chat.send("m2", "hello"));
    assertReplays(chat, clerk);
  }

  @Test
  void a_session_expires_once_it_has_been_idle_for_long_even_with_its_agent_gone() {
    Session chat = open(clerk).session(clerk, CHAT).expiresAfter(Duration.ofDays(1));
    say(chat, "m1", "hello");
    clock.advance(Duration.ofHours(23));
    say(chat, "m2", "hello");
    clock.advance(Duration.ofHours(23));
    assertThat(chat.await().status()).isEqualTo(RunStatus.WAITING);
    clock.advance(Duration.ofHours(1));

    Writ bare = reopen();
    bare.awaitRecovery();
    assertThat(types(bare.run(CHAT))).endsWith("session.expired", "run.succeeded");
    assertRefused(ErrorCode.SESSION_CLOSED, () -> bare.session(CHAT).send("m3", "hello"));
  }

  @Test
  void an_idle_session_needs_no_code_and_a_message_without_its_code_waits_for_it() {
    say(open(clerk).session(clerk, CHAT), "m1", "hello");
    Writ bare = reopen();
    assertThat(bare.neededVersions()).isEmpty();

    assertEnded(
        bare.session(CHAT).send("m2", "pay ana").await(),
        RunStatus.BLOCKED,
        ErrorCode.TOOL_MISSING);
    assertThat(reopen(clerk).session(CHAT).await().result(String.class)).startsWith("done");
  }

  @Test
  void a_handle_for_another_customer_flow_or_run_is_refused() {
    Writ writ = open(clerk);
    say(writ.session(clerk, CHAT, Map.of("customer", "ana")), "m1", "hello");
    Session other = writ.session(clerk, CHAT, Map.of("customer", "bo"));
    writ.start(clerk, ID, "hello");

    assertRefused(ErrorCode.RUN_CONFLICT, () -> other.send("m2", "hello"))
        .contains("context.customer");
    assertRefused(ErrorCode.RUN_CONFLICT, other::turns);
    assertRefused(ErrorCode.RUN_CONFLICT, () -> writ.session(clerk, ID).send("m1", "hello"));
    assertRefused(ErrorCode.RUN_CONFLICT, () -> writ.session(ID).close("ada", ""));
    assertRefused(ErrorCode.RUN_CONFLICT, () -> writ.start(clerk, CHAT, "hello"));
    assertRefused(ErrorCode.NOT_FOUND, () -> writ.session(clerk, RunId.of("new")).run());
    assertRefused(
        ErrorCode.INVALID_USE, () -> writ.session(PAY, RunId.of("new")).send("m1", "hello"));
    assertRefused(ErrorCode.INVALID_INPUT, () -> writ.session(clerk, CHAT).send(" ", "hello"));
    assertRefused(ErrorCode.DERIVATION_BLOCKED, () -> writ.preview(Derivation.fork(CHAT)));
    assertThat(writ.session(clerk, CHAT).await().context().get("customer").asText())
        .isEqualTo("ana");
  }

  @Test
  void whoever_sent_a_message_counts_as_a_starter() {
    Writ writ = open(clerk);
    Session chat = writ.session(under(clerk, "ask: [{tool: pay, notBy: starter}]"), CHAT);
    String approval = onlyWait(chat.send("m1", "pay ana", "ana").await());

    assertRefused(ErrorCode.NOT_AN_APPROVER, () -> writ.approve(approval, "ana"));
  }

  @Test
  void ten_times_the_turns_store_at_most_twelve_times_the_bytes() {
    Session chat = open(clerk).session(clerk, CHAT);
    IntConsumer turn = n -> say(chat, "m" + n, n % 4 == 0 ? "look ana" : n + " words".repeat(30));
    IntStream.range(0, 20).forEach(turn);
    long twenty = storedBytes(chat);
    IntStream.range(20, 200).forEach(turn);

    assertThat(storedBytes(chat)).isLessThanOrEqualTo(12 * twenty);
    assertThat(lastTold()).hasSize(499);
  }
}
