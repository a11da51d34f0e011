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
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * Times searches of one large namespace of long-term memory, and says how many true neighbours they
 * find.
 */
public final class MemoryBenchmark {
  private static final Namespace NOTES = new Namespace(Tenant.DEFAULT, "notes");
  private static final int ENTRIES = 100_000;
  private static final int QUERIES = 500;
  private static final int RECALL_QUERIES = 100;
  private static final int BATCH = 500;
  private static final int TOP_K = 10;
  private static final int SHELVES = 10;

  private final List<float[]> vectors = new ArrayList<>();
  private final LuceneMemory store;

  private MemoryBenchmark(LuceneMemory store) {
    this.store = store;
  }

  /** Takes another number of entries as its argument. It leaves its store under {@code target}. */
  public static void main(String[] args) throws IOException {
    int entries = args.length == 0 ? ENTRIES : Integer.parseInt(args[0]);
    System.out.printf(
        "Java %s, %d cores. %d entries of %d dimensions. The top %d, for %d queries after a warm-up on as many others.%n",
        Runtime.version(),
        Runtime.getRuntime().availableProcessors(),
        entries,
        Notes.DIMENSIONS,
        TOP_K,
        QUERIES);
    LuceneMemory store = LuceneMemory.in(Files.createTempDirectory(Path.of("target"), "memory-"));
    try {
      new MemoryBenchmark(store).run(entries);
    } finally {
      store.release();
    }
  }

  private void run(int entries) {
    once(
        "writing and closing",
        () -> {
          fill(entries);
          store.release();
        });
    once("opening", () -> store.get(NOTES, "0"));
    MemoryQuery top = MemoryQuery.top(TOP_K);
    search("text", text -> top.text(text));
    search("vector", text -> top.embedding(embedding(text)));
    search("hybrid", text -> top.text(text).embedding(embedding(text)));
    search(
        "hybrid, a tenth by filter",
        text -> top.text(text).embedding(embedding(text)).where(Map.of("shelf", 3)));
    System.out.printf(
        Locale.ROOT, "vector search found %.1f%% of the true top %d%n", recall(), TOP_K);
    searchInRuns();
  }

  private void fill(int entries) {
    for (int first = 0; first < entries; first += BATCH) {
      List<MemoryEntry> batch = new ArrayList<>();
      for (int note = first; note < Math.min(entries, first + BATCH); note++) {
        String text = Notes.text(note);
        vectors.add(Notes.vector(text));
        batch.add(
            MemoryEntry.of("" + note, text)
                .metadata(Map.of("shelf", note % SHELVES))
                .embedding(Embedding.of(Notes.MODEL, vectors.get(note))));
      }
      store.put(NOTES, "batch-" + first, batch);
    }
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
          "hybrid, as a whole run",
          number ->
              writ.start(flow, RunId.of("q" + number), Map.of("query", Notes.query(number)))
                  .await()
                  .outputs()
                  .get("entries")
                  .asList()
                  .size());
    }
  }

  private double recall() {
    long found = 0;
    for (int number = 0; number < RECALL_QUERIES; number++) {
      Embedding query = embedding(Notes.query(number));
      float[] values = query.values();
      double[] similarity =
          vectors.stream().mapToDouble(vector -> Notes.dot(vector, values)).toArray();
      double least = Arrays.stream(similarity).sorted().toArray()[similarity.length - TOP_K];
      found +=
          store.search(NOTES, MemoryQuery.top(TOP_K).embedding(query)).matches().stream()
              .filter(match -> similarity[Integer.parseInt(match.entry().key())] >= least)
              .count();
    }
    return 100.0 * found / (RECALL_QUERIES * TOP_K);
  }

  private static void once(String name, Runnable work) {
    long start = System.nanoTime();
    work.run();
    System.out.printf(Locale.ROOT, "%-26s %.1f s%n", name, (System.nanoTime() - start) / 1e9);
  }

  /** The search gives the number of its matches, since finding nothing is quick. */
  private static void each(String name, IntUnaryOperator search) {
    if (IntStream.range(QUERIES, 2 * QUERIES).map(search).sum() == 0) {
      throw new IllegalStateException("The warm-up of '" + name + "' found nothing.");
    }
    long[] nanos = new long[QUERIES];
    long matches = 0;
    for (int number = 0; number < QUERIES; number++) {
      long start = System.nanoTime();
      matches += search.applyAsInt(number);
      nanos[number] = System.nanoTime() - start;
    }
    Arrays.sort(nanos);
    System.out.printf(
        Locale.ROOT,
        "%-26s median %.1f ms, 95th percentile %.1f ms, %.1f matches a query%n",
        name,
        nanos[QUERIES / 2] / 1e6,
        nanos[QUERIES * 95 / 100] / 1e6,
        (double) matches / QUERIES);
  }
}
