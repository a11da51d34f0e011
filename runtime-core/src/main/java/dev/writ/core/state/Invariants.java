package dev.writ.core.state;

import dev.writ.core.event.EventCodec;
import dev.writ.core.event.JournalEvent;
import dev.writ.core.journal.Draft;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;

/** Stops a run whose history breaks an invariant, before anything is stored or dispatched. */
final class Invariants {
  private Invariants() {}

  static void check(boolean holds, JournalEvent event) {
    check(holds, event, "does not follow from the events before it");
  }

  static void check(boolean holds, JournalEvent event, String problem) {
    if (!holds) {
      Draft stored = EventCodec.encode(event);
      throw new WritException(
          ErrorCode.INTERNAL,
          "Event " + (stored.type() + " " + stored.step()).strip() + " " + problem + ".");
    }
  }
}
