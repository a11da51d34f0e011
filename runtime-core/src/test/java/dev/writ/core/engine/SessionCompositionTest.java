package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Session;
import dev.writ.Writ;
import dev.writ.admin.Admin;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Budget;
import dev.writ.flow.Flow;
import dev.writ.model.Agent;
import dev.writ.model.Message;
import dev.writ.model.ModelRequest;
import dev.writ.model.RequestedCall;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.run.Wait;
import dev.writ.tool.Step;
import dev.writ.tool.ToolException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/**
 * Sessions whose agents call steps and start child runs. The model calls the step "job" when told
 * "job".
 */
class SessionCompositionTest extends SessionFixture {
  private static final Map<String, ?> TO_STRANGER = Map.of("to", "stranger", "amount", 50);
  private static final Flow TO_ANYBODY =
      flow(
          """
      inputs: {to: {type: string}, amount: {type: number}}
      steps: [{id: pay, uses: pay, with: {to: "${{ inputs.to }}", amount: "${{ inputs.amount }}"}}]
      """);

  private volatile boolean failsOnResults;

  @Override
  Message reply(ModelRequest request) {
    Message last = request.messages().get(request.messages().size() - 1);
    if (last.text().equals("job")) {
      thinking.run();
      return Message.assistant("", List.of(new RequestedCall("", "job", "{\"to\": \"x\"}")));
    } else if (failsOnResults && last.role() == Message.Role.TOOL) {
      throw ToolException.notApplied("The provider refuses this.")
          .withCode(ErrorCode.PROVIDER_FAILED);
    }
    return super.reply(request);
  }

  private Agent starting(Map<String, ?> payment) {
    return agent(
        Step.of(
            "job", Payee.class, (input, context) -> context.start(TO_ANYBODY, payment).value()));
  }

  @Test
  void the_model_hears_what_a_step_had_paid_before_a_message_stopped_it() {
    Step<Payee> job =
        Step.of(
                "job",
                Payee.class,
                (input, context) -> {
                  context.call("pay", Map.of("to", "postman", "amount", 5));
                  return context.call("pay", TO_STRANGER);
                })
            .tools(pay);
    Agent clerk = agent(job);
    Session chat = open(clerk).session(clerk, CHAT);
    chat.send("m1", "job");
    assertThat(chat.await().approvals()).hasSize(1);

    say(chat, "m2", "any news?");

    assertThat(ledger.rows).hasSize(1);
    assertThat(lastTold().get(2))
        .contains("part-way", "postman", "succeeded")
        .doesNotContain("was not made");
    assertReplays(chat, clerk);
  }

  @Test
  void a_failed_turn_that_started_a_child_stays_in_the_conversation() {
    Agent clerk = starting(Map.of("to", "ana", "amount", 5));
    Session chat = open(clerk, pay).session(clerk, CHAT);
    failsOnResults = true;
    chat.send("m1", "job");
    RunId child = chat.await().children().get(0);

    say(chat, "m2", "did it work?");

    assertThat(lastTold()).containsExactly("job", "", child.value(), "did it work?");
  }

  @Test
  void a_message_that_came_first_keeps_a_child_from_starting() {
    Agent clerk = starting(Map.of("to", "ana", "amount", 5));
    Writ writ = open(clerk, pay);
    Session chat = writ.session(clerk, CHAT);
    thinking = () -> chat.send("m2", "never mind");

    chat.send("m1", "job");

    assertThat(chat.await().children()).isEmpty();
    assertThat(chat.turn("m1").status()).isEqualTo(RunStatus.CANCELLED);
    assertThat(lastTold().get(2)).contains("was not made");
    assertThat(writ.list(RunQuery.all())).hasSize(1);
    assertReplays(chat, clerk);
  }

  @Test
  void cancelling_voids_the_approvals_of_children_from_before_a_deploy_by_the_time_it_returns() {
    Agent clerk = starting(TO_STRANGER);
    Writ writ = open(clerk, pay);
    say(writ.session(clerk, CHAT), "m1", "job");
    String approval = onlyWait(writ.run(writ.run(CHAT).children().get(0)).await());
    say(writ.session(clerk.instructions("Be brief."), CHAT), "m2", "hello");
    assertThat(writ.session(CHAT).runs()).hasSize(2);

    writ.cancel(CHAT, "ada", "");

    assertRefused(ErrorCode.WAIT_CLOSED, () -> writ.approve(approval, "ada"));
    assertThat(ledger.rows).isEmpty();
  }

  @Test
  void a_handle_of_the_bare_agent_lifts_no_rule_and_no_budget() {
    Agent clerk = agent(pay);
    Writ writ = open(clerk);
    for (Flow bounded :
        List.of(
            under(clerk, "deny: [{tool: pay}]"),
            clerk.flow().budget(Budget.unlimited().limit(Budget.TURNS, 9)).build())) {
      RunId id = RunId.of("chat" + writ.list(RunQuery.all()).size());
      say(writ.session(bounded, id), "m1", "hello");

      assertRefused(ErrorCode.RUN_CONFLICT, () -> writ.session(clerk, id).send("m2", "pay ana"));
      assertThat(say(writ.session(id), "m2", "again")).isEqualTo("re: again");
    }
  }

  @Test
  void ids_and_expiries_that_would_break_a_session_are_refused() {
    Agent clerk = agent(pay);
    Writ writ = open(clerk);

    assertRefused(
        ErrorCode.INVALID_INPUT, () -> writ.start(clerk, RunId.of("chat.writ-part2"), "hello"));
    assertSucceeded(writ.start(clerk, RunId.of("upload.part2"), "hello").await());
    for (Duration idle : List.of(Duration.ofMillis(1), ChronoUnit.FOREVER.getDuration())) {
      assertRefused(ErrorCode.INVALID_USE, () -> writ.session(clerk, CHAT).expiresAfter(idle));
    }
  }

  @Test
  void a_message_frees_a_chat_whose_write_waits_for_budget() {
    Agent clerk = agent(pay);
    Session chat =
        open(clerk)
            .session(
                clerk.flow().budget(Budget.unlimited().limit(Budget.TOOL_CALLS, 1)).build(), CHAT);
    say(chat, "m1", "pay ana");
    chat.send("m2", "pay bo");
    assertThat(chat.await().waits()).extracting(Wait::kind).containsExactly(Wait.Kind.BUDGET);

    assertThat(say(chat, "m3", "never mind")).isEqualTo("re: never mind");

    assertThat(chat.run().waits()).isEmpty();
    assertThat(ledger.rows).hasSize(1);
    assertThat(Admin.of(store).check().damage()).isEmpty();
    assertReplays(chat, clerk);
  }
}
