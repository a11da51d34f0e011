package dev.writ.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.run.RunId;
import dev.writ.spi.Store;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Trust sets and exposure, as a script reaches them. */
class TrustTest {
  private final Shop shop = new Shop(Store.inMemory(), server -> server.flows(Shop.TRACED));

  @AfterEach
  void close() {
    shop.close();
  }

  @Test
  void a_plan_has_its_exposure() {
    JsonValue exposure = shop.viewer.get("/flows/traced").ok().get("exposure");

    assertThat(exposure).isEqualTo(shop.writ.exposure(Shop.TRACED).toJson());
    assertThat(exposure.toString()).contains("\"traced\":{\"input.order\":[\"orders\"]}");
  }

  @Test
  void an_effect_says_where_a_checked_value_came_from() {
    shop.writ.start(Shop.TRACED, RunId.of("r1"), Map.of("order", "B-2")).await();

    assertThat(shop.viewer.get("/runs/r1/effects").list("items").get(0).get("traces").asList())
        .containsExactly(
            Json.object()
                .with("argument", "input.order")
                .with("value", "\"B-2\"")
                .with("set", "orders")
                .with("trusted", false)
                .with("origin", "inputs.order"));
  }

  @Test
  void the_guard_trusts_a_value_once_the_user_has_written_it() {
    String policy =
        "{trust: {orders: [user]}, ask: [{tool: refund, when: \"not trusted(input.order, 'orders')\"}]}";
    shop.operator
        .send(
            "POST",
            "/api/v1/observations",
            Json.object().with("id", "g").with("policy", policy).toString())
        .ok();
    String call = "{'event': 'call', 'id': '%s', 'tool': 'refund', 'input': {'order': 'B-2'}}";

    Client.Reply before = shop.operator.post("/runs/g/guard", call.formatted(1));
    shop.operator.post("/runs/g/guard", "{'event': 'user', 'text': 'Refund B-2, please.'}").ok();
    Client.Reply after = shop.operator.post("/runs/g/guard", call.formatted(2));

    assertThat(before.text("decision")).isEqualTo("ask");
    assertThat(after.text("decision")).isEqualTo("allow");
    assertThat(after.each("traces", "origin")).containsExactly("what the user wrote");
  }
}
