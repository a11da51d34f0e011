package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.core.envelope.EnvelopeFile;
import dev.writ.core.journal.Draft;
import dev.writ.core.plan.Compiler;
import dev.writ.core.state.History;
import dev.writ.flow.Flow;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.model.Usage;
import dev.writ.policy.Grant;
import dev.writ.policy.Policy;
import dev.writ.replay.Difference;
import dev.writ.replay.Envelope;
import dev.writ.replay.Replay;
import dev.writ.replay.Verdict;
import dev.writ.run.Event;
import dev.writ.run.Run;
import dev.writ.run.RunMode;
import dev.writ.spi.Store;
import dev.writ.tool.Step;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CompareTest extends CompareFixture {
  private static final String ASK = "steps: [{id: ask, uses: ask}]";

  @Test
  void only_strict_minds_another_setup_and_bounded_still_minds_the_results() {
    Function<String, Run> second =
        answer -> fresh(flow("concurrency: 2\n" + ASK), asking(answer).actions("look"));
    Run strict = fresh(flow(ASK), asking("Fine"));
    Run bounded = fresh(tolerating("strictness: bounded", ASK), asking("Fine"));

    assertDiffers(
        compare(strict, second.apply("Fine")), "manifest.concurrency", "tools.ask.actions");
    assertTolerated(
        compare(bounded, second.apply("Fine")), "another setup", "manifest.concurrency");
    assertDiffers(compare(bounded, second.apply("Good")), "\"Good\"");
  }

  @Test
  void the_ceiling_and_the_datasets_are_part_of_the_setup() throws IOException {
    Flow flow =
        flow(
            "policy: {files: {read: [docs]}}\ndatasets: {docs: {path: docs, version: '1', state: experimental}}\n"
                + ASK);
    Path note =
        Files.writeString(Files.createDirectory(folder.resolve("docs")).resolve("note"), "One");
    RunRequest request = RunRequest.of(flow, ID).workspace(folder);
    Run first = fresh(request, asking(1));
    Files.writeString(note, "Two");
    Policy ceiling = Policy.builder().grant(Grant.FILES_READ, "docs").build();

    assertDiffers(
        compare(
            first,
            open(builder -> builder.register(asking(1)).policy(ceiling)).start(request).await()),
        "datasets.docs",
        "at ceiling");
  }

  @Test
  void observational_lists_differences_and_certifies_nothing() {
    Flow flow = tolerating("strictness: observational", ASK);
    Replay different = compare(flow, "Fine", "Good");

    assertThat(different.verdict()).isEqualTo(Verdict.NON_CERTIFIABLE);
    assertThat(different.differences())
        .extracting(Difference::path)
        .containsExactly("calls['ask#1'].output");
    assertThat(compare(flow, "Fine", "Fine").verdict()).isEqualTo(Verdict.NON_CERTIFIABLE);
  }

  @Test
  void a_caveat_of_either_run_is_not_certifiable() {
    Flow flow = flow("steps: [{id: a, uses: value, with: 1}]");
    Run dry = fresh(RunRequest.of(flow, ID).mode(RunMode.DRY_RUN));

    assertThat(List.of(compare(dry, fresh(flow)), compare(fresh(flow), dry)))
        .allSatisfy(
            found -> {
              assertThat(found.verdict()).isEqualTo(Verdict.NON_CERTIFIABLE);
              assertThat(found.warnings()).singleElement().asString().contains("dry-run");
            });
  }

  @Test
  void only_the_first_runs_tolerances_count_and_a_replay_has_none() {
    String body = "steps: [{id: work, uses: work}]";
    Run lenient =
        fresh(
            tolerating(INVARIANT + ", strictness: bounded", body),
            work((input, context) -> "Good"));
    Run exact = fresh(tolerating("strictness: bounded", body), work((input, context) -> "Fine"));

    assertTolerated(compare(lenient, exact), "allows");
    assertDiffers(compare(exact, lenient), "step work, at output");
    assertDiffers(
        envelope(lenient).replay(work((input, context) -> "Fine")), "step work, at output");
  }

  @ParameterizedTest
  @ValueSource(strings = {EXACT, INVARIANT})
  void ids_keys_and_times_are_no_differences_wherever_they_end_up(String replay) {
    Tool<String> book =
        Tool.keyed("book", String.class, (text, call) -> "receipt_" + call.idempotencyKey());
    Function<String, Step<?>> code =
        word ->
            work(
                (input, context) ->
                    List.of(
                        "Both mention run-1",
                        context.call(
                            book,
                            "%s %s at %s, ref %s"
                                .formatted(word, context.run(), context.now(), context.uuid()))),
                book);
    Flow flow =
        tolerating(
            replay, "steps: [{id: work, uses: work}]\noutputs: {all: '${{ steps.work.output }}'}");
    Run first = fresh(flow, code.apply("Book"));

    assertSame(compare(first, fresh(flow, code.apply("Book"))));
    assertDiffers(compare(first, fresh(flow, code.apply("Cancel"))), "Cancel");
  }

  @Test
  void a_time_or_key_that_the_run_did_not_make_is_a_difference() {
    assertDiffers(compare(flow(ASK), "2031-01-01T09:00:00Z", "2032-01-01T09:00:00Z"), "2032");
    assertDiffers(compare(flow(ASK), "a".repeat(32), "b".repeat(32)), "bbbb");
  }

  @Test
  void a_providers_ids_and_usage_are_no_differences_and_its_words_are() {
    Flow flow = flow("steps: [{id: a, uses: 'agent:clerk', with: {prompt: Go}}]");
    BiFunction<String, String, Run> run =
        (id, text) ->
            fresh(
                flow,
                new Script(
                        Script.then(
                            Script.calls(Script.pay(id, "ana", 5)),
                            reply -> reply.usage(Usage.of(id.length(), 1))),
                        Script.says(text))
                    .agent(new Ledger().tool()));

    assertSame(compare(run.apply("a", "Paid"), run.apply("call_b", "Paid")));
    assertDiffers(
        compare(run.apply("a", "Paid"), run.apply("a", "Done")),
        "calls['model:main#2'].output.message.text");
  }

  /**
   * Runs two steps at once, of which the named one ends first. The other then ends too, unless it
   * is stopped.
   */
  private Run racing(String winner, String failing) {
    CountDownLatch ended = new CountDownLatch(1);
    Tool<String> race =
        Tool.read(
            "race",
            String.class,
            name -> {
              if (!name.equals(winner)) {
                ended.await();
              }
              if (name.equals(failing)) {
                throw ToolException.failed("Lost");
              }
              return name;
            });
    String last = winner.equals(failing) ? winner : "after-" + winner;
    Writ writ =
        open(
            builder ->
                builder
                    .store(Store.inMemory())
                    .register(race)
                    .listener(
                        event -> {
                          if (event.step().equals(Optional.of(last))
                              && event.type().matches("step.(succeeded|failed)")) {
                            ended.countDown();
                          }
                        }));
    return run(
        writ,
        flow(
            """
        concurrency: 2
        steps:
          - {id: a, uses: race, with: a}
          - {id: b, uses: race, with: b}
          - {id: after-a, needs: [a], uses: value, with: 1}
          - {id: after-b, needs: [b], uses: value, with: 2}
        """));
  }

  @Test
  void the_finishing_order_of_parallel_steps_is_no_difference() {
    Run first = racing("a", "");
    Run second = racing("b", "");

    assertThat(first.steps().get(2).id()).isNotEqualTo(second.steps().get(2).id());
    assertSame(compare(first, second));
    assertTolerated(compare(racing("a", "b"), racing("b", "b")), "stopped", "not compared");
  }

  /** The run as another machine would have recorded it. */
  private Envelope elsewhere(Run run, String part, String value) {
    History history = new History(run.tenant(), run.id(), Compiler::restore);
    for (Event event : run.events()) {
      JsonObject data = event.data();
      history.append(
          new Draft(
              event.type(),
              event.step().orElse(""),
              data.with(
                  "environment",
                  data.find("environment")
                      .map(parts -> parts.asObject().with(part, value))
                      .orElse(null))),
          event.time());
    }
    EnvelopeFile.write(history.links(), folder.resolve("elsewhere.writ"), null);
    return Envelope.read(folder.resolve("elsewhere.writ"));
  }

  @ParameterizedTest
  @CsvSource({"java, 99.0.1+7, os", "os, Plan 9, arch", "arch, vax, java"})
  void the_environment_counts_only_as_far_as_it_is_pinned(String part, String value, String other) {
    Run loose = fresh(tolerating("environment: [" + other + "]", ASK), asking(1));
    Run pinned =
        fresh(tolerating("strictness: bounded, environment: [" + part + "]", ASK), asking(1));

    assertSame(elsewhere(loose, part, value).compare(loose));
    assertSame(elsewhere(loose, part, value).replay(asking(1)));
    assertSame(envelope(pinned).replay(asking(1)));
    assertDiffers(elsewhere(pinned, part, value).compare(pinned), "environment." + part);
    assertDiffers(
        elsewhere(pinned, part, value).replay(flow(ASK), asking(1)), "environment." + part);
  }

  @Test
  void an_update_of_java_a_tools_version_and_an_errors_wording_are_no_differences() {
    Flow flow = tolerating("environment: [java]", ASK);
    Function<String, Tool<?>> failing =
        version ->
            Tool.read(
                    "ask",
                    JsonValue.class,
                    question -> {
                      throw ToolException.failed("Version " + version + " says no");
                    })
                .version(version);

    assertSame(
        elsewhere(fresh(flow, failing.apply("1")), "java", Runtime.version().feature() + ".0.99+1")
            .compare(fresh(flow, failing.apply("2"))));
  }

  @Test
  void differences_are_bounded_and_counted() {
    Flow flow =
        tolerating(EXACT, "steps: [{id: a, uses: ask, loop: {while: index < 120, max: 120}}]");
    Replay found = compare(flow, 1, 2);

    assertThat(found.differences()).hasSize(100);
    assertThat(found.warnings())
        .containsExactly("Only the first 100 of 121 differences are listed.");
  }
}
