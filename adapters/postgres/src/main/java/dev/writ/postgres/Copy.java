package dev.writ.postgres;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.RunQuery;
import dev.writ.run.RunSummary;
import dev.writ.spi.Entry;
import dev.writ.spi.Keyring;
import dev.writ.spi.Store;
import dev.writ.spi.StoredArtifact;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;

/** Copies one store into another. Artifacts go first, so that no run is without its own. */
final class Copy {
  /** Far below what one statement can carry. */
  private static final int BATCH_CHARACTERS = 4 << 20;

  private final Store source;
  private final Store target;
  private long runs;
  private long artifacts;

  Copy(Store source, Store target) {
    this.source = source;
    this.target = target;
  }

  PostgresStore.Copied run() {
    Optional<Keyring> keys = source.journal().keyring();
    boolean bringsKeys = !keys.equals(target.journal().keyring());
    if (bringsKeys) {
      requireOnlyEarlierCopies();
    }
    source.artifacts().forEach(this::copyArtifact);
    source.journal().scan((run, entries) -> copyRun(run, entries.get()));
    // Last, since it would refuse entries that are still under an earlier key.
    if (bringsKeys) {
      target.journal().setKeyring(Optional.empty(), keys.orElseThrow());
    }
    return new PostgresStore.Copied(runs, artifacts);
  }

  private void requireOnlyEarlierCopies() {
    if (target.journal().keyring().isPresent()) {
      throw notAlike();
    }
    target
        .journal()
        .scan(
            (run, entries) -> {
              if (source.journal().read(run.tenant(), run.id()).isEmpty()) {
                throw notAlike();
              }
            });
  }

  private static WritException notAlike() {
    return new WritException(
        ErrorCode.INVALID_USE,
        "The two stores are not encrypted with the same keys, and nothing was copied. Copy into an empty database or schema.");
  }

  private void copyArtifact(StoredArtifact artifact) {
    try (InputStream bytes = source.artifacts().open(artifact.tenant(), artifact.address())) {
      target.artifacts().put(artifact.tenant(), bytes, artifact::address);
      artifacts++;
    } catch (IOException e) {
      throw new WritException(
          ErrorCode.STORE_FAILED, "Could not read artifact " + artifact.address() + ": " + e, e);
    }
  }

  private void copyRun(RunSummary run, List<Entry> entries) {
    List<Entry> present = target.journal().read(run.tenant(), run.id());
    if (present.size() > entries.size() || !present.equals(entries.subList(0, present.size()))) {
      throw new WritException(
          ErrorCode.RUN_CONFLICT,
          "The target has another history for run %s of tenant %s. Copy into an empty database or schema."
              .formatted(run.id(), run.tenant()));
    }
    for (int from = present.size(); from < entries.size(); ) {
      int to = from;
      for (long size = 0; to < entries.size() && size < BATCH_CHARACTERS; to++) {
        size += entries.get(to).body().length();
      }
      target.journal().append(run, entries.subList(from, to));
      from = to;
    }
    if (entries.size() == 1 && !lists(source, run) && lists(target, run)) {
      target.journal().purge(run.tenant(), run.id(), 1, entries.get(0));
    }
    if (!target.journal().read(run.tenant(), run.id()).equals(entries)) {
      throw Database.corrupt("run " + run.id() + " does not read back as it was copied");
    }
    runs++;
  }

  /** A purged run differs from one with a single entry only in that no search finds it. */
  private static boolean lists(Store store, RunSummary run) {
    RunQuery query =
        RunQuery.all()
            .tenant(run.tenant())
            .startedFrom(run.started())
            .startedBefore(run.started().plusMillis(1));
    List<RunSummary> page = store.journal().find(query);
    while (!page.isEmpty() && !page.contains(run)) {
      page = store.journal().find(query.after(page.get(page.size() - 1)));
    }
    return !page.isEmpty();
  }
}
