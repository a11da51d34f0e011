package dev.writ.server;

import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.run.RunQuery;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Whether the store answers. Anybody may ask, so an answer is kept for a second, and those who come
 * while the store is being asked get the last one.
 */
final class Readiness {
  private static final Logger LOG = LoggerFactory.getLogger(Readiness.class);

  private final Writ writ;
  private final ReentrantLock asking = new ReentrantLock();
  private long trustedUntil = System.nanoTime();
  private volatile @Nullable ErrorCode trouble;

  Readiness(Writ writ) {
    this.writ = writ;
  }

  void serve(Exchange exchange) throws IOException {
    if (asking.tryLock()) {
      try {
        ask();
      } finally {
        asking.unlock();
      }
    }
    ErrorCode last = trouble;
    if (last != null) {
      throw new WritException(Problems.UNAVAILABLE, "The store does not answer (" + last + ").");
    }
    exchange.reply(Json.object().with("status", "ready"));
  }

  private void ask() {
    if (System.nanoTime() - trustedUntil < 0) {
      return;
    }
    try {
      writ.list(RunQuery.all().limit(1));
      trouble = null;
    } catch (WritException e) {
      LOG.debug("Not ready.", e);
      trouble = e.code();
    }
    trustedUntil = System.nanoTime() + TimeUnit.SECONDS.toNanos(1);
  }
}
