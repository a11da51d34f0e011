package dev.writ.server;

import dev.writ.json.JsonValue;
import dev.writ.policy.Policy;
import dev.writ.server.internal.ControlJson;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** The routes about what holds across a tenant's runs: pauses and limits. */
final class Controls {
  private final Flows flows;

  Controls(Flows flows) {
    this.flows = flows;
  }

  static void pauses(Exchange exchange) throws IOException {
    exchange.reply(ControlJson.pauses(exchange.runs().pauses()));
  }

  static void pause(Exchange exchange) throws IOException {
    exchange.reply(
        ControlJson.pauses(
            exchange.runs().pause(rule(exchange), exchange.actor(), Actions.reason(exchange))));
  }

  static void unpause(Exchange exchange) throws IOException {
    exchange.reply(
        ControlJson.pauses(
            exchange.runs().unpause(rule(exchange), exchange.actor(), Actions.reason(exchange))));
  }

  private static String rule(Exchange exchange) {
    return exchange.body().require("rule", JsonValue::asText);
  }

  /** The body may bring its own policy, which only says how to read the tenant's reservations. */
  void usage(Exchange exchange) throws IOException {
    Fields body = exchange.body();
    String limit = body.require("limit", JsonValue::asText);
    Object[] key = body.read("key", JsonValue::asList).orElse(List.of()).toArray();
    Optional<Policy> given = Observing.policy(body);
    if (given.isPresent() == body.text("flow").isPresent()) {
      throw body.invalid(
          "flow", "or 'policy' must say where the limit is declared. Give one of them.");
    }
    Policy policy =
        given.orElseGet(() -> flows.policyOf(body.require("flow", JsonValue::asText), body));
    exchange.reply(ControlJson.usage(limit, exchange.runs().usage(policy, limit, key)));
  }
}
