package dev.writ.knowledge;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.policy.Dataset;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What a {@link Retriever} is asked. */
@ImplementedByWrit
public interface RetrievalRequest {
  /** The dataset, as the run verified it. */
  Dataset dataset();

  /** The index that the contract names. */
  String index();

  /** The query. It is plain text, in no query language. */
  String text();

  /** The query's vector, if the contract names an embedding model. */
  Optional<Embedding> embedding();

  /** The most passages that may be returned. */
  int topK();

  /**
   * The files and folders that passages may come from, as paths in the dataset. Empty means all of
   * it.
   */
  List<String> scope();

  /**
   * The vectors that the last reply {@linkplain RetrievalReply#needing asked for}, by their texts.
   */
  Map<String, Embedding> embedded();
}
