package dev.writ.otel;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.writ.run.Event;
import dev.writ.run.RunId;
import dev.writ.run.Tenant;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Gives each event to the trace of its run. A trace is a fold over the run's events, so one that
 * was forgotten, or that missed what another process recorded, is folded again from the journal.
 */
final class Traces implements Consumer<Event> {
  private static final int MAX_REMEMBERED = 10_000;

  private final Function<Event, RunTrace> begin;
  private final Function<Event, List<Event>> history;

  /** A trace is taken out while it is being changed. */
  private final Cache<Key, RunTrace> open =
      Caffeine.newBuilder().executor(Runnable::run).maximumSize(MAX_REMEMBERED).build();

  private record Key(Tenant tenant, RunId run) {}

  Traces(Function<Event, RunTrace> begin, Function<Event, List<Event>> history) {
    this.begin = begin;
    this.history = history;
  }

  @Override
  public void accept(Event event) {
    Key key = new Key(event.tenant(), event.run());
    RunTrace trace = open.asMap().remove(key);
    if (trace == null || trace.sequence() + 1 != event.sequence()) {
      List<Event> events = event.sequence() == 1 ? List.of(event) : history.apply(event);
      trace = begin.apply(events.get(0));
      for (Event earlier : events.subList(0, Math.toIntExact(event.sequence() - 1))) {
        trace.apply(earlier, false);
      }
    }
    trace.apply(event, true);
    if (!trace.isFinished()) {
      open.put(key, trace);
    }
  }
}
