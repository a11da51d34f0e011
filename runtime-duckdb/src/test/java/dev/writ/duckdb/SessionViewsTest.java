package dev.writ.duckdb;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Session;
import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.spi.Store;
import dev.writ.tool.Tool;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class SessionViewsTest {
  private static final Flow PAY =
      Flow.parse(
          """
          writ: 1
          name: pay
          inputs: {prompt: {type: string}}
          policy: {deny: [{tool: pay, when: "input == 'eve'"}]}
          steps: [{id: pay, uses: pay, with: "${{ inputs.prompt }}"}]
          """);

  @Test
  void a_session_of_two_runs_has_each_turn_once_and_its_costs_add_up() {
    Store store = Store.inMemory();
    try (Writ writ =
        Writ.builder()
            .store(store)
            .register(Tool.once("pay", String.class, to -> "paid"))
            .build()) {
      Session chat = writ.session(PAY, RunId.of("chat"));
      chat.send("m1", "ana").await();
      chat.send("m2", "eve").await();
      chat.expiresAfter(Duration.ofDays(1)).send("m3", "bo").await();
    }

    try (SqlAudit audit = SqlAudit.of(store, RunQuery.all())) {
      assertThat(
              rows(
                  audit,
                  "SELECT run, number, message_id, status, coalesce(error_code, '') FROM turns WHERE session = 'chat' ORDER BY ALL"))
          .isEqualTo(
              "[['chat',1,'m1','succeeded',''],['chat',2,'m2','failed','denied'],['chat.writ-part2',1,'m3','succeeded','']]");
      assertThat(
              rows(
                  audit,
                  "SELECT session, sum(tool_calls) FROM runs JOIN costs USING (tenant, run) GROUP BY session"))
          .isEqualTo("[['chat',2]]");
      assertThat(rows(audit, "SELECT sum(amount) FROM spent WHERE counter = 'toolCalls'"))
          .isEqualTo("[[2]]");
    }
  }

  private static String rows(SqlAudit audit, String query) {
    return Json.from(audit.query(query).rows()).toString().replace('"', '\'');
  }
}
