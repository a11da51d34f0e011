package dev.writ.spi;

import dev.writ.error.WritException;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import java.util.List;

/**
 * The persistence SPI: an append-only list of entries for each run. Every method is safe to call
 * from any thread, and reports trouble as a {@link WritException} with a {@code store_} code.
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

  /** Every entry of the run in order, or none if there is no such run. */
  List<Entry> read(Tenant tenant, RunId run);

  /** One page of summaries. A query that names no tenant searches them all. */
  List<RunSummary> find(RunQuery query);
}
