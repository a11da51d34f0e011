package dev.writ.samples.answers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.model.Message;
import dev.writ.model.Model;
import dev.writ.model.ScriptedModel;
import dev.writ.policy.Dataset;
import dev.writ.retrieval.Knowledge;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.spi.Store;
import dev.writ.tool.Component;
import dev.writ.verify.Claim;
import dev.writ.verify.Evidence;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AnswersTest {
  private static final Path MANIFEST = Path.of("answers.yaml");
  private static final Map<String, String> QUESTION =
      Map.of("question", "What does a late return cost?");

  @TempDir Path folder;

  @Test
  void it_answers_with_citations_and_says_when_it_cannot() {
    List<String> lines = new ArrayList<>();

    Demo.ask(Demo.QUESTIONS, folder, lines::add);

    assertThat(String.join("\n", lines))
        .isEqualTo(
            """
        What does a late return cost?
          A late return costs 2 euros a day for each tool, up to the price of the tool. [1]
          [1] handbook/borrowing/loans.md#303-501
          Replay: acceptable
        Can I wear gloves at the lathe?
          Gloves are forbidden at the lathe and the pillar drill, because they can be caught. [1]
          [1] handbook/workshop/safety.md#145-356
          Replay: acceptable
        Is there parking for bicycles?
          The handbook does not say.
          Replay: acceptable""");
  }

  @Test
  void the_report_leads_back_through_claim_evidence_and_contract_to_the_file() throws IOException {
    try (Writ writ = host()) {
      Run run = writ.start(Flow.read(MANIFEST), RunId.of("r"), QUESTION).await();
      JsonObject report;
      try (InputStream bytes = writ.artifact(run.outputs().get("report").asText())) {
        report = Json.parse(new String(bytes.readAllBytes(), StandardCharsets.UTF_8)).asObject();
      }

      Claim.Citation citation = Claim.in(report).get(0).citations().get(0);
      JsonObject source = report.get("sources").asList().get(0).asObject();
      JsonObject contract =
          run.steps().get(0).output().orElseThrow().asObject().get("contract").asObject();
      int[] span =
          Stream.of(citation.evidence().split("#")[1].split("-"))
              .mapToInt(Integer::parseInt)
              .toArray();
      String passage =
          Files.readString(Path.of("documents", source.get("source").asText()))
              .substring(span[0], span[1]);
      assertThat(source.get("id").asText()).isEqualTo(citation.evidence());
      assertThat(source.get("about").asObject().get("contract")).isEqualTo(contract.get("id"));
      assertThat(contract.get("dataset").asObject().get("hash").asText())
          .isEqualTo(Dataset.hashOf(Path.of("documents")));
      assertThat(passage).contains(citation.quote());
      assertThat(citation.hash()).contains(Evidence.hashOf(passage));
      assertThat(run.certifiable()).isTrue();
    }
  }

  @Test
  void a_fabricated_quote_fails_verification_where_the_true_one_passes() throws IOException {
    assertThat(withAModelThatQuotes("costs 2 euros a day").status()).isEqualTo(RunStatus.SUCCEEDED);

    Run run = withAModelThatQuotes("costs 3 euros a day");

    assertThat(run.failure().orElseThrow().toString())
        .startsWith("verification_failed")
        .contains("quote");
    assertThat(run.artifacts()).isEmpty();
  }

  private static Writ host(Component... more) {
    return Writ.builder()
        .store(Store.inMemory())
        .register(Knowledge.sections().build())
        .register(more)
        .build();
  }

  private static Run withAModelThatQuotes(String quote) throws IOException {
    Model model =
        ScriptedModel.of(
            "main",
            request -> {
              JsonObject first =
                  Json.parse(request.messages().get(0).text())
                      .asObject()
                      .get("evidence")
                      .asList()
                      .get(0)
                      .asObject();
              return Message.assistant(
                  """
          {"claims": [{"id": "fee", "statement": "It %s.", "confidence": 0.9, "citations": [{"evidence": %s, "quote": "%s"}]}]}
          """
                      .formatted(quote, first.get("id"), quote),
                  List.of());
            });
    Flow flow =
        Flow.parse(
            Files.readString(MANIFEST).replace("answer: {language: en}", "answer: {model: main}"));
    try (Writ writ = host(model)) {
      return writ.start(RunRequest.of(flow, RunId.of("r")).inputs(QUESTION).workspace(Path.of(".")))
          .await();
    }
  }
}
