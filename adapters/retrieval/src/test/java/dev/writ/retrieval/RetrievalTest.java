package dev.writ.retrieval;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.Writ;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.knowledge.DocumentPart;
import dev.writ.knowledge.DocumentReader;
import dev.writ.knowledge.RetrievalReply;
import dev.writ.model.Agent;
import dev.writ.model.Message;
import dev.writ.model.Model;
import dev.writ.model.RequestedCall;
import dev.writ.model.ScriptedModel;
import dev.writ.policy.Dataset;
import dev.writ.policy.Policy;
import dev.writ.run.Run;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolException;
import dev.writ.verify.Evidence;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RetrievalTest extends RunFixture {
  private static Retrieval docs() {
    return Retrieval.of("docs", "docs").language("en");
  }

  private static Flow asking(String with) {
    return using("retrieval:docs", with);
  }

  @Test
  void evidence_names_its_place_its_file_its_dataset_and_its_contract() throws Exception {
    Run run = run(writ(docs().build()), asking("{query: 'When does a parcel leave?'}"));

    JsonObject contract = output(run).get("contract").asObject();
    Evidence found = Evidence.in(output(run)).get(0);
    byte[] file = Files.readAllBytes(folder.resolve("documents/public/shop.md"));
    assertThat(texts(run)).containsExactly(PARCELS);
    assertThat(found.id()).isEqualTo("docs/public/shop.md#35-74");
    assertThat(found.source()).isEqualTo("public/shop.md");
    assertThat(found.about().get("sourceHash").asText())
        .isEqualTo(
            "sha256:"
                + HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(file)));
    assertThat(found.about().get("dataset"))
        .isEqualTo(
            Json.from(
                Map.of(
                    "id",
                    "docs",
                    "version",
                    "1",
                    "hash",
                    Dataset.hashOf(folder.resolve("documents")))));
    assertThat(found.about().get("contract").asText())
        .isEqualTo(contract.with("id", null).digest());
    assertThat(contract.get("index").asText()).isEqualTo("lucene-1/text/en/2000");
    assertReplays(run, docs().build());
  }

  @Test
  void a_manifest_says_what_java_says() throws IOException {
    write("public/long.md", "A refund needs a receipt. ".repeat(10));
    String with = "{query: refunded}";
    Run declared =
        run(
            writ(Knowledge.sections().build()),
            flow(
                """
            retrieval:
              docs: {dataset: docs, language: en, passageLength: 100, topK: 2, scope: [public/], embedding: {model: lexical-hash-1, dimensions: 64}}
            """
                    + step("retrieval:docs", with)));
    Run built =
        run(
            writ(
                docs()
                    .passageLength(100)
                    .topK(2)
                    .scope("public")
                    .ranking(Ranking.hybrid(Embedder.lexical(64)))
                    .build()),
            asking(with));

    assertThat(output(declared)).isEqualTo(output(built));
    assertThat(texts(declared)).hasSize(2).allMatch(text -> text.length() <= 100);
    assertReplays(declared, Knowledge.sections().build());
  }

  @Test
  void a_call_can_narrow_the_contract_and_never_widen_it() {
    Writ all = writ(docs().build());
    Writ narrow = writ(docs().scope("public").topK(2).build());

    assertThat(texts(run(all, asking("{query: refund}")))).containsExactly(REFUNDS, SALARIES);
    assertThat(texts(run(all, asking("{query: refund, topK: 1}")))).containsExactly(REFUNDS);
    assertThat(texts(run(all, asking("{query: refund, scope: [public-not]}"))))
        .containsExactly(SALARIES);
    assertThat(texts(run(narrow, asking("{query: refund}")))).containsExactly(REFUNDS);
    assertFailed(
        run(narrow, asking("{query: refund, scope: [public-not]}")),
        "contract_broken",
        "outside the contract's scope");
    assertFailed(
        run(narrow, asking("{query: refund, scope: [public/../public-not]}")),
        "invalid_input",
        "plain paths");
    assertFailed(run(narrow, asking("{query: refund, topK: 3}")), "invalid_input", "topK");
  }

  @Test
  void the_next_run_sees_a_changed_dataset() throws IOException {
    Writ writ = writ(docs().build());
    Run before = run(writ, asking("{query: parcel}"));
    write("public/shop.md", "\uFEFFParcels leave on Fridays.");
    Files.write(
        folder.resolve("documents/photo.png"),
        new byte[] {(byte) 0x89, 'P', 'N', 'G', 13, 10, 26, 10, 0, 0, 0, 13});

    Run after = run(writ, asking("{query: parcel}"));

    assertThat(texts(after)).containsExactly("Parcels leave on Fridays.");
    assertThat(output(after).get("skipped")).isEqualTo(Json.from(List.of("photo.png")));
    assertThat(output(after).get("contract")).isNotEqualTo(output(before).get("contract"));
  }

  @Test
  void files_that_change_during_a_run_are_not_searched() {
    Tool<JsonValue> edit =
        Tool.once(
            "edit",
            JsonValue.class,
            input -> Files.writeString(folder.resolve("documents/new.md"), "Parcels").toString());

    Run run =
        run(
            writ(docs().build(), edit),
            flow(
                """
        steps:
          - {id: edit, uses: edit}
          - {id: last, needs: [edit], uses: 'retrieval:docs', with: {query: parcel}}
        """));

    assertFailed(run, "dataset_changed", "docs");
  }

  @Test
  void a_missing_dataset_or_a_scope_that_matches_nothing_is_an_error() {
    Writ writ = writ(Retrieval.of("docs", "other").build());

    assertThatThrownBy(() -> run(writ, asking("{query: a}")))
        .hasMessageContaining("no dataset 'other'");
    assertFailed(
        run(writ(docs().scope("pubic").build()), asking("{query: a}")), "not_found", "'pubic'");
  }

  @Test
  void an_agent_searches_with_one_tool_and_sees_no_vector() {
    Model model =
        ScriptedModel.of(
            "main",
            request ->
                request.messages().size() == 1
                    ? Message.assistant(
                        "",
                        List.of(
                            new RequestedCall(
                                "1", "retrieval_docs", "{\"query\": \"parcels\", \"topK\": 1}")))
                    : Message.assistant(
                        request.tools() + " " + request.messages().get(2).text(), List.of()));
    Agent agent =
        Agent.named("clerk")
            .model(model)
            .tools(
                docs()
                    .description("The shop's rules.")
                    .ranking(Ranking.hybrid(Embedder.lexical(64)))
                    .build());

    String seen =
        output(run(writ(agent), using("agent:clerk", "{prompt: When}"))).get("text").asText();

    assertThat(seen)
        .containsOnlyOnce("ToolDescription")
        .contains("The shop's rules.", PARCELS)
        .doesNotContain("vector");
  }

  @Test
  void policy_can_deny_retrieval() {
    Writ writ =
        open(
            Writ.builder()
                .register(docs().build())
                .policy(Policy.parse("{files: {read: [documents]}, deny: ['action:retrieve']}")));

    assertFailed(run(writ, asking("{query: refund}")), "denied", "action:retrieve");
  }

  @Test
  void a_step_that_names_an_unknown_embedding_tool_or_model_does_not_plan() {
    Writ writ = writ(Knowledge.sections().build());
    Flow retrieval =
        flow(
            "retrieval: {a: {dataset: docs, embedding: {tool: gone, model: m, dimensions: 3}}}\n"
                + step("retrieval:a", "{query: a}"));
    Flow reasoning =
        flow(
            "reasoning: {a: {model: absent}}\n"
                + step("reasoning:a", "{question: a, evidence: []}"));

    assertThatThrownBy(() -> writ.plan(retrieval)).hasMessageContaining("gone");
    assertThatThrownBy(() -> writ.plan(reasoning)).hasMessageContaining("model:absent");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      retrieval: {a: {dataset: docs, ranking: vector}}                                   | needs an 'embedding'
      retrieval: {a: {dataset: docs, language: klingon}}                                 | language
      retrieval: {a: {dataset: docs, embedding: {model: big, dimensions: 3}}}            | needs the 'tool'
      retrieval: {a: {dataset: docs, retriever: nobody, index: i}}                       | no retriever named 'nobody'
      retrieval: {a: {dataset: docs, retriever: own}}                                    | needs an 'index'
      retrieval: {a: {dataset: docs, retriever: own, index: i, language: en}}            | takes no 'language'
      retrieval: {a: {dataset: docs, scope: [/etc]}}                                     | plain paths
      reasoning: {a: {model: main, language: en}}                                        | Found [language, model]
      reasoning: {a: {instructions: Be brief}}                                           | Give a 'model'
      memories: {a: {ranking: text, embedding: {model: lexical-hash-1, dimensions: 8}}}  | takes no 'embedding'
      """)
  void a_setting_that_cannot_be_honoured_is_refused_when_planning(String section, String message) {
    Writ writ =
        writ(
            Knowledge.sections()
                .retriever("own", (request, call) -> RetrievalReply.of("", "", List.of()))
                .build());

    assertThatThrownBy(() -> writ.plan(flow(section + "\n" + step("value", "1"))))
        .isInstanceOf(WritException.class)
        .hasMessageContaining(message);
  }

  @Test
  void evidence_from_a_document_names_its_page_and_an_unreadable_one_is_skipped()
      throws IOException {
    write("terms.book", "Vouchers last a year.|Deposits come back in May.");
    write("locked.book", "");
    DocumentReader books =
        (name, bytes) -> {
          if (name.equals("locked.book")) {
            throw ToolException.notApplied("It has a password.");
          }
          String[] pages = new String(bytes, StandardCharsets.UTF_8).split("\\|");
          return Optional.of(name)
              .filter(path -> path.endsWith(".book"))
              .map(
                  unused ->
                      IntStream.range(0, pages.length)
                          .mapToObj(
                              i -> new DocumentPart(pages[i], Json.object().with("page", i + 1)))
                          .toList());
        };

    Run run = run(writ(docs().documents(books).build()), asking("{query: deposits}"));

    assertThat(Evidence.in(output(run)))
        .singleElement()
        .satisfies(
            found -> {
              assertThat(found.text()).isEqualTo("Deposits come back in May.");
              assertThat(found.id()).isEqualTo("docs/terms.book#23-49");
              assertThat(found.about().get("page").asLong()).isEqualTo(2);
            });
    assertThat(output(run).get("skipped")).isEqualTo(Json.from(List.of("locked.book")));
  }
}
