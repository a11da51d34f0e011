package dev.writ.core.runtime;

import dev.writ.core.event.CallEvent;
import dev.writ.core.event.CallId;
import dev.writ.core.journal.Link;
import dev.writ.core.state.History;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.spi.Position;
import dev.writ.spi.Relay;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Passes the text that this runtime's calls stream to the relay, where a {@link RunFeed} on any
 * node finds it. Thread-safe.
 *
 * <p>The text of all calls is gathered for a moment and written at once, on another thread, so a
 * slow store slows no stream. When a call ends it waits briefly for its last text, so that a feed
 * has all of that before the outcome. Text that cannot be written is dropped.
 */
final class TextWriter {
  private static final Logger LOG = LoggerFactory.getLogger(TextWriter.class);
  private static final Duration GATHER = Duration.ofMillis(50);
  private static final Duration PATIENCE = Duration.ofSeconds(1);
  private static final Duration KEPT = Duration.ofMinutes(2);
  private static final Duration EXPIRY_INTERVAL = Duration.ofSeconds(15);

  /** A dispatch that has streamed this much passes on no more. */
  private static final int MAX_CHARACTERS = 1 << 20;

  private final Engine engine;
  private final Relay relay;
  private final Consumer<RunKey> written;

  /**
   * Held while a batch is written, which keeps the batches in order. It is taken before the
   * monitor.
   */
  private final Object writing = new Object();

  private Batch batch = new Batch();
  private Deadline allExpired = Deadline.after(Duration.ZERO);
  private boolean willExpire;

  private static final class Batch {
    final Map<Outlet, StringBuilder> texts = new LinkedHashMap<>();
    final CountDownLatch done = new CountDownLatch(1);
  }

  /** Takes the text of one dispatch. */
  final class Outlet {
    private final RunKey run;
    private final Link intent;
    private long accepted;
    private long passedOn;
    private @Nullable Batch last;

    private Outlet(RunKey run, Link intent) {
      this.run = run;
      this.intent = intent;
    }

    /** Never waits for the store. */
    void add(String text) {
      synchronized (TextWriter.this) {
        if (accepted < MAX_CHARACTERS) {
          if (batch.texts.isEmpty()) {
            Batch filling = batch;
            engine.workers().soonAfter(GATHER, () -> write(filling));
          }
          int length = (int) Math.min(text.length(), MAX_CHARACTERS - accepted);
          batch.texts.computeIfAbsent(this, unused -> new StringBuilder()).append(text, 0, length);
          accepted += length;
          last = batch;
        }
      }
    }

    /** Returns when the relay has all of the text, or is taking too long. */
    void end() {
      Batch awaited;
      synchronized (TextWriter.this) {
        awaited = last;
      }
      if (awaited != null && awaited.done.getCount() > 0) {
        engine.workers().runNow(() -> write(awaited));
        try {
          if (!awaited.done.await(PATIENCE.toNanos(), TimeUnit.NANOSECONDS)) {
            LOG.debug("The last streamed text of a call in run {} is late", run);
          }
        } catch (InterruptedException e) {
          Thread.currentThread().interrupt();
        }
      }
    }

    private Relay.Piece piece(String text) {
      Position position = new Position(run.tenant(), run.id(), intent.event().sequence());
      Relay.Piece piece =
          new Relay.Piece(position, passedOn, Json.from(List.of(tag(intent), text)).toString());
      passedOn += text.length();
      return piece;
    }
  }

  TextWriter(Engine engine, Relay relay, Consumer<RunKey> written) {
    this.engine = engine;
    this.relay = relay;
    this.written = written;
  }

  /** The outlet for the latest dispatch of a call. It needs the run's lock. */
  Optional<Outlet> outlet(RunKey run, History history, CallId call) {
    for (int at = history.events().size() - 1; at >= 0; at--) {
      if (history.events().get(at) instanceof CallEvent.Intent intent && intent.id().equals(call)) {
        return Optional.of(new Outlet(run, history.links().get(at)));
      }
    }
    return Optional.empty();
  }

  /**
   * The text of a piece, if it is that intent's. A read is sent before its intent is committed, so
   * after a crash another intent can have the same sequence.
   */
  static Optional<String> textOf(Relay.Piece piece, Link intent) {
    List<JsonValue> body = Json.parse(piece.body()).asList();
    return Optional.of(body.get(1).asText())
        .filter(unused -> body.get(0).asText().equals(tag(intent)));
  }

  private static String tag(Link intent) {
    return intent.hash().substring(intent.hash().length() - 12);
  }

  /** Writes the batch, unless another thread has. */
  private void write(Batch due) {
    synchronized (writing) {
      if (!seal(due)) {
        return;
      }
      try {
        List<Relay.Piece> pieces = new ArrayList<>();
        due.texts.forEach((outlet, text) -> pieces.add(outlet.piece(text.toString())));
        relay.add(pieces);
        due.texts.keySet().forEach(outlet -> written.accept(outlet.run));
      } catch (WritException e) {
        LOG.debug("Some streamed text will reach no feed: {}", e.getMessage());
      } finally {
        due.texts.clear();
        due.done.countDown();
      }
    }
  }

  private synchronized boolean seal(Batch due) {
    if (!due.equals(batch)) {
      return false;
    }
    batch = new Batch();
    allExpired = Deadline.after(KEPT.plus(EXPIRY_INTERVAL));
    if (!willExpire) {
      expireLater();
    }
    return true;
  }

  /** The relay is cleaned only for as long as it can have text from this runtime. */
  private synchronized void expireLater() {
    willExpire = allExpired.nanosLeft() > 0;
    if (willExpire) {
      engine.workers().later(EXPIRY_INTERVAL, this::expire);
    }
  }

  private void expire() {
    try {
      relay.expire(KEPT);
    } catch (WritException e) {
      LOG.debug("Could not remove old streamed text: {}", e.getMessage());
    } finally {
      expireLater();
    }
  }
}
