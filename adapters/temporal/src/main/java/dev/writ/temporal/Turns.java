package dev.writ.temporal;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.RunId;
import dev.writ.run.Tenant;
import dev.writ.spi.Dispatcher;
import dev.writ.spi.TurnResult;
import dev.writ.temporal.internal.TurnActivity;
import io.temporal.activity.Activity;
import io.temporal.activity.ActivityExecutionContext;
import io.temporal.client.ActivityCompletionException;
import io.temporal.failure.ApplicationFailure;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes turns on this node, and tells Temporal that it is alive meanwhile. */
final class Turns implements TurnActivity, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Turns.class);

  /** Temporal's timers go no further than a century. A turn that comes early does no harm. */
  private static final Duration LONGEST_TIMER = Duration.ofDays(365);

  private final Dispatcher dispatcher;
  private final Dispatcher.Node node;
  private final long beatMillis;
  private final ScheduledThreadPoolExecutor heart =
      new ScheduledThreadPoolExecutor(2, Turns::thread);

  Turns(Dispatcher dispatcher, Dispatcher.Node node, Duration beat) {
    this.dispatcher = dispatcher;
    this.node = node;
    this.beatMillis = beat.toMillis();
    heart.setRemoveOnCancelPolicy(true);
  }

  private static Thread thread(Runnable body) {
    Thread thread = new Thread(body, "writ-temporal-heartbeat");
    thread.setDaemon(true);
    return thread;
  }

  @Override
  public long take(String tenant, String run) {
    ActivityExecutionContext context = Activity.getExecutionContext();
    AtomicBoolean takenAway = new AtomicBoolean();
    Future<?> beating =
        heart.scheduleWithFixedDelay(
            () -> beat(context, takenAway), beatMillis, beatMillis, TimeUnit.MILLISECONDS);
    try {
      TurnResult result = node.takeTurn(Tenant.of(tenant), RunId.of(run));
      if (takenAway.get()) {
        // Temporal will drop this result, and with it any timer that the turn has set since.
        dispatcher.wake(Tenant.of(tenant), RunId.of(run));
      }
      return result.delay().map(Turns::millis).orElse(result.isFinished() ? FINISHED : IDLE);
    } catch (RuntimeException e) {
      LOG.warn("A turn of run {} of tenant {} failed, and will be tried again", run, tenant, e);
      // Temporal is given ids and codes, and no text that could quote a run.
      ErrorCode code = e instanceof WritException known ? known.code() : ErrorCode.INTERNAL;
      throw ApplicationFailure.newFailure("The turn failed. Its node's log says why.", code.code());
    } finally {
      beating.cancel(false);
    }
  }

  private static void beat(ActivityExecutionContext context, AtomicBoolean takenAway) {
    try {
      context.heartbeat(null);
    } catch (ActivityCompletionException e) {
      takenAway.set(true);
    }
  }

  /** Rounds up, so that the next turn finds its timer due. */
  private static long millis(Duration delay) {
    return (delay.compareTo(LONGEST_TIMER) < 0 ? delay : LONGEST_TIMER)
        .plusNanos(999_999)
        .toMillis();
  }

  @Override
  public void close() {
    heart.shutdownNow();
  }
}
