package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.RunRequest;
import dev.writ.Runs;
import dev.writ.Writ;
import dev.writ.admin.Admin;
import dev.writ.flow.Flow;
import dev.writ.policy.Policy;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.Wait;
import dev.writ.tool.Component;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/** A refund flow, and ways to start it for a customer under a ceiling. */
abstract class LimitFixture extends EngineFixture {
  static final Flow REFUND =
      flow(
          """
          inputs: {to: {type: string}, amount: {}}
          steps:
            - {id: pay, uses: pay, with: {to: "${{ inputs.to }}", amount: "${{ inputs.amount }}"}}
          """);

  static final String DAILY =
      "limits: [{name: daily, tool: pay, sum: input.amount, per: context.customer, within: 24h, max: 500%s}]";
  static final String ONE = "limits: [{name: one, tool: pay, max: 1}]";

  private final AtomicInteger ids = new AtomicInteger();
  Policy ceiling;

  Writ open(String policy, Component... components) {
    ceiling = Policy.parse(policy);
    return open(builder -> builder.policy(ceiling).register(components));
  }

  RunRequest request(String customer, Object amount) {
    return RunRequest.of(REFUND, RunId.of("refund-" + ids.incrementAndGet()))
        .inputs(Map.of("to", "order-" + ids.get(), "amount", amount))
        .context(Map.of("customer", customer));
  }

  Run refund(Runs writ, String customer, Object amount) {
    return writ.start(request(customer, amount)).await();
  }

  String used(Runs writ, String limit, Object... key) {
    return writ.usage(ceiling, limit, key).used().toPlainString();
  }

  static Run again(Runs writ, Run run) {
    return writ.run(run.id()).await();
  }

  static Wait waitOf(Run run, Wait.Kind kind) {
    assertThat(run.waits()).as("the waits of %s", run).extracting(Wait::kind).containsExactly(kind);
    return run.waits().get(0);
  }

  void assertSound() {
    assertThat(Admin.of(store).check().damage()).isEmpty();
  }
}
