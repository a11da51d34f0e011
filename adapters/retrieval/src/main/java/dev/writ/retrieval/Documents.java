package dev.writ.retrieval;

import dev.writ.error.ErrorCode;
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
 * @param skipped the files that are not text
 */
record Documents(SortedMap<String, Document> files, List<String> skipped) {
  private static final long MAX_BYTES = 64L << 20;

  /** A file's text without a byte-order mark, and the SHA-256 of its bytes. */
  record Document(String text, String hash) {}

  static Documents read(Dataset dataset, Scope scope) {
    SortedMap<String, Document> files = new TreeMap<>();
    List<String> skipped = new ArrayList<>();
    AtomicLong total = new AtomicLong();
    dataset.read(
        (path, bytes) -> {
          if (!scope.covers(path)) {
            return;
          }
          Optional<String> text = TextFile.detect(bytes).map(TextFile::withoutMark);
          if (text.isEmpty()) {
            skipped.add(path);
          } else if (total.addAndGet(bytes.length) > MAX_BYTES) {
            throw ToolException.notApplied(
                    "Dataset %s has over %s MiB of text in scope. Narrow the scope, or split the dataset."
                        .formatted(dataset.id(), MAX_BYTES >> 20))
                .withCode(ErrorCode.LIMIT_EXCEEDED);
          } else {
            files.put(path, new Document(text.get(), sha256(bytes)));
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

  private static String sha256(byte[] bytes) {
    try {
      return "sha256:"
          + HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JDK has SHA-256.", e);
    }
  }
}
