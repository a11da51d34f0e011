package dev.writ.retrieval;

import dev.writ.json.Json;
import dev.writ.knowledge.RetrievalReply;
import dev.writ.knowledge.RetrievalRequest;
import dev.writ.knowledge.Retriever;
import dev.writ.policy.Dataset;
import dev.writ.tool.ToolCall;
import dev.writ.verify.Evidence;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The retriever that indexes a dataset's paragraphs on the heap. Nothing outside the scope is
 * indexed or embedded.
 */
record LuceneRetriever(Library library, Analysis analysis, Ranking ranking, Scope scope)
    implements Retriever {
  /** How files become terms. */
  record Analysis(String language, int passageLength) {
    static final Analysis DEFAULT = new Analysis(Languages.ANY, 2000);
  }

  /**
   * Stored runs and manifests pin this id, and a new number would block them. A better ranking
   * needs none, because a run records what each search found.
   */
  String index() {
    return "lucene-1/%s/%s/%s"
        .formatted(ranking.name(), analysis.language(), analysis.passageLength());
  }

  @Override
  public RetrievalReply retrieve(RetrievalRequest request, ToolCall call) throws IOException {
    Dataset dataset = request.dataset();
    DatasetIndex index = library.index(dataset, scope, analysis, ranking.space(), call.tenant());
    List<String> needed = index.learn(request.embedded(), library.vectors(ranking.space(), call));
    if (!needed.isEmpty()) {
      return RetrievalReply.needing(needed);
    }
    Optional<String> text = ranking.byText() ? Optional.of(request.text()) : Optional.empty();
    Searcher searcher =
        index
            .searcher()
            .where(
                request.scope().isEmpty()
                    ? List.of()
                    : List.of(Json.from(request.scope()).asList()));
    List<Evidence> evidence = new ArrayList<>();
    for (Searcher.Hit hit : searcher.search(text, request.embedding(), request.topK())) {
      DatasetIndex.Passage passage = index.passage(hit);
      String id =
          "%s/%s#%s-%s"
              .formatted(
                  dataset.id(), passage.source(), passage.span().start(), passage.span().end());
      evidence.add(
          Evidence.of(id, passage.source(), passage.text())
              .about(passage.place().with("score", Searcher.rounded(hit.score()))));
    }
    RetrievalReply reply = RetrievalReply.of(dataset.hash(), index(), evidence);
    return ranking.space().map(reply::space).orElse(reply);
  }
}
