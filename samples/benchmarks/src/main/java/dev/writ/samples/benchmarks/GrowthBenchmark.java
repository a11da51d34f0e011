package dev.writ.samples.benchmarks;

import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.annotation.Trusted;
import dev.writ.annotation.Vouches;
import dev.writ.duckdb.DuckDbStore;
import dev.writ.flow.Flow;
import dev.writ.flow.Limits;
import dev.writ.model.Agent;
import dev.writ.model.Message;
import dev.writ.model.RequestedCall;
import dev.writ.model.ScriptedModel;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.tool.Component;
import dev.writ.tool.Step;
import dev.writ.tool.Tool;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** What ten times the work costs the processor in one long step. */
final class GrowthBenchmark {
  private static final Tool<Integer> WRITE =
      Tool.once("write", Integer.class, (Integer number) -> "x".repeat(1000) + number);

  /** With one thread for steps, none may linger, as when every answer takes its time. */
  private static final Limits NO_LINGERING = Limits.defaults().concurrency(1);

  /** Holds the longest conversation, so that every turn sends all of it and none is summarised. */
  private static final int WINDOW = 1_000_000;

  private record Contacts(@Vouches("accounts") List<String> accounts, String notes) {}

  private record Payment(@Trusted("accounts") String account) {}

  private record Work(Component code, Function<RunId, RunRequest> request, int writes) {}

  private GrowthBenchmark() {}

  static void measure(Bench bench) throws Exception {
    measure(bench, "growth-agent", GrowthBenchmark::agent, Limits.defaults());
    measure(bench, "growth-step", GrowthBenchmark::poller, Limits.defaults());
    measure(bench, "growth-trust", GrowthBenchmark::tracedAgent, Limits.defaults());
    measure(bench, "growth-slow-agent", GrowthBenchmark::agent, NO_LINGERING);
    measure(bench, "growth-slow-step", GrowthBenchmark::poller, NO_LINGERING);
  }

  private static void measure(Bench bench, String row, IntFunction<Work> work, Limits limits)
      throws Exception {
    if (bench.wants(row)) {
      int size = Bench.size(50);
      Bench.Trial large = () -> processorMillis(bench, work.apply(10 * size), 1, limits);
      // One small run lasts a few ticks of the processor's clock, and ends before the store's
      // background work begins. So a trial makes ten.
      Bench.Trial small = () -> processorMillis(bench, work.apply(size), 10, limits);
      // Cold code would slow the small run most, and flatter the ratio.
      Bench.inTurns(3, List.of(large));
      bench.record(row, Bench.growth(row, small, large));
    }
  }

  /** An agent that needs an approval at every turn. */
  private static Work agent(int turns) {
    return agent(
        turns,
        turn -> List.of(new RequestedCall("c" + turn, "write", "{\"value\":" + turn + "}")),
        WRITE.askWhen(number -> true));
  }

  /** An agent that reads 20 accounts at every turn, and pays one that the turn before read. */
  private static Work tracedAgent(int turns) {
    Tool<Integer> read =
        Tool.read(
                "read",
                Integer.class,
                (Integer turn) ->
                    new Contacts(
                        IntStream.range(0, 20).mapToObj(i -> "DE" + turn + "x" + i).toList(),
                        "note ".repeat(200)))
            .returns(Contacts.class);
    return agent(
        turns,
        turn ->
            List.of(
                new RequestedCall("r" + turn, "read", "{\"value\":" + (turn + 1) + "}"),
                new RequestedCall("c" + turn, "write", "{\"account\":\"DE" + turn + "x7\"}")),
        read,
        Tool.once("write", Payment.class, (Payment payment) -> "Paid"));
  }

  private static Work agent(int turns, IntFunction<List<RequestedCall>> calls, Tool<?>... tools) {
    Agent agent =
        Agent.named("agent")
            .maxTurns(turns + 1)
            .tools(tools)
            .model(
                ScriptedModel.of(
                        "main",
                        request -> {
                          int turn = request.messages().size() / (1 + tools.length);
                          return Message.assistant(
                              "Going on.", turn == turns ? List.of() : calls.apply(turn));
                        })
                    .contextWindow(WINDOW));
    return new Work(agent, id -> RunRequest.of(agent, id, "Go."), turns);
  }

  /** A step that sleeps after every call. */
  private static Work poller(int calls) {
    Step<Integer> step =
        Step.of(
                "poll",
                Integer.class,
                (count, context) -> {
                  for (int i = 0; i < count; i++) {
                    context.call(WRITE, i);
                    context.sleep(Duration.ofMillis(1));
                  }
                  return count;
                })
            .tools(WRITE);
    Flow flow = Flow.builder("poll").step("poll", "poll", poll -> poll.with(calls)).build();
    return new Work(step, id -> RunRequest.of(flow, id), calls);
  }

  /** The mean of that many runs, one after another. */
  private static double processorMillis(Bench bench, Work work, int runs, Limits limits)
      throws Exception {
    try (Writ writ =
        Writ.builder()
            .store(DuckDbStore.open(bench.folder()))
            .limits(limits)
            .register(work.code())
            .build()) {
      writ.awaitRecovery();
      System.gc();
      double before = Bench.processorMillis();
      List<Run> ended =
          IntStream.range(0, runs)
              .mapToObj(i -> finish(writ, work.request().apply(RunId.of("run-" + i))))
              .toList();
      double spent = Bench.processorMillis() - before;
      for (Run run : ended) {
        Bench.expect("The run", RunStatus.SUCCEEDED, run.status());
        Bench.expect(
            "Writes",
            work.writes(),
            run.effects().stream().filter(call -> call.tool().equals("write")).count());
      }
      return spent / runs;
    }
  }

  private static Run finish(Writ writ, RunRequest request) {
    Run run = writ.start(request).await();
    while (!run.approvals().isEmpty()) {
      run = writ.approve(run.approvals().get(0).id(), "ada").await();
    }
    return run;
  }
}
