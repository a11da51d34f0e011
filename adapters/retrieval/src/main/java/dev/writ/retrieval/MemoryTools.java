package dev.writ.retrieval;

import dev.writ.error.ErrorCode;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.knowledge.Embedding;
import dev.writ.knowledge.MemoryEntry;
import dev.writ.knowledge.MemoryMatches;
import dev.writ.knowledge.MemoryQuery;
import dev.writ.knowledge.MemoryStore;
import dev.writ.knowledge.Namespace;
import dev.writ.tool.Component;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Step;
import dev.writ.tool.StepContext;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolCall;
import dev.writ.tool.ToolException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A namespace behind the gate. Putting and searching may need vectors, so each is a step that
 * embeds and then calls a tool. It is so without vectors too, so that a policy's rules match the
 * same tools whatever the ranking.
 */
record MemoryTools(
    String name,
    MemoryStore store,
    Ranking ranking,
    String language,
    @Nullable Duration retention) {
  private static final String READS = "recall";
  private static final String WRITES = "memorise";
  private static final int MAX_BATCH = 64;
  private static final int TOP_K = 5;
  private static final Set<ErrorCode> STORE_FAULTS =
      Set.of(
          ErrorCode.STORE_CORRUPT,
          ErrorCode.STORE_FAILED,
          ErrorCode.STORE_KEY,
          ErrorCode.STORE_LOCKED,
          ErrorCode.STORE_TOO_NEW);

  private static final JsonObject KEY = Settings.WORDS.with("maxLength", 256);
  private static final JsonObject KEYS = Settings.object(Map.of("keys", batch(KEY)), "keys");
  private static final JsonObject PUT =
      Json.object()
          .with(
              "entries",
              batch(
                  Settings.object(
                      Map.of(
                          "key",
                              KEY.with(
                                  "description",
                                  "A name for the entry. It replaces any entry of that name"),
                          "text", Settings.WORDS.with("maxLength", MemoryEntry.MAX_TEXT),
                          "metadata",
                              Settings.OBJECT.with(
                                  "description",
                                  "Text, numbers, booleans or lists of them, to filter by")),
                      "key",
                      "text")));
  private static final JsonObject SEARCH =
      Json.object()
          .with(
              "query",
              Settings.QUERY.with(
                  "description",
                  "What to look for, in plain words. Leave it out for the newest entries"))
          .with(
              "where",
              Settings.OBJECT.with(
                  "description", "Values that the metadata must have. A list means any of them"))
          .with("topK", Settings.whole(1, MemoryQuery.MAX_TOP_K));
  private static final JsonObject TIME = Settings.TEXT.with("format", "date-time");
  private static final JsonObject ENTRY =
      Settings.object(
          Map.of(
              "key",
              Settings.TEXT,
              "text",
              Settings.TEXT,
              "metadata",
              Settings.OBJECT,
              "written",
              TIME,
              "expires",
              TIME,
              "score",
              Map.of("type", "number")),
          "key",
          "text",
          "metadata");
  private static final JsonObject MATCHES =
      Settings.object(
          Map.of(
              "entries",
              Settings.list(ENTRY),
              "unembedded",
              Map.of("type", "integer", "minimum", 0)),
          "entries",
          "unembedded");

  private record Parts(Component put, Component search, Component get, Component delete)
      implements Memory.Tools {}

  private static JsonObject batch(JsonValue item) {
    return Settings.list(item).with("minItems", 1).with("maxItems", MAX_BATCH);
  }

  Memory.Tools build() {
    boolean vectors = ranking.embedder().isPresent();
    Tool<JsonValue> write =
        tool(
                "write",
                EffectKind.KEYED,
                Settings.object(
                    PUT.with("vectors", vectors ? batch(Settings.VECTOR) : null).members(),
                    "entries"),
                this::write)
            .returns(KEYS)
            .simulate(input -> keysOf(entries(input)));
    Tool<JsonValue> query =
        tool(
                "query",
                EffectKind.READ,
                Settings.object(SEARCH.with("vector", vectors ? Settings.VECTOR : null).members()),
                this::query)
            .returns(MATCHES);
    Step<JsonValue> put =
        Step.of(
                member("put"),
                Settings.object(PUT.members(), "entries"),
                (input, context) -> context.call(write, withVectors(input, context)))
            .description(
                "Stores entries in the long-term memory '" + name + "', for later runs to find.")
            .returns(KEYS);
    Step<JsonValue> search =
        Step.of(
                member("search"),
                Settings.object(SEARCH.members()),
                (input, context) ->
                    context.call(query, ranking.withVector(input.asObject(), context)))
            .description("Searches the long-term memory '" + name + "'.")
            .returns(MATCHES);
    return new Parts(
        releasing(ranking.serving(put, write)),
        releasing(ranking.serving(search, query)),
        releasing(
            tool("get", EffectKind.READ, Settings.object(Map.of("key", KEY), "key"), this::get)
                .description("Reads one entry of the long-term memory '" + name + "'.")
                .returns(
                    Settings.object(
                        Map.of("found", Map.of("type", "boolean"), "entry", ENTRY), "found"))),
        releasing(
            tool("delete", EffectKind.KEYED, KEYS, this::delete)
                .description("Removes entries from the long-term memory '" + name + "'.")
                .returns(KEYS)
                .simulate(input -> input)));
  }

  private String member(String member) {
    return Memory.SECTION + ":" + name + "/" + member;
  }

  private Tool<JsonValue> tool(
      String member, EffectKind kind, JsonValue input, Tool.Handler<JsonValue, JsonValue> code) {
    List<String> settings =
        List.of(
            ranking.name(),
            ranking.space().map(Object::toString).orElse(""),
            language,
            retention == null ? "" : "" + retention.toMillis());
    return Tool.of(member(member), kind, input, (given, call) -> using(code, given, call))
        .version(Json.from(settings).digest())
        .actions(kind == EffectKind.READ ? READS : WRITES);
  }

  private Component releasing(Component part) {
    return registry -> {
      part.addTo(registry);
      registry.onClose(store::release);
    };
  }

  /** The entries are checked first, so that nobody pays to embed one that would be refused. */
  private JsonValue withVectors(JsonValue input, StepContext context) {
    List<String> texts =
        Refusals.ofInput(() -> entries(input)).stream().map(MemoryEntry::text).toList();
    return input
        .asObject()
        .with(
            "vectors",
            ranking.embedder().map(embedder -> embedder.embed(texts, context)).orElse(null));
  }

  private List<MemoryEntry> entries(JsonValue input) {
    return Settings.items(input, "entries").stream()
        .map(item -> MemoryEntry.fromJson(item).language(language))
        .map(entry -> retention == null ? entry : entry.retention(retention))
        .toList();
  }

  private List<MemoryEntry> embedded(JsonValue input) {
    List<MemoryEntry> entries = entries(input);
    Optional<Embedding.Space> space = ranking.space();
    List<JsonValue> vectors = Settings.items(input, "vectors");
    if (space.isEmpty()) {
      return entries;
    } else if (vectors.size() != entries.size()) {
      throw Contract.broken(
          "There are %s vectors for %s entries. Use %s, which embeds them.",
          vectors.size(), entries.size(), member("put"));
    }
    return IntStream.range(0, entries.size())
        .mapToObj(i -> entries.get(i).embedding(Vectors.fromJson(space.get(), vectors.get(i))))
        .toList();
  }

  private JsonValue write(JsonValue input, ToolCall call) {
    List<MemoryEntry> entries = Refusals.ofInput(() -> embedded(input));
    store.put(namespace(call), call.idempotencyKey(), entries);
    return keysOf(entries);
  }

  private JsonValue delete(JsonValue input, ToolCall call) {
    store.delete(namespace(call), call.idempotencyKey(), Settings.texts(input, "keys"));
    return input;
  }

  private JsonValue get(JsonValue input, ToolCall call) {
    Optional<MemoryEntry> entry = store.get(namespace(call), input.asObject().get("key").asText());
    return Json.object()
        .with("found", entry.isPresent())
        .with("entry", entry.map(MemoryTools::shown).orElse(null));
  }

  private JsonValue query(JsonValue input, ToolCall call) {
    MemoryMatches found = store.search(namespace(call), Refusals.ofInput(() -> queryOf(input)));
    return Json.object()
        .with(
            "entries",
            found.matches().stream()
                .map(match -> shown(match.entry()).with("score", Searcher.rounded(match.score())))
                .toList())
        .with("unembedded", found.unembedded());
  }

  private MemoryQuery queryOf(JsonValue input) {
    MemoryQuery query =
        MemoryQuery.top(Settings.number(input, "topK").orElse(TOP_K))
            .where(input.asObject().find("where").orElse(JsonObject.EMPTY));
    Optional<String> text = Settings.text(input, "query");
    if (text.isEmpty()) {
      return query;
    }
    query = ranking.byText() ? query.text(text.get()) : query;
    return ranking.vectorIn(input).map(query::embedding).orElse(query);
  }

  /** Calls the store with the keys of the run's store, and keeps its files' paths from a model. */
  private @Nullable JsonValue using(
      Tool.Handler<JsonValue, JsonValue> code, JsonValue input, ToolCall call) throws Exception {
    try {
      if (store instanceof LuceneMemory onDisk) {
        call.sealer().ifPresent(onDisk::borrow);
      }
      return code.handle(input, call);
    } catch (ToolException e) {
      throw STORE_FAULTS.contains(e.code())
          ? Refusals.ofHost("The long-term memory '" + name + "'", e, call)
          : e;
    }
  }

  private Namespace namespace(ToolCall call) {
    return new Namespace(call.tenant(), name);
  }

  private static JsonValue keysOf(List<MemoryEntry> entries) {
    return Json.object().with("keys", entries.stream().map(MemoryEntry::key).toList());
  }

  private static JsonObject shown(MemoryEntry entry) {
    return Json.object()
        .with("key", entry.key())
        .with("text", entry.text())
        .with("metadata", entry.metadata())
        .with("written", entry.written().map(Instant::toString).orElse(null))
        .with("expires", entry.expires().map(Instant::toString).orElse(null));
  }
}
