package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.flow.Limits;
import dev.writ.json.JsonValue;
import dev.writ.model.Agent;
import dev.writ.model.Model;
import dev.writ.model.ScriptedModel;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.tool.Step;
import dev.writ.tool.Tool;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.slf4j.MDC;

/** A call runs on its step's thread where nobody could tell the difference. */
class CallThreadTest extends EngineFixture {
  private final Semaphore release = new Semaphore(0);

  @AfterEach
  void releaseTools() {
    release.release(10);
  }

  @Test
  void a_call_that_hangs_past_its_timeout_holds_neither_its_run_nor_the_only_thread_for_steps() {
    Tool<String> hangs =
        Tool.once(
                "work",
                String.class,
                unused -> {
                  awaitStubbornly(release);
                  return "late";
                })
            .timeout(Duration.ofMillis(20));

    Writ writ =
        open(
            builder ->
                builder.register(hangs, ledger.tool()).limits(Limits.defaults().concurrency(1)));
    Flow work = flow("steps: [{id: a, uses: work, with: x}]");

    assertThat(run(writ, work).doubts()).hasSize(1);
    assertSucceeded(writ.start(PAY, RunId.of("r2"), Map.of()).await());
  }

  @Test
  void an_agent_goes_on_after_a_read_that_hangs_and_repeats_no_write() {
    AtomicInteger reads = new AtomicInteger();
    Tool<String> look =
        Tool.read(
                "look",
                String.class,
                unused -> {
                  if (reads.incrementAndGet() == 1) {
                    awaitStubbornly(release);
                  }
                  return "seen";
                })
            .timeout(Duration.ofMillis(200));
    Model model =
        ScriptedModel.of(
            "main",
            List.of(
                Map.of(
                    "calls",
                    List.of(Map.of("name", "pay", "arguments", Ledger.payment("ana", "5")))),
                Map.of("calls", List.of(Map.of("name", "look", "arguments", Map.of("value", "x")))),
                "Done"));
    Agent agent = Agent.named("clerk").model(model).tools(look, ledger.tool());
    Writ writ = open(builder -> builder.clock(Clock.systemUTC()).register(agent));

    Run run = writ.start(agent, ID, "Go").await();

    assertSucceeded(run);
    assertThat(ledger.rows).hasSize(1);
    assertReplays(run, agent);
  }

  @Test
  void a_tool_sees_no_thread_local_of_a_java_step_even_one_that_an_agent_calls() {
    ThreadLocal<String> user = new ThreadLocal<>();
    List<String> seen = new CopyOnWriteArrayList<>();
    Tool<String> peek =
        Tool.read("peek", String.class, unused -> seen.add(String.valueOf(user.get())));
    Step<JsonValue> step =
        work(
            (input, context) -> {
              user.set("ada");
              try {
                return context.call(peek, "x");
              } finally {
                user.remove();
              }
            },
            peek);
    Agent agent =
        Agent.named("clerk")
            .tools(step)
            .model(
                ScriptedModel.of(
                    "main",
                    List.of(
                        Map.of(
                            "calls",
                            List.of(Map.of("name", "work", "arguments", Map.of("value", 1)))),
                        "Done")));
    Writ writ = open(agent);

    assertSucceeded(run(writ, WORK));
    assertSucceeded(writ.start(agent, RunId.of("r2"), "Go").await());

    assertThat(seen).containsExactly("null", "null");
  }

  @Test
  void what_a_tool_leaves_on_its_thread_reaches_no_later_code_and_the_step_keeps_its_log_context() {
    ClassLoader foreign = new ClassLoader() {};
    Tool<String> untidy =
        Tool.read(
            "untidy",
            String.class,
            unused -> {
              MDC.clear();
              MDC.put("user", "ada");
              Thread.currentThread().setContextClassLoader(foreign);
              Thread.currentThread().interrupt();
              return "done";
            });
    List<String> seen = new CopyOnWriteArrayList<>();
    Step<JsonValue> step =
        work(
            (input, context) -> {
              Thread thread = Thread.currentThread();
              return seen.add(
                  "%s %s %s %s"
                      .formatted(
                          MDC.get("writ.run"),
                          MDC.get("user"),
                          foreign.equals(thread.getContextClassLoader()),
                          thread.isInterrupted()));
            });
    Agent agent =
        Agent.named("clerk")
            .tools(untidy, step)
            .model(
                ScriptedModel.of(
                    "main",
                    List.of(
                        Map.of(
                            "calls",
                            List.of(
                                Map.of("name", "untidy", "arguments", Map.of("value", "x")),
                                Map.of("name", "work", "arguments", Map.of("value", 1)))),
                        "Done")));
    Writ writ = open(agent);
    Flow both =
        flow(
            """
            steps:
              - {id: a, uses: untidy, with: x}
              - {id: b, uses: work, needs: [a], with: x}
            """);

    assertSucceeded(run(writ, both));
    assertSucceeded(writ.start(agent, RunId.of("r2"), "Go").await());

    assertThat(seen).containsExactly(ID + " null false false", "r2 null false false");
  }

  @Test
  void a_write_whose_exception_cannot_even_be_read_is_in_doubt_and_not_repeated() {
    class Unreadable extends RuntimeException {
      private static final long serialVersionUID = 1;

      @Override
      public String getMessage() {
        throw new IllegalStateException("The response is closed");
      }
    }
    AtomicInteger writes = new AtomicInteger();
    Tool<String> write =
        Tool.once(
            "work",
            String.class,
            unused -> {
              writes.incrementAndGet();
              throw new Unreadable();
            });
    Tool<String> withHook =
        write.lookUp(
            (unused, call) -> {
              throw new Unreadable();
            });
    // A step with a timeout does not lend its thread.
    List<String> settings = List.of("retry: {attempts: 2}", "timeout: 1h");

    for (Tool<String> tool : List.of(write, withHook)) {
      Writ writ = reopen(tool);
      for (String setting : settings) {
        int before = writes.get();
        Flow work = flow("steps: [{id: a, uses: work, with: x, " + setting + "}]");

        Run run = writ.start(work, RunId.of("r" + before), Map.of()).await(Duration.ofSeconds(20));

        assertThat(run.doubts()).as("%s", run).hasSize(1);
        assertThat(writes).hasValue(before + 1);
      }
    }
  }

  @Test
  void an_agent_is_compiled_once_and_a_changed_one_again() {
    Agent agent = Agent.named("clerk").model(ScriptedModel.of("main", List.of("Done")));
    Writ writ = open(agent);

    assertThat(writ.plan(agent.flow().build())).isSameAs(writ.plan(agent.flow().build()));
    assertThat(writ.plan(agent.instructions("Be brief.").flow().build()).digest())
        .isNotEqualTo(writ.plan(agent.flow().build()).digest());
  }
}
