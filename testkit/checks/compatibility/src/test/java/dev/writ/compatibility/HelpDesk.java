package dev.writ.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Runs;
import dev.writ.Schedule;
import dev.writ.Session;
import dev.writ.Subscriber;
import dev.writ.Subscription;
import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.model.Agent;
import dev.writ.model.ScriptedModel;
import dev.writ.policy.Policy;
import dev.writ.run.RunId;
import dev.writ.run.Tenant;
import dev.writ.spi.Store;
import dev.writ.tool.Tool;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * The host that wrote what spans runs into the fixtures from 0.2.0 on: a session with a context, a
 * limit's use, a pause, owed deliveries and a schedule's place. Add to it and change nothing.
 */
final class HelpDesk {
  static final Tenant TENANT = Tenant.of("desk");
  static final Instant RECORDED = Instant.parse("2030-01-07T12:00:00Z");

  private static final Policy CEILING =
      Policy.parse(
          """
          trust: {accounts: [context.iban]}
          ask: [{tool: refund, when: "not trusted(input.iban, 'accounts')"}]
          limits: [{name: refunds, tool: refund, sum: input.euros, per: context.customer, within: 30d, max: 100}]
          """);

  private static final Flow TIDY =
      Flow.parse("{writ: 1, name: tidy, steps: [{id: done, uses: value, with: {}}]}");

  record Refund(String iban, int euros) {}

  /** Each refund that reached the tool. */
  final List<Refund> refunds = new CopyOnWriteArrayList<>();

  private final Agent agent =
      Agent.named("support")
          .tools(Tool.once("refund", Refund.class, refund -> refunds.add(refund)))
          .model(
              ScriptedModel.of(
                  "desk",
                  List.of(
                      refund("DE11", 60),
                      "Paid.",
                      refund("XX66", 30),
                      "Paid to the other account.",
                      refund("DE11", 11),
                      "That is too much.")));

  private static Object refund(String iban, int euros) {
    return Map.of("calls", List.of(Map.of("name", "refund", "arguments", new Refund(iban, euros))));
  }

  Writ open(Store store, Duration sinceRecording, Subscriber subscriber) {
    return Writ.builder()
        .store(store)
        .clock(Clock.fixed(RECORDED.plus(sinceRecording), ZoneOffset.UTC))
        .policy(CEILING)
        .register(agent)
        .register(new Shop().components())
        .schedule(Schedule.of("tidy", "0 3 * * *", "UTC", TIDY).tenant(TENANT))
        .subscription(Subscription.of("answers", "turn.succeeded", subscriber))
        .build();
  }

  Session chat(Runs runs) {
    return runs.session(agent, RunId.of("chat"), Map.of("customer", "c-17", "iban", "DE11"));
  }

  /** Leaves one turn answered but not delivered, and the next at an approval behind a pause. */
  Writ fill(Store store) {
    Writ writ =
        open(
            store,
            Duration.ZERO,
            delivery -> {
              throw new IOException("The subscriber is down.");
            });
    writ.awaitSchedules();
    Runs runs = writ.tenant(TENANT);
    chat(runs).send("m1", "The teapot is broken.");
    chat(runs).await();
    chat(runs).send("m2", "Pay the lid to my sister.");
    assertThat(chat(runs).await().approvals()).hasSize(1);
    runs.pause("tool:refund", "olga", "The bank is down.");
    return writ;
  }
}
