package dev.writ.spi;

import dev.writ.run.RunId;
import dev.writ.run.Tenant;
import java.time.Duration;
import java.util.List;

/**
 * The starts, messages and signals that hosts have committed in transactions of their own, until a
 * runtime has added them to their runs. Every method is safe to call from any thread.
 */
public interface Inbox {
  /**
   * One request.
   *
   * @param number higher than that of every request that was committed before this one was added
   * @param body opaque to the store, and of the same alphabet as an {@linkplain Entry#body entry's}
   */
  record Item(long number, Tenant tenant, RunId run, String body) {}

  /** Adds a request. The store's status and keyring must admit it, as they must an entry. */
  void add(Tenant tenant, RunId run, String body);

  /** The requests for one run, by their numbers. */
  List<Item> of(Tenant tenant, RunId run);

  /** Some of the oldest requests. For that long, no other call returns the same ones. */
  List<Item> claim(Duration time);

  /** Removes a request that has taken effect, if it is still there. */
  void remove(Item item);

  /**
   * Sets aside a request that can never take effect. No method returns it again, and it stays for
   * an operator until its run is purged.
   */
  void refuse(Item item, String why);

  /** Whether no request has yet to take effect. */
  boolean isEmpty();
}
