package dev.writ.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.json.JsonObject;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunMode;
import dev.writ.run.RunStatus;
import dev.writ.spi.Store;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Runs single calls of the tools through the real engine. */
abstract class ToolTest extends LoopbackTest {
  static final String LOCAL = "hosts: ['*.test'], privateNetwork: true";

  final Store store = Store.inMemory();
  String policy = LOCAL;
  RunMode mode = RunMode.LIVE;
  Writ writ;

  @BeforeEach
  void open() {
    writ = Writ.builder().store(store).register(HttpTools.all(http)).build();
  }

  @AfterEach
  void close() {
    writ.close();
  }

  /** Replaces the runtime with one that has other tools or settings. */
  void reopen(UnaryOperator<Writ.Builder> settings) {
    writ.close();
    writ = settings.apply(Writ.builder().store(store)).build();
  }

  /** Runs a step whose {@code with} is YAML, and may read {@code inputs.data}. */
  Run run(String tool, String with, Object data) {
    Flow flow =
        Flow.parse(
            """
        writ: 1
        name: test
        inputs: {data: {}}
        policy: {%s}
        steps: [{id: call, uses: %s, with: {%s}}]
        outputs: {result: "${{ steps.call.output }}"}
        """
                .formatted(policy, tool, with));
    return writ.start(RunRequest.of(flow, RunId.random()).inputs(Map.of("data", data)).mode(mode))
        .await();
  }

  static JsonObject output(Run run) {
    assertThat(run.status()).as("%s %s", run.failure(), run.waits()).isEqualTo(RunStatus.SUCCEEDED);
    return run.outputs().get("result").asObject();
  }

  /** The failure as {@code code: message}. */
  static String failure(Run run) {
    assertThat(run.status()).as("%s", run.waits()).isEqualTo(RunStatus.FAILED);
    assertThat(run.doubts()).isEmpty();
    return run.failure().orElseThrow().toString();
  }
}
