package dev.writ.postgres;

import dev.writ.spi.Meter;
import java.sql.SQLTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Has a node's appends to one meter go one at a time, in the order of arrival. The server would
 * make them wait for each other anyway, but there each would hold a connection, and a busy meter
 * would leave none for other appends. No bound depends on this queue. Thread-safe.
 */
final class MeterQueue {
  private final Duration patience;

  /** For each meter in use, the end of the turn that was asked for last. */
  private final Map<Meter, CompletableFuture<Boolean>> last = new HashMap<>();

  /** A queue in which the next append goes ahead if one takes longer than this. */
  MeterQueue(Duration patience) {
    this.patience = patience;
  }

  <T> T inTurn(Set<Meter> meters, Supplier<T> work) {
    if (meters.isEmpty()) {
      return work.get();
    }
    CompletableFuture<Boolean> turn = new CompletableFuture<>();
    try {
      // Joining, unlike waiting, keeps an interrupt for later.
      if (!enter(meters, turn)
          .completeOnTimeout(false, Sql.USUAL.toNanos(), TimeUnit.NANOSECONDS)
          .join()) {
        throw Database.failed(
            "append to",
            new SQLTimeoutException(
                "earlier appends held a limit for " + Sql.USUAL.toSeconds() + " seconds"));
      }
      turn.completeOnTimeout(true, patience.toNanos(), TimeUnit.NANOSECONDS);
      return work.get();
    } finally {
      leave(meters, turn);
      turn.complete(true);
    }
  }

  /** Takes a place at every meter at once, so that no two appends can wait for each other. */
  private synchronized CompletableFuture<Boolean> enter(
      Set<Meter> meters, CompletableFuture<Boolean> turn) {
    List<CompletableFuture<Boolean>> ahead = new ArrayList<>();
    for (Meter meter : meters) {
      Optional.ofNullable(last.put(meter, turn)).ifPresent(ahead::add);
    }
    return CompletableFuture.allOf(ahead.toArray(CompletableFuture<?>[]::new))
        .thenApply(unused -> true);
  }

  private synchronized void leave(Set<Meter> meters, CompletableFuture<Boolean> turn) {
    meters.forEach(meter -> last.remove(meter, turn));
  }
}
