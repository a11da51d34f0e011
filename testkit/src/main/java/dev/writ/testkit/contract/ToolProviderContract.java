package dev.writ.testkit.contract;

import static dev.writ.testkit.WritAssertions.assertThatReplay;
import static dev.writ.testkit.WritAssertions.assertThatRun;
import static dev.writ.testkit.contract.Checks.race;
import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.json.JsonObject;
import dev.writ.replay.Verdict;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.tool.Component;
import dev.writ.tool.ToolProvider;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Holds a {@link ToolProvider} to its promises. Extend it and describe one entry of its section,
 * and one call that succeeds.
 */
public abstract class ToolProviderContract {
  /** For subclasses. */
  protected ToolProviderContract() {}

  /** A new component that registers the provider. */
  protected abstract Component component();

  /** The provider's section. */
  protected abstract String section();

  /** The settings of an entry that works: a map or a JSON object. */
  protected abstract Object settings();

  /** What a step uses to call the entry of this name, such as {@code "mcp:" + entry + "/echo"}. */
  protected abstract String uses(String entry);

  /** An input with which that call succeeds, however often it is made. */
  protected abstract Object input();

  /**
   * Takes away what is behind the entry, as by stopping its server or deleting its files. The
   * settings stay the same.
   */
  protected abstract void disconnect() throws Exception;

  /**
   * A flow with the grants, and any other section, that the entry needs. By default it has none.
   */
  protected Flow.Builder flow() {
    return Flow.builder("contract");
  }

  /** The folder that relative paths start from. By default it is the working directory. */
  protected Path workspace() {
    return Path.of("");
  }

  private RunRequest request(String... entries) {
    Flow.Builder flow =
        flow()
            .setting(
                section(),
                Stream.of(entries).collect(Collectors.toMap(entry -> entry, entry -> settings())));
    Stream.of(entries).forEach(entry -> flow.step(entry, uses(entry), step -> step.with(input())));
    return RunRequest.of(flow.build(), RunId.random()).workspace(workspace());
  }

  @Test
  void two_entries_have_tools_of_their_own() {
    assertThatRun(Checks.run(request("first", "second"), component())).succeeded();
  }

  @Test
  void a_plan_is_the_same_in_any_host_and_needs_nothing_behind_the_entry() throws Exception {
    Flow flow = request("first").flow();
    try (Writ one = Checks.open(component());
        Writ other = Checks.open(component())) {
      JsonObject plan = one.plan(flow).toJson();
      disconnect();

      assertThat(one.plan(flow).toJson()).isEqualTo(plan);
      assertThat(other.plan(flow).toJson()).isEqualTo(plan);
    }
  }

  @Test
  void a_run_replays_with_nothing_behind_the_entry() throws Exception {
    Run run = Checks.run(request("first"), component());
    disconnect();

    assertThatRun(run).succeeded();
    assertThatReplay(run).against(component()).hasVerdict(Verdict.ACCEPTABLE);
  }

  @Test
  void it_serves_several_runs_at_once() throws Exception {
    try (Writ writ = Checks.open(component())) {
      race(4, n -> writ.start(request("first")).await())
          .forEach(run -> assertThatRun(run).succeeded());
    }
  }
}
