package dev.writ.retrieval;

import dev.writ.error.ErrorCode;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.knowledge.Embedding;
import dev.writ.knowledge.RetrievalReply;
import dev.writ.policy.Dataset;
import dev.writ.tool.ToolException;
import dev.writ.verify.Evidence;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What a retrieval promises, and the check that holds every retriever to it. */
record Contract(
    String dataset, String index, Optional<Embedding.Space> space, int topK, Scope scope) {
  static final ErrorCode BROKEN = new ErrorCode("contract_broken");

  @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency.
  static ToolException broken(String message, Object... details) {
    return ToolException.notApplied(message.formatted(details)).withCode(BROKEN);
  }

  /** As it is declared. */
  JsonObject toJson() {
    return Json.object()
        .with("dataset", Map.of("id", dataset))
        .with("index", index)
        .with(
            "embedding",
            space
                .map(pinned -> Map.of("model", pinned.model(), "dimensions", pinned.dimensions()))
                .orElse(null))
        .with("topK", topK)
        .with("scope", scope.paths());
  }

  /** As it is in force in a run, with its id. */
  JsonObject toJson(Dataset verified) {
    JsonObject terms = toJson().with("dataset", describe(verified));
    return terms.with("id", terms.digest());
  }

  private static Map<String, String> describe(Dataset verified) {
    return Map.of("id", verified.id(), "version", verified.version(), "hash", verified.hash());
  }

  /**
   * The terms of one call, which may ask for less and never for more. The tool's schema bounds its
   * topK.
   */
  Contract narrowed(JsonValue input) {
    Scope asked = Scope.of(Settings.texts(input, "scope"));
    for (String path : asked.paths()) {
      if (!scope.covers(path)) {
        throw broken("'%s' is outside the contract's scope, which is %s.", path, scope.paths());
      }
    }
    return new Contract(
        dataset,
        index,
        space,
        Settings.number(input, "topK").orElse(topK),
        asked.paths().isEmpty() ? scope : asked);
  }

  /**
   * The reply's evidence, marked with where it is from. One fault refuses all of it, and no message
   * repeats a passage.
   *
   * @param id that of the declared contract
   */
  List<Evidence> admit(RetrievalReply reply, Dataset verified, Documents documents, JsonValue id) {
    expect("dataset hash", verified.hash(), reply.datasetHash());
    expect("index", index, reply.index());
    expect(
        "embedding",
        space.map(Object::toString).orElse("none"),
        reply.space().map(Object::toString).orElse("none"));
    if (reply.evidence().size() > topK) {
      throw broken(
          "The retriever gave %s passages, and topK is %s.", reply.evidence().size(), topK);
    }
    Set<String> ids = new HashSet<>();
    List<Evidence> admitted = new ArrayList<>();
    for (Evidence passage : reply.evidence()) {
      String which = "Passage " + (admitted.size() + 1) + " from the retriever";
      Documents.Document document = documents.files().get(passage.source());
      if (!scope.covers(passage.source())) {
        throw broken("%s is from outside the scope, which is %s.", which, scope.paths());
      } else if (document == null) {
        throw broken("%s has a source that is no text file of dataset %s.", which, dataset);
      } else if (passage.text().isBlank() || !document.text().contains(passage.text())) {
        throw broken("%s does not occur in its source, %s.", which, passage.source());
      } else if (!passage.hash().equals(Evidence.hashOf(passage.text()))) {
        throw broken("%s has a hash that is not its text's.", which);
      } else if (!ids.add(passage.id())) {
        throw broken("%s has the id of an earlier one.", which);
      }
      admitted.add(
          Evidence.of(passage.id(), passage.source(), passage.text())
              .about(
                  passage
                      .about()
                      .with("dataset", describe(verified))
                      .with("sourceHash", document.hash())
                      .with("contract", id)));
    }
    return admitted;
  }

  private static void expect(String what, String pinned, String found) {
    if (!pinned.equals(found)) {
      throw broken(
          "The contract's %s is %s, and the retriever's is %s. Rebuild the index, or correct the contract.",
          what, pinned, found);
    }
  }
}
