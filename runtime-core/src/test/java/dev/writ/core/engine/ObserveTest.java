package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.writ.Derivation;
import dev.writ.Observation;
import dev.writ.ObserveRequest;
import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Budget;
import dev.writ.json.Json;
import dev.writ.model.Model;
import dev.writ.policy.Policy;
import dev.writ.run.Audit;
import dev.writ.run.Effect;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.run.Verification;
import dev.writ.verify.Rule;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ObserveTest extends EngineFixture {
  private static final Policy RULES =
      Policy.parse("{deny: [{tool: refund, when: input.euros > 100}], ask: [tool:refund]}");
  private static final ObserveRequest REQUEST = ObserveRequest.named("support").policy(RULES);
  private static final String CONVERSATION =
      """
      {"id": "Zoë's/1", "messages": [{"role": "user", "content": "Hi"},
       {"role": "assistant", "content": null, "usage": {"prompt_tokens": 7, "completion_tokens": 3}, "tool_calls": [
         {"id": "c", "function": {"name": "refund", "arguments": "{\\"euros\\": 5}"}},
         {"id": "c", "function": {"name": "refund", "arguments": "{\\"euros\\""}}]},
       {"role": "tool", "tool_call_id": "c", "content": "{\\"ok\\": true}"},
       {"role": "assistant", "content": [{"type": "text", "text": "Done"}]}]}""";

  private List<Run> observe(Writ writ, ObserveRequest request, Path file) {
    List<Run> runs = new ArrayList<>();
    writ.observe(request, file, runs::add);
    return runs;
  }

  @Test
  void it_says_what_policy_budget_and_rules_would_have_decided_and_stops_nothing() {
    Rule brief = Rule.expression("brief", "size(output) < 3");
    Observation run =
        open(brief, ledger.tool())
            .observe(
                REQUEST
                    .budget(Budget.unlimited().limit(Budget.TOOL_CALLS, 3).limit(Budget.TOKENS, 10))
                    .verification(Map.of("verify", List.of("brief"))),
                ID);

    for (int euros : new int[] {500, 5, 5}) {
      run.call("c", "refund", Map.of("euros", euros));
      run.result("c", "ok");
    }
    run.call("d", "look", 1);
    run.failure("d", "down");
    run.call("d", "look", 1);
    run.spent(Map.of(Budget.TOKENS, 11));
    Run done = run.finish("A long answer");

    assertSucceeded(done);
    assertThat(done.audit().decisions()).hasToString("{allow=2, ask=2, deny=1}");
    assertThat(done.audit().findings())
        .extracting(Audit.Finding::kind)
        .containsExactly(
            "deny", "ask", "ask", "repeated_write", "budget", "budget", "verification");
    assertThat(done.effects().get(0).output()).contains(Json.from("ok"));
    assertThat(done.spent()).containsEntry(Budget.TOOL_CALLS, BigDecimal.valueOf(5));
    assertThat(done.caveats()).first().asString().contains("observed");
    assertReplays(done, brief);
    assertRefused(ErrorCode.INVALID_USE, () -> run.call("e", "look", 1))
        .contains("takes no more reports");
  }

  @Test
  void a_registered_tool_is_never_called_and_lends_its_kind_and_tags() {
    Observation run =
        open(builder ->
                builder
                    .register(ledger.tool().actions("spend"))
                    .policy(Policy.parse("deny: [action:spend]")))
            .observe(ObserveRequest.named("x"), ID);

    assertThat(run.call("1", "pay", Ledger.payment("ana", "1")).decision()).isEqualTo("deny");
    run.call("2", "pay", Ledger.payment("ana", "1"));

    assertThat(run.finish("").audit().findings())
        .extracting(Audit.Finding::kind)
        .contains("repeated_write");
    assertThat(ledger.rows).isEmpty();
  }

  @Test
  void a_rule_at_the_end_sees_the_output_as_the_result() {
    Writ writ =
        open(Rule.expression("said", "output.result == 'Hi'").phase(Verification.Phase.END));

    Run run =
        writ.observe(REQUEST.verification(Map.of("verify", List.of("said"))), ID).finish("Hi");

    assertThat(run.verifications())
        .extracting(Verification::consequence)
        .containsExactly("accepted");
  }

  @Test
  void misuse_is_refused_and_loses_nothing() {
    Writ writ = open(ledger.tool(), Rule.judge("polite", Model.of("m", new Script()), "Polite"));
    Observation run = writ.observe(REQUEST, RunId.of("seen"));
    run(writ, PAY);

    assertRefused(ErrorCode.NOT_FOUND, () -> run.result("1", 1)).contains("Report the call first");
    assertRefused(ErrorCode.INVALID_INPUT, () -> run.call("1", "writ.verify", 1));
    assertRefused(
        ErrorCode.INVALID_INPUT, () -> writ.attest(RunId.of("seen"), "tests", Map.of(), "ci"));
    assertRefused(ErrorCode.RUN_CONFLICT, () -> writ.observe(REQUEST, ID));
    assertRefused(
        ErrorCode.INVALID_USE,
        () ->
            writ.observe(
                REQUEST.verification(Map.of("verify", List.of("polite"))), RunId.of("r3")));
    run.call("1", "look", 1);
    assertThat(writ.cancel(RunId.of("seen"), "ana", "").await().status())
        .isEqualTo(RunStatus.CANCELLED);
    assertRefused(
            ErrorCode.DERIVATION_BLOCKED,
            () -> writ.derive(Derivation.retry(RunId.of("seen")), "ana", ""))
        .contains("only observed");
  }

  @Test
  void a_stored_run_can_be_judged_under_another_policy() {
    Run run = run(open(ledger.tool()), PAY);

    assertThat(run.audit().findings()).isEmpty();
    assertThat(run.audit(Policy.parse("deny: [{tool: pay, when: input.amount > 10}]")).findings())
        .extracting(Audit.Finding::kind, finding -> finding.effect().step())
        .containsExactly(tuple("deny", "pay"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"one", "lines", "array", "messages", "windows"})
  void transcripts_are_read_however_they_were_saved(String form) throws IOException {
    String line = Json.parse(CONVERSATION).toString();
    Path file = folder.resolve("my chats.json");
    switch (form) {
      case "one" -> Files.writeString(file, CONVERSATION);
      case "lines" -> Files.writeString(file, line + "\n\n" + line + "\n");
      case "array" -> Files.writeString(file, "[\n" + line + "\n]");
      case "messages" ->
          Files.writeString(file, Json.parse(line).asObject().get("messages").toString());
      default ->
          Files.writeString(file, line + "\r\n" + line + "\r\n\r\n", StandardCharsets.UTF_16);
    }
    Writ writ = open();

    Run run = observe(writ, REQUEST, file).get(0);

    assertSucceeded(run);
    assertThat(run.audit().decisions()).hasToString("{allow=0, ask=1, deny=1}");
    assertThat(run.effects())
        .filteredOn(effect -> effect.tool().equals("refund"))
        .extracting(effect -> effect.output().isPresent())
        .containsExactly(true, false);
    assertThat(run.spent())
        .containsEntry(Budget.TOKENS, BigDecimal.TEN)
        .containsEntry(Budget.MODEL_CALLS, BigDecimal.valueOf(2));
    assertThat(run.steps().get(0).output().orElseThrow()).hasToString("{\"text\":\"Done\"}");
    assertThat(observe(writ, REQUEST, file).get(0).events()).hasSameSizeAs(run.events());
    assertThat(observe(writ, ObserveRequest.named("support"), file).get(0).audit().findings())
        .isEmpty();
    assertThat(writ.list(RunQuery.all())).hasSize(2);
  }

  @Test
  void a_bad_line_is_named_and_nothing_is_stored() throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("chats.jsonl"),
            Json.parse(CONVERSATION) + "\n{\"messages\": [{\"content\": 1}]}");
    Writ writ = open();

    assertRefused(ErrorCode.INVALID_INPUT, () -> observe(writ, REQUEST, file))
        .contains("chats.jsonl:2", "Message 1", "role");
    assertThat(writ.list(RunQuery.all())).isEmpty();
  }

  @Test
  void the_airline_conversations_give_their_known_figures() {
    assumeTrue(System.getProperty("writ.corpus") != null);
    Path airline = Path.of(System.getProperty("writ.corpus"), "airline");
    Map<String, Long> totals = new TreeMap<>();

    List<Audit> audits =
        observe(
                open(),
                ObserveRequest.named("airline").policy(Policy.read(airline.resolve("policy.yaml"))),
                airline.resolve("transcripts.jsonl"))
            .stream()
            .map(Run::audit)
            .toList();

    audits.forEach(
        audit ->
            audit
                .decisions()
                .forEach((decision, count) -> totals.merge(decision, count, Long::sum)));
    assertThat(audits).hasSize(100);
    assertThat(totals).hasToString("{allow=451, ask=117, deny=4}");
    assertThat(
            audits.stream()
                .map(
                    audit ->
                        audit.findings().stream()
                            .filter(finding -> finding.kind().equals("repeated_write"))
                            .count())
                .filter(count -> count > 0))
        .containsExactlyInAnyOrder(3L, 2L, 1L, 1L);
  }

  @Test
  void the_airline_history_rules_deny_nine_cancellations() {
    assumeTrue(System.getProperty("writ.corpus") != null);
    Path airline = Path.of(System.getProperty("writ.corpus"), "airline");
    ObserveRequest request =
        ObserveRequest.named("airline").policy(Policy.read(airline.resolve("history.yaml")));

    List<List<String>> denied =
        observe(open(), request, airline.resolve("transcripts.jsonl")).stream()
            .map(
                run ->
                    run.effects().stream()
                        .filter(call -> call.decision().equals("deny"))
                        .map(Effect::tool)
                        .toList())
            .filter(tools -> !tools.isEmpty())
            .toList();

    assertThat(denied).hasSize(9).containsOnly(List.of("cancel_reservation"));
  }

  @Test
  void the_airline_trust_sets_ask_about_two_made_up_payment_ids() {
    assumeTrue(System.getProperty("writ.corpus") != null);
    Path airline = Path.of(System.getProperty("writ.corpus"), "airline");
    ObserveRequest request =
        ObserveRequest.named("airline").policy(Policy.read(airline.resolve("traced.yaml")));

    List<Effect> traced =
        observe(open(), request, airline.resolve("transcripts.jsonl")).stream()
            .flatMap(run -> run.effects().stream())
            .filter(call -> !call.traces().isEmpty())
            .toList();

    assertThat(traced)
        .hasSize(98)
        .filteredOn(call -> !call.decision().equals("allow"))
        .map(
            call ->
                call.decision()
                    + " "
                    + call.traces().get(0).argument()
                    + " "
                    + call.traces().get(0).origin())
        .hasSize(2)
        .containsOnly(
            "ask input.payment_id nowhere: the model made it up, or changed what it read");
  }
}
