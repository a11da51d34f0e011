package dev.writ.retrieval;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.knowledge.MemoryEntry;
import dev.writ.knowledge.MemoryMatches;
import dev.writ.knowledge.MemoryQuery;
import dev.writ.knowledge.MemoryStore;
import dev.writ.knowledge.Namespace;
import dev.writ.model.Agent;
import dev.writ.model.Model;
import dev.writ.model.ScriptedModel;
import dev.writ.policy.Policy;
import dev.writ.run.Effect;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunMode;
import dev.writ.run.Tenant;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class MemoryRunTest extends RunFixture {
  private static final String SECTION =
      "memories: {notes: {language: en, retention: 30d, embedding: {model: lexical-hash-1, dimensions: 128}}}\n";
  private static final String ENTRIES =
      "{entries: [{key: tea, text: Ada likes oolong, metadata: {user: ada}}, {key: post, text: Bo wants parcels left outside, metadata: {user: bo}}]}";

  private final Hands clock = new Hands();

  private LuceneMemory store() {
    return LuceneMemory.in(folder.resolve("memory")).withClock(clock);
  }

  private Writ host() {
    return writ(Knowledge.sections().memories(store()).build());
  }

  private static Flow doing(String member, String with) {
    return flow(SECTION + step("memories:notes/" + member, with));
  }

  private static List<String> keys(Run run) {
    return output(run).get("entries").asList().stream()
        .map(entry -> entry.asObject().get("key").asText())
        .toList();
  }

  @Test
  void what_one_runtime_puts_the_next_finds_for_that_tenant_until_it_expires() {
    try (Writ first = host()) {
      assertThat(output(run(first, doing("put", ENTRIES))))
          .hasToString("{\"keys\":[\"tea\",\"post\"]}");
    }
    Writ writ = host();

    assertThat(keys(run(writ, doing("search", "{query: olong, topK: 1}")))).containsExactly("tea");
    assertThat(keys(run(writ, doing("search", "{query: oolong, where: {user: bo}}"))))
        .containsExactly("post");
    assertThat(keys(run(writ.tenant(Tenant.of("other")), doing("search", "{}")))).isEmpty();
    assertThat(output(run(writ, doing("get", "{key: tea}"))).get("entry"))
        .isEqualTo(
            Json.parse(
                """
        {"key": "tea", "text": "Ada likes oolong", "metadata": {"user": "ada"}, "written": "2030-01-01T00:00:00Z", "expires": "2030-01-31T00:00:00Z"}
        """));
    output(run(writ, doing("delete", "{keys: [tea, never]}")));
    assertThat(output(run(writ, doing("get", "{key: tea}")))).hasToString("{\"found\":false}");
    assertThat(keys(run(writ, doing("search", "{}")))).containsExactly("post");
    clock.move(Duration.ofDays(30));
    assertThat(keys(run(writ, doing("search", "{}")))).isEmpty();
  }

  @Test
  void an_entry_is_promoted_to_working_memory_by_remember_and_replay_needs_no_store()
      throws IOException {
    Run run =
        run(
            host(),
            flow(
                SECTION
                    + """
        memory: {taste: {type: string, default: unknown}}
        steps:
          - {id: put, uses: 'memories:notes/put', with: %s}
          - {id: find, needs: [put], uses: 'memories:notes/search', with: {query: oolong}, remember: {taste: "${{ output.entries[0].text }}"}}
          - {id: last, needs: [find], uses: value, with: {taste: "${{ memory.taste }}"}}
        """
                        .formatted(ENTRIES)));

    assertThat(output(run).get("taste").asText()).isEqualTo("Ada likes oolong");
    assertThat(run.effects())
        .extracting(Effect::tool)
        .containsExactly(
            "embeddings.lexical",
            "memories:notes/write",
            "embeddings.lexical",
            "memories:notes/query");
    assertReplays(run, Knowledge.sections().build());
  }

  @Test
  void a_write_whose_reply_is_lost_is_sent_again_and_undoes_nothing() {
    LuceneMemory real = store();
    AtomicInteger puts = new AtomicInteger();
    MemoryStore lossy =
        new MemoryStore() {
          @Override
          public void put(Namespace namespace, String writeId, List<MemoryEntry> entries) {
            real.put(namespace, writeId, entries);
            if (puts.incrementAndGet() == 1) {
              delete(namespace, "meanwhile", List.of("tea"));
              throw new UncheckedIOException(new IOException("The reply was lost."));
            }
          }

          @Override
          public void delete(Namespace namespace, String writeId, List<String> keys) {
            real.delete(namespace, writeId, keys);
          }

          @Override
          public Optional<MemoryEntry> get(Namespace namespace, String key) {
            return real.get(namespace, key);
          }

          @Override
          public MemoryMatches search(Namespace namespace, MemoryQuery query) {
            return real.search(namespace, query);
          }

          @Override
          public void release() {
            real.release();
          }
        };
    Writ writ = writ(Memory.of("notes", lossy).build());

    output(run(writ, using("memories:notes/put", ENTRIES)));

    assertThat(puts).hasValue(2);
    assertThat(keys(run(writ, using("memories:notes/search", "{}")))).containsExactly("post");
  }

  @Test
  void an_agents_write_can_need_approval_and_closing_releases_the_store() {
    Memory.Tools notes = Memory.of("notes", store()).language("en").build();
    Model model =
        ScriptedModel.of(
            "main",
            List.of(
                calling(
                    "memories_notes_put",
                    Map.of("entries", List.of(Map.of("key", "k", "text", "Ada likes running")))),
                calling("memories_notes_search", Map.of("query", "runs")),
                "Done"));
    Agent agent = Agent.named("clerk").model(model).tools(notes.put(), notes.search());

    try (Writ writ =
        open(Writ.builder().register(agent).policy(Policy.parse("ask: ['action:memorise']")))) {
      Run run = writ.start(agent, RunId.of("r"), "Remember").await();
      assertThat(folder.resolve("memory")).doesNotExist();
      run = writ.approve(run.approvals().get(0).id(), "ada").await();

      assertThat(run.conversation().items().get(4).toString()).contains("Ada likes running");
    }
    assertThat(keys(run(host(), doing("search", "{query: ada}")))).containsExactly("k");
  }

  @Test
  void a_search_says_how_many_entries_its_vectors_could_not_see() {
    Writ writ = host();
    output(run(writ, flow("memories: {notes: {}}\n" + step("memories:notes/put", ENTRIES))));
    Flow byVector =
        flow(
            "memories: {notes: {ranking: vector, embedding: {model: lexical-hash-1, dimensions: 8}}}\n"
                + step("memories:notes/search", "{query: oolong}"));

    assertThat(output(run(writ, byVector))).hasToString("{\"entries\":[],\"unembedded\":2}");
  }

  @Test
  void a_dry_run_touches_no_file() {
    Writ writ = host();
    for (Flow flow :
        List.of(
            doing("put", ENTRIES),
            doing("search", "{query: a}"),
            doing("get", "{key: a}"),
            doing("delete", "{keys: [a]}"))) {
      Run run = writ.start(request(flow).mode(RunMode.DRY_RUN)).await();

      assertThat(output(run).members()).isNotEmpty();
      assertThat(run.effects()).isNotEmpty().allMatch(Effect::simulated);
    }
    assertThat(folder.resolve("memory")).doesNotExist();
  }

  @Test
  void a_write_that_is_refused_fails_and_is_not_in_doubt() {
    Writ writ = host();
    String nested = "{entries: [{key: k, text: t, metadata: {a: {b: c}}}]}";

    assertFailed(run(writ, doing("put", nested)), "invalid_input", "'a' is nested");
    assertFailed(run(writ, doing("write", nested)), "invalid_input", "'a' is nested");
    assertFailed(run(writ, doing("write", ENTRIES)), "contract_broken", "Use memories:notes/put");
    assertFailed(
        run(writ(Knowledge.sections().build()), doing("put", ENTRIES)),
        "invalid_use",
        "no store for memories");
    output(run(writ, doing("put", ENTRIES)));
    assertFailed(run(host(), doing("put", ENTRIES)), "store_locked", "open elsewhere");
  }
}
