package dev.writ.samples.benchmarks;

import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.knowledge.Embedding;
import dev.writ.knowledge.MemoryEntry;
import dev.writ.knowledge.MemoryQuery;
import dev.writ.knowledge.Namespace;
import dev.writ.retrieval.Embedder;
import dev.writ.retrieval.LuceneMemory;
import dev.writ.retrieval.Memory;
import dev.writ.retrieval.Ranking;
import dev.writ.run.RunId;
import dev.writ.run.Tenant;
import dev.writ.spi.Store;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * Times searches of one large namespace of long-term memory, and says how many true neighbours they
 * find.
 */
final class MemoryBenchmark {
  private static final Namespace NOTES = new Namespace(Tenant.DEFAULT, "notes");
  private static final int QUERIES = 500;
  private static final int RECALL_QUERIES = 100;
  private static final int BATCH = 500;
  private static final int TOP_K = 10;
  private static final int SHELVES = 10;

  private final Bench bench;
  private final LuceneMemory store;

  private MemoryBenchmark(Bench bench, LuceneMemory store) {
    this.bench = bench;
    this.store = store;
  }

  static void measure(Bench bench) throws Exception {
    int entries = Bench.size(100_000);
    LuceneMemory store =
        LuceneMemory.in(bench.filled("notes-" + entries, folder -> fill(folder, entries)));
    try {
      Bench.Work opening = () -> Bench.expect("A note", true, store.get(NOTES, "0").isPresent());
      Bench.show("opening", Bench.millis(opening), "ms");
      new MemoryBenchmark(bench, store).run(entries);
    } finally {
      store.release();
    }
  }

  private void run(int entries) {
    MemoryQuery top = MemoryQuery.top(TOP_K);
    search("memory-text", text -> top.text(text));
    search("memory-vector", text -> top.embedding(embedding(text)));
    search("memory-hybrid", text -> top.text(text).embedding(embedding(text)));
    search("memory-tenth", text -> on(1).text(text).embedding(embedding(text)));
    search("memory-half", text -> on(SHELVES / 2).text(text).embedding(embedding(text)));
    searchInRuns();
    if (bench.wants("memory-recall")) {
      List<float[]> vectors =
          IntStream.range(0, entries).mapToObj(Notes::text).map(Notes::vector).toList();
      Bench.show("found among a tenth", recall(vectors, 1), "percent");
      Bench.show("found among a half", recall(vectors, SHELVES / 2), "percent");
      bench.record("memory-recall", recall(vectors, SHELVES));
    }
  }

  /** A query for the notes on the first few shelves. */
  private static MemoryQuery on(int shelves) {
    MemoryQuery top = MemoryQuery.top(TOP_K);
    return shelves == SHELVES
        ? top
        : top.where(Map.of("shelf", IntStream.range(0, shelves).boxed().toList()));
  }

  private static void fill(Path folder, int entries) {
    LuceneMemory store = LuceneMemory.in(folder);
    try {
      for (int first = 0; first < entries; first += BATCH) {
        store.put(
            NOTES,
            "batch-" + first,
            IntStream.range(first, Math.min(entries, first + BATCH))
                .mapToObj(MemoryBenchmark::entry)
                .toList());
      }
    } finally {
      store.release();
    }
  }

  private static MemoryEntry entry(int note) {
    String text = Notes.text(note);
    return MemoryEntry.of("" + note, text)
        .metadata(Map.of("shelf", note % SHELVES))
        .embedding(embedding(text));
  }

  private static Embedding embedding(String text) {
    return Embedding.of(Notes.MODEL, Notes.vector(text));
  }

  private void search(String name, Function<String, MemoryQuery> query) {
    List<MemoryQuery> queries =
        IntStream.range(0, 2 * QUERIES).mapToObj(Notes::query).map(query).toList();
    each(name, number -> store.search(NOTES, queries.get(number)).matches().size());
  }

  /** A whole run for each search: its plan, embedding, gate and journal too. */
  private void searchInRuns() {
    Embedder embedder =
        Embedder.of(
            "embed",
            Notes.MODEL,
            Notes.DIMENSIONS,
            texts -> texts.stream().map(Notes::vector).toList());
    Flow flow =
        Flow.builder("recall")
            .input("query", String.class)
            .step(
                "find",
                "memories:notes/search",
                step -> step.with("query", "${{ inputs.query }}").with("topK", TOP_K))
            .output("entries", "${{ steps.find.output.entries }}")
            .build();
    Memory.Tools notes = Memory.of(NOTES.name(), store).ranking(Ranking.hybrid(embedder)).build();
    try (Writ writ = Writ.builder().store(Store.inMemory()).register(notes).build()) {
      each(
          "memory-run",
          number ->
              writ.start(flow, RunId.of("q" + number), Map.of("query", Notes.query(number)))
                  .await()
                  .outputs()
                  .get("entries")
                  .asList()
                  .size());
    }
  }

  private double recall(List<float[]> vectors, int shelves) {
    long found = 0;
    for (int number = 0; number < RECALL_QUERIES; number++) {
      Embedding query = embedding(Notes.query(number));
      float[] values = query.values();
      double[] similarity =
          IntStream.range(0, vectors.size())
              .mapToDouble(
                  note -> note % SHELVES < shelves ? Notes.dot(vectors.get(note), values) : -1)
              .toArray();
      double least = Arrays.stream(similarity).sorted().toArray()[similarity.length - TOP_K];
      found +=
          store.search(NOTES, on(shelves).embedding(query)).matches().stream()
              .filter(match -> similarity[Integer.parseInt(match.entry().key())] >= least)
              .count();
    }
    return 100.0 * found / (RECALL_QUERIES * TOP_K);
  }

  /** The search gives the number of its matches, since finding nothing is quick. */
  private void each(String row, IntUnaryOperator search) {
    if (!bench.wants(row)) {
      return;
    }
    if (IntStream.range(QUERIES, 2 * QUERIES).map(search).sum() == 0) {
      throw new IllegalStateException("The warm-up of " + row + " found nothing.");
    }
    double[] millis = new double[QUERIES];
    double matches = 0;
    for (int number = 0; number < QUERIES; number++) {
      long start = System.nanoTime();
      matches += search.applyAsInt(number);
      millis[number] = (System.nanoTime() - start) / 1e6;
    }
    String label = "a search, with " + Sample.figure(matches / QUERIES) + " matches";
    bench.record(row, Bench.show(label, new Sample(millis), "ms"));
  }
}
