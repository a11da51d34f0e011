package dev.writ.testkit.contract;

import static dev.writ.testkit.WritAssertions.assertThatRun;
import static dev.writ.testkit.contract.Checks.race;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.policy.Grant;
import dev.writ.policy.Policy;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.tool.Step;
import dev.writ.verify.Evidence;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Holds a retriever to its promises, on a small English dataset that it must index itself. Extend
 * it and supply the retrieval step that uses the retriever.
 */
public abstract class RetrieverContract {
  private static final String ICE = "Ice floats because it is less dense than water.";

  private @Nullable Path workspace;

  /** For subclasses. */
  protected RetrieverContract() {}

  /**
   * A step that takes a {@code query}, and gives up to {@code topK} passages of the dataset with
   * this id as {@code evidence}.
   */
  protected abstract Step<?> retrieval(String dataset, int topK);

  @BeforeEach
  void writeDataset(@TempDir Path folder) throws IOException {
    workspace = folder;
    write("ice.txt", ICE);
    write("lead.txt", "Lead sinks in water.");
    write("cork.txt", "Cork is bark, and water does not soak it.");
  }

  private void write(String name, String text) throws IOException {
    Files.writeString(
        Files.createDirectories(requireNonNull(workspace).resolve("notes")).resolve(name), text);
  }

  private List<Evidence> find(Writ writ, Step<?> step, String query) {
    Flow flow =
        Flow.builder("contract")
            .policy(Policy.builder().grant(Grant.FILES_READ, "notes").build())
            .setting(
                "datasets",
                Map.of("notes", Map.of("path", "notes", "version", "1", "state", "experimental")))
            .step("find", step.name(), find -> find.with("query", query))
            .output("found", "${{ steps.find.output }}")
            .build();
    Run run =
        writ.start(RunRequest.of(flow, RunId.random()).workspace(requireNonNull(workspace)))
            .await();
    assertThatRun(run).succeeded();
    return Evidence.in(run.outputs().get("found"));
  }

  @Test
  void the_best_passage_comes_first_and_no_more_than_were_asked_for() {
    Step<?> step = retrieval("notes", 2);
    try (Writ writ = Checks.open(step)) {
      assertThat(find(writ, step, "Why is ice less dense than water?"))
          .hasSizeBetween(1, 2)
          .first()
          .extracting(Evidence::source, Evidence::text)
          .containsExactly("ice.txt", ICE);
    }
  }

  @Test
  void a_query_is_plain_text_whatever_it_holds() {
    Step<?> step = retrieval("notes", 3);
    try (Writ writ = Checks.open(step)) {
      assertThat(find(writ, step, "-ice NOT \"floats (dense: * [' \\"))
          .extracting(Evidence::source)
          .contains("ice.txt");
    }
  }

  @Test
  void a_changed_dataset_is_not_answered_from_the_old_index() throws IOException {
    Step<?> step = retrieval("notes", 1);
    try (Writ writ = Checks.open(step)) {
      find(writ, step, "Ice");
      write("ice.txt", "Ice melts at zero degrees.");

      assertThat(find(writ, step, "Ice"))
          .extracting(Evidence::text)
          .containsExactly("Ice melts at zero degrees.");
    }
  }

  @Test
  void runs_that_search_at_once_get_the_same_passages_with_the_same_ids() throws Exception {
    Step<?> step = retrieval("notes", 3);
    try (Writ writ = Checks.open(step)) {
      List<List<String>> found =
          race(
              4,
              n ->
                  find(writ, step, "water").stream()
                      .map(passage -> passage.id() + " " + passage.text())
                      .toList());

      assertThat(found.get(0)).isNotEmpty();
      assertThat(found).containsOnly(found.get(0));
    }
  }
}
