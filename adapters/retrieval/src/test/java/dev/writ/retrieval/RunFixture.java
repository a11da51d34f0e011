package dev.writ.retrieval;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.RunRequest;
import dev.writ.Runs;
import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.json.JsonObject;
import dev.writ.replay.Envelope;
import dev.writ.replay.Replay;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.spi.Store;
import dev.writ.tool.Component;
import dev.writ.verify.Evidence;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.lucene.util.IOUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A small dataset, and runtimes that are closed after each test. */
abstract class RunFixture {
  static final String REFUNDS = "Refunds are paid within ten days.";
  static final String PARCELS = "Parcels leave the warehouse on Mondays.";
  static final String SALARIES = "Salaries and refunds of travel expenses are paid monthly.";

  private final List<Writ> runtimes = new ArrayList<>();
  private int runs;
  @TempDir Path folder;

  @BeforeEach
  void writeDocuments() throws IOException {
    write("public/shop.md", REFUNDS + "\n\n" + PARCELS + "\n");
    write("public-not/pay.md", SALARIES);
  }

  @AfterEach
  void closeRuntimes() {
    runtimes.forEach(Writ::close);
  }

  void write(String path, String text) throws IOException {
    Path file = folder.resolve("documents").resolve(path);
    Files.createDirectories(file.getParent());
    Files.writeString(file, text);
  }

  Writ writ(Component... components) {
    return open(Writ.builder().register(components));
  }

  Writ open(Writ.Builder builder) {
    runtimes.add(builder.store(Store.inMemory()).build());
    return runtimes.get(runtimes.size() - 1);
  }

  /**
   * A manifest that declares the dataset {@code docs}, whose output {@code it} is that of its step
   * {@code last}.
   */
  static Flow flow(String rest) {
    return Flow.parse(
        """
        writ: 1
        name: test
        policy: {files: {read: [documents]}}
        datasets: {docs: {path: documents, version: "1", state: experimental}}
        outputs: {it: "${{ steps.last.output }}"}
        """
            + rest);
  }

  static Flow using(String uses, String with) {
    return flow(step(uses, with));
  }

  static String step(String uses, String with) {
    return "steps: [{id: last, uses: '%s', with: %s}]\n".formatted(uses, with);
  }

  RunRequest request(Flow flow) {
    return RunRequest.of(flow, RunId.of("r" + ++runs)).workspace(folder);
  }

  Run run(Runs writ, Flow flow) {
    return writ.start(request(flow)).await();
  }

  static JsonObject output(Run run) {
    assertThat(run.status()).as("%s", run.failure()).isEqualTo(RunStatus.SUCCEEDED);
    return run.outputs().get("it").asObject();
  }

  static List<String> texts(Run run) {
    return Evidence.in(output(run)).stream().map(Evidence::text).toList();
  }

  static void assertFailed(Run run, String code, String message) {
    assertThat(run.status()).isEqualTo(RunStatus.FAILED);
    assertThat(run.failure().orElseThrow().toString()).startsWith(code + ":").contains(message);
  }

  /** Replays with no documents, and with components that have seen nothing. */
  void assertReplays(Run run, Component... components) throws IOException {
    Path file = folder.resolve(run.id() + ".writ");
    run.export(file);
    IOUtils.rm(folder.resolve("documents"));
    Replay replay = Envelope.read(file).replay(components);
    assertThat(replay.differences()).isEmpty();
    assertThat(replay.effects()).hasSameSizeAs(run.effects());
  }

  static Map<String, Object> calling(String tool, Object arguments) {
    return Map.of("calls", List.of(Map.of("name", tool, "arguments", arguments)));
  }
}
