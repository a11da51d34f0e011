package dev.writ.core.runtime;

import dev.writ.core.journal.Link;
import dev.writ.core.store.OwnRuns;
import dev.writ.run.Event;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Delivers durable events to the host's listeners, on threads of their own, so that no listener can
 * hold up a run or another listener. Each listener has a few lanes. All events of a run take the
 * same one, which keeps them in order. Thread-safe.
 *
 * <p>A lane that falls far behind stops holding events. It notes for each run which ones it owes,
 * and reads them from the journal when it gets there. Only when it owes too many runs are events
 * dropped.
 */
final class Listeners {
  private static final Logger LOG = LoggerFactory.getLogger(Listeners.class);
  private static final int LANES = 4;
  private static final int EVENTS_PER_LANE = 2_500;
  private static final int RUNS_PER_LANE = 25_000;

  /** A listener that is further behind than this is not waited for. */
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  private final Engine engine;
  private final List<List<Lane>> listeners;

  /** Events of one run. It holds the first, unless the lane was too far behind. */
  private static final class Delivery {
    final RunKey run;
    final long first;
    final @Nullable Event event;
    final Deadline overdue = Deadline.after(PATIENCE);
    long last;

    Delivery(RunKey run, long sequence, @Nullable Event event) {
      this.run = run;
      this.first = sequence;
      this.last = sequence;
      this.event = event;
    }
  }

  Listeners(Engine engine) {
    this.engine = engine;
    this.listeners =
        engine.settings().listeners().stream()
            .map(listener -> Stream.generate(() -> new Lane(listener)).limit(LANES).toList())
            .toList();
  }

  /** Never waits. */
  void publish(RunKey run, Event event) {
    if (run.tenant().equals(OwnRuns.TENANT)) {
      return;
    }
    for (List<Lane> lanes : listeners) {
      laneOf(run, lanes).add(run, event);
    }
  }

  private static Lane laneOf(RunKey run, List<Lane> lanes) {
    return lanes.get(Math.floorMod(run.hashCode(), LANES));
  }

  private Stream<Lane> lanes() {
    return listeners.stream().flatMap(List::stream);
  }

  /**
   * Waits until the listeners that keep up have heard the run's events so far. A listener itself
   * does not wait.
   */
  void awaitDelivery(RunKey run, Deadline deadline) {
    if (lanes().noneMatch(Lane::isCaller)) {
      listeners.forEach(lanes -> laneOf(run, lanes).await(deadline, true));
    }
  }

  /** Waits for every event so far, either from the listeners that keep up or from all. */
  void awaitDelivery(Deadline deadline, boolean onlyIfKeepingUp) {
    lanes().filter(lane -> !lane.isCaller()).forEach(lane -> lane.await(deadline, onlyIfKeepingUp));
  }

  /** Drops what is left, and interrupts the listeners. */
  void close() {
    lanes().forEach(Lane::close);
  }

  private final class Lane {
    private final Consumer<Event> listener;

    /** Its head is the one being delivered. */
    private final Queue<Delivery> queue = new ArrayDeque<>();

    /** For each run, the delivery from the journal that has not begun and can still grow. */
    private final Map<RunKey, Delivery> owed = new HashMap<>();

    private long delivered;
    private boolean dropping;
    private boolean closed;
    private volatile @Nullable Thread thread;

    Lane(Consumer<Event> listener) {
      this.listener = listener;
    }

    synchronized void add(RunKey run, Event event) {
      Delivery earlier = owed.get(run);
      if (earlier != null) {
        earlier.last = event.sequence();
      } else if (owed.size() >= RUNS_PER_LANE) {
        if (!dropping) {
          LOG.error(
              "A listener is {} runs behind, so it misses events until it has caught up. Run.events() has them all.",
              owed.size());
        }
        dropping = true;
      } else if (!closed) {
        boolean holds = queue.size() < EVENTS_PER_LANE;
        Delivery delivery = new Delivery(run, event.sequence(), holds ? event : null);
        dropping &= !holds;
        if (!holds) {
          owed.put(run, delivery);
        }
        queue.add(delivery);
        if (queue.size() == 1) {
          engine.workers().runNow(this::deliverAll);
        }
      }
    }

    private void deliverAll() {
      for (Delivery next = advance(false); next != null; next = advance(true)) {
        try {
          (next.event == null ? read(next) : List.of(next.event)).forEach(this::tell);
        } catch (RuntimeException | Error e) {
          LOG.error(
              "A listener misses events of run {}, which could not be read: {}",
              next.run,
              e.getMessage());
        }
      }
    }

    private synchronized @Nullable Delivery advance(boolean finishedOne) {
      if (finishedOne) {
        queue.poll();
        delivered++;
        notifyAll();
      }
      Delivery next = queue.peek();
      thread = next == null ? null : Thread.currentThread();
      if (next != null) {
        owed.remove(next.run, next);
      }
      return next;
    }

    private List<Event> read(Delivery delivery) {
      return engine.read(delivery.run).links().stream()
          .<Event>map(Link::event)
          .filter(event -> event.sequence() >= delivery.first && event.sequence() <= delivery.last)
          .toList();
    }

    private void tell(Event event) {
      try {
        if (!isClosed()) {
          listener.accept(event);
        }
      } catch (RuntimeException | Error e) {
        LOG.warn("A listener failed on event {}", event, e);
      }
    }

    private synchronized boolean isClosed() {
      return closed;
    }

    boolean isCaller() {
      return Thread.currentThread().equals(thread);
    }

    synchronized void await(Deadline deadline, boolean onlyIfKeepingUp) {
      long target = delivered + queue.size();
      Deadline overdue = onlyIfKeepingUp && !queue.isEmpty() ? queue.element().overdue : deadline;
      try {
        while (delivered < target
            && !closed
            && Math.min(deadline.nanosLeft(), overdue.nanosLeft()) > 0) {
          TimeUnit.NANOSECONDS.timedWait(this, Math.min(deadline.nanosLeft(), overdue.nanosLeft()));
        }
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }

    synchronized void close() {
      if (!queue.isEmpty() && !isCaller()) {
        LOG.warn(
            "The runtime is closed, and a listener has not heard all of its events. Run.events() has them.");
        Optional.ofNullable(thread).ifPresent(Thread::interrupt);
      }
      closed = true;
      queue.clear();
      notifyAll();
    }
  }
}
