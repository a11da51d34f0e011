package dev.writ.spi;

import dev.writ.error.WritException;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * The persistence SPI: an append-only list of entries for each run. Every method is safe to call
 * from any thread, and reports trouble as a {@link WritException} with a {@code store_} code.
 *
 * <p>Running flows takes the three abstract methods. The others serve encryption, retention, backup
 * and audit, which fail with {@code invalid_use} on a journal that lacks them.
 *
 * <ul>
 *   <li>Selecting by the index, and limits across runs, take all that {@link #keepsIndex} names.
 *   <li>Subscriptions also take {@link #owed} and {@link #acknowledge}. A runtime marks no event as
 *       owed unless its journal keeps the index.
 *   <li>Being marked, moved or copied to takes {@link #storeStatus} and {@link #setStoreStatus}.
 *   <li>A store that nodes share should have {@link #changed} and {@link #relay}. If it has no
 *       {@link Nodes}, each runtime delivers every subscription.
 * </ul>
 */
public interface Journal {
  /**
   * Appends all of the entries and replaces the run's summary, or does neither. They are durable on
   * return. <b>If this throws anything but a conflict, the append may still have happened.</b>
   *
   * @param run the run as it stands after these entries
   * @param entries at least one, with consecutive sequences. The first must follow the run's last
   *     stored entry, or be 1 for a new run: that is what fences a stale writer.
   * @throws WritException {@code store_conflict} if it does not; nothing was written. {@code
   *     invalid_use} if there are no entries or they have a gap.
   */
  void append(RunSummary run, List<Entry> entries);

  /**
   * Like {@link #append(RunSummary, List)}, if every bound holds afterwards. The check and the
   * append are one atomic step for all writers of the store. <b>A journal that wraps another must
   * pass this on.</b>
   *
   * @param bounds each on a meter of which the entries have a reservation
   * @throws WritException {@code store_conflict} also if a bound would be passed
   */
  default void append(RunSummary run, List<Entry> entries, List<Meter.Bound> bounds) {
    throw Unsupported.by(this, "append within bounds");
  }

  /**
   * A meter with every append that has returned. Reading it again and again, as a window slides on,
   * must not cost more for the reservations that it has.
   *
   * @param after divides the recent reservations from the others. It is in the years 1 to 9999.
   */
  default Meter.Reading measure(Meter meter, Instant after) {
    throw Unsupported.by(this, "measure");
  }

  /**
   * The earliest time by which a meter's reservations that are later than {@code after} add up to
   * at least this positive amount, if they do. Those of one time are added together, and never come
   * to less than zero.
   */
  default Optional<Instant> reaches(Meter meter, Instant after, BigDecimal amount) {
    throw Unsupported.by(this, "reaches");
  }

  /** Every entry of the run in order, or none if there is no such run. */
  List<Entry> read(Tenant tenant, RunId run);

  /**
   * The entries past that sequence. Nodes poll with this, so a store that several share should not
   * leave it to the default, which reads the whole run.
   */
  default List<Entry> readAfter(Tenant tenant, RunId run, long sequence) {
    return read(tenant, run).stream().filter(entry -> entry.sequence() > sequence).toList();
  }

  /**
   * Those of the positions that are not the last of their run. A node asks this for all the runs
   * that it follows, ten times a second, so a store that several share should answer with one
   * query.
   */
  default Set<Position> changed(Set<Position> ends) {
    return ends.stream()
        .filter(end -> readAfter(end.tenant(), end.run(), end.sequence() - 1).size() != 1)
        .collect(Collectors.toSet());
  }

  /**
   * Present if streamed text can reach other nodes. Otherwise a runtime keeps it in its own memory.
   */
  default Optional<Relay> relay() {
    return Optional.empty();
  }

  /**
   * Visits these runs in order, for a journal that can read many faster than one by one.
   *
   * @param visitor gets a way to read that run's entries during its visit. If reading throws, it
   *     may catch that and go on to the other runs.
   */
  default void readEach(
      List<RunSummary> runs, BiConsumer<RunSummary, Supplier<List<Entry>>> visitor) {
    runs.forEach(run -> visitor.accept(run, () -> read(run.tenant(), run.id())));
  }

  /** One page of summaries, without purged runs. A query that names no tenant searches them all. */
  List<RunSummary> find(RunQuery query);

  /**
   * How many runs match, from the query's page on and whatever its limit. The default reads them.
   */
  default long count(RunQuery query) {
    long count = 0;
    for (List<RunSummary> page = find(query.limit(10_000));
        !page.isEmpty();
        page = find(query.after(page.get(page.size() - 1)).limit(10_000))) {
      count += page.stream().filter(query::matches).count();
    }
    return count;
  }

  /**
   * Whether this journal keeps each summary's {@linkplain RunSummary#index() index} and each
   * entry's reservations and deliveries, selects by the index, and implements {@link #reindex} and
   * the methods for meters. If not, a runtime reads every unfinished run that comes without an
   * index when it starts, and holds every timer in memory. Listing runs by the index then fails
   * with {@code invalid_use}, unless it passes summaries and queries on to a journal that keeps it.
   */
  default boolean keepsIndex() {
    return false;
  }

  /**
   * Replaces the index of these runs, durably, and nothing else of them. Each is all or nothing.
   *
   * @param runs each with how many entries it must have. One that has another number, is purged or
   *     does not exist is left alone, since whoever changed it knew better.
   */
  default void reindex(Map<RunSummary, Long> runs) {
    throw Unsupported.by(this, "reindex");
  }

  /**
   * Every run with an entry that is owed to this subscriber, the oldest debt first. Nodes poll with
   * this, so its cost must not grow with the runs that owe nothing.
   */
  default List<Owed> owed(String subscriber) {
    throw Unsupported.by(this, "owed");
  }

  /**
   * Takes the subscriber out of {@link Entry#owedTo()} of each run's entries, up to and including
   * that position. Runs that do not exist are ignored. A crash may undo this, which only repeats
   * deliveries.
   *
   * @param positions at most one for each run
   * @throws WritException {@code store_moved}, as an append does
   */
  default void acknowledge(String subscriber, List<Position> positions) {
    throw Unsupported.by(this, "acknowledge");
  }

  /**
   * Visits every run, purged ones too, as all of them were at one moment, in any order. Writers go
   * on meanwhile, and the visitor may call any method but {@link #setKeyring}, {@link
   * #setStoreStatus}, {@link #compact} and {@link #reclaim}.
   *
   * @param visitor gets a summary, and a way to read that run's entries during its visit. If
   *     reading throws, the visitor may catch that and go on to the other runs.
   */
  default void scan(BiConsumer<RunSummary, Supplier<List<Entry>>> visitor) {
    throw Unsupported.by(this, "scan");
  }

  /**
   * Replaces all of a run's entries with as many others, atomically and durably. Its summary stays.
   *
   * @param entries numbered from 1
   * @throws WritException {@code store_conflict} unless the run exists with exactly that many
   */
  default void rewrite(Tenant tenant, RunId run, List<Entry> entries) {
    throw Unsupported.by(this, "rewrite");
  }

  /**
   * Replaces all of a run's entries with one, atomically and durably. From then on {@link #find}
   * leaves the run out, its summary has no index, and every append to it conflicts. Of its
   * reservations and deliveries, only the tombstone's are left.
   *
   * @param entries how many the run must have, which fences a late annotation
   * @param tombstone numbered 1
   * @throws WritException {@code store_conflict} unless the run exists with exactly that many
   */
  default void purge(Tenant tenant, RunId run, long entries, Entry tombstone) {
    throw Unsupported.by(this, "purge");
  }

  /** The keyring as it is now, if the store is encrypted. */
  default Optional<Keyring> keyring() {
    return Optional.empty();
  }

  /**
   * Sets the keyring, durably. Once this returns, no append, rewrite or purge commits, in any
   * process, unless that keyring {@linkplain Keyring#admit admits} its entries.
   *
   * @throws WritException {@code store_conflict} if the keyring is not the expected one
   */
  default void setKeyring(Optional<Keyring> expected, Keyring next) {
    throw Unsupported.by(this, "setKeyring");
  }

  /** The status as it is now. <b>A journal that wraps another must pass this on.</b> */
  default StoreStatus storeStatus() {
    return StoreStatus.ORIGINAL;
  }

  /**
   * Sets the status, durably. Once this returns, no append, rewrite, purge or keyring commits, in
   * any process, unless that status {@linkplain StoreStatus#admit admits} it.
   *
   * @throws WritException {@code store_conflict} if the status is not the expected one
   */
  default void setStoreStatus(StoreStatus expected, StoreStatus next) {
    throw Unsupported.by(this, "setStoreStatus");
  }

  /**
   * Frees the space of whatever was purged, while runtimes use the store. The default compacts. A
   * journal that nodes share must do it without stalling them, and may leave the bytes in its
   * files.
   */
  default void reclaim() {
    compact();
  }

  /**
   * Gives back the space of whatever was rewritten, purged or replaced, and leaves none of those
   * bytes in the store's files. Other calls may have to wait. A kill leaves the content as it was.
   */
  default void compact() {
    throw Unsupported.by(this, "compact");
  }
}
