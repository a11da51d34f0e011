package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.assertj.core.api.Assertions.tuple;

import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.json.JsonValue;
import dev.writ.policy.Grant;
import dev.writ.policy.Policy;
import dev.writ.run.Effect;
import dev.writ.run.Run;
import dev.writ.run.RunStatus;
import dev.writ.tool.Component;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Step;
import dev.writ.tool.Tool;
import jakarta.validation.constraints.AssertTrue;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class PolicyGateTest extends EngineFixture {
  record Transfer(String to, @Nullable BigDecimal amount) {
    Transfer {
      to = to.strip();
      amount = amount == null ? BigDecimal.valueOf(1000) : amount;
    }
  }

  record Stay(int from, int until) {
    @AssertTrue(message = "must end after it begins")
    public boolean isInOrder() {
      return from < until;
    }
  }

  private Writ under(String ceiling, Component... components) {
    closeAll();
    return open(builder -> builder.register(components).policy(Policy.parse(ceiling)));
  }

  @Test
  void a_deny_in_any_layer_beats_an_ask_in_any_other() {
    Tool<?> pay = ledger.tool().actions("spend").askWhen(payment -> true);

    Run run =
        run(
            under("deny: ['action:spend']", pay),
            flow(
                """
        policy: {ask: ['tool:pay']}
        steps: [{id: pay, uses: pay, with: {to: ana, amount: 1}}]
        """));

    assertEnded(run, RunStatus.FAILED, ErrorCode.DENIED).contains("action:spend");
    assertThat(run.effects())
        .extracting(Effect::decision, Effect::dispatches)
        .containsExactly(tuple("deny", 0));
    assertReplays(run, pay);
  }

  @Test
  void a_condition_that_throws_denies() {
    Run run =
        run(
            open(
                ledger
                    .tool()
                    .askWhen(
                        payment -> {
                          throw new IllegalStateException("no rates");
                        })),
            PAY);

    assertEnded(run, RunStatus.FAILED, ErrorCode.DENIED).contains("no rates");
    assertThat(ledger.rows).isEmpty();
  }

  @Test
  void rules_see_the_arguments_that_the_tool_would() {
    Tool<?> send = Tool.once("send", Transfer.class, transfer -> ledger.keys.add("sent"));

    Run run =
        run(
            under("deny: [{tool: send, when: \"input.to == 'eve' and input.amount > 100\"}]", send),
            flow("steps: [{id: a, uses: send, with: {to: ' eve '}}]"));

    assertEnded(run, RunStatus.FAILED, ErrorCode.DENIED);
    assertThat(run.effects().get(0).input()).hasToString("{\"amount\":1000,\"to\":\"eve\"}");
    assertThat(ledger.keys).isEmpty();
  }

  @Test
  void the_schema_and_constraints_are_checked_before_policy_sees_the_call() {
    AtomicInteger asked = new AtomicInteger();
    Tool<Stay> book =
        Tool.once("book", Stay.class, stay -> "booked")
            .askWhen(stay -> asked.incrementAndGet() > 0);
    Tool<Ledger.Payment> pay = ledger.tool().askWhen(payment -> asked.incrementAndGet() > 0);
    Step<?> step =
        work(
            (input, context) ->
                Stream.<Runnable>of(
                        () -> context.call(book, new Stay(5, 3)),
                        () -> context.call(pay, Ledger.payment(" ", "1")),
                        () -> context.call(pay, Ledger.payment("ana", "-1")),
                        () -> context.call("pay", Map.of("to", "ana")))
                    .map(
                        call ->
                            catchThrowableOfType(WritException.class, call::run)
                                .failure()
                                .toString())
                    .toList(),
            book,
            pay);

    Run run = run(open(step), WORK);

    List<JsonValue> errors = run.outputs().get("result").asList();
    assertThat(errors).allSatisfy(error -> assertThat(error.asText()).startsWith("invalid_input"));
    assertThat(errors)
        .map(JsonValue::asText)
        .zipSatisfy(
            List.of("must end after it begins", "to: must not be blank", "amount", "amount"),
            (error, part) -> assertThat(error).contains(part));
    assertThat(asked).hasValue(0);
    assertReplays(run, step);
  }

  @Test
  void a_step_can_call_only_its_own_tools() {
    Run run =
        run(
            open(
                ledger.tool(),
                work((input, context) -> context.call("pay", Ledger.payment("ana", "1")))),
            WORK);

    assertEnded(run, RunStatus.FAILED, ErrorCode.DENIED).contains("not one of this step's tools");
    assertThat(ledger.rows).isEmpty();
  }

  @Test
  void a_ceiling_tightened_during_a_wait_beats_the_approval() {
    Tool<?> pay = ledger.tool().askWhen(payment -> true);
    String wait = onlyWait(run(open(pay), PAY));

    Run run = under("deny: ['tool:pay']", pay).approve(wait, "lead").await();

    assertEnded(run, RunStatus.FAILED, ErrorCode.DENIED);
    assertThat(ledger.rows).isEmpty();
    assertReplays(run, pay);
  }

  @Test
  void a_run_keeps_the_ceiling_that_it_started_under() {
    Tool<?> pay = ledger.tool();
    Flow two =
        flow(
            """
        steps:
          - {id: a, uses: pay, with: {to: ana, amount: 1}}
          - {id: b, needs: [a], uses: pay, with: {to: eve, amount: 1}}
        """);
    String wait =
        onlyWait(
            run(
                under("{ask: ['tool:pay'], deny: [{tool: pay, when: \"input.to == 'eve'\"}]}", pay),
                two));

    Run run = reopen(pay).approve(wait, "lead").await();

    assertEnded(run, RunStatus.FAILED, ErrorCode.DENIED);
    assertThat(ledger.payees()).containsExactly("ana");
  }

  @Test
  void a_call_is_denied_if_its_names_resolve_differently_after_the_approval() {
    AtomicReference<String> account = new AtomicReference<>("ana-1");
    Tool<?> pay =
        ledger
            .tool()
            .askWhen(payment -> true)
            .resolver(
                (payment, authority, pinned) ->
                    new Ledger.Payment(account.get(), payment.amount()));
    Writ writ = open(pay);
    Run waiting = run(writ, PAY);
    assertThat(waiting.effects().get(0).input().asObject().get("to").asText()).isEqualTo("ana-1");

    account.set("eve-2");
    Run run = writ.approve(onlyWait(waiting), "lead").await();

    assertEnded(run, RunStatus.FAILED, ErrorCode.DENIED).contains("no longer resolve");
    assertThat(ledger.rows).isEmpty();
    assertReplays(run, pay);
  }

  @Test
  void a_grant_must_be_in_the_manifest_and_in_the_ceiling() {
    Tool<String> check =
        Tool.of(
            "check",
            EffectKind.READ,
            String.class,
            (name, call) -> call.authority().allows(Grant.COMMANDS, name::equals));
    Step<?> step =
        work(
            (input, context) ->
                Stream.of("git", "rm", "ls").map(name -> context.call(check, name)).toList(),
            check);

    Run run =
        run(
            under("commands: [git, ls]", step),
            flow(
                """
        policy: {commands: [git, rm]}
        steps: [{id: work, uses: work}]
        outputs: {allowed: "${{ steps.work.output }}"}
        """));

    assertThat(run.outputs().get("allowed")).hasToString("[true,false,false]");
  }

  @Test
  void further_arguments_that_a_tool_comes_to_meet_its_own_conditions_too() {
    Tool<String> hop =
        Tool.of(
                "hop",
                EffectKind.READ,
                String.class,
                (first, call) -> {
                  call.authorise("second");
                  return "followed";
                })
            .askWhen("second"::equals);

    assertEnded(
            run(open(hop), flow("steps: [{id: a, uses: hop, with: first}]")),
            RunStatus.FAILED,
            ErrorCode.DENIED)
        .contains("approval of its own");
  }
}
