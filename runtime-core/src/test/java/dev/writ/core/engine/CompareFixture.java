package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.RunRequest;
import dev.writ.flow.Flow;
import dev.writ.json.JsonValue;
import dev.writ.replay.Replay;
import dev.writ.replay.Verdict;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.spi.Store;
import dev.writ.tool.Component;
import dev.writ.tool.Tool;
import java.time.Duration;
import java.util.List;

/** Runs flows twice, each time in a world of its own. */
abstract class CompareFixture extends EngineFixture {
  static final String EXACT = "";
  static final String INVARIANT = "acceptability: invariant_preserving";
  static final String STATISTICAL = "acceptability: statistically_bounded";

  private int runs;

  static Flow tolerating(String replay, String body) {
    return flow("replay: {" + replay + "}\n" + body);
  }

  /** Each run has a store, an id and a time of its own. */
  Run fresh(Flow flow, Component... components) {
    return fresh(RunRequest.of(flow, RunId.of("run-" + ++runs)), components);
  }

  Run fresh(RunRequest request, Component... components) {
    clock.advance(Duration.ofHours(1));
    return open(builder -> builder.store(Store.inMemory()).register(components))
        .start(request)
        .await();
  }

  static Tool<JsonValue> asking(Object answer) {
    return Tool.read("ask", JsonValue.class, question -> answer);
  }

  Replay compare(Run first, Run second) {
    return envelope(first).compare(second);
  }

  /** Compares runs of one flow whose tool {@code ask} answers in two ways. */
  Replay compare(Flow flow, Object first, Object second, Component... others) {
    Component rest = registry -> List.of(others).forEach(other -> other.addTo(registry));
    return compare(fresh(flow, asking(first), rest), fresh(flow, asking(second), rest));
  }

  static void assertSame(Replay found) {
    assertThat(found.verdict()).as("%s", found).isEqualTo(Verdict.ACCEPTABLE);
  }

  static void assertTolerated(Replay found, String... warning) {
    assertThat(found.verdict()).as("%s", found).isEqualTo(Verdict.ACCEPTABLE_WITH_WARNINGS);
    assertThat(String.join("\n", found.warnings())).contains(warning);
  }

  static void assertDiffers(Replay found, String... difference) {
    assertThat(found.verdict()).as("%s", found).isEqualTo(Verdict.UNACCEPTABLE);
    assertThat(found.differences().toString()).contains(difference);
  }
}
