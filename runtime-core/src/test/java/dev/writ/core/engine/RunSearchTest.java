package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.RunRequest;
import dev.writ.Session;
import dev.writ.Writ;
import dev.writ.admin.Admin;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Flow;
import dev.writ.run.Approver;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunIndex;
import dev.writ.run.RunMode;
import dev.writ.run.RunQuery;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.run.Wait;
import dev.writ.tool.Tool;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class RunSearchTest extends EngineFixture {
  private static final RunQuery ALL = RunQuery.all();
  private static final RunQuery APPROVALS = ALL.waitingFor(Wait.Kind.APPROVAL);

  private final Tool<Ledger.Payment> asking = ledger.tool().askWhen(payment -> true);

  @AfterEach
  void every_index_follows_from_the_events() {
    closeAll();
    assertThat(Admin.of(store).check().damage()).isEmpty();
  }

  @Test
  void a_count_passes_the_limit_and_has_no_other_tenant_and_no_pause() {
    Writ writ = open(ledger.tool());
    List.of("a", "b", "c").forEach(id -> writ.start(PAY, RunId.of(id), Map.of()).await());
    run(writ.tenant(Tenant.of("other")), PAY);
    writ.pause("tool:refund", "olga", "");

    assertThat(writ.count(ALL.limit(1))).isEqualTo(3);
    assertFinds(writ, ALL, "a", "b", "c");
    assertFinds(writ, ALL.flow("writ.pause"), "writ.pause-1");
    assertRefused(ErrorCode.INVALID_USE, () -> writ.count(ALL.tenant(Tenant.of("other"))));
  }

  @Test
  void a_role_is_asked_from_its_escalation_until_its_rule_has_its_approvals() {
    Flow flow =
        flow(
            """
            policy:
              ask:
                - {tool: pay, role: finance, escalate: {after: 1h, to: manager}}
                - {tool: pay, role: legal}
            steps: [{id: pay, uses: pay, with: {to: ana, amount: 5}}]
            """);
    Writ writ = open(ledger.tool());
    String wait = onlyWait(run(writ, flow));
    assertFinds(writ, APPROVALS.role("finance"), "r1");
    assertFinds(writ, APPROVALS.role("manager"));

    clock.advance(Duration.ofHours(2));
    writ.resume(ID).await();
    assertFinds(writ, APPROVALS.role("manager"), "r1");

    writ.approve(wait, Approver.of("max", List.of("manager")), "").await();
    assertThat(index(writ, "r1").roles()).containsExactly("legal");
    assertThat(index(writ, "r1").answered()).isZero();

    clock.advance(Duration.ofHours(1));
    assertSucceeded(writ.approve(wait, Approver.of("lea", List.of("legal")), "").await());
    assertFinds(writ, ALL.role("legal"));
    assertThat(index(writ, "r1").answered()).isEqualTo(1);
    assertThat(index(writ, "r1").waited()).isEqualTo(Duration.ofHours(3));
  }

  @Test
  void a_session_is_found_once_and_each_of_its_runs_has_its_own_spending() {
    Flow chat =
        flow(
            """
            inputs: {prompt: {type: string}}
            steps: [{id: pay, uses: pay, with: {to: ana, amount: 5}}]
            """);
    Writ writ = open(ledger.tool());
    run(writ, PAY);
    Session session = writ.session(chat, RunId.of("chat"));
    session.send("m1", "one").await();
    session.send("m2", "two").await();
    session.expiresAfter(Duration.ofDays(1)).send("m3", "three").await();

    assertFinds(writ, ALL.sessions(), "chat.writ-part2");
    assertThat(index(writ, "chat").isSession()).isTrue();
    assertThat(index(writ, "r1").isSession()).isFalse();
    assertThat(index(writ, "chat").spent()).containsEntry("toolCalls", BigDecimal.valueOf(2));
    assertThat(index(writ, "chat.writ-part2").spent()).containsEntry("toolCalls", BigDecimal.ONE);
  }

  @Test
  void a_run_is_found_by_what_blocks_it_while_that_lasts() {
    run(open(asking), PAY);
    Writ bare = reopen();
    bare.resume(ID).await();
    assertFinds(bare, ALL.blockedBy(ErrorCode.TOOL_MISSING), "r1");
    assertFinds(bare, ALL.blockedBy(ErrorCode.TOOL_CHANGED));

    Writ mended = reopen(asking);
    mended.resume(ID).await();
    assertThat(index(mended, "r1").blockedBy()).isEmpty();
  }

  @Test
  void a_restored_store_holds_a_run_that_has_not_moved_since_until_it_is_released() {
    Writ original = open(asking);
    assertThat(run(original, PAY).isHeld()).isFalse();
    original
        .approve(onlyWait(original.start(PAY, RunId.of("done"), Map.of()).await()), "ada")
        .await();
    assertFinds(original, ALL.restored());
    closeAll();
    Admin.of(store).markRestored();

    Writ writ = open(asking);
    writ.start(PAY, RunId.of("new"), Map.of()).await();
    assertFinds(writ, ALL.restored(), "r1");
    assertThat(writ.run(ID).isHeld()).isTrue();
    assertThat(writ.run(RunId.of("done")).isHeld()).isFalse();

    assertThat(writ.release(ID, "olga", "").isHeld()).isFalse();
    assertFinds(writ, ALL.restored());
  }

  @Test
  void a_finished_run_without_an_index_has_its_mode_when_it_is_listed() {
    Writ writ = open(builder -> builder.register(ledger.tool()).autoResume(false));
    Run dry = writ.start(RunRequest.of(PAY, ID).mode(RunMode.DRY_RUN)).await();
    RunSummary run = writ.list(ALL).get(0);
    RunSummary bare =
        RunSummary.of(run.tenant(), ID, run.flow(), run.status(), run.started(), run.updated());
    store.journal().reindex(Map.of(bare, (long) dry.events().size()));
    assertThat(store.journal().find(ALL.unindexed())).hasSize(1);

    assertThat(index(writ, "r1").mode()).contains(RunMode.DRY_RUN);
  }

  private static RunIndex index(Writ writ, String id) {
    return writ.list(ALL.idStartsWith(id)).stream()
        .filter(run -> run.id().value().equals(id))
        .findAny()
        .flatMap(RunSummary::index)
        .orElseThrow();
  }

  private static void assertFinds(Writ writ, RunQuery query, String... ids) {
    assertThat(writ.list(query)).extracting(run -> run.id().value()).containsExactlyInAnyOrder(ids);
    assertThat(writ.count(query)).isEqualTo(ids.length);
  }
}
