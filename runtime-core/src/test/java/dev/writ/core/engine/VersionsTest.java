package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.writ.Derivation;
import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Flow;
import dev.writ.json.JsonValue;
import dev.writ.model.Agent;
import dev.writ.replay.Verdict;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.tool.Component;
import dev.writ.tool.EffectKind;
import dev.writ.tool.NeededVersion;
import dev.writ.tool.Step;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolException;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.Positive;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Two versions of a tool or step side by side, and which of them unfinished runs need. */
class VersionsTest extends EngineFixture {
  record Cents(String to, long amount, Optional<String> note) {}

  record Noted(@NotBlank String to, @Positive BigDecimal amount, Optional<String> note) {}

  private final List<String> made = new CopyOnWriteArrayList<>();
  private final Tool<Ledger.Payment> one = ledger.tool().version("1").askWhen(payment -> true);
  private final Tool<Cents> two =
      Tool.once("pay", Cents.class, cents -> new Ledger.Receipt(made.add("pay 2") ? 9 : 0))
          .returns(Ledger.Receipt.class)
          .version("2");

  private Tool<JsonValue> named(String name, String version) {
    return Tool.once(name, JsonValue.class, input -> made.add(name + " " + version))
        .version(version);
  }

  @Test
  void a_stored_run_gets_the_version_that_it_pinned_and_a_new_run_the_current_one() {
    String wait = onlyWait(run(open(one), PAY));
    Writ writ = reopen(Component.previous(one), two);

    Run old = writ.approve(wait, "lead").await();
    assertThat(ledger.rows).hasSize(1);
    assertThat(made).isEmpty();
    Run fresh = writ.start(PAY, RunId.of("r2"), Map.of()).await();
    assertThat(made).containsExactly("pay 2");

    assertReplays(old, two, Component.previous(one));
    assertReplays(fresh, two, Component.previous(one));
    assertThat(envelope(old).replay(PAY, two, Component.previous(one)).verdict())
        .isEqualTo(Verdict.ACCEPTABLE);
    assertThat(envelope(old).replay(two).verdict()).isEqualTo(Verdict.UNACCEPTABLE);
  }

  @Test
  void the_hook_of_the_pinned_version_settles_its_doubt() {
    Tool<Ledger.Payment> lossy =
        Ledger.tool(
                EffectKind.ONCE,
                (payment, call) -> {
                  ledger.pay(payment, call);
                  throw new IllegalStateException("The line went dead.");
                })
            .version("1")
            .askWhen(payment -> true)
            .lookUp(ledger::find);
    String wait = onlyWait(run(open(lossy), PAY));

    assertSucceeded(reopen(two, Component.previous(lossy)).approve(wait, "lead").await());
    assertThat(ledger.rows).hasSize(1);
  }

  @Test
  void a_retry_and_a_compensation_use_the_versions_of_their_source() {
    Flow flow =
        flow(
            "steps: [{id: a, uses: book, compensate: {uses: unbook}}, {id: b, needs: [a], uses: check}]");
    Tool<?> failing =
        Tool.read(
                "check",
                JsonValue.class,
                input -> {
                  made.add("check 1");
                  throw ToolException.notApplied("No.");
                })
            .version("1");
    Component[] old = {named("book", "1"), named("unbook", "1"), failing};
    run(open(old), flow);
    Writ writ =
        reopen(
            named("book", "2"), named("unbook", "2"), named("check", "2"), Component.previous(old));

    Run retry = writ.derive(Derivation.retry(ID), "ops", "").await();
    assertSucceeded(writ.derive(Derivation.compensate(retry.id()), "ops", "").await());

    assertThat(made).containsExactly("book 1", "check 1", "check 1", "unbook 1");
  }

  @Test
  void a_step_never_hands_one_versions_arguments_to_another() {
    Step<?> before = work((input, context) -> context.call(one, Ledger.payment("ana", "5")), one);
    Step<?> after =
        work((input, context) -> context.call(two, new Cents("ana", 500, Optional.empty())), two);
    String wait = onlyWait(run(open(before), WORK));

    assertEnded(
            reopen(after, Component.previous(one)).approve(wait, "lead").await(),
            RunStatus.BLOCKED,
            ErrorCode.TOOL_CHANGED)
        .contains("another version of tool pay");
    assertSucceeded(reopen(after.version("2"), Component.previous(before)).resume(ID).await());
    assertThat(ledger.rows).containsExactly(Ledger.payment("ana", "5"));
  }

  @Test
  void an_ambiguous_registration_is_refused_and_no_new_plan_gets_a_previous_version() {
    assertRefused(ErrorCode.INVALID_USE, () -> Writ.builder().register(one, two).build())
        .contains("Component.previous");
    assertRefused(
            ErrorCode.INVALID_USE,
            () -> Writ.builder().register(Component.previous(one), two.version("1")).build())
        .contains("version '1'");
    assertRefused(ErrorCode.INVALID_MANIFEST, () -> open(Component.previous(one)).plan(PAY));
  }

  @Test
  void the_host_lists_what_unfinished_steps_of_all_tenants_need() {
    Flow flow =
        flow(
            "steps: [{id: a, uses: book}, {id: b, needs: [a], uses: pay, with: {to: ana, amount: 1}}, {id: c, needs: [b], uses: mail}]");
    Agent agent = new Script(Script.calls(Script.pay("1", "ana", 5))).agent(one);
    Writ first = open(agent, named("book", ""), named("mail", "a/b@c"));
    run(first, flow);
    first.tenant(Tenant.of("acme")).start(agent, ID, "Help").await();
    Tool<?> wider =
        Tool.once("pay", Noted.class, noted -> 1)
            .returns(Ledger.Receipt.class)
            .version("1")
            .askWhen(noted -> true);
    reopen(wider).start(PAY, RunId.of("r2"), Map.of()).await();

    Writ writ = reopen(two, Component.previous(wider));
    List<NeededVersion> needed = writ.neededVersions();

    assertThat(needed)
        .extracting(
            NeededVersion::name,
            NeededVersion::version,
            NeededVersion::runs,
            NeededVersion::isAvailable)
        .containsExactly(
            tuple("mail", "a/b@c", 1L, false),
            tuple("model:main", "", 1L, false),
            tuple("pay", "1", 3L, true));
    assertThat(writ.list(RunQuery.all().needing(needed.get(0).code().iterator().next())))
        .extracting(RunSummary::id)
        .containsExactly(ID);
  }

  @Test
  void a_flow_that_compensates_on_failure_needs_the_inverses_of_its_finished_steps() {
    Writ writ = open(one, named("book", ""), named("unbook", ""));
    Run run =
        run(
            writ,
            flow(
                "onFailure: compensate\nsteps: [{id: a, uses: book, compensate: {uses: unbook}}, {id: b, needs: [a], uses: pay, with: {to: ana, amount: 1}}]"));
    assertThat(writ.neededVersions())
        .extracting(NeededVersion::name)
        .containsExactly("pay", "unbook");
    assertSucceeded(writ.approve(onlyWait(run), "lead").await());
    assertThat(writ.neededVersions()).isEmpty();
  }

  @Test
  void the_list_reads_one_run_for_a_missing_version_however_many_need_it() {
    Writ first = open(one);
    for (int i = 0; i < 20; i++) {
      first.start(PAY, RunId.of("r" + i), Map.of()).await();
    }
    closeAll();
    FaultyStore counting = new FaultyStore(store);
    Writ writ = open(builder -> builder.store(counting).autoResume(false).register(two));
    AtomicInteger read = new AtomicInteger();
    counting.failsToRead = run -> read.incrementAndGet() < 0;

    assertThat(writ.neededVersions())
        .singleElement()
        .hasToString("pay version 1: 20 run(s), missing");
    assertThat(read).hasValue(1);
  }
}
