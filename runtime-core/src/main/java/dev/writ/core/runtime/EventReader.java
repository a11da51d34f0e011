package dev.writ.core.runtime;

import dev.writ.core.journal.Chain;
import dev.writ.core.journal.Link;
import dev.writ.core.store.StoredRuns;
import dev.writ.spi.Entry;
import java.util.List;

/**
 * Reads one run's events as its journal grows. Each is parsed and verified once, and none is
 * folded, so following a run takes time in proportion to its history. Not thread-safe.
 */
final class EventReader {
  private final Engine engine;
  private final RunKey run;
  private final Chain chain;
  private long characters;

  EventReader(Engine engine, RunKey run) {
    this.engine = engine;
    this.run = run;
    this.chain = new Chain(run.tenant(), run.id());
  }

  /**
   * The entries past that sequence as the store has them now. Their links are then in {@link
   * #links}. If this throws anything but a failure of the store, the reader must be discarded.
   */
  List<Entry> readAfter(long sequence) {
    long from = Math.min(sequence, links().size());
    List<Entry> entries = engine.call(journal -> journal.readAfter(run.tenant(), run.id(), from));
    StoredRuns.refuseIfPurged(run.id(), entries);
    for (Entry entry : entries) {
      if (entry.sequence() > links().size()) {
        StoredRuns.extend(chain, run.tenant(), run.id(), entry);
        characters += entry.body().length();
      }
    }
    return entries.stream().filter(entry -> entry.sequence() > sequence).toList();
  }

  List<Link> links() {
    return chain.links();
  }

  Link link(long sequence) {
    return links().get(Math.toIntExact(sequence - 1));
  }

  /** The stored size of what it has read. */
  long characters() {
    return characters;
  }
}
