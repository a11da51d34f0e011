package dev.writ.core.state;

import static java.util.Objects.requireNonNull;

import dev.writ.core.event.EventCodec;
import dev.writ.core.event.JournalEvent;
import dev.writ.core.event.RunEvent;
import dev.writ.core.journal.Chain;
import dev.writ.core.journal.Draft;
import dev.writ.core.journal.Link;
import dev.writ.core.plan.PlanValue;
import dev.writ.json.JsonObject;
import dev.writ.run.RunId;
import dev.writ.run.Tenant;
import dev.writ.spi.Meter;
import dev.writ.spi.Reservation;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A run's chain of events, and the state that they fold to. Not thread-safe. */
public final class History {
  /** What an event takes besides its data: its type, time, step and hash, and its objects. */
  private static final int EVENT_BYTES = 512;

  private final Chain chain;
  private final Function<JsonObject, PlanValue> plans;
  private final List<JournalEvent> events = new ArrayList<>();
  private @Nullable RunState state;

  /** An empty history. The function restores a stored plan. */
  public History(Tenant tenant, RunId run, Function<JsonObject, PlanValue> plans) {
    this.chain = new Chain(tenant, run);
    this.plans = plans;
  }

  /**
   * Adds a new event. What is folded is the event as it will be read back, so a run is the same
   * before and after a restart. If this throws, the history must be discarded.
   */
  public void append(JournalEvent event, Instant now) {
    append(EventCodec.encode(event), now);
  }

  /** Adds a new event that is already in its stored form. */
  public void append(Draft draft, Instant now) {
    fold(chain.append(draft, now));
  }

  /** Adds a stored event, as {@link Chain#read} does. */
  public void read(JsonObject line, long maxBytes) {
    fold(chain.read(line, maxBytes));
  }

  private void fold(Link link) {
    JournalEvent event = EventCodec.decode(link.event(), plans);
    if (state == null) {
      Invariants.check(event instanceof RunEvent.Started, event, "comes before the run's start");
      state =
          new RunState(
              ((RunEvent.Started) event).setup(), link.event().time(), link.packed().byteSize());
    } else {
      state.apply(event, link.event().time(), link.packed().byteSize() + EVENT_BYTES);
    }
    events.add(event);
  }

  public List<Link> links() {
    return chain.links();
  }

  /** What the event of the link with that index takes from limits, or gives back. */
  public List<Reservation> reservations(int index) {
    return state().reservations().madeAt(index);
  }

  /** What the limits may hold at most, if the link with that index is to be stored. */
  public List<Meter.Bound> bounds(int index) {
    return state().reservations().boundsAt(index);
  }

  /** The event of each link. The list grows with the history. */
  public List<JournalEvent> events() {
    return Collections.unmodifiableList(events);
  }

  public String head() {
    return chain.head();
  }

  /** The state, once there is an event. */
  public RunState state() {
    return requireNonNull(state, "The history is empty");
  }
}
