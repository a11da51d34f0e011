package dev.writ.retrieval;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.JsonObject;
import dev.writ.knowledge.DocumentPart;
import dev.writ.knowledge.DocumentReader;
import dev.writ.policy.Dataset;
import dev.writ.spi.TextFile;
import dev.writ.tool.ToolException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A dataset's text files, as they were when they had its hash.
 *
 * @param skipped the files that have no text to give
 */
record Documents(SortedMap<String, Document> files, List<String> skipped) {
  private static final long MAX_CHARACTERS = 64L << 20;

  /** A file's text without a byte-order mark, the SHA-256 of its bytes, and its parts. */
  record Document(String text, String hash, List<Part> parts) {
    static Document of(List<DocumentPart> given, byte[] bytes) {
      StringBuilder text = new StringBuilder();
      List<Part> parts = new ArrayList<>();
      for (DocumentPart part : given) {
        int start = text.append(parts.isEmpty() ? "" : "\n\n").length();
        parts.add(new Part(new Spans.Span(start, text.append(part.text()).length()), part.place()));
      }
      return new Document(text.toString(), sha256(bytes), List.copyOf(parts));
    }
  }

  /** A page or the like, as a span of its document's text. */
  record Part(Spans.Span span, JsonObject place) {}

  static Documents read(Dataset dataset, Scope scope, DocumentReader reader) {
    SortedMap<String, Document> files = new TreeMap<>();
    List<String> skipped = new ArrayList<>();
    AtomicLong total = new AtomicLong();
    dataset.read(
        (path, bytes) -> {
          if (!scope.covers(path)) {
            return;
          }
          Optional<Document> document =
              parts(path, bytes, reader).map(parts -> Document.of(parts, bytes));
          if (document.isEmpty()) {
            skipped.add(path);
          } else if (total.addAndGet(document.get().text().length()) > MAX_CHARACTERS) {
            throw ToolException.notApplied(
                    "Dataset %s has over %s characters of text in scope. Narrow the scope, or split the dataset."
                        .formatted(dataset.id(), MAX_CHARACTERS))
                .withCode(ErrorCode.LIMIT_EXCEEDED);
          } else {
            files.put(path, document.get());
          }
        });
    for (String path : scope.paths()) {
      if (files.keySet().stream().noneMatch(new Scope(List.of(path))::covers)) {
        throw ToolException.notApplied(
                "The scope names '%s', where dataset %s has no text file. Correct the scope."
                    .formatted(path, dataset.id()))
            .withCode(ErrorCode.NOT_FOUND);
      }
    }
    return new Documents(files, List.copyOf(skipped));
  }

  private static Optional<List<DocumentPart>> parts(
      String path, byte[] bytes, DocumentReader reader) {
    try {
      return reader
          .read(path, bytes)
          .or(
              () ->
                  TextFile.detect(bytes)
                      .map(
                          text ->
                              List.of(
                                  new DocumentPart(TextFile.withoutMark(text), JsonObject.EMPTY))));
    } catch (WritException unreadable) {
      // What is read here is kept, so a file must not count as unreadable because a run was
      // cancelled.
      if (Thread.currentThread().isInterrupted()) {
        throw unreadable;
      }
      return Optional.empty();
    }
  }

  private static String sha256(byte[] bytes) {
    try {
      return "sha256:"
          + HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JDK has SHA-256.", e);
    }
  }
}
