package dev.writ.server;

import dev.writ.Writ;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.run.RunQuery;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Whether the store answers. Anybody may ask, so the store is asked by one at a time and a success
 * is kept for a second.
 */
final class Readiness {
  private static final Logger LOG = LoggerFactory.getLogger(Readiness.class);

  private final Writ writ;
  private long trustedUntil = System.nanoTime();

  Readiness(Writ writ) {
    this.writ = writ;
  }

  void serve(Exchange exchange) throws IOException {
    check();
    exchange.reply(Json.object().with("status", "ready"));
  }

  private synchronized void check() {
    if (System.nanoTime() - trustedUntil < 0) {
      return;
    }
    try {
      writ.list(RunQuery.all().limit(1));
      trustedUntil = System.nanoTime() + TimeUnit.SECONDS.toNanos(1);
    } catch (WritException e) {
      LOG.debug("Not ready.", e);
      throw new WritException(
          Problems.UNAVAILABLE, "The store does not answer (" + e.code() + ").", e);
    }
  }
}
