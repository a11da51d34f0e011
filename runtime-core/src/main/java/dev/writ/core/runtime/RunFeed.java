package dev.writ.core.runtime;

import static java.util.Objects.requireNonNull;

import dev.writ.core.event.CallId;
import dev.writ.core.journal.Link;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.Event;
import dev.writ.run.Feed;
import dev.writ.spi.Position;
import dev.writ.spi.Relay;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Merges a run's events from the journal with its text from the relay.
 *
 * <p>A call's text is written before its outcome is committed. So text is read after the events
 * that it goes with, and given before any of them but its intent.
 */
public final class RunFeed implements Feed {
  private static final int EVENTS_AT_ONCE = 500;
  private static final String INTENT = "effect.intent";
  private static final String EXCERPT = "effect.progress";
  private static final String CONTINUED = "session.continued";
  private static final Set<String> ENDINGS = Set.of("run.succeeded", "run.failed", "run.cancelled");

  private final Engine engine;
  private final RunKey run;
  private final EventReader reader;
  private final Cursor start;

  /** The intent of each call that is in flight as of the last event that was passed. */
  private final Map<CallId, Link> inFlight = new LinkedHashMap<>();

  /** By the sequence of such an intent, how much of its text has been given, if any. */
  private final Map<Long, Long> offsets = new HashMap<>();

  private int passed;
  private boolean isFinished;
  private boolean isContinued;
  private Deadline beat = Deadline.after(Duration.ZERO);

  private record UpdateValue(String cursor, Optional<Event> event, Optional<Feed.Text> text)
      implements Feed.Update {}

  private record TextValue(Event intent, long offset, String text) implements Feed.Text {}

  private RunFeed(Engine engine, RunKey run, Cursor start) {
    this.engine = engine;
    this.run = run;
    this.reader = new EventReader(engine, run);
    this.start = start;
  }

  public static RunFeed open(Engine engine, RunKey run, String cursor) {
    RunFeed feed = new RunFeed(engine, run, Cursor.parse(cursor));
    if (feed.reader.readAfter(0).isEmpty()) {
      throw new WritException(ErrorCode.NOT_FOUND, "There is no run " + run + " in this store.");
    }
    feed.skipToStart();
    return feed;
  }

  private void skipToStart() {
    while (passed < Math.min(start.sequence(), reader.links().size())) {
      pass();
    }
  }

  @Override
  public boolean hasEnded() {
    return isFinished && !hasUnpassed();
  }

  /** Whether the events so far say that the run's session goes on in another. */
  public boolean isContinued() {
    return isContinued;
  }

  private boolean hasUnpassed() {
    return passed < reader.links().size();
  }

  @Override
  public List<Feed.Update> next(Duration timeout) {
    Deadline deadline = Deadline.after(requireNonNull(timeout, "timeout"));
    Semaphore bell = new Semaphore(0);
    return engine.feeds().listening(run, bell, () -> await(bell, deadline));
  }

  private List<Feed.Update> await(Semaphore bell, Deadline deadline) {
    // Nothing woke this feed between two calls, and the only writer has no beat to make up for
    // that.
    boolean mayHaveNews = hasUnpassed() || engine.isOnlyWriter();
    while (true) {
      engine.checkOpen();
      if (mayHaveNews || beat.nanosLeft() <= 0) {
        bell.drainPermits();
        List<Feed.Update> updates = look();
        beat = engine.feeds().nextBeat();
        if (!updates.isEmpty()) {
          return updates;
        }
      }
      if (hasEnded() || deadline.nanosLeft() <= 0) {
        return List.of();
      }
      try {
        engine.checkOpen(); // The permits that were drained may have been those of the close.
        mayHaveNews =
            bell.tryAcquire(Math.min(deadline.nanosLeft(), beat.nanosLeft()), TimeUnit.NANOSECONDS);
      } catch (InterruptedException e) {
        throw RunLock.interrupted(e);
      }
    }
  }

  /**
   * It passes nothing until it has read all that it needs, so a failure of the store loses no
   * update.
   */
  private List<Feed.Update> look() {
    if (!hasUnpassed()) {
      Feeds.News news = engine.feeds().ask(Set.of(position(passed)), wanted(List.of()));
      if (!news.hasChanged()) {
        return give(0, news);
      } else if (reader.readAfter(passed).isEmpty()) {
        engine.read(run); // A run that has become shorter was purged, and this says so.
      }
      skipToStart();
    }
    List<Link> next =
        reader.links().subList(passed, Math.min(passed + EVENTS_AT_ONCE, reader.links().size()));
    return give(next.size(), engine.feeds().ask(Set.of(), wanted(next)));
  }

  /** Where to read on in the text of the calls in flight, and of those that these events begin. */
  private Map<Position, Long> wanted(List<Link> coming) {
    return Stream.concat(inFlight.values().stream(), coming.stream())
        .map(Link::event)
        .filter(event -> event.type().equals(INTENT))
        .collect(
            Collectors.toMap(
                intent -> position(intent.sequence()),
                intent -> offsets.getOrDefault(intent.sequence(), 0L)));
  }

  private List<Feed.Update> give(int events, Feeds.News news) {
    List<Feed.Update> updates = new ArrayList<>();
    inFlight.values().forEach(intent -> addText(intent, news, updates));
    for (int i = 0; i < events; i++) {
      Link link = pass();
      updates.add(new UpdateValue(cursor(), Optional.of(link.event()), Optional.empty()));
      if (link.event().type().equals(INTENT)) {
        addText(link, news, updates);
      }
    }
    return List.copyOf(updates);
  }

  private void addText(Link intent, Feeds.News news, List<Feed.Update> updates) {
    long sequence = intent.event().sequence();
    for (Relay.Piece piece : news.pieces().getOrDefault(position(sequence), List.of())) {
      Optional<String> text =
          piece.offset() < offsets.getOrDefault(sequence, 0L)
              ? Optional.empty()
              : TextWriter.textOf(piece, intent);
      if (text.isPresent()) {
        offsets.put(sequence, piece.offset() + text.get().length());
        updates.add(
            new UpdateValue(
                cursor(),
                Optional.empty(),
                Optional.of(new TextValue(intent.event(), piece.offset(), text.get()))));
      }
    }
  }

  /**
   * Moves past the next event. Any event of a call but an excerpt ends the text of its dispatch.
   */
  private Link pass() {
    Link link = reader.link(++passed);
    Event event = link.event();
    isFinished |= ENDINGS.contains(event.type());
    isContinued |= event.type().equals(CONTINUED);
    if (event.type().startsWith("effect.") && !event.type().equals(EXCERPT)) {
      CallId call = new CallId(event.step().orElse(""), event.data().get("effect").asText());
      Link ended = inFlight.remove(call);
      if (ended != null) {
        offsets.remove(ended.event().sequence());
      }
      if (event.type().equals(INTENT)) {
        inFlight.put(call, link);
        Long had = start.offsets().get(event.sequence());
        if (had != null) {
          offsets.put(event.sequence(), had);
        }
      }
    }
    return link;
  }

  private String cursor() {
    return new Cursor(Math.max(passed, start.sequence()), offsets).toString();
  }

  private Position position(long sequence) {
    return new Position(run.tenant(), run.id(), sequence);
  }
}
