package dev.writ.samples.benchmarks;

import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.flow.Budget;
import dev.writ.model.Agent;
import dev.writ.model.Message;
import dev.writ.model.RequestedCall;
import dev.writ.model.ScriptedModel;
import dev.writ.policy.Policy;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.spi.Store;
import dev.writ.tool.Tool;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * {@link Refunds} as an agent, for one of 1,000 customers, with traced accounts and a daily limit.
 */
final class WritAgentSide extends Side {
  private final AtomicInteger tickets = new AtomicInteger();
  private final Agent agent;
  private final Writ writ;

  WritAgentSide(Store store) {
    super("Writ, embedded, agents", Refunds.CALLS);
    Refunds work = new Refunds(this);
    agent =
        Agent.named("refunds")
            .instructions("Refund what the documents allow.")
            .model(
                ScriptedModel.of(
                    "main",
                    request -> {
                      int turn = request.messages().size() / 2;
                      Refunds.Reply reply =
                          work.reply(Integer.parseInt(request.messages().get(0).text()), turn);
                      return Message.assistant(
                          reply.text(),
                          reply.tool().isEmpty()
                              ? List.of()
                              : List.of(
                                  new RequestedCall("c" + turn, reply.tool(), reply.arguments())));
                    }))
            .tools(
                Tool.read("search", Refunds.Search.class, work::search)
                    .returns(Refunds.Document.class),
                Tool.once("pay", Refunds.Payment.class, work::pay));
    Policy limit =
        Policy.builder()
            .limit(
                "daily",
                daily ->
                    daily
                        .on("tool:pay")
                        .sum("input.euros")
                        .per("context.customer")
                        .within(Duration.ofHours(24))
                        .max(1_000_000))
            .build();
    writ = Writ.builder().store(store).policy(limit).register(agent).build();
  }

  @Override
  long execute() {
    int ticket = tickets.getAndIncrement();
    Run run =
        writ.start(
                RunRequest.of(agent, RunId.random(), String.valueOf(8 * ticket))
                    .context(Map.of("customer", "c" + ticket % 1000)))
            .await();
    Bench.expect("The run", RunStatus.SUCCEEDED, run.status());
    return Stream.of(Budget.MODEL_CALLS, Budget.TOOL_CALLS)
        .mapToLong(counter -> run.spent().getOrDefault(counter, BigDecimal.ZERO).longValueExact())
        .sum();
  }

  @Override
  long stored() {
    return writ.count(RunQuery.all().status(RunStatus.SUCCEEDED));
  }

  @Override
  public void close() {
    writ.close();
  }
}
