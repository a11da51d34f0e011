package dev.writ.server;

import dev.writ.Writ;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.policy.Policy;
import dev.writ.run.Pause;
import dev.writ.server.internal.ControlJson;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The routes about what holds across a tenant's runs: pauses, limits, schedules and subscriptions.
 */
final class Controls {
  private final Writ writ;
  private final Flows flows;

  Controls(Writ writ, Flows flows) {
    this.writ = writ;
    this.flows = flows;
  }

  static void pauses(Exchange exchange) throws IOException {
    exchange.reply(ControlJson.pauses(exchange.runs().pauses()));
  }

  static void pause(Exchange exchange) throws IOException {
    change(
        exchange,
        () -> exchange.runs().pause(rule(exchange), exchange.actor(), Actions.reason(exchange)));
  }

  static void unpause(Exchange exchange) throws IOException {
    change(
        exchange,
        () -> exchange.runs().unpause(rule(exchange), exchange.actor(), Actions.reason(exchange)));
  }

  private static void change(Exchange exchange, Supplier<List<Pause>> action) throws IOException {
    List<String> before = exchange.runs().pauses().stream().map(Pause::rule).toList();
    List<Pause> after = action.get();
    exchange.reply(
        ControlJson.pauses(after)
            .with("changed", !after.stream().map(Pause::rule).toList().equals(before)));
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
    Optional<String> flow = body.text("flow");
    if (given.isPresent() && flow.isPresent()) {
      throw body.invalid(
          "flow", "and 'policy' both say where the limit is declared. Give one of them.");
    }
    Policy policy =
        given
            .or(() -> flow.map(name -> flows.policyOf(name, body)))
            .or(writ::ceiling)
            .orElseThrow(
                () ->
                    body.invalid(
                        "flow",
                        "or 'policy' must say where the limit is declared, since the host has no ceiling."));
    exchange.reply(ControlJson.usage(limit, exchange.runs().usage(policy, limit, key)));
  }

  /** Those of the ceiling, and then those of each flow. One with no key comes with its use. */
  void limits(Exchange exchange) throws IOException {
    List<JsonObject> all = new ArrayList<>();
    writ.ceiling().ifPresent(ceiling -> all.addAll(limitsOf(exchange, ceiling, null)));
    flows.plans().forEach(plan -> all.addAll(limitsOf(exchange, plan.policy(), plan.name())));
    exchange.reply(Json.object().with("limits", all));
  }

  private static List<JsonObject> limitsOf(
      Exchange exchange, Policy policy, @Nullable String flow) {
    List<JsonObject> all = new ArrayList<>();
    for (JsonValue limit :
        policy.toJson().find("limits").map(JsonValue::asList).orElse(List.of())) {
      String name = limit.asObject().get("name").asText();
      JsonObject json =
          limit.asObject().find("per").isPresent()
              ? Json.object().with("limit", name)
              : ControlJson.usage(name, exchange.runs().usage(policy, name));
      all.add(json.with("flow", flow).with("definition", limit));
    }
    return all;
  }

  void schedules(Exchange exchange) throws IOException {
    exchange.reply(
        Json.object()
            .with(
                "schedules",
                writ.schedules().stream()
                    .filter(status -> status.schedule().tenant().equals(exchange.caller().tenant()))
                    .map(ControlJson::schedule)
                    .toList()));
  }

  void subscriptions(Exchange exchange) throws IOException {
    exchange.reply(
        Json.object()
            .with(
                "subscriptions",
                writ.subscriptions().stream()
                    .map(status -> ControlJson.subscription(status.of(exchange.caller().tenant())))
                    .toList()));
  }
}
