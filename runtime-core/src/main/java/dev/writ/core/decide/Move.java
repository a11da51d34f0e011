package dev.writ.core.decide;

import dev.writ.core.event.JournalEvent;
import java.util.List;

/** What a transition does: the events that it records, and what the call then needs. */
record Move(List<JournalEvent> events, Next next, List<String> waits) {
  enum Next {
    /** The table is asked again. */
    AGAIN,
    /** The step's thread gives the call's {@link Terms}. */
    PREPARE,
    SEND,
    BACK_OFF,
    LOOK_UP,
    /** It waits for something that is going on in this process. */
    BUSY,
    /** The same, without keeping its step's other calls from going on. */
    STAND_ASIDE,
    /** It waits for an answer, so its step can leave its thread. */
    HOLD
  }

  static Move to(Next next) {
    return new Move(List.of(), next, List.of());
  }

  static Move record(JournalEvent... events) {
    return new Move(List.of(events), Next.AGAIN, List.of());
  }

  static Move record(List<? extends JournalEvent> events) {
    return new Move(List.copyOf(events), Next.AGAIN, List.of());
  }

  static Move hold(List<String> waits) {
    return new Move(List.of(), Next.HOLD, waits);
  }
}
