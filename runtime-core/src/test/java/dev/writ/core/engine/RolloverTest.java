package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.writ.Session;
import dev.writ.Writ;
import dev.writ.admin.Admin;
import dev.writ.admin.Retention;
import dev.writ.core.store.StoredRuns;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Budget;
import dev.writ.flow.Flow;
import dev.writ.flow.Limits;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.model.Agent;
import dev.writ.replay.Envelope;
import dev.writ.replay.Verdict;
import dev.writ.run.Event;
import dev.writ.run.Feed;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunSummary;
import dev.writ.run.SessionTurn;
import dev.writ.run.Tenant;
import dev.writ.run.Wait;
import dev.writ.tool.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A session's guarantees hold within one run, and when each message meets a new deploy. */
class RolloverTest extends SessionFixture {
  private final Tool<Ledger.Payment> keyed = ledger.tool().businessKey(Ledger.Payment::to);
  private int deploys;

  private Session chat(boolean deploy, Function<Agent, Flow> flow) {
    Agent agent = agent(keyed, look).instructions("v" + (deploy ? ++deploys : 0) + " ");
    return reopen(agent).session(flow.apply(agent), CHAT);
  }

  private Session deployed() {
    return chat(true, agent -> agent.flow().build());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void business_keys_hold_over_the_whole_conversation(boolean deploy) {
    Supplier<Session> chat = () -> chat(deploy, agent -> agent.flow().build());
    say(chat.get(), "m1", "pay ana 5");
    say(chat.get(), "m2", "hello");

    assertThat(say(chat.get(), "m3", "pay ana 5")).isEqualTo("done {\"row\":1}");
    assertThat(say(chat.get(), "m4", "pay ana 9")).startsWith("refused business_key_used");
    assertThat(say(chat.get(), "m5", "pay bo 5")).isEqualTo("done {\"row\":2}");
    assertThat(chat.get().runs()).hasSize(deploy ? 5 : 1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void a_budget_holds_over_the_whole_conversation_and_is_raised_by_the_sessions_id(boolean deploy) {
    Function<Agent, Flow> flow =
        agent -> agent.flow().budget(Budget.unlimited().limit(Budget.TOOL_CALLS, 2)).build();
    say(chat(deploy, flow), "m1", "look ana");
    say(chat(deploy, flow), "m2", "look bo");
    assertThat(chat(deploy, flow).send("m3", "look cy").await().waits())
        .extracting(Wait::kind)
        .containsExactly(Wait.Kind.BUDGET);

    open(agent(keyed, look))
        .raiseBudget(CHAT, Budget.unlimited().limit(Budget.TOOL_CALLS, 4), "ada", "")
        .await();
    assertThat(say(chat(deploy, flow), "m4", "look di")).startsWith("done");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void history_rules_read_the_whole_conversation(boolean deploy) {
    Function<Agent, Flow> flow =
        agent -> under(agent, "deny: [{tool: pay, unless: {after: look, same: to}}]");
    say(chat(deploy, flow), "m1", "look ana");

    assertThat(say(chat(deploy, flow), "m2", "pay bo")).startsWith("refused denied");
    assertThat(say(chat(deploy, flow), "m3", "pay ana")).startsWith("done");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void trust_covers_what_the_user_ever_wrote_and_nothing_that_the_model_said(boolean deploy) {
    Function<Agent, Flow> flow =
        agent ->
            under(
                agent,
                """
        trust: {payees: [user, {tool: look, at: output.iban}]}
        deny: [{tool: pay, when: "not trusted(input.to, 'payees')"}]
        """);
    say(chat(deploy, flow), "m1", "look ana");

    assertThat(say(chat(deploy, flow), "m2", "pay a_na")).startsWith("done");
    assertThat(say(chat(deploy, flow), "m3", "pay DE-33_33")).startsWith("done");
    assertThat(say(chat(deploy, flow), "m4", "pay do_ne")).startsWith("refused denied");
  }

  @Test
  void after_a_deploy_the_next_message_meets_the_new_agent_with_the_conversation_unsigned() {
    say(deployed(), "m1", "hello");
    Session chat = deployed();

    assertThat(say(chat, "m2", "again")).isEqualTo("v2 re: again");
    assertThat(lastTold()).containsExactly("hello", "v1 re: hello", "again");
    assertThat(requests.get(1).messages().get(1).raw("signed")).isEmpty();
    assertThat(chat.run().id()).isEqualTo(RunId.of("chat.writ-part2"));
    assertThat(chat.run().session()).contains(CHAT);

    deployed().send("m1", "hello");
    assertThat(requests).hasSize(2);
    assertThat(deployed().turns()).extracting(SessionTurn::messageId).containsExactly("m1", "m2");
    assertThat(Admin.of(store).check().damage()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"session.redeployed", "session.continued", "run.started"})
  void a_crash_during_a_rollover_loses_nothing(String event) {
    say(deployed(), "m1", "pay ana");
    closeAll();
    FaultyStore faulty = new FaultyStore(store);
    faulty.failsAfter = FaultyStore.first(event).and(entries -> faulty.crash());
    Agent next = agent(keyed, look).instructions("v2 ");
    Writ dying = open(builder -> builder.store(faulty).register(next));
    assertRefused(ErrorCode.STORE_FAILED, () -> say(dying.session(next, CHAT), "m2", "pay ana"));
    assertThat(Admin.of(store).purge(Retention.runs(CHAT)).runs()).isEmpty();

    Writ writ = reopen(next);
    writ.awaitRecovery();
    Session chat = writ.session(CHAT);
    assertThat(chat.await().result(String.class)).isEqualTo("done {\"row\":1}");
    assertThat(chat.turns()).extracting(SessionTurn::messageId).containsExactly("m1", "m2");
  }

  @Test
  void a_large_session_goes_on_in_new_runs_and_is_exported_replayed_and_purged_as_one()
      throws IOException {
    Agent clerk = agent(keyed, look);
    Writ writ =
        open(builder -> builder.register(clerk).limits(Limits.defaults().runBytes(64 * 20_000)));
    Session chat = writ.session(clerk, CHAT);
    IntStream.range(0, 30)
        .forEach(n -> say(chat, "m" + n, n % 3 == 0 ? "pay p" + n : "hello " + n));
    List<RunId> parts = chat.runs().stream().map(Run::id).toList();

    assertThat(parts).hasSizeGreaterThan(3);
    assertThat(lastTold()).hasSize(79);
    assertThat(requests.get(requests.size() - 1).messages().get(5).raw("signed")).isPresent();
    assertThat(envelope(chat).runs()).extracting(Run::id).isEqualTo(parts);
    assertReplays(chat, clerk);
    assertThat(envelope(chat).replay(clerk.instructions("Be brief.")).verdict())
        .isEqualTo(Verdict.UNACCEPTABLE);
    Path twice =
        Files.writeString(
            folder.resolve("twice.writ"),
            Files.readString(folder.resolve("session.writ")).repeat(2));
    assertRefused(ErrorCode.INVALID_ENVELOPE, () -> Envelope.read(twice));

    assertThat(Admin.of(store).purge(Retention.runs(CHAT)).runs()).isEmpty();
    clock.advance(Duration.ofDays(2));
    chat.close("ada", "");
    assertThat(Admin.of(store).purge(Retention.finishedBefore(clock.instant())).runs()).isEmpty();
    assertThat(Admin.of(store).purge(Retention.runs(CHAT)).runs())
        .extracting(RunSummary::id)
        .containsExactlyInAnyOrderElementsOf(parts);
    assertRefused(ErrorCode.PURGED, () -> chat.send("m31", "hello"));
  }

  @Test
  void
      a_message_after_a_deploy_voids_the_old_agents_approval_and_meets_the_new_agent_even_if_the_session_is_closed() {
    Agent old = agent(pay).instructions("v1 ");
    open(old).session(old, CHAT).send("m1", "pay stranger").await();
    Agent next = old.instructions("v2 ");
    Session chat = reopen(next).session(next, CHAT);
    CountDownLatch closed = new CountDownLatch(1);
    thinking = () -> assertThatCode(closed::await).doesNotThrowAnyException();
    chat.send("m2", "never mind");
    chat.send("m3", "thanks");
    chat.close("ada", "");
    closed.countDown();

    assertSucceeded(chat.await());
    assertThat(chat.turns())
        .extracting(turn -> turn.outputs().find("result").map(JsonValue::asText).orElse(""))
        .containsExactly("", "v2 re: never mind", "v2 re: thanks");
    assertThat(ledger.rows).isEmpty();
  }

  @Test
  void
      a_deploy_may_drop_the_tools_of_an_idle_session_and_one_that_cannot_be_admitted_changes_nothing() {
    say(deployed(), "m1", "pay ana");
    Agent bare = agent().instructions("v2 ");
    Writ writ = reopen(bare);
    Session needsContext =
        writ.session(bare.flow().context("customer", Json.schema(String.class)).build(), CHAT);

    assertRefused(ErrorCode.INVALID_INPUT, () -> needsContext.send("m2", "hello"));
    assertThat(say(writ.session(bare, CHAT, Map.of("customer", "ana")), "m2", "hello"))
        .isEqualTo("v2 re: hello");
    assertThat(say(needsContext, "m3", "again")).isEqualTo("v2 re: again");
  }

  @Test
  void a_feed_goes_on_through_the_sessions_runs_from_any_cursor() {
    IntStream.range(0, 3).forEach(n -> say(deployed(), "m" + n, "hello"));
    Writ writ = reopen();
    List<Event> all =
        writ
            .session(CHAT)
            .close("ada", "")
            .session()
            .map(writ::session)
            .orElseThrow()
            .runs()
            .stream()
            .flatMap(run -> run.events().stream())
            .toList();

    List<Event> heard = new ArrayList<>();
    for (String cursor = "0"; !writ.follow(CHAT, cursor).hasEnded(); ) {
      Feed.Update next = writ.follow(CHAT, cursor).next(Duration.ofSeconds(60)).get(0);
      heard.add(next.event().orElseThrow());
      cursor = next.cursor();
    }
    assertThat(heard)
        .extracting(event -> event.run() + " " + event.sequence())
        .isEqualTo(all.stream().map(event -> event.run() + " " + event.sequence()).toList());
  }

  @Test
  void a_cold_node_reads_the_first_and_the_newest_run_only() {
    IntStream.range(0, 12).forEach(n -> say(deployed(), "m" + n, "hello"));
    closeAll();
    store
        .journal()
        .purge(
            Tenant.DEFAULT,
            RunId.of("chat.writ-part5"),
            store.journal().read(Tenant.DEFAULT, RunId.of("chat.writ-part5")).size(),
            StoredRuns.tombstone(1, "", clock.instant()));

    assertThat(say(deployed(), "m12", "hello")).isEqualTo("v13 re: hello");
  }

  @Test
  void a_signal_that_no_step_has_taken_goes_on_with_the_session() {
    Function<String, Flow> flow =
        version ->
            flow(
                """
        description: %s
        inputs: {prompt: {type: string}}
        steps: [{id: paid, uses: signal, with: {name: paid}, when: "inputs.prompt == 'wait'"}]
        outputs: {result: "${{ steps.paid.status }}"}
        """
                    .formatted(version));
    Writ writ = open();
    say(writ.session(flow.apply("one"), CHAT), "m1", "hello");
    say(writ.session(flow.apply("two"), CHAT), "m2", "hello");
    writ.signal(CHAT, "paid", "s1", 5, "bank");

    assertThat(say(writ.session(flow.apply("three"), CHAT), "m3", "wait")).isEqualTo("succeeded");
    writ.signal(CHAT, "paid", "s1", 5, "bank");
    assertThat(writ.session(CHAT).send("m4", "wait").await().waits()).hasSize(1);
  }
}
