package dev.writ.retrieval;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.run.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Runs the manifests on this module's pages. */
class ManualTest extends RunFixture {
  private static Flow example(int number) throws IOException {
    String text = Files.readString(Path.of("../../docs/retrieval.md"));
    return Flow.parse(text.split("```yaml\n", -1)[number].split("```", 2)[0]);
  }

  @Test
  void the_retrieval_pages_flow_answers() throws IOException {
    RunRequest request = request(example(1)).inputs(Map.of("question", "When do parcels leave?"));

    Run run = writ(Knowledge.sections().build()).start(request).await();

    assertThat(run.outputs()).isEqualTo(Json.object().with("answer", PARCELS + " [1]"));
  }

  @Test
  void its_memory_flow_recalls() throws IOException {
    Writ writ =
        writ(Knowledge.sections().memories(LuceneMemory.in(folder.resolve("memories"))).build());

    assertThat(run(writ, example(2)).outputs())
        .isEqualTo(Json.object().with("taste", "Ada likes oolong tea."));
  }
}
