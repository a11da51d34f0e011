package dev.writ.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Observation;
import dev.writ.ObserveRequest;
import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.policy.Policy;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.spi.Store;
import dev.writ.tool.Tool;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Puts a fuzzed policy or context to use, since most of either is read only then. */
final class Authorities {
  private static final Flow REFUND =
      Flow.parse(
          """
      writ: 1
      name: refund
      context:
        customer: {type: string, maxLength: 40}
        tier: {enum: [gold, plain], default: plain}
      policy:
        trust: {customers: [context.customer]}
        limits: [{name: daily, tool: refund, per: context.customer, within: 24h, max: 5}]
        deny: [{tool: refund, when: "not trusted(input, 'customers')"}]
        ask: [{tool: refund, when: context.tier != 'gold'}]
      steps: [{id: a, uses: refund, with: "${{ context.customer }}"}]
      """);

  private Authorities() {}

  static void judge(Policy policy) {
    ObserveRequest request =
        ObserveRequest.named("fuzzed")
            .policy(policy)
            .context(Map.of("customer", "c1", "email", "ana@example.com"));
    JsonValue input =
        Json.parse(
            """
        {"order": "A-17", "euros": 400, "to": ["bo@example.org"], "body": "See https://example.com/a"}""");
    try (Writ writ = Writ.builder().store(Store.inMemory()).build()) {
      Observation seen = writ.observe(request, RunId.of("r1"));
      seen.user("Write to bo@example.org");
      int calls = 0;
      for (String tool : List.of("find", "refund", "refund", "mail")) {
        seen.call("c" + ++calls, tool, input);
        seen.result("c" + calls, List.of(Map.of("email", "bo@example.org", "open", true)));
      }
      assertThat(seen.finish("done").failure().map(Failure::code))
          .isNotEqualTo(Optional.of(ErrorCode.INTERNAL));
    }
  }

  static void run(JsonValue context) {
    Tool<String> refund = Tool.once("refund", String.class, (String customer) -> customer);
    try (Writ writ = Writ.builder().store(Store.inMemory()).register(refund).build()) {
      Run run = writ.start(RunRequest.of(REFUND, RunId.of("r1")).context(context)).await();
      assertThat(run.failure().map(Failure::code)).isNotEqualTo(Optional.of(ErrorCode.INTERNAL));
      assertThat(
              writ.list(
                  RunQuery.all().context("customer", context.asObject().get("customer").asText())))
          .hasSize(1);
    }
  }
}
