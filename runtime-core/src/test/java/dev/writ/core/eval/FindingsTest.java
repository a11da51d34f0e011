package dev.writ.core.eval;

import static dev.writ.eval.Finding.Kind.DROPPED_ASK;
import static dev.writ.eval.Finding.Kind.EXTRA_WRITE;
import static dev.writ.eval.Finding.Kind.MISSING_WRITE;
import static dev.writ.eval.Finding.Kind.MOVED_WRITE;
import static dev.writ.eval.Finding.Kind.NEW_ASK;
import static dev.writ.eval.Finding.Kind.NEW_DENIAL;
import static dev.writ.eval.Finding.Kind.NOT_JUDGED;
import static dev.writ.eval.Finding.Kind.OTHER_ENDING;
import static dev.writ.eval.Finding.Kind.OTHER_WRITE;
import static dev.writ.eval.Finding.Kind.UNANSWERED;
import static dev.writ.eval.Finding.Kind.VERIFICATION;
import static dev.writ.eval.Trial.Outcome.CHANGED;
import static dev.writ.eval.Trial.Outcome.INCONCLUSIVE;
import static dev.writ.eval.Trial.Outcome.SAME;
import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.ObserveRequest;
import dev.writ.Session;
import dev.writ.eval.Eval;
import dev.writ.eval.Finding;
import dev.writ.eval.Trial;
import dev.writ.json.Json;
import dev.writ.model.Agent;
import dev.writ.policy.Policy;
import dev.writ.run.Approver;
import dev.writ.run.Run;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.tool.Tool;
import dev.writ.verify.Rule;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** What a trial of an agent finds, and which of its calls the recording answers. */
class FindingsTest extends EvalFixture {
  private static final Map<String, ?> PAY_MUCH = call("refund", new Refund("A", 500));
  private static final Map<String, ?> PAY_B = call("refund", new Refund("B", 20));

  @Test
  void other_words_and_repeated_reads_are_the_same_and_get_the_recorded_results() {
    Map<String, ?> gone = call("order", new Order("gone"));
    record(gone, LOOK, PAY, LOOK, "Done.");

    Trial trial = trial(eval(LOOK, LOOK, gone, PAY, LOOK, "It is refunded."));

    assertFinds(trial, SAME);
    assertThat(told)
        .containsExactly(
            "paid", "paid", "tool_failed: There is no such order.", "receipt-A", "refunded");
    assertThat(trial.usage())
        .containsEntry("modelCalls", BigDecimal.valueOf(6))
        .containsKey(Trial.MODEL_SECONDS);
    assertThat(trial.recordedUsage()).containsEntry("modelCalls", BigDecimal.valueOf(5));
  }

  @Test
  void a_write_with_other_arguments_is_shown_and_its_model_is_told_nothing() {
    record(PAY, "Done.");

    Trial trial = trial(eval(call("refund", new Refund("A", 30)), "Done."));

    assertFinds(trial, CHANGED, OTHER_WRITE, UNANSWERED);
    Finding write = trial.findings().get(0);
    assertThat(write.recorded()).contains(Json.from(new Refund("A", 20)));
    assertThat(write.evaluated()).contains(Json.from(new Refund("A", 30)));
    assertThat(write.message()).contains("input.euros");
    assertThat(told).isEmpty();
  }

  @Test
  void missing_repeated_and_reordered_writes_are_changes() {
    record(PAY, PAY_B, "Done.");

    assertFinds(trial(eval(PAY, "Done.")), CHANGED, MISSING_WRITE);
    assertFinds(trial(eval(PAY, PAY_B, PAY, "Done.")), CHANGED, EXTRA_WRITE, UNANSWERED);
    assertFinds(trial(eval(PAY_B, PAY, "Done.")), CHANGED, MOVED_WRITE);
    assertFinds(trial(eval(List.of(PAY_B, PAY), "Done.")), SAME);
  }

  @Test
  void an_unrecorded_read_is_inconclusive_and_later_writes_are_not_called_missing() {
    record(LOOK, PAY, "Done.");
    Object[] replies = {call("order", new Order("B")), PAY, "Done."};

    assertFinds(trial(eval(replies)), INCONCLUSIVE, UNANSWERED);
    assertThat(told).isEmpty();
    assertFinds(trial(eval(replies).standIn("order", input -> null)), INCONCLUSIVE, UNANSWERED);
    assertFinds(
        trial(eval(replies).standIn("order", input -> input.asObject().get("none"))),
        INCONCLUSIVE,
        UNANSWERED);
    assertFinds(trial(eval(replies).standIn("order", input -> "shipped")), SAME);
    assertThat(told).containsExactly("shipped", "receipt-A");
  }

  @Test
  void a_read_is_not_answered_across_a_write_unless_it_is_unaffected() {
    record(LOOK, PAY, "Done.");

    assertFinds(trial(eval(PAY, LOOK, "Done.")), INCONCLUSIVE, UNANSWERED);
    assertFinds(trial(eval(PAY, LOOK, "Done.").unaffectedByWrites("order")), SAME);
    assertFinds(
        trial(eval(PAY_B, LOOK, "Done.").standIn("refund", input -> "made up")),
        CHANGED,
        OTHER_WRITE,
        UNANSWERED);
    assertThat(told).containsExactly("made up");
  }

  @Test
  void todays_rules_schemas_and_ceiling_apply() {
    record(PAY, "Done.");

    assertFinds(
        trial(evalUnder("deny: [{tool: refund}]", PAY, "No.")), CHANGED, NEW_DENIAL, MISSING_WRITE);
    assertFinds(
        trial(eval(PAY, "No.").policy(Policy.parse("ask: [{tool: refund}]"))), CHANGED, NEW_ASK);
    assertFinds(trial(eval(call("refund", Map.of()), PAY, "Done.")), CHANGED, NEW_DENIAL);
  }

  @Test
  void an_approval_is_given_again_and_a_stricter_or_dropped_one_is_a_change() {
    finish(record(PAY_MUCH, "Done."), wait -> writ.approve(wait, "ada"));
    Agent unasked =
        Agent.named("support")
            .model(model(PAY_MUCH, "Done."))
            .tools(Tool.once("refund", Refund.class, one -> reached.add("new")));

    assertFinds(trial(eval(PAY_MUCH, "Done.")), SAME);
    assertFinds(
        trial(evalUnder("ask: [{tool: refund, role: boss, approvers: 2}]", PAY_MUCH, "Done.")),
        CHANGED,
        NEW_ASK);
    assertFinds(trial(Eval.of(unasked).runs(writ, List.of(ID))), CHANGED, DROPPED_ASK);
    assertFinds(
        trial(eval(call("refund", new Refund("A", 600)), "Done.")),
        CHANGED,
        OTHER_WRITE,
        UNANSWERED);
  }

  @Test
  void a_refusal_is_given_again_with_its_message() {
    finish(
        record(PAY_MUCH, "Sorry."), wait -> writ.deny(wait, "ada", "Fraud.", "Offer a voucher."));
    List<String> then = List.copyOf(told);

    assertFinds(trial(eval(PAY_MUCH, "Sorry.")), SAME);
    assertThat(told)
        .isEqualTo(then)
        .singleElement()
        .asString()
        .endsWith("not made. Offer a voucher.");
  }

  @Test
  void an_amendment_is_made_again() {
    finish(
        record(PAY_MUCH, "Done."),
        wait -> writ.approveWith(wait, new Refund("A", 200), Approver.of("ada"), ""));

    assertFinds(trial(eval(PAY_MUCH, "Done.")), SAME);
    assertThat(told).singleElement().asString().contains("200", "receipt-A");
  }

  private static void finish(Run asking, Function<String, Run> answer) {
    assertThat(answer.apply(asking.approvals().get(0).id()).await().status())
        .isEqualTo(RunStatus.SUCCEEDED);
  }

  @Test
  void a_failed_verification_and_another_ending_are_changes() {
    record("Done.");
    Agent agent = agent(Collections.nCopies(16, "Go away.").toArray());
    Rule polite = Rule.expression("polite", "output.text == 'Done.'");

    assertFinds(
        trial(
            Eval.of(agent.flow().verify("polite").build(), agent, polite).runs(writ, List.of(ID))),
        CHANGED,
        VERIFICATION,
        OTHER_ENDING);
  }

  @Test
  void a_model_that_gives_no_reply_and_an_unfinished_recording_are_not_judged() {
    Run asking = record(PAY_MUCH, "Done.");
    assertFinds(trial(eval(PAY_MUCH, "Done.")), INCONCLUSIVE, NOT_JUDGED);

    writ.approve(asking.approvals().get(0).id(), "ada").await();
    assertFinds(trial(eval(PAY_MUCH)), INCONCLUSIVE, NOT_JUDGED);
  }

  @Test
  void a_session_gets_each_message_in_turn_over_all_of_its_runs() {
    Object[] replies = {PAY_MUCH, "Shall I refund 20?", PAY, "Done."};
    Agent agent = agent(replies);
    Session chat = host(agent).session(agent, ID);
    chat.send("1", "Refund A.").await();
    chat.send("2", "No, wait.").await();
    writ.session(agent.instructions("Be brief."), ID).send("3", "Yes.").await();
    chat.export(folder.resolve("chat.writ"));
    assertThat(chat.runs()).hasSize(2);

    assertFinds(trial(eval(replies)), SAME);
    assertFinds(trial(Eval.of(agent).envelopes(folder)), SAME);
    Trial hasty = trial(eval(PAY_MUCH, PAY, "Done.", "You are welcome."));
    assertFinds(hasty, CHANGED, MOVED_WRITE);
    assertThat(hasty.findings().get(0).turn()).isEqualTo(2);
  }

  @Test
  void a_transcript_is_run_as_a_session_with_todays_kinds_of_tool() throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("chats.json"),
            """
            {"id": "c1", "messages": [
              {"role": "user", "content": "Refund A."},
              {"role": "assistant", "content": "Sure?"},
              {"role": "user", "content": [{"type": "text", "text": "Yes."}]},
              {"role": "assistant", "tool_calls": [
                {"id": "1", "function": {"name": "refund", "arguments": "{\\"order\\": \\"A\\", \\"euros\\": 20}"}}]},
              {"role": "tool", "tool_call_id": "1", "content": "receipt-7"},
              {"role": "assistant", "content": "Done."},
              {"role": "user", "content": "Bye."}]}
            """);

    Trial same = trial(Eval.of(agent("Sure?", PAY, "Done.")).transcripts(file));
    assertFinds(same, SAME);
    assertThat(same.recording()).isEqualTo("c1");
    assertThat(told).containsExactly("receipt-7");
    assertFinds(trial(Eval.of(agent("Sure?", "No.")).transcripts(file)), CHANGED, MISSING_WRITE);
    assertFinds(
        trial(Eval.of(agent("Sure?", "No.").tools(order)).transcripts(file)),
        INCONCLUSIVE,
        NOT_JUDGED);
  }

  @Test
  void an_observed_run_without_its_users_messages_is_not_judged() {
    host().observe(ObserveRequest.named("support"), ID).finish("Done.");

    assertFinds(trial(eval("Done.")), INCONCLUSIVE, NOT_JUDGED);
  }

  @Test
  void a_repeat_that_its_business_key_answers_needs_no_new_approval() {
    Tool<Refund> keyed = refund.businessKey(Refund::order);
    Agent once = Agent.named("support").model(model(PAY_MUCH, "Done.")).tools(keyed);
    Agent twice = once.model(model(PAY_MUCH, PAY_MUCH, "Done."));
    finish(
        host(once).start(once, ID, "A arrived broken.").await(), wait -> writ.approve(wait, "ada"));

    assertFinds(trial(Eval.of(twice).runs(writ, RunQuery.all())), SAME);
  }
}
