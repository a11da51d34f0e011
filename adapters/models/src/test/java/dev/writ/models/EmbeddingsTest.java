package dev.writ.models;

import static dev.writ.models.Trees.tree;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Budget;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.models.Stub.Answer;
import dev.writ.policy.Grant;
import dev.writ.policy.Policy;
import dev.writ.run.Run;
import dev.writ.run.Wait;
import dev.writ.tool.Component;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class EmbeddingsTest extends RunFixture {
  private static final List<String> TEXTS = List.of("one", "two");

  private Component tool(String more) {
    return Models.embeddings(
        "embed",
        Trees.object("{" + more + "}")
            .with("model", "m")
            .with("baseUrl", stub.url())
            .with("apiKey", KEY));
  }

  private Run embed(String settings, List<String> texts, long tokens) {
    open(tool(settings));
    Flow flow =
        Flow.builder("index")
            .policy(
                Policy.builder()
                    .grant(Grant.HOSTS, "127.0.0.1")
                    .grant(Grant.PRIVATE_NETWORK)
                    .build())
            .budget(Budget.unlimited().limit(Budget.TOKENS, tokens))
            .step("embed", "embed", step -> step.with("texts", texts))
            .output("vectors", "${{ steps.embed.output.vectors }}")
            .build();
    return writ.start(flow, nextId(), Map.of()).await();
  }

  @Test
  void vectors_are_placed_by_index_in_either_encoding_and_their_tokens_are_charged() {
    stub.answer(
        Answer.json(
            """
            {'data': [{'index': 1, 'embedding': 'AACAPwAAIMA='}, {'index': 0, 'embedding': [0.5, 1e-3]}],
             'usage': {'prompt_tokens': 2}}"""));

    Run run = replayed(embed("'dimensions': 2", TEXTS, 100));

    assertThat(run.outputs().get("vectors")).hasToString("[[0.5,0.001],[1,-2.5]]");
    assertThat(List.of(spent(run, Budget.TOKENS), spent(run, Budget.INPUT_TOKENS)))
        .containsOnly(2L);
    assertThat(stub.last().target()).isEqualTo("/embeddings");
    assertThat(stub.last().json())
        .isEqualTo(
            tree(
                "{'model': 'm', 'input': ['one', 'two'], 'dimensions': 2, 'encoding_format': 'base64'}"));
  }

  @Test
  void a_manifest_can_declare_the_tool() {
    stub.answer(Answer.json("{'data': [{'index': 0, 'embedding': [1]}]}"));
    open(Models.providers());
    Flow flow =
        Flow.parse(
            """
          writ: 1
          name: index
          policy: {hosts: [127.0.0.1], privateNetwork: true}
          embeddings: {small: {model: m, baseUrl: "%s", apiKey: %s}}
          steps: [{id: a, uses: "embeddings:small", with: {texts: [one]}}]
          outputs: {vectors: "${{ steps.a.output.vectors }}"}
          """
                .formatted(stub.url(), Json.from(KEY)));

    assertThat(writ.start(flow, nextId(), Map.of()).await().outputs().get("vectors"))
        .hasToString("[[1]]");
  }

  @Test
  void missing_usage_is_an_estimate_and_a_small_budget_sends_nothing() {
    stub.answer(Answer.json("{'data': [{'index': 0, 'embedding': [1]}]}"));

    assertThat(embed("", TEXTS, 3).waits())
        .extracting(Wait::kind)
        .containsExactly(Wait.Kind.BUDGET);
    assertThat(stub.requests).isEmpty();
    assertThat(embed("", List.of("one"), 100).estimated()).contains(Budget.TOKENS);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'index': 0, 'embedding': [1, 2]}",
        "{'index': 2, 'embedding': [1, 2]}",
        "{'index': 1, 'embedding': [1]}",
        "{'index': 1, 'embedding': [1, null]}",
        "{'index': 1, 'embedding': 'AADAfwAAwH8='}",
        "{'index': 1, 'embedding': '!'}"
      })
  void a_missing_short_or_broken_vector_fails_the_call(String second) {
    stub.answer(Answer.json("{'data': [{'index': 0, 'embedding': [1, 2]}, " + second + "]}"));

    assertThat(failure(embed("", TEXTS, 100))).isEqualTo(ErrorCode.PROVIDER_FAILED);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'stream': true",
        "'dimensions': 0",
        "'provider': 'gemini'",
        "'apiVersion': 'V'",
        "'retryOn503': 1"
      })
  void a_setting_that_does_not_apply_is_refused_by_name(String setting) {
    assertThatThrownBy(() -> tool(setting))
        .isInstanceOf(WritException.class)
        .hasMessageContaining(setting.split(":")[0]);
  }

  static List<Path> recordings() throws IOException {
    return RecordedTrafficTest.files("openai-embeddings"::equals);
  }

  @ParameterizedTest
  @MethodSource("recordings")
  @EnabledIfSystemProperty(named = "writ.corpus", matches = ".+")
  void a_recording_gives_its_vectors_and_usage(Path file) throws IOException {
    for (Recording exchange : Recording.read(file)) {
      JsonNode reply = exchange.documents().get(0);
      stub.answer(exchange.answer());

      Run run =
          embed(
              "'provider': 'azure-openai', 'apiVersion': 'V'",
              TEXTS.subList(0, Math.max(1, reply.path("data").size())),
              100);

      assertThat(stub.last().target()).isEqualTo("/openai/deployments/m/embeddings?api-version=V");
      if (reply.has("error")) {
        assertThat(run.failure().orElseThrow().message())
            .contains(reply.at("/error/message").asText());
        continue;
      }
      assertThat(
              run.outputs().get("vectors").asList().stream()
                  .map(
                      vector ->
                          vector.asList().stream()
                              .map(number -> number.asNumber().floatValue())
                              .toList()))
          .isEqualTo(reply.findValues("embedding").stream().map(EmbeddingsTest::floats).toList());
      assertThat(spent(run, Budget.TOKENS)).isEqualTo(reply.at("/usage/total_tokens").asLong());
    }
  }

  private static List<Float> floats(JsonNode embedding) {
    if (embedding.isArray()) {
      return embedding.valueStream().map(JsonNode::floatValue).toList();
    }
    ByteBuffer bytes =
        ByteBuffer.wrap(Base64.getDecoder().decode(embedding.asText()))
            .order(ByteOrder.LITTLE_ENDIAN);
    return Stream.generate(bytes::getFloat).limit(bytes.remaining() / Float.BYTES).toList();
  }
}
