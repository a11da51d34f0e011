package dev.writ;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.json.JsonValue;
import dev.writ.run.Event;
import dev.writ.run.Run;
import dev.writ.run.Wait;
import java.util.Optional;

/** One attempt to give an event to a {@link Subscriber}. Thread-safe. */
@ImplementedByWrit
public interface Delivery extends Subscriber.Grants {
  /**
   * Names the event among those of all runs and tenants, in letters, digits and {@code _}. It is
   * the same in every attempt, on every node and in a copy of the store.
   */
  String id();

  /** The event. */
  Event event();

  /** Counts this runtime's attempts at the event from 1. It starts over after a restart. */
  int attempt();

  /** The runs of the event's tenant, for example to answer a wait. */
  Runs runs();

  /** The event's run as it stands now, which may be later than the event. Each call reads it. */
  default Run run() {
    return runs().run(event().run());
  }

  /** The id of the wait that the event is about, as {@code approval.requested} is. */
  default Optional<String> waitId() {
    return event().data().find("wait").map(JsonValue::asText);
  }

  /** That wait, unless it has been answered or has ended since the event. */
  default Optional<Wait> openWait() {
    return waitId()
        .flatMap(id -> run().waits().stream().filter(wait -> wait.id().equals(id)).findAny());
  }
}
