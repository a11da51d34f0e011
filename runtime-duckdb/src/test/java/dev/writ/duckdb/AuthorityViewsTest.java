package dev.writ.duckdb;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.json.JsonString;
import dev.writ.run.Approver;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.spi.Store;
import dev.writ.tool.Tool;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class AuthorityViewsTest {
  private static final Flow PAY =
      Flow.parse(
          """
      writ: 1
      name: pay
      inputs: {euros: {type: integer}}
      context: {customer: {type: string}}
      policy:
        limits: [{name: ever, tool: pay, sum: input.euros, per: context.customer, max: 500}]
        ask: [{tool: pay, when: input.euros > 100, role: lead, approvers: 2, because: It is a lot.}]
      steps: [{id: pay, uses: pay, with: {euros: "${{ inputs.euros }}"}}]
      """);
  private static SqlAudit audit;

  record Payment(int euros) {}

  @BeforeAll
  static void record() {
    Store store = Store.inMemory();
    try (Writ writ =
        Writ.builder()
            .store(store)
            .register(Tool.once("pay", Payment.class, payment -> "paid"))
            .build()) {
      BiConsumer<String, Integer> start =
          (id, euros) ->
              writ.start(
                      RunRequest.of(PAY, RunId.of(id))
                          .inputs(new Payment(euros))
                          .context(Map.of("customer", id)))
                  .await();
      start.accept("over", 600);
      for (String id : List.of("amended", "half", "whole")) {
        start.accept(id, 200);
        writ.approve(id, Approver.of("ana", "lead"), "");
      }
      writ.approve("whole", Approver.of("bo", "lead", "owner"), "").await();
      writ.approveWith("amended", new Payment(50), Approver.of("bo", "lead"), "Less.").await();
      writ.pause("tool:pay", "ana", "");
      start.accept("paused", 1);
    }
    audit = SqlAudit.of(store, RunQuery.all().flow("pay"));
  }

  @AfterAll
  static void close() {
    audit.close();
  }

  private static List<String> rows(String sql) {
    return audit.query(sql).rows().stream()
        .map(
            row ->
                row.stream()
                    .map(cell -> cell instanceof JsonString text ? text.value() : cell.toString())
                    .collect(Collectors.joining(" ")))
        .toList();
  }

  @Test
  void a_run_has_its_context() {
    assertThat(rows("SELECT run FROM runs WHERE (context ->> 'customer') = 'half'"))
        .containsExactly("half");
  }

  @Test
  void calls_show_what_a_limit_an_approver_or_a_pause_did() {
    assertThat(
            rows(
                "SELECT run, decision, outcome, error_code, amended, waiting_for FROM effects ORDER BY run, number"))
        .containsExactly(
            "amended ask refused approval_amended false null",
            "amended allow succeeded null true null",
            "half ask open null false approval",
            "over deny refused denied false null",
            "paused allow open null false pause",
            "whole ask succeeded null false null");
    assertThat(rows("SELECT rule FROM effects WHERE run = 'over'"))
        .singleElement()
        .asString()
        .contains("ever");
  }

  @Test
  void an_approval_is_open_until_its_last_answer_and_each_answer_has_a_row() {
    assertThat(
            rows(
                "SELECT run, outcome, actor, roles, amended_input, why FROM approvals ORDER BY run"))
        .containsExactly(
            "amended amended bo [\"lead\"] {\"euros\":50} It is a lot.",
            "half open null null null It is a lot.",
            "whole granted bo [\"lead\",\"owner\"] null It is a lot.");
    assertThat(rows("SELECT DISTINCT rule FROM approvals"))
        .singleElement()
        .asString()
        .contains("input.euros > 100");
    assertThat(
            rows(
                "SELECT a.run, answer, a.actor FROM answers a JOIN approvals USING (tenant, approval) ORDER BY ALL"))
        .containsExactly(
            "amended amended bo",
            "amended endorsed ana",
            "half endorsed ana",
            "whole endorsed ana",
            "whole granted bo");
  }
}
