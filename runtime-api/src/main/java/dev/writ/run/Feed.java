package dev.writ.run;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.error.WritException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * A run's events and streamed text, from some point on and as they come, wherever the run executes.
 * It holds no thread and no connection, so it needs no closing. Not thread-safe.
 *
 * <p>One call gives at most 500 events. A dispatch passes on its first 1,048,576 characters, and
 * text is written every 50 ms. On a shared store, all feeds of a node ask for news together, ten
 * times a second. DuckDB keeps about 16 million characters of text, in memory only. PostgreSQL
 * keeps it in the unlogged table {@code writ_text}, encrypted if the store is.
 */
@ImplementedByWrit
public interface Feed {
  /**
   * The next updates in order, as soon as there are any. It is empty if the time runs out first, or
   * the feed {@linkplain #hasEnded has ended}.
   *
   * @throws WritException {@code closed}, {@code purged}, {@code cancelled} if the thread is
   *     interrupted, or a {@code store_} code. After {@code store_failed} it can be asked again.
   */
  List<Update> next(Duration timeout);

  /**
   * Whether the run, or its whole session, has finished, and all of its events so far have been
   * given.
   */
  boolean hasEnded();

  /** Either an event or some text. Immutable. */
  @ImplementedByWrit
  interface Update {
    /**
     * Says where the feed stands after this update. A feed that begins there goes on with the next,
     * on any node. It holds digits, {@code .}, {@code -} and {@code :}.
     */
    String cursor();

    /** The event, which is durable. */
    Optional<Event> event();

    /** The text, which comes after its call's intent and before its outcome. */
    Optional<Text> text();
  }

  /** A piece of what a call streams. It is masked, kept for two minutes, and never a result. */
  @ImplementedByWrit
  interface Text {
    /**
     * The {@code effect.intent} of its dispatch, which names the step and the call. A call that is
     * sent again has another intent, and its text starts over.
     */
    Event intent();

    /**
     * How many {@code char}s the dispatch had streamed before this. If that is more than you have,
     * the text between has expired or was lost.
     */
    long offset();

    /** The text. */
    String text();
  }
}
