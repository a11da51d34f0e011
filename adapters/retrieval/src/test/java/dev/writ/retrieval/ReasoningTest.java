package dev.writ.retrieval;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.knowledge.Reasoner;
import dev.writ.model.Agent;
import dev.writ.model.Message;
import dev.writ.model.Model;
import dev.writ.model.ModelClient;
import dev.writ.model.ModelReply;
import dev.writ.model.ModelRequest;
import dev.writ.model.ScriptedModel;
import dev.writ.models.Models;
import dev.writ.run.Effect;
import dev.writ.run.Run;
import dev.writ.run.RunMode;
import dev.writ.tool.Component;
import dev.writ.tool.ToolCall;
import dev.writ.verify.Claim;
import dev.writ.verify.Evidence;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReasoningTest extends RunFixture {
  private static final String ID = "docs/public/shop.md#0-33";
  private static final String QUESTION = "Within how many days is a refund paid?";

  private final Component knowledge = Knowledge.sections().build();

  private static Flow answering(String question, String sections) {
    return flow(
        sections
            + """

        retrieval: {docs: {dataset: docs, language: en}}
        steps:
          - {id: find, uses: 'retrieval:docs', with: {query: "%s"}}
          - {id: last, needs: [find], uses: 'reasoning:answer', with: {question: "%s", evidence: "${{ steps.find.output.evidence }}"}}
        """
                .formatted(question, question));
  }

  private static String reply(String evidence, String quote) {
    return Json.from(
            Map.of(
                "claims",
                List.of(
                    Map.of(
                        "id",
                        "a",
                        "statement",
                        "It takes ten days.",
                        "confidence",
                        1,
                        "supportedBy",
                        List.of(),
                        "citations",
                        List.of(Map.of("evidence", evidence, "quote", quote))))))
        .toString();
  }

  private Run askModel(String question, Model model) {
    return run(writ(knowledge, Reasoning.withModel("answer", model)), answering(question, ""));
  }

  @Test
  void the_extractive_reasoner_quotes_the_best_sentence_of_a_passage() throws IOException {
    write("public/shop.md", "We sell tea. Refunds are paid\nwithin ten days. Refunds are rare.");

    Run run = run(writ(knowledge), answering(QUESTION, "reasoning: {answer: {language: en}}"));

    Evidence source = Evidence.in(run.steps().get(0).output().orElseThrow()).get(0);
    assertThat(output(run).get("answer").asText()).isEqualTo(REFUNDS + " [1]");
    assertThat(Claim.in(output(run)))
        .containsExactly(
            Claim.of("c1", REFUNDS, new BigDecimal("0.666"))
                .citing(source, "Refunds are paid\nwithin ten days."));
    assertThat(output(run).get("sources").asList())
        .containsExactly(source.toJson().with("text", null));
    assertReplays(run, Knowledge.sections().build());
  }

  @Test
  void it_claims_nothing_from_a_passing_resemblance() {
    Run run =
        run(
            writ(knowledge, Reasoning.extractive("answer", "en")),
            answering("Who painted the old warehouse doors green?", ""));

    assertThat(Evidence.in(run.steps().get(0).output().orElseThrow())).isNotEmpty();
    assertThat(output(run).get("claims").asList()).isEmpty();
  }

  @Test
  void a_manifests_model_gets_the_evidence_and_its_claims_are_kept() throws IOException {
    String sections =
        """
        models: {main: {provider: scripted, replies: [%s]}}
        reasoning: {answer: {model: main, instructions: Be brief., maxOutputTokens: 500}}
        """
            .formatted(Json.from(reply(ID, "within ten days")));

    Run run = run(writ(knowledge, Models.providers()), answering(QUESTION, sections));

    ModelRequest asked = ModelRequest.fromJson(run.effects().get(1).input());
    assertThat(output(run).get("answer").asText()).isEqualTo("It takes ten days. [1]");
    assertThat(asked.messages().get(0).text()).contains(QUESTION, ID, REFUNDS);
    assertThat(asked.instructions()).endsWith("Be brief.");
    assertThat(asked.maxOutputTokens()).isEqualTo(500);
    assertReplays(run, Knowledge.sections().build(), Models.providers());
  }

  @Test
  void a_model_that_invents_a_quote_or_a_source_fails_verification() {
    assertFailed(
        askModel(QUESTION, ScriptedModel.of("main", List.of(reply(ID, "within two days")))),
        "verification_failed",
        "quote");
    assertFailed(
        askModel(QUESTION, ScriptedModel.of("main", List.of(reply("docs/law.md#0-9", "ten days")))),
        "verification_failed",
        "docs/law.md");
  }

  @Test
  void a_reasoner_does_not_vouch_for_evidence_that_a_model_made_up() {
    String invented =
        Json.from(
                Map.of(
                    "passages", List.of(Evidence.of("x", "law.md", "Refunds are paid in gold."))))
            .toString();
    Agent agent =
        Agent.named("poet")
            .model(ScriptedModel.of("main", List.of(invented)))
            .returns(Json.parse("{\"type\": \"object\"}"));

    Run run =
        run(
            writ(agent, Reasoning.extractive("answer", "en")),
            flow(
                """
        steps:
          - {id: find, uses: 'agent:poet', with: {prompt: Invent}}
          - {id: last, needs: [find], uses: 'reasoning:answer', with: {question: refunds, evidence: "${{ steps.find.output.passages }}"}}
        """));

    assertFailed(run, "verification_failed", "x");
  }

  @Test
  void a_reply_that_is_cut_off_or_no_claims_fails_and_no_evidence_asks_no_model() {
    Model cut =
        Model.of(
            "main",
            new ModelClient() {
              @Override
              public String model() {
                return "cut";
              }

              @Override
              public ModelReply complete(ModelRequest request, ToolCall call) {
                return ModelReply.of(Message.assistant("{\"claims\": []}", List.of()))
                    .stop(ModelReply.Stop.TRUNCATED, "length");
              }
            });

    assertFailed(askModel(QUESTION, cut), "model_truncated", "maxOutputTokens");
    assertFailed(
        askModel(QUESTION, ScriptedModel.of("main", List.of("Ten days."))),
        "invalid_output",
        "not a list of claims");
    assertThat(output(askModel("zebra", cut)).get("answer").asText()).isEmpty();
  }

  @Test
  void a_hosts_reasoner_is_verified_like_any_other() {
    Reasoner careless =
        (request, context) ->
            List.of(
                Claim.of("a", "Soon.", BigDecimal.ONE)
                    .citing(request.evidence().get(0), request.question()));
    Writ writ = writ(Knowledge.sections().reasoner("own", careless).build());
    String section = "reasoning: {answer: {reasoner: own}}";

    assertThat(output(run(writ, answering("ten days", section))).get("answer").asText())
        .isEqualTo("Soon. [1]");
    assertFailed(run(writ, answering("nine days", section)), "verification_failed", "quote");
  }

  @Test
  void a_manifests_agent_cites_what_it_retrieved_and_cannot_cite_more() {
    Function<String, Flow> citing =
        quote ->
            flow(
                """
        models: {main: {provider: scripted, replies: [%s, %s]}}
        retrieval: {docs: {dataset: docs, language: en}}
        agents: {clerk: {model: main, tools: ['retrieval:docs'], output: {type: object}}}
        verification: {sendBack: 0}
        """
                        .formatted(
                            Json.from(calling("retrieval_docs", Map.of("query", "refund"))),
                            Json.from(reply(ID, quote)))
                    + step("agent:clerk", "{prompt: When}"));
    Writ writ = writ(knowledge, Models.providers());

    assertThat(Claim.in(output(run(writ, citing.apply("ten days"))))).hasSize(1);
    assertFailed(run(writ, citing.apply("two days")), "verification_failed", "quote");
  }

  @ParameterizedTest
  @ValueSource(strings = {"{}", "{model: main}"})
  void a_dry_run_goes_through(String reasoner) {
    Writ writ = writ(knowledge, ScriptedModel.of("main", List.of("unused")));

    Run run =
        writ.start(
                request(answering(QUESTION, "reasoning: {answer: " + reasoner + "}"))
                    .mode(RunMode.DRY_RUN))
            .await();

    assertThat(output(run).members()).containsKey("claims");
    assertThat(run.simulatedOutputs()).containsExactly("it");
    assertThat(run.effects())
        .filteredOn(effect -> !effect.tool().startsWith("writ."))
        .isNotEmpty()
        .allMatch(Effect::simulated);
  }
}
