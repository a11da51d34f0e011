package dev.writ.core.crypt;

import dev.writ.run.RunId;
import dev.writ.run.Tenant;
import dev.writ.spi.Entry;
import dev.writ.spi.Inbox;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** Encrypts each request as the journal does an entry, bound to its tenant and its run. */
record SealedInbox(Inbox raw, SealedJournal journal) implements Inbox {
  /** No event has this place, so a request cannot pass for one. */
  private static List<Entry> asEntry(String body) {
    return List.of(Entry.of(0, Instant.EPOCH, "request", "", body));
  }

  @Override
  public void add(Tenant tenant, RunId run, String body) {
    raw.add(tenant, run, journal.seal(tenant, run, asEntry(body)).get(0).body());
  }

  @Override
  public List<Item> of(Tenant tenant, RunId run) {
    return raw.of(tenant, run).stream().map(this::open).toList();
  }

  @Override
  public List<Item> claim(Duration time) {
    return raw.claim(time).stream().map(this::open).toList();
  }

  private Item open(Item item) {
    return new Item(
        item.number(),
        item.tenant(),
        item.run(),
        journal.open(item.tenant(), item.run(), asEntry(item.body())).get(0).body());
  }

  @Override
  public void remove(Item item) {
    raw.remove(item);
  }

  @Override
  public void refuse(Item item, String why) {
    raw.refuse(item, why);
  }

  @Override
  public boolean isEmpty() {
    return raw.isEmpty();
  }
}
