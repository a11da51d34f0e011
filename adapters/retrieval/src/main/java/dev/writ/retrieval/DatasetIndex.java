package dev.writ.retrieval;

import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.knowledge.Embedding;
import dev.writ.knowledge.RetrievalReply;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The passages of a dataset, and their index once each has the vector that it needs. Thread-safe.
 */
final class DatasetIndex {
  private final List<Passage> passages = new ArrayList<>();
  private final String language;

  private final Set<String> unembedded = new LinkedHashSet<>();
  private final Map<String, Embedding> vectors = new HashMap<>();
  private boolean filesWereRead;
  private @Nullable Searcher searcher;

  record Passage(String source, Spans.Span span, String text, JsonObject place) {}

  DatasetIndex(Documents documents, LuceneRetriever.Analysis analysis, boolean needsVectors) {
    this.language = analysis.language();

    documents
        .files()
        .forEach((path, document) -> addPassages(path, document, analysis.passageLength()));
    if (needsVectors) {
      passages.forEach(passage -> unembedded.add(passage.text()));
    }
  }

  /** No passage runs from one page into the next. */
  private void addPassages(String path, Documents.Document document, int length) {
    for (Documents.Part part : document.parts()) {
      String text = part.span().of(document.text());
      int offset = part.span().start();
      for (Spans.Span span : Spans.passages(text, length)) {
        passages.add(
            new Passage(
                path,
                new Spans.Span(offset + span.start(), offset + span.end()),
                span.of(text),
                part.place()));
      }
    }
  }

  /** Takes these vectors, and returns the next texts that have none. */
  synchronized List<String> learn(Map<String, Embedding> embedded, Optional<VectorFiles> files)
      throws IOException {
    for (Map.Entry<String, Embedding> given : embedded.entrySet()) {
      if (take(given.getKey(), given.getValue()) && files.isPresent()) {
        files.get().keep(given.getKey(), given.getValue());
      }
    }
    if (files.isPresent() && !filesWereRead) {
      for (String text : List.copyOf(unembedded)) {
        files.get().find(text).ifPresent(vector -> take(text, vector));
      }
      filesWereRead = true;
    }
    return unembedded.stream().limit(RetrievalReply.MAX_NEEDED).toList();
  }

  private boolean take(String text, Embedding vector) {
    boolean wanted = unembedded.remove(text);
    if (wanted) {
      vectors.put(text, vector);
    }
    return wanted;
  }

  synchronized Searcher searcher() throws IOException {
    if (searcher == null) {
      List<Index.Item> items = new ArrayList<>();
      for (Passage passage : passages) {
        items.add(
            new Index.Item(
                Integer.toString(items.size()),
                items.size(),
                language,
                passage.text(),
                Json.from(Scope.lineage(passage.source())).asList(),
                Optional.ofNullable(vectors.get(passage.text()))));
      }
      searcher = Index.of(items);
      vectors.clear();
    }
    return searcher;
  }

  Passage passage(Searcher.Hit hit) {
    return passages.get(Math.toIntExact(hit.order()));
  }
}
