package dev.writ.core.crypt;

import static dev.writ.core.document.Errors.misuse;

import dev.writ.error.WritException;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.spi.Entry;
import dev.writ.spi.Journal;
import dev.writ.spi.Meter;
import dev.writ.spi.Owed;
import dev.writ.spi.Position;
import dev.writ.spi.Relay;
import dev.writ.spi.Reservation;
import dev.writ.spi.StoreStatus;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Encrypts each entry's body, bound to its tenant, its run and all of its clear fields.
 * Fingerprints are stored, and come back, as their HMAC.
 */
record SealedJournal(Journal raw, Keys keys) implements Journal {
  private static final String PURPOSE = "events";

  @Override
  public void append(RunSummary run, List<Entry> entries) {
    raw.append(seal(run), seal(run.tenant(), run.id(), entries));
  }

  @Override
  public void append(RunSummary run, List<Entry> entries, List<Meter.Bound> bounds) {
    new SealedMeters(raw, keys).append(seal(run), seal(run.tenant(), run.id(), entries), bounds);
  }

  @Override
  public Meter.Reading measure(Meter meter, Instant after) {
    return new SealedMeters(raw, keys).measure(meter, after);
  }

  @Override
  public Optional<Instant> reaches(Meter meter, Instant after, BigDecimal amount) {
    return new SealedMeters(raw, keys).reaches(meter, after, amount);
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
  public Set<Position> changed(Set<Position> ends) {
    return raw.changed(ends);
  }

  @Override
  public Optional<Relay> relay() {
    return raw.relay().map(relay -> new SealedRelay(relay, keys));
  }

  @Override
  public List<RunSummary> find(RunQuery query) {
    return forms(query)
        .flatMap(form -> raw.find(form).stream())
        .distinct()
        .sorted(query.order())
        .limit(query.limit())
        .toList();
  }

  @Override
  public long count(RunQuery query) {
    return forms(query).mapToLong(raw::count).sum();
  }

  /**
   * The query for each generation that a run may be under. There are several only during a change
   * of key.
   */
  private Stream<RunQuery> forms(RunQuery query) {
    if (query.context().isEmpty()) {
      return Stream.of(query);
    }
    // After a rotation these keys would find nothing, and say that there is nothing.
    keys.checkCurrent(raw);
    Tenant tenant =
        query
            .tenant()
            .orElseThrow(() -> misuse("To search an encrypted store by context, name the tenant."));
    return IntStream.rangeClosed(keys.oldest(), keys.current())
        .mapToObj(generation -> query.context(hmacs(generation, tenant, query.context())));
  }

  private Set<String> hmacs(int generation, Tenant tenant, Set<String> fingerprints) {
    return fingerprints.stream()
        .map(fingerprint -> keys.hmac(generation, tenant, fingerprint))
        .collect(Collectors.toSet());
  }

  RunSummary seal(RunSummary run) {
    return run.index()
        .map(
            index -> run.index(index.context(hmacs(keys.current(), run.tenant(), index.context()))))
        .orElse(run);
  }

  @Override
  public boolean keepsIndex() {
    return raw.keepsIndex();
  }

  @Override
  public List<Owed> owed(String subscriber) {
    return raw.owed(subscriber);
  }

  @Override
  public void acknowledge(String subscriber, List<Position> positions) {
    raw.acknowledge(subscriber, positions);
  }

  @Override
  public void reindex(Map<RunSummary, Long> runs) {
    raw.reindex(
        runs.entrySet().stream()
            .collect(Collectors.toMap(run -> seal(run.getKey()), Map.Entry::getValue)));
  }

  @Override
  public void scan(BiConsumer<RunSummary, Supplier<List<Entry>>> visitor) {
    raw.scan(
        (run, entries) -> visitor.accept(run, () -> open(run.tenant(), run.id(), entries.get())));
  }

  @Override
  public void readEach(
      List<RunSummary> runs, BiConsumer<RunSummary, Supplier<List<Entry>>> visitor) {
    raw.readEach(
        runs,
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
  public StoreStatus storeStatus() {
    return raw.storeStatus();
  }

  @Override
  public void setStoreStatus(StoreStatus expected, StoreStatus next) {
    raw.setStoreStatus(expected, next);
  }

  @Override
  public void reclaim() {
    raw.reclaim();
  }

  @Override
  public void compact() {
    raw.compact();
  }

  List<Entry> seal(Tenant tenant, RunId run, List<Entry> entries) {
    byte[] key = keys.keyFor(keys.current(), tenant, PURPOSE);
    List<Entry> sealed = new ArrayList<>();
    for (Entry entry : entries) {
      byte[] envelope =
          Header.fresh(keys.current())
              .seal(key, place(run, entry), entry.body().getBytes(StandardCharsets.UTF_8));
      sealed.add(
          withHmacs(tenant, entry)
              .body(keys.mark() + Base64.getEncoder().encodeToString(envelope)));
    }
    return sealed;
  }

  List<Entry> open(Tenant tenant, RunId run, List<Entry> entries) {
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
        .flatMap(envelope -> Header.open(key, place(run, entry), envelope))
        .map(plain -> entry.body(new String(plain, StandardCharsets.UTF_8)));
  }

  private WritException refusal(RunId run, Entry entry) {
    keys.checkCurrent(raw);
    return Keys.forged("Event " + entry.sequence() + " of run " + run);
  }

  private static byte[] place(RunId run, Entry entry) {
    return Primitives.label(
        run.value(),
        String.valueOf(entry.sequence()),
        String.valueOf(entry.time().toEpochMilli()),
        entry.type(),
        entry.step());
  }

  Entry withHmacs(Tenant tenant, Entry entry) {
    List<Reservation> sealed = new ArrayList<>();
    for (Reservation taken : entry.reservations()) {
      String key = keys.hmac(keys.current(), tenant, taken.key());
      sealed.add(new Reservation(taken.limit(), key, taken.time(), taken.amount()));
    }
    return entry.reservations(sealed);
  }
}
