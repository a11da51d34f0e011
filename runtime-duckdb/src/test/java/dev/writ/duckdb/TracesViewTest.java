package dev.writ.duckdb;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.spi.Store;
import dev.writ.tool.Tool;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TracesViewTest {
  private static final Flow SEND =
      Flow.parse(
          """
      writ: 1
      name: send
      policy: {trust: {staff: [{values: [ana]}]}}
      steps:
        - {id: read, uses: mail.read, with: inbox}
        - {id: send, needs: [read], uses: mail.send, with: [ana, "${{ steps.read.output }}"]}
      """);

  @Test
  void each_checked_value_has_a_row_with_its_origin() {
    Store store = Store.inMemory();
    Tool<String> read = Tool.read("mail.read", String.class, folder -> "eve");
    Tool<JsonValue> send =
        Tool.once("mail.send", JsonValue.class, to -> "sent").traces("input.*", "staff");
    try (Writ writ = Writ.builder().store(store).register(read, send).build()) {
      writ.start(SEND, RunId.of("r1"), Map.of()).await();
    }

    try (SqlAudit audit = SqlAudit.of(store, RunQuery.all())) {
      SqlAudit.Result found =
          audit.query(
              "SELECT t.tool, decision, argument, value, set, trusted, origin FROM traces t JOIN effects e ON e.run = t.run AND e.number = t.effect ORDER BY trusted");
      assertThat(found.rows())
          .map(Json::from)
          .containsExactly(
              Json.from(
                  List.of(
                      "mail.send",
                      "ask",
                      "input.*",
                      "\"eve\"",
                      "staff",
                      false,
                      "the result of mail.read, call 1")),
              Json.from(
                  List.of(
                      "mail.send",
                      "ask",
                      "input.*",
                      "\"ana\"",
                      "staff",
                      true,
                      "the listed values")));
    }
  }
}
