package dev.writ.core.crypt;

import dev.writ.error.WritException;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.spi.Entry;
import dev.writ.spi.Journal;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/** Encrypts each entry's body, bound to its tenant, its run and all of its clear fields. */
record SealedJournal(Journal raw, Keys keys) implements Journal {
  private static final String PURPOSE = "events";

  @Override
  public void append(RunSummary run, List<Entry> entries) {
    raw.append(run, seal(run.tenant(), run.id(), entries));
  }

  @Override
  public List<Entry> read(Tenant tenant, RunId run) {
    return open(tenant, run, raw.read(tenant, run));
  }

  @Override
  public List<Entry> readAfter(Tenant tenant, RunId run, long sequence) {
    return open(tenant, run, raw.readAfter(tenant, run, sequence));
  }

  @Override
  public List<RunSummary> find(RunQuery query) {
    return raw.find(query);
  }

  @Override
  public void scan(BiConsumer<RunSummary, Supplier<List<Entry>>> visitor) {
    raw.scan(
        (run, entries) -> visitor.accept(run, () -> open(run.tenant(), run.id(), entries.get())));
  }

  @Override
  public void rewrite(Tenant tenant, RunId run, List<Entry> entries) {
    raw.rewrite(tenant, run, seal(tenant, run, entries));
  }

  @Override
  public void purge(Tenant tenant, RunId run, long entries, Entry tombstone) {
    raw.purge(tenant, run, entries, seal(tenant, run, List.of(tombstone)).get(0));
  }

  @Override
  public void compact() {
    raw.compact();
  }

  private List<Entry> seal(Tenant tenant, RunId run, List<Entry> entries) {
    byte[] key = keys.keyFor(keys.current(), tenant, PURPOSE);
    List<Entry> sealed = new ArrayList<>();
    for (Entry entry : entries) {
      byte[] envelope =
          Header.fresh(keys.current())
              .seal(key, place(run, entry), entry.body().getBytes(StandardCharsets.UTF_8));
      sealed.add(with(entry, keys.mark() + Base64.getEncoder().encodeToString(envelope)));
    }
    return sealed;
  }

  private List<Entry> open(Tenant tenant, RunId run, List<Entry> entries) {
    return entries.stream()
        .map(entry -> open(tenant, run, entry).orElseThrow(() -> refusal(run, entry)))
        .toList();
  }

  private Optional<Entry> open(Tenant tenant, RunId run, Entry entry) {
    String body = entry.body();
    int generation = Keys.generationOf(body);
    if (generation == 0 || !keys.accepts(generation)) {
      return Optional.of(entry).filter(clear -> keys.accepts(generation));
    }
    byte[] key = keys.keyFor(generation, tenant, PURPOSE);
    return Keys.decode(body.substring(body.indexOf(':', body.indexOf(':') + 1) + 1))
        .flatMap(
            envelope ->
                Header.of(envelope)
                    .flatMap(header -> header.open(key, place(run, entry), envelope)))
        .map(plain -> with(entry, new String(plain, StandardCharsets.UTF_8)));
  }

  private WritException refusal(RunId run, Entry entry) {
    return SealedStore.ifStale(raw, keys)
        .orElseGet(() -> Keys.forged("Event " + entry.sequence() + " of run " + run));
  }

  private static byte[] place(RunId run, Entry entry) {
    return Primitives.label(
        run.value(),
        String.valueOf(entry.sequence()),
        String.valueOf(entry.time().toEpochMilli()),
        entry.type(),
        entry.step());
  }

  private static Entry with(Entry entry, String body) {
    return Entry.of(entry.sequence(), entry.time(), entry.type(), entry.step(), body);
  }
}
