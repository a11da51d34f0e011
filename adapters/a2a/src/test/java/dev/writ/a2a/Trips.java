package dev.writ.a2a;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.run.Wait;
import dev.writ.spi.Store;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.Map;

/** The manifest that the tests share. */
final class Trips {
  static final RunId ID = RunId.of("trip");

  private Trips() {}

  /** Settings are further members of the entry, in YAML's flow style. */
  static Flow flow(String url, String settings) {
    return flow(url, settings, "");
  }

  static Flow flow(String url, String settings, String policy) {
    return Flow.parse(
        """
        writ: 1
        name: trip
        inputs: {wish: {type: string}}
        policy: {hosts: [127.0.0.1], privateNetwork: true, %s}
        a2a:
          travel: {url: "%s", maxPause: 10ms, %s}
        steps:
          - {id: book, uses: "a2a:travel", with: {prompt: "${{ inputs.wish }}"}}
        outputs: {result: "${{ steps.book.output }}"}
        """
            .formatted(policy, url, settings));
  }

  static Writ host(Store store) {
    return Writ.builder()
        .store(store)
        .register(A2a.provider())
        .closeTimeout(Duration.ofMillis(1))
        .build();
  }

  static Run start(Writ writ, Flow flow, String wish) {
    return writ.start(flow, ID, Map.of("wish", wish));
  }

  static JsonObject result(Run run) {
    assertThat(run.status())
        .as("%s %s", run.failure(), run.waits().stream().map(Wait::reason).toList())
        .isEqualTo(RunStatus.SUCCEEDED);
    return run.outputs().get("result").asObject();
  }

  static byte[] artifact(Writ writ, JsonValue file) throws IOException {
    try (InputStream in = writ.artifact(file.asObject().get("artifact").asText())) {
      return in.readAllBytes();
    }
  }
}
