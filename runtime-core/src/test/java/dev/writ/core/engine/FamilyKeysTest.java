package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Derivation;
import dev.writ.Session;
import dev.writ.Writ;
import dev.writ.admin.Admin;
import dev.writ.admin.Retention;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.json.JsonValue;
import dev.writ.run.Reconciliation;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.run.Tenant;
import dev.writ.run.Wait;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Step;
import dev.writ.tool.StepContext;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A run or a session, and all of its descendants, use each business key once. */
class FamilyKeysTest extends SessionFixture {
  private static final String USED = "business_key_used";
  private static final Flow PAYING =
      flow(
          """
      inputs: {depth: {type: integer}, amount: {type: integer}}
      steps: [{id: job, uses: job, with: {depth: "${{ inputs.depth }}", amount: "${{ inputs.amount }}"}}]
      outputs: {result: "${{ steps.job.output }}"}
      """);

  /** A payment to ana by the run that is so many generations further down. */
  record Job(int depth, int amount) {}

  private final Tool<Ledger.Payment> keyed = ledger.tool().businessKey(Ledger.Payment::to);

  private static String pay(StepContext context, int depth, int amount) {
    if (depth > 0) {
      return context.await(context.start(PAYING, new Job(depth - 1, amount)), String.class);
    }
    try {
      context.call("pay", Map.of("to", "ana", "amount", amount));
      return "paid";
    } catch (WritException e) {
      return e.code().code();
    }
  }

  private static Step<Job> job(Tool<?> tool) {
    return Step.of("job", Job.class, (job, context) -> pay(context, job.depth(), job.amount()))
        .tools(tool);
  }

  private static Step<JsonValue> inTurn(Tool<?> tool, int first, int second, int amount) {
    return work(
        (input, context) -> List.of(pay(context, first, 5), pay(context, second, amount)), tool);
  }

  @ParameterizedTest
  @CsvSource({"0,1,5", "0,1,9", "1,0,5", "1,0,9", "1,1,5", "0,2,9", "2,0,9", "2,1,5", "2,3,9"})
  void whichever_relative_comes_second_is_refused(int first, int second, int amount) {
    Step<JsonValue> step = inTurn(keyed, first, second, amount);
    Writ writ = open(step, job(keyed));

    Run run = run(writ, WORK);

    assertThat(run.result(String[].class)).containsExactly("paid", USED);
    assertThat(ledger.rows).hasSize(1);
    assertReplays(run, step);
    run.children().forEach(child -> assertReplays(writ.run(child).await(), job(keyed)));
    assertThat(Admin.of(store).check().damage()).isEmpty();
  }

  @Test
  void other_keys_other_families_and_forks_are_free() {
    Writ writ =
        open(
            job(keyed),
            work(
                (input, context) -> {
                  context.call(keyed, Ledger.payment("bo", "5"));
                  return pay(context, 1, 5);
                },
                keyed));

    run(writ, WORK);
    writ.start(WORK, RunId.of("r2"), Map.of()).await();
    writ.derive(Derivation.fork(ID), "ops", "").await();

    assertThat(ledger.payees()).containsExactly("bo", "ana", "bo", "ana", "bo", "ana");
  }

  @Test
  void a_run_without_relatives_reserves_nothing() {
    Run run = run(open(inTurn(keyed, 0, 0, 5)), WORK);

    assertThat(ledger.rows).hasSize(1);
    assertThat(store.journal().read(Tenant.DEFAULT, run.id()))
        .allMatch(entry -> entry.reservations().isEmpty());
  }

  @Test
  void of_many_siblings_at_once_one_pays() {
    Step<JsonValue> step =
        work(
            (input, context) ->
                IntStream.rangeClosed(1, 12)
                    .mapToObj(amount -> context.start(PAYING, new Job(0, amount)))
                    .toList()
                    .stream()
                    .map(child -> context.await(child, String.class))
                    .toList());

    assertThat(run(open(step, job(keyed)), WORK).result(String[].class))
        .containsOnly("paid", USED)
        .containsOnlyOnce("paid");
    assertThat(ledger.rows).hasSize(1);
  }

  /** Leaves two siblings that wait for approval of a payment to ana, and no runtime. */
  private List<RunId> twoChildrenOf(Tool<?> asking) {
    Writ writ =
        open(
            asking,
            work(
                (input, context) ->
                    Stream.of(1, 2)
                        .map(n -> context.start(PAY, Map.of("amount", n)).value())
                        .toList()));
    List<RunId> children = run(writ, WORK).children();
    children.forEach(child -> onlyWait(writ.run(child).await()));
    closeAll();
    return children;
  }

  @Test
  void a_sibling_in_another_runtime_wins_between_the_reading_and_the_intent() {
    Tool<Ledger.Payment> asking = keyed.askWhen(payment -> true);
    List<RunId> children = twoChildrenOf(asking);
    Writ rival = open(asking);
    FaultyStore slow = new FaultyStore(store);
    Writ writ = open(builder -> builder.store(slow).register(asking));
    AtomicBoolean raced = new AtomicBoolean();
    slow.afterMeasuring =
        () -> {
          // A call has two meters, and the rival comes after both were read.
          if (raced.getAndSet(true) && ledger.rows.isEmpty()) {
            rival.approve(children.get(0).value(), "ada").await();
          }
        };

    Run loser = writ.approve(children.get(1).value(), "ada").await();

    assertEnded(loser, RunStatus.FAILED, ErrorCode.BUSINESS_KEY_USED)
        .contains("was not made", "'ana'", "a related run");
    assertThat(types(loser)).doesNotContain("effect.intent");
    assertThat(ledger.rows).containsExactly(Ledger.payment("ana", "1"));
  }

  @Test
  void in_a_restored_store_each_sibling_is_in_doubt_since_either_may_have_paid() {
    Tool<Ledger.Payment> asking = keyed.askWhen(payment -> true);
    List<RunId> children = twoChildrenOf(asking);
    FaultyStore restored = new FaultyStore(store);
    restored.generation = 1;
    Writ writ = open(builder -> builder.store(restored).register(asking));
    List<Run> doubting =
        children.stream().map(child -> writ.approve(child.value(), "ada").await()).toList();
    assertThat(doubting)
        .flatExtracting(Run::waits)
        .extracting(Wait::kind)
        .containsExactly(Wait.Kind.IN_DOUBT, Wait.Kind.IN_DOUBT);

    writ.reconcile(
            onlyWait(doubting.get(1)), Reconciliation.applied(new Ledger.Receipt(1)), "ada", "")
        .await();
    Run other =
        writ.reconcile(onlyWait(doubting.get(0)), Reconciliation.notApplied(), "ada", "").await();

    assertEnded(other, RunStatus.FAILED, ErrorCode.BUSINESS_KEY_USED);
    assertThat(ledger.rows).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"0,1", "1,0"})
  void a_write_that_changed_nothing_leaves_the_key_free(int first, int second) {
    Tool<Ledger.Payment> picky =
        Ledger.tool(
                EffectKind.ONCE,
                (payment, call) -> {
                  if (payment.amount().intValue() == 5) {
                    throw ToolException.notApplied("Too little.");
                  }
                  return ledger.pay(payment, call);
                })
            .businessKey(Ledger.Payment::to);

    assertThat(run(open(inTurn(picky, first, second, 9), job(picky)), WORK).result(String[].class))
        .containsExactly("tool_failed", "paid");
  }

  @Test
  void a_write_that_was_in_doubt_before_the_first_child_began_keeps_its_key() {
    Tool<Ledger.Payment> unsure =
        Ledger.tool(
                EffectKind.ONCE,
                (payment, call) -> {
                  ledger.pay(payment, call);
                  throw new IllegalStateException("The line went dead.");
                })
            .businessKey(Ledger.Payment::to);
    Writ writ = open(job(unsure));
    Run run =
        run(
            writ,
            flow(
                """
        concurrency: 2
        steps:
          - {id: own, uses: job, with: {depth: 0, amount: 5}}
          - {id: later, uses: signal, with: {name: go}}
          - {id: child, needs: [later], uses: job, with: {depth: 1, amount: 9}}
        """));
    Wait go =
        run.waits().stream()
            .filter(wait -> wait.kind().equals(Wait.Kind.SIGNAL))
            .findAny()
            .orElseThrow();

    RunId child = writ.signal(go.id(), "go", "ada", "").await().children().get(0);

    assertThat(writ.run(child).await().result(String.class)).isEqualTo(USED);
    assertThat(ledger.rows).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({"0,1", "1,0", "1,1"})
  void a_retry_after_a_restart_is_of_the_same_family(int first, int second) {
    Flow flow =
        flow(
            """
        steps:
          - {id: first, uses: job, with: {depth: %d, amount: 5}}
          - {id: work, needs: [first], uses: work}
        outputs: {result: "${{ steps.work.output }}"}
        """
                .formatted(first));
    run(
        open(
            job(keyed),
            work(
                (input, context) -> {
                  throw ToolException.failed("Out of stamps");
                },
                keyed)),
        flow);

    Writ writ = reopen(job(keyed), work((input, context) -> pay(context, second, 9), keyed));

    assertThat(writ.derive(Derivation.retry(ID), "ops", "").await().result(String.class))
        .isEqualTo(USED);
    assertThat(ledger.rows).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void a_childs_retry_gets_its_own_write_or_makes_it_again_if_it_was_undone(boolean undone) {
    AtomicBoolean broken = new AtomicBoolean(true);
    Flow child =
        flow(
            """
        steps:
          - {id: pay, uses: pay, with: {to: ana, amount: 5}, compensate: {uses: undo, with: ana}}
          - {id: post, needs: [pay], uses: post, with: ana}
        """);
    Writ writ =
        open(
            keyed,
            Tool.once("undo", String.class, to -> "undone"),
            Tool.read(
                "post",
                String.class,
                to -> {
                  if (broken.get()) {
                    throw ToolException.failed("Out of stamps");
                  }
                  return "posted";
                }),
            work(
                (input, context) ->
                    context.await(context.start(child, Map.of()), JsonValue.class)));
    RunId failed = run(writ, WORK).children().get(0);
    broken.set(false);
    if (undone) {
      assertSucceeded(writ.derive(Derivation.compensate(failed), "ops", "").await());
    }

    assertSucceeded(writ.derive(Derivation.retry(failed).from("pay"), "ops", "").await());
    assertThat(ledger.rows).hasSize(undone ? 2 : 1);
  }

  @ParameterizedTest
  @CsvSource({"0,1,false", "1,0,false", "1,1,false", "0,1,true", "1,0,true", "1,1,true"})
  void a_session_shares_its_keys_with_the_children_of_all_its_turns_and_runs(
      int first, int second, boolean deploy) {
    String manifest =
        """
        inputs: {prompt: {}}
        concurrency: %d
        steps: [{id: job, uses: job, with: "${{ inputs.prompt }}"}]
        outputs: {result: "${{ steps.job.output }}"}
        """;
    Session chat = open(job(keyed)).session(flow(manifest.formatted(1)), CHAT);
    chat.send("m1", new Job(first, 5));
    assertThat(chat.await().result(String.class)).isEqualTo("paid");

    chat = reopen(job(keyed)).session(flow(manifest.formatted(deploy ? 2 : 1)), CHAT);
    chat.send("m2", new Job(second, 9));

    assertThat(chat.await().result(String.class)).isEqualTo(USED);
    assertThat(chat.runs()).hasSize(deploy ? 2 : 1);
    assertThat(ledger.rows).hasSize(1);
    assertReplays(chat, job(keyed));
  }

  @Test
  void a_key_outlasts_its_childs_purge_and_a_deploy_that_spells_it_differently() {
    Flow flow = flow("steps: [{id: job, uses: job, with: {depth: 1, amount: 5}}]");
    Writ first = open(job(keyed));
    RunId child = run(first, flow).children().get(0);
    first.run(child).await();
    closeAll();
    assertThat(Admin.of(store).purge(Retention.runs(child)).runs()).hasSize(1);

    Writ writ = open(ledger.tool().businessKey(payment -> "payee:" + payment.to()));
    Run repair =
        writ.derive(Derivation.repair(ID, PAY).inputs(Map.of("amount", 5)), "ops", "").await();

    assertEnded(repair, RunStatus.FAILED, ErrorCode.BUSINESS_KEY_USED);
    assertThat(ledger.rows).hasSize(1);
  }
}
