package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.writ.Derivation;
import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Flow;
import dev.writ.model.Agent;
import dev.writ.run.Approver;
import dev.writ.run.Effect;
import dev.writ.run.Run;
import dev.writ.run.RunStatus;
import dev.writ.run.Wait;
import dev.writ.tool.Tool;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ApproverTest extends LimitFixture {
  private static final String TWO =
      "ask: [{tool: pay, when: input.amount > 1000, role: supervisor, approvers: 2, notBy: starter, because: A large refund.}]";
  private static final Approver ADA = Approver.of("ada", "supervisor");
  private static final Approver BOB = Approver.of("bob", "supervisor", "legal");

  @Test
  void two_different_supervisors_must_approve_and_the_starter_is_neither() {
    Writ writ = open(TWO, ledger.tool());
    Run run = writ.start(request("ana", 1500), "Sam", "").await();
    String wait = onlyWait(run);
    assertThat(run.waits().get(0).reason()).isEqualTo("A large refund.");

    assertRefused(ErrorCode.NOT_AN_APPROVER, () -> writ.approve(wait, "ada"))
        .contains("supervisor");
    assertRefused(
            ErrorCode.NOT_AN_APPROVER,
            () -> writ.approve(wait, Approver.of(" sam", "supervisor"), ""))
        .contains("started the run");
    writ.approve(wait, ADA, "");
    writ.approve(wait, ADA, "");
    closeAll();
    Writ next = open(TWO, ledger.tool());
    Wait open =
        waitOf(
            next.approve(wait, Approver.of("ADA ", "supervisor"), "").await(), Wait.Kind.APPROVAL);

    assertThat(open.approvedBy()).containsExactly(ADA);
    assertThat(open.needed())
        .singleElement()
        .extracting(Wait.Needed::people, Wait.Needed::roles, Wait.Needed::notBy)
        .containsExactly(1, List.of("supervisor"), List.of("Sam"));
    assertThat(ledger.rows).isEmpty();
    run = next.approve(wait, BOB, "").await();
    assertSucceeded(run);
    assertThat(next.approve(wait, ADA, "").events()).hasSameSizeAs(run.events());
    assertThat(ledger.rows).hasSize(1);
    assertReplays(run, ledger.tool());
  }

  @Test
  void one_person_with_the_role_can_deny() {
    Writ writ = open(TWO, ledger.tool());
    String wait = onlyWait(refund(writ, "ana", 1500));
    writ.approve(wait, ADA, "");

    assertRefused(ErrorCode.NOT_AN_APPROVER, () -> writ.deny(wait, "eve", ""));
    assertEnded(writ.deny(wait, BOB, "", "").await(), RunStatus.FAILED, ErrorCode.APPROVAL_DENIED);
  }

  @Test
  void every_rule_that_asks_must_be_met() {
    Writ writ =
        open(
            "ask: [tool:pay, {tool: pay, role: supervisor}, {tool: pay, role: legal}]",
            ledger.tool());
    String wait = onlyWait(refund(writ, "ana", 1));

    assertThat(writ.approve(wait, ADA, "").waits().get(0).needed())
        .flatExtracting(Wait.Needed::roles)
        .containsExactly("legal");
    assertSucceeded(writ.approve(wait, BOB, "").await());
  }

  @Test
  void the_starter_of_a_source_cannot_approve_its_retry() {
    Writ writ = open("ask: [{tool: pay, notBy: starter}]", ledger.tool());
    Run source = writ.start(request("ana", 1), "sam", "").await();
    writ.deny(onlyWait(source), "sam", "").await();

    String wait = onlyWait(writ.derive(Derivation.retry(source.id()), "rita", "").await());

    assertRefused(ErrorCode.NOT_AN_APPROVER, () -> writ.approve(wait, "sam"));
    assertRefused(ErrorCode.NOT_AN_APPROVER, () -> writ.approve(wait, "rita"));
    assertSucceeded(writ.approve(wait, "ada").await());
  }

  @Test
  void a_deploy_that_demands_more_asks_again() {
    String wait = onlyWait(refund(open("ask: [tool:pay]", ledger.tool()), "ana", 1500));
    closeAll();

    Run run = open(TWO, ledger.tool()).approve(wait, "eve").await();

    assertThat(waitOf(run, Wait.Kind.APPROVAL).needed()).hasSize(1);
    assertThat(ledger.rows).isEmpty();
  }

  @Test
  void an_approval_reminds_escalates_and_expires_by_durable_timers() {
    String timed =
        "ask: [{tool: pay, role: supervisor, remind: 3h, escalate: {after: 4h, to: manager}, expires: 8h}]";
    Writ writ = open(timed, ledger.tool());
    Run answered = refund(writ, "ana", 1);
    Run forgotten = refund(writ, "ana", 2);
    Approver manager = Approver.of("mia", "manager");
    clock.advance(Duration.ofHours(3));
    assertRefused(ErrorCode.NOT_AN_APPROVER, () -> writ.approve(onlyWait(answered), manager, ""));
    again(writ, forgotten);
    closeAll();
    clock.advance(Duration.ofHours(1));
    Writ next = open(timed, ledger.tool());

    assertSucceeded(next.approve(onlyWait(answered), manager, "").await());
    again(next, forgotten);
    clock.advance(Duration.ofHours(2));
    again(next, forgotten);
    clock.advance(Duration.ofHours(2));

    Run expired = again(next, forgotten);
    assertThat(types(expired))
        .filteredOn(type -> type.startsWith("approval."))
        .containsExactly(
            "approval.requested",
            "approval.reminded",
            "approval.escalated",
            "approval.reminded",
            "approval.expired");
    assertReplays(expired, ledger.tool());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "escalate: {after: 1h, to: manager} | 0", "escalate: {after: 9h, to: manager} | 1",
        "escalate: {after: 4h, to: director} | 1", "approvers: 1 | 1"
      })
  void replay_notices_an_approver_whom_todays_escalation_would_not_admit(
      String today, int differences) {
    String manifest =
        "policy: {ask: [{tool: pay, role: supervisor, %s}]}\nsteps: [{id: a, uses: pay, with: {to: ana, amount: 1}}]";
    Writ writ = open(ledger.tool());
    Run run = run(writ, flow(manifest.formatted("escalate: {after: 4h, to: manager}")));
    clock.advance(Duration.ofHours(5));
    run = writ.approve(onlyWait(run), Approver.of("mia", "manager"), "").await();

    assertThat(envelope(run).replay(flow(manifest.formatted(today)), ledger.tool()).differences())
        .hasSize(differences);
  }

  @Test
  void ask_when_says_why() {
    Run run =
        refund(open(ledger.tool().askWhen(payment -> true, "It is a first payment.")), "ana", 1);

    assertThat(waitOf(run, Wait.Kind.APPROVAL).reason()).isEqualTo("It is a first payment.");
  }

  @Test
  void other_arguments_are_a_new_call_and_the_model_is_told() {
    Script script = new Script(Script.calls(Script.pay("1", "ana", 900)), Script.says("Done"));
    Agent agent = script.agent(ledger.tool().askWhen(payment -> true));
    Writ writ = open(agent);
    String wait = onlyWait(writ.start(agent, ID, "Help").await());

    writ.approveWith(wait, Ledger.payment("ana", "90"), ADA, "Too much.");
    Run run = writ.approveWith(wait, Ledger.payment("ana", "90"), ADA, "Too much.").await();

    assertSucceeded(run);
    assertThat(ledger.rows).containsExactly(Ledger.payment("ana", "90"));
    assertThat(script.lastResults().get(0).text())
        .contains("\"amount\":90", "\"row\":1")
        .doesNotContain("ada", "Too much");
    assertThat(run.effects())
        .filteredOn(effect -> effect.tool().equals("pay"))
        .extracting(Effect::amended, Effect::dispatches)
        .containsExactly(tuple(false, 0), tuple(true, 1));
    assertRefused(ErrorCode.WAIT_CLOSED, () -> writ.approve(wait, "bob"));
    assertRefused(
        ErrorCode.WAIT_CLOSED, () -> writ.approveWith(wait, Ledger.payment("ana", "91"), ADA, ""));
    assertReplays(run, agent);
  }

  @Test
  void other_arguments_pass_the_schema_the_rules_and_the_limits_again() {
    Writ writ =
        open(
            """
        ask: [tool:pay]
        deny: [{tool: pay, when: input.to == 'eve'}]
        limits: [{name: l, tool: pay, sum: input.amount, max: 100}]
        """,
            ledger.tool());
    String first = onlyWait(refund(writ, "ana", 1));
    String second = onlyWait(refund(writ, "ana", 1));

    assertRefused(
            ErrorCode.INVALID_INPUT, () -> writ.approveWith(first, Map.of("to", "ana"), ADA, ""))
        .contains("amount");
    assertEnded(
        writ.approveWith(first, Ledger.payment("eve", "1"), ADA, "").await(),
        RunStatus.FAILED,
        ErrorCode.DENIED);
    assertEnded(
            writ.approveWith(second, Ledger.payment("ana", "101"), ADA, "").await(),
            RunStatus.FAILED,
            ErrorCode.DENIED)
        .contains("limit l");
    assertThat(ledger.rows).isEmpty();
  }

  record Visit(LocalDateTime at, int guests) {
    Visit {
      if (guests > 8) {
        throw new IllegalArgumentException("A table seats eight.");
      }
    }
  }

  @Test
  void other_arguments_that_the_tools_type_refuses_leave_the_approval_open() {
    Writ writ = open(Tool.once("book", Visit.class, Visit::guests).askWhen(visit -> true));
    Flow flow =
        Flow.parse(
            "{writ: 1, name: f, steps: [{id: a, uses: book, with: {at: '2030-03-04T10:00:00', guests: 2}}]}");
    String wait = onlyWait(writ.start(flow, ID, Map.of()).await());

    assertRefused(
            ErrorCode.INVALID_INPUT,
            () -> writ.approveWith(wait, Map.of("at", "2030-03-04 10:00", "guests", 2), ADA, ""))
        .contains("stays open");
    assertRefused(
            ErrorCode.INVALID_INPUT,
            () ->
                writ.approveWith(
                    ID.value(), Map.of("at", "2030-03-04T10:00:00", "guests", 9), ADA, ""))
        .contains("seats eight");

    assertSucceeded(
        writ.approveWith(wait, Map.of("at", "2030-03-04T11:00:00", "guests", 3), ADA, "").await());
  }

  @Test
  void nobody_has_approved_other_arguments_but_who_chose_them() {
    Writ writ = open(TWO, ledger.tool());
    String wait = onlyWait(refund(writ, "ana", 1500));
    writ.approve(wait, ADA, "");

    Run run = writ.approveWith(wait, Ledger.payment("ana", "9000"), BOB, "").await();

    assertThat(waitOf(run, Wait.Kind.APPROVAL).approvedBy()).containsExactly(BOB);
    assertSucceeded(writ.approve(onlyWait(run), ADA, "").await());
    assertThat(ledger.rows).containsExactly(Ledger.payment("ana", "9000"));
  }

  @Test
  void other_arguments_that_raise_a_further_question_are_asked_about_afresh() {
    Writ writ = open(TWO.replace("ask: [", "ask: [tool:pay, "), ledger.tool());

    Run run =
        writ.approveWith(onlyWait(refund(writ, "ana", 5)), Ledger.payment("ana", "9000"), ADA, "")
            .await();

    assertThat(waitOf(run, Wait.Kind.APPROVAL).approvedBy()).isEmpty();
  }

  @Test
  void calls_made_together_can_be_amended_in_any_order_across_restarts() {
    Script script =
        new Script(
            Script.calls(Script.pay("1", "ana", 1), Script.pay("2", "ben", 2)),
            Script.says("Done"));
    Agent agent = script.agent(ledger.tool().askWhen(payment -> true));
    List<Wait> waits = open(agent).start(agent, ID, "Help").await().waits();

    reopen(agent).approveWith(waits.get(1).id(), Ledger.payment("ben", "20"), ADA, "").await();
    Run run =
        reopen(agent).approveWith(waits.get(0).id(), Ledger.payment("ana", "10"), ADA, "").await();

    assertSucceeded(run);
    assertThat(ledger.rows)
        .containsExactly(Ledger.payment("ben", "20"), Ledger.payment("ana", "10"));
    assertThat(ledger.keys).doesNotHaveDuplicates();
    assertReplays(run, agent);
  }

  @Test
  void a_replay_names_a_rule_that_now_demands_more() {
    String manifest =
        "policy: {ask: [{tool: pay%s}]}\nsteps: [{id: pay, uses: pay, with: {to: ana, amount: 1}}]";
    Writ writ = open(ledger.tool());
    Run run = writ.approve(onlyWait(run(writ, flow(manifest.formatted("")))), "eve").await();

    assertThat(
            envelope(run)
                .replay(flow(manifest.formatted(", role: legal")), ledger.tool())
                .differences())
        .singleElement()
        .asString()
        .contains("approvers");
    assertThat(
            envelope(run)
                .replay(flow(manifest.formatted(", because: Money.")), ledger.tool())
                .differences())
        .isEmpty();
  }
}
