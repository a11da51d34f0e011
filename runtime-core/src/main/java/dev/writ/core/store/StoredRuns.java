package dev.writ.core.store;

import dev.writ.core.journal.Chain;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.state.History;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.run.RunId;
import dev.writ.run.Tenant;
import dev.writ.spi.Entry;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Turns a run's entries back into its history, and knows the tombstone that a purge leaves instead.
 */
public final class StoredRuns {
  private static final String PURGED = "run.purged";

  private StoredRuns() {}

  /**
   * It keeps the chain's head, so that an envelope of the run can still be matched with the store.
   */
  public static Entry tombstone(long events, String head, Instant now) {
    return Entry.of(
        1, now, PURGED, "", Json.object().with("purged", events).with("head", head).toString());
  }

  /** The clear type alone tells, so that a copy needs no key. */
  public static boolean isPurged(List<Entry> entries) {
    return entries.size() == 1 && entries.get(0).type().equals(PURGED);
  }

  /**
   * The history, which is empty if there are no entries.
   *
   * @throws WritException {@code purged}, so that nobody takes a purged run for one that never was
   */
  public static History restore(
      Tenant tenant, RunId run, List<Entry> entries, Function<JsonObject, PlanValue> plans) {
    refuseIfPurged(run, entries);
    History history = new History(tenant, run, plans);
    entries.forEach(entry -> extend(history, tenant, run, entry));
    return history;
  }

  public static void refuseIfPurged(RunId run, List<Entry> entries) {
    if (isPurged(entries)) {
      throw new WritException(
          ErrorCode.PURGED,
          "Run %s was purged at %s. Its history is gone, and its id cannot be used again."
              .formatted(run, entries.get(0).time()));
    }
  }

  /** Adds the next stored entry. If this throws, the history must be discarded. */
  public static void extend(History history, Tenant tenant, RunId run, Entry entry) {
    read(tenant, run, entry, line -> history.read(line, Long.MAX_VALUE));
  }

  /** The same for a reader that needs the events, and not the state. */
  public static void extend(Chain chain, Tenant tenant, RunId run, Entry entry) {
    read(tenant, run, entry, line -> chain.read(line, Long.MAX_VALUE));
  }

  private static void read(Tenant tenant, RunId run, Entry entry, Consumer<JsonObject> reader) {
    if (entry.body().startsWith("enc")) {
      throw new WritException(
          ErrorCode.STORE_KEY,
          "Run %s is encrypted, and the store was opened without its key. Open it with Encryption.open."
              .formatted(run));
    }
    try {
      reader.accept(Json.parse(entry.body()).asObject());
    } catch (RuntimeException e) {
      if (e instanceof WritException known && known.code().equals(ErrorCode.STORE_TOO_NEW)) {
        throw known;
      }
      String name = run + (tenant.equals(Tenant.DEFAULT) ? "" : " of tenant " + tenant);
      throw new WritException(
          ErrorCode.STORE_CORRUPT,
          "Run %s is damaged at event %s. %s Restore the store from a backup; other runs are not affected."
              .formatted(name, entry.sequence(), e.getMessage()),
          e);
    }
  }
}
