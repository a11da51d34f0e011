package dev.writ.retrieval;

import dev.writ.admin.Sealer;
import dev.writ.knowledge.DocumentReader;
import dev.writ.knowledge.Embedding;
import dev.writ.policy.Dataset;
import dev.writ.run.Tenant;
import dev.writ.tool.ToolCall;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What is derived from datasets and kept between runs. Everything is found by content, so nothing
 * can be stale.
 */
final class Library {
  static final DocumentReader ONLY_TEXT = (name, bytes) -> Optional.empty();

  private final DocumentReader reader;
  private final Recent<Shelf, Documents> documents = new Recent<>();
  private final Recent<Edition, DatasetIndex> indexes = new Recent<>();
  private final @Nullable VectorFolder vectorFolder;

  private record Shelf(String datasetHash, Scope scope) {}

  /** Vectors reach an index through a run, so a tenant has its own. */
  private record Edition(
      Shelf shelf,
      LuceneRetriever.Analysis analysis,
      Optional<Embedding.Space> space,
      Optional<Tenant> owner) {}

  Library(@Nullable Path vectorFolder, DocumentReader reader) {
    this.reader = reader;
    this.vectorFolder = vectorFolder == null ? null : new VectorFolder(vectorFolder);
  }

  Documents documents(Dataset dataset, Scope scope) {
    return documents.get(
        new Shelf(dataset.hash(), scope), () -> Documents.read(dataset, scope, reader));
  }

  DatasetIndex index(
      Dataset dataset,
      Scope scope,
      LuceneRetriever.Analysis analysis,
      Optional<Embedding.Space> space,
      Tenant tenant) {
    return indexes.get(
        new Edition(new Shelf(dataset.hash(), scope), analysis, space, space.map(unused -> tenant)),
        () -> new DatasetIndex(documents(dataset, scope), analysis, space.isPresent()));
  }

  /**
   * The kept vectors as this call sees them. With an encrypted store, none is left in the clear.
   */
  Optional<VectorFiles> vectors(Optional<Embedding.Space> space, ToolCall call) throws IOException {
    VectorFolder folder = vectorFolder;
    if (folder == null) {
      return Optional.empty();
    }
    Sealer sealer = call.sealer().orElse(null);
    if (sealer != null) {
      folder.convertTo(sealer);
    }
    return space.map(used -> new VectorFiles(folder, call.tenant(), used, sealer));
  }

  void clear() {
    documents.clear();
    indexes.clear();
  }
}
