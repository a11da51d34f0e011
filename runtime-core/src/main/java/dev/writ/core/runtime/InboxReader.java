package dev.writ.core.runtime;

import static java.util.Objects.requireNonNull;

import dev.writ.core.event.Posting;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.spi.Inbox;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes the requests that hosts have committed from the store's inbox to their runs. Thread-safe.
 *
 * <p>A request is removed only once its run has it, and delivering it again changes nothing. So any
 * number of nodes may read the inbox at once, and a crash loses nothing. Each reader delivers all
 * of a run's requests from the oldest on, which keeps them in order.
 */
public final class InboxReader {
  private static final Logger LOG = LoggerFactory.getLogger(InboxReader.class);
  private static final Duration POLL = Duration.ofMillis(250);

  /** How long other nodes leave a request alone, and so how soon one that failed is tried again. */
  private static final Duration CLAIM = Duration.ofSeconds(5);

  /** A request that meets one of these would meet it again. Anything else may pass. */
  private static final Set<ErrorCode> FINAL =
      Set.of(
          ErrorCode.RUN_CONFLICT,
          ErrorCode.SESSION_CLOSED,
          ErrorCode.WAIT_CLOSED,
          ErrorCode.NOT_FOUND,
          ErrorCode.INVALID_INPUT,
          ErrorCode.PURGED,
          ErrorCode.FROZEN);

  private final Engine engine;
  private final @Nullable Inbox inbox;
  private final AtomicBoolean nudged = new AtomicBoolean();

  InboxReader(Engine engine) {
    this.engine = engine;
    this.inbox = engine.store().inbox().orElse(null);
  }

  /** A runtime that neither executes runs nor hands them over has no business with them. */
  void start() {
    if (inbox != null && (engine.settings().autoResume() || engine.cluster().isPresent())) {
      poll();
    }
  }

  private void poll() {
    engine
        .workers()
        .later(
            POLL,
            () -> {
              try {
                claim();
              } finally {
                poll();
              }
            });
  }

  /** Reads the inbox soon, since a transaction of this node has just added to it. */
  public void nudge() {
    if (nudged.compareAndSet(false, true)) {
      engine
          .workers()
          .run(
              () -> {
                nudged.set(false);
                claim();
              });
    }
  }

  private void claim() {
    try {
      List<Inbox.Item> items = engine.call(unused -> requireNonNull(inbox).claim(CLAIM));
      items.stream()
          .map(item -> new RunKey(item.tenant(), item.run()))
          .distinct()
          .forEach(run -> engine.workers().runHook(run.tenant(), () -> tryToDrain(run)));
    } catch (WritException e) {
      engine.checkOpen();
      LOG.debug("Could not read the inbox: {}", e.getMessage());
    }
  }

  /** Like {@link #drain}, for a caller who can go on without. */
  public void tryToDrain(RunKey run) {
    try {
      drain(run);
    } catch (WritException e) {
      engine.checkOpen();
      LOG.warn(
          "A request for run {} stays in the inbox, and is tried again: {}", run, e.getMessage());
    }
  }

  /** Returns once the run has every request that was committed for it. */
  public void drain(RunKey run) {
    Inbox from = inbox;
    if (from == null) {
      return;
    }
    for (Inbox.Item item : engine.call(unused -> from.of(run.tenant(), run.id()))) {
      try {
        engine.starter().deliver(engine, run, Posting.decode(item, engine.plans()::restore));
        from.remove(item);
      } catch (WritException e) {
        if (!FINAL.contains(e.code())) {
          throw e;
        }
        from.refuse(item, e.code().code());
        LOG.error(
            "Request {} in the inbox is refused, and set aside: {}", item.number(), e.getMessage());
      }
    }
  }
}
