package dev.writ.retrieval;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.run.Run;
import dev.writ.spi.Store;
import dev.writ.verify.Evidence;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.lucene.util.IOUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * XQuAD, by Artetxe, Ruder and Yogatama (CC BY-SA 4.0), through a manifest, a dataset and the gate.
 */
@EnabledIfSystemProperty(named = "writ.corpus", matches = ".+")
class XquadTest extends RunFixture {
  private static final List<String> LANGUAGES = List.of("en", "de", "zh");
  private static final int QUESTIONS_IN_A_RUN = 170;

  private record Question(String text, String source) {}

  @Test
  void
      the_right_paragraph_is_in_the_top_five_for_97_percent_and_within_two_points_with_no_language()
          throws IOException {
    List<Double> named = measure("`text`", language -> "language: " + language);
    List<Double> unnamed = measure("`text`, with no `language`", language -> "ranking: text");

    assertThat(named).allMatch(percent -> percent >= 97);
    assertThat(unnamed)
        .zipSatisfy(named, (without, with) -> assertThat(without).isGreaterThan(with - 2));
  }

  /** These take a minute, and guard no promise but the table. */
  @EnabledIfSystemProperty(named = "writ.allRankings", matches = "true")
  @ParameterizedTest
  @ValueSource(strings = {"vector", "hybrid"})
  void the_manual_has_the_lexical_hashs_figures(String ranking) throws IOException {
    measure(
        "`" + ranking + "`, with the lexical hash",
        language ->
            "language: %s, ranking: %s, embedding: {model: lexical-hash-1, dimensions: 512}"
                .formatted(language, ranking));
  }

  @Tag("interop")
  @EnabledIfSystemProperty(named = "writ.allRankings", matches = "true")
  @ParameterizedTest
  @ValueSource(strings = {"vector", "hybrid"})
  void the_manual_has_minilms_figures(String ranking) throws IOException {
    measure(
        "`" + ranking + "`, with MiniLM",
        language ->
            "language: %s, ranking: %s, embedding: %s"
                .formatted(language, ranking, MiniLm.SETTINGS));
  }

  /** Also checks the figures against their row in the manual. */
  private List<Double> measure(String label, UnaryOperator<String> settings) throws IOException {
    List<Double> percents = new ArrayList<>();
    StringBuilder row = new StringBuilder("| " + label + " |");
    for (String language : LANGUAGES) {
      List<Question> questions = unpack(language);
      int found = found(questions, settings.apply(language));
      percents.add(100.0 * found / questions.size());
      row.append(
          String.format(Locale.ROOT, " %.1f%% (%d) |", 100.0 * found / questions.size(), found));
    }
    assertThat(Files.readAllLines(Path.of("../../docs/retrieval.md")))
        .filteredOn(line -> line.contains("% ("))
        .contains(row.toString());
    return percents;
  }

  /** Writes each paragraph to a file of its own, whose name says nothing about it. */
  private List<Question> unpack(String language) throws IOException {
    IOUtils.rm(folder.resolve("documents"));
    JsonValue corpus =
        Json.parse(
            Files.readString(
                Path.of(
                    System.getProperty("writ.corpus"), "xquad", "xquad." + language + ".json")));
    List<JsonValue> paragraphs =
        Settings.items(corpus, "data").stream()
            .flatMap(article -> Settings.items(article, "paragraphs").stream())
            .toList();
    List<Question> questions = new ArrayList<>();
    for (int i = 0; i < paragraphs.size(); i++) {
      String source = "%03d.txt".formatted(i);
      write(source, paragraphs.get(i).asObject().get("context").asText());
      Settings.items(paragraphs.get(i), "qas")
          .forEach(
              qa -> questions.add(new Question(qa.asObject().get("question").asText(), source)));
    }
    assertThat(paragraphs).hasSize(240);
    assertThat(questions).hasSize(1190);
    return questions;
  }

  private int found(List<Question> questions, String settings) {
    Flow flow =
        flow(
            """
        inputs: {questions: {type: array, items: {type: string}}}
        retrieval: {docs: {dataset: docs, topK: 5, %s}}
        steps:
          - id: last
            foreach: {items: "${{ inputs.questions }}", maxItems: %s}
            uses: retrieval:docs
            with: {query: "${{ item }}"}
        """
                .formatted(settings, QUESTIONS_IN_A_RUN));
    int found = 0;
    try (Writ writ =
        Writ.builder()
            .store(Store.inMemory())
            .register(MiniLm.embedder(), Knowledge.sections().build())
            .build()) {
      for (int first = 0; first < questions.size(); first += QUESTIONS_IN_A_RUN) {
        List<Question> asked = questions.subList(first, first + QUESTIONS_IN_A_RUN);
        Run run =
            writ.start(
                    request(flow)
                        .inputs(Map.of("questions", asked.stream().map(Question::text).toList())))
                .await();
        assertThat(run.failure()).isEmpty();
        List<JsonValue> answers = run.outputs().get("it").asList();
        for (int i = 0; i < asked.size(); i++) {
          found +=
              Evidence.in(answers.get(i)).stream()
                      .map(Evidence::source)
                      .anyMatch(asked.get(i).source()::equals)
                  ? 1
                  : 0;
        }
      }
    }
    return found;
  }
}
