package dev.writ.retrieval;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.writ.Writ;
import dev.writ.duckdb.DuckDbStore;
import dev.writ.flow.Budget;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.models.Models;
import dev.writ.policy.Policy;
import dev.writ.run.Effect;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunMode;
import dev.writ.run.RunStatus;
import dev.writ.run.Tenant;
import dev.writ.tool.Component;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class EmbeddingTest extends RunFixture {
  private static final Flow MONEY = using("retrieval:docs", "{query: money back, topK: 1}");

  private final List<String> sent = new CopyOnWriteArrayList<>();
  private final Embedder meaning =
      Embedder.of("embed", "meaning", 2, texts -> texts.stream().map(this::embed).toList());

  /** It knows one thing that spelling does not show. */
  private float[] embed(String text) {
    sent.add(text);
    return text.contains("Refunds") || text.contains("money")
        ? new float[] {1, 0.1f}
        : new float[] {0.1f, 1};
  }

  private Retrieval docs(Embedder embedder) {
    return Retrieval.of("docs", "docs").ranking(Ranking.vector(embedder));
  }

  @Test
  void every_text_is_embedded_through_the_gate_once_and_replay_embeds_nothing() throws IOException {
    write(
        "many.md",
        IntStream.range(0, 150)
            .mapToObj(i -> "Paragraph " + i)
            .collect(Collectors.joining("\n\n")));
    Writ writ = writ(docs(meaning).build());

    Run first = run(writ, MONEY);
    List<String> recorded =
        first.effects().stream()
            .filter(effect -> effect.tool().equals("embed"))
            .flatMap(effect -> Settings.texts(effect.input(), "texts").stream())
            .toList();
    assertThat(texts(first)).containsExactly(REFUNDS);
    assertThat(sent).hasSize(154).doesNotHaveDuplicates().isEqualTo(recorded);

    sent.clear();
    assertThat(output(run(writ, MONEY))).isEqualTo(output(first));
    assertReplays(first, docs(meaning).build());
    assertThat(sent).containsExactly("money back");
  }

  @Test
  void nothing_outside_the_scope_is_sent_and_tenants_share_no_vectors() {
    Writ writ = writ(docs(meaning).scope("public").build());

    output(run(writ, MONEY));
    output(run(writ.tenant(Tenant.of("other")), MONEY));

    assertThat(sent)
        .containsExactly("money back", REFUNDS, PARCELS, "money back", REFUNDS, PARCELS);
  }

  @Test
  void kept_vectors_leave_only_new_and_damaged_passages_to_embed() throws IOException {
    Path vectors = folder.resolve("vectors");
    output(run(writ(docs(meaning).keepVectorsIn(vectors).build()), MONEY));
    write("new.md", "Something new.");
    try (Stream<Path> tree = Files.walk(vectors)) {
      Files.write(
          tree.filter(file -> file.endsWith(Disk.nameOf(PARCELS))).findFirst().orElseThrow(),
          "twelve bytes".getBytes(StandardCharsets.UTF_8));
    }
    sent.clear();
    Flow declared =
        flow(
            "retrieval: {docs: {dataset: docs, embedding: {tool: embed, model: meaning, dimensions: 2}}}\n"
                + step("retrieval:docs", "{query: money}"));

    assertThat(
            texts(
                run(writ(Knowledge.sections().keepVectorsIn(vectors).build(), meaning), declared)))
        .startsWith(REFUNDS);
    assertThat(sent).containsExactly("money", "Something new.", PARCELS);
  }

  @Test
  void a_run_that_resumes_in_a_process_with_no_index_embeds_what_was_lost() throws IOException {
    write(
        "many.md",
        IntStream.range(0, 70).mapToObj(i -> "Paragraph " + i).collect(Collectors.joining("\n\n")));
    Flow limited =
        flow("budget: {toolCalls: 4}\n" + step("retrieval:docs", "{query: money back, topK: 1}"));
    Supplier<Writ> process =
        () ->
            Writ.builder()
                .store(DuckDbStore.open(folder.resolve("runs")))
                .register(docs(meaning).build())
                .build();
    RunId id;
    try (Writ writ = process.get()) {
      Run waiting = run(writ, limited);
      assertThat(waiting.status()).isEqualTo(RunStatus.WAITING);
      id = waiting.id();
    }

    try (Writ writ = process.get()) {
      assertThat(
              texts(
                  writ.raiseBudget(id, Budget.unlimited().limit(Budget.TOOL_CALLS, 20), "ada", "")
                      .await()))
          .containsExactly(REFUNDS);
    }
    assertThat(sent).filteredOn("Paragraph 0"::equals).hasSize(2);
  }

  @Test
  void a_dry_run_embeds_and_searches_nothing() {
    Run run = writ(docs(meaning).build()).start(request(MONEY).mode(RunMode.DRY_RUN)).await();

    assertThat(texts(run)).containsExactly("simulated");
    assertThat(run.simulatedOutputs()).containsExactly("it");
    assertThat(run.effects())
        .extracting(Effect::tool)
        .containsExactly("embed", "retrieval:docs/search");
    assertThat(sent).isEmpty();
  }

  @Test
  void a_tool_of_another_model_or_one_that_is_denied_is_sent_nothing() {
    Policy deny = Policy.parse("{files: {read: [documents]}, deny: ['tool:embed']}");

    assertFailed(
        run(writ(meaning, docs(Embedder.tool("embed", "other", 2)).build()), MONEY),
        "contract_broken",
        "should be other/2");
    assertFailed(
        run(open(Writ.builder().register(docs(meaning).build()).policy(deny)), MONEY),
        "denied",
        "tool:embed");
    assertThat(sent).isEmpty();
  }

  @Test
  void vectors_of_the_wrong_length_or_number_are_refused() {
    Embedder longer = Embedder.of("embed", "m", 2, texts -> List.of(new float[3]));
    Embedder fewer = Embedder.of("embed", "m", 2, texts -> List.of(new float[2]));

    assertFailed(run(writ(docs(longer).build()), MONEY), "contract_broken", "3 dimensions");
    assertFailed(run(writ(docs(fewer).build()), MONEY), "contract_broken", "1 vectors for 3 texts");
  }

  @Test
  void the_lexical_hash_finds_a_misspelling_that_text_search_misses() {
    Flow misspelt = using("retrieval:docs", "{query: wharehouse, topK: 1}");

    assertThat(texts(run(writ(Retrieval.of("docs", "docs").build()), misspelt))).isEmpty();
    assertThat(texts(run(writ(docs(Embedder.lexical(256)).build()), misspelt)))
        .containsExactly(PARCELS);
  }

  @Test
  void the_lexical_hash_never_changes_under_its_name() {
    assertThat(Vectors.toJson(LexicalHash.embed("Ｔea, TEA and 绿茶 42", 8)))
        .hasToString("[-1,-1,-2,0,2,2,0,0]");
  }

  @Test
  void openais_embeddings_serve_and_spend_the_runs_tokens() throws IOException {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/v1/embeddings",
        exchange -> {
          List<String> texts =
              Settings.texts(
                  Json.parse(
                      new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8)),
                  "input");
          List<?> data =
              IntStream.range(0, texts.size())
                  .mapToObj(
                      i -> Map.of("index", i, "embedding", Vectors.toJson(embed(texts.get(i)))))
                  .toList();
          byte[] reply =
              Json.from(Map.of("data", data, "usage", Map.of("prompt_tokens", 7)))
                  .toString()
                  .getBytes(StandardCharsets.UTF_8);
          exchange.getResponseHeaders().add("Content-Type", "application/json");
          exchange.sendResponseHeaders(200, reply.length);
          exchange.getResponseBody().write(reply);
          exchange.close();
        });
    server.start();
    try {
      Component embeddings =
          Models.embeddings(
              "openai",
              Map.of(
                  "model",
                  "small",
                  "baseUrl",
                  "http://127.0.0.1:" + server.getAddress().getPort() + "/v1"));
      JsonObject manifest = MONEY.toJson().asObject();
      JsonObject granted =
          manifest
              .get("policy")
              .asObject()
              .with("hosts", List.of("127.0.0.1"))
              .with("privateNetwork", true);

      Run run =
          run(
              writ(embeddings, docs(Embedder.tool("openai", "small", 2)).build()),
              Flow.parse(manifest.with("policy", granted).toString()));

      assertThat(texts(run)).containsExactly(REFUNDS);
      assertThat(run.spent().get(Budget.TOKENS)).isEqualByComparingTo("14");
    } finally {
      server.stop(0);
    }
  }
}
