package dev.writ.duckdb;

import static java.math.BigDecimal.ZERO;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.Tenant;
import dev.writ.spi.Entry;
import dev.writ.spi.Meter;
import dev.writ.spi.Reservation;
import java.math.BigDecimal;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.SortedMap;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Reads and changes meters, which are kept as rows of text. Changes stay here until the caller
 * stores them. Not thread-safe.
 *
 * <p>A meter is a tree of sums over time. A slot of level 0 is a millisecond, and 64 slots make one
 * of the level above. The root is the narrowest slot that spans all of the meter's reservations, so
 * a meter with one reservation is one row. Each slot below it that is not zero is in the row of its
 * parent. A reading or a reservation therefore touches one row of each level, of which there are at
 * most ten, whatever time it names and however many reservations there are.
 */
final class MeterTree {
  /** The text of a row that does not exist. */
  static final String ABSENT = "";

  private static final int BITS = 6;

  /** Is added to every time, since no slot spans both negative and positive numbers. */
  private static final long EPOCH = 1L << 48;

  private final Source source;
  private final Map<String, String> changes = new HashMap<>();

  interface Source {
    /** The text of every one of these rows. */
    Map<String, String> rows(Collection<String> keys) throws SQLException;
  }

  private record Slot(int level, long index) {
    static Slot at(int level, long tick) {
      return new Slot(level, tick >> (BITS * level));
    }

    Slot parent() {
      return new Slot(level + 1, index >> BITS);
    }

    Slot child(int place) {
      return new Slot(level - 1, (index << BITS) + place);
    }

    int place() {
      return (int) (index % (1 << BITS));
    }

    /** Of the row that holds its children. */
    String key(String meter) {
      return meter + "/" + level + "/" + index;
    }
  }

  private record Sum(Slot slot, BigDecimal amount) {}

  /** A meter's own row. The count of its reservations tells when the row can be deleted. */
  private record Root(long count, BigDecimal total, long latest, int level) {
    static Optional<Root> parse(String text) {
      String[] fields = text.split(" ", -1);
      return text.equals(ABSENT)
          ? Optional.empty()
          : Optional.of(
              new Root(
                  Long.parseLong(fields[0]),
                  new BigDecimal(fields[1]),
                  Long.parseLong(fields[2]),
                  Integer.parseInt(fields[3])));
    }

    String text() {
      return count == 0 ? ABSENT : count + " " + total + " " + latest + " " + level;
    }

    Slot slot() {
      return Slot.at(level, latest);
    }

    /** False only for a slot that has no row, which spares a query for each new time. */
    boolean mayHave(Slot slot) {
      return count > 0
          && slot.level() <= level
          && slot.index() <= Slot.at(slot.level(), latest).index();
    }
  }

  /** What one write does to one meter. */
  private static final class Change {
    final NavigableMap<Long, BigDecimal> byTick = new TreeMap<>();
    long count;

    void add(Reservation taken, int sign) {
      if (tick(taken.time()) < 0) {
        throw new WritException(
            ErrorCode.INVALID_USE, "A reservation cannot be dated " + taken.time() + ".");
      }
      count += sign;
      byTick.merge(
          tick(taken.time()), sign < 0 ? taken.amount().negate() : taken.amount(), BigDecimal::add);
    }

    boolean isNone() {
      return count == 0 && byTick.values().stream().allMatch(amount -> amount.signum() == 0);
    }
  }

  MeterTree(Source source) {
    this.source = source;
  }

  /** The rows that have been changed, by their keys. */
  Map<String, String> changes() {
    return changes;
  }

  /** A view of this one, whose changes are dropped unless they are {@linkplain #adopt adopted}. */
  MeterTree draft() {
    return new MeterTree(this::rows);
  }

  void adopt(MeterTree draft) {
    changes.putAll(draft.changes);
  }

  Meter.Reading measure(Meter meter, Instant after) throws SQLException {
    String key = key(meter);
    Root root = Root.parse(row(key)).orElse(null);
    if (root == null) {
      return Meter.Reading.EMPTY;
    }
    BigDecimal recent =
        later(key, root, tick(after)).stream().map(Sum::amount).reduce(ZERO, BigDecimal::add);
    return new Meter.Reading(root.total(), recent, time(root.latest()));
  }

  boolean holds(Meter.Bound bound) throws SQLException {
    BigDecimal sum =
        bound.after() == null
            ? Root.parse(row(key(bound.meter()))).map(Root::total).orElse(ZERO)
            : measure(bound.meter(), bound.after()).recent();
    return sum.compareTo(bound.max()) <= 0;
  }

  Optional<Instant> reaches(Meter meter, Instant after, BigDecimal amount) throws SQLException {
    String key = key(meter);
    Root root = Root.parse(row(key)).orElse(null);
    Iterator<Sum> sums = (root == null ? List.<Sum>of() : later(key, root, tick(after))).iterator();
    BigDecimal missing = amount;
    while (sums.hasNext()) {
      Sum sum = sums.next();
      if (sum.amount().compareTo(missing) < 0) {
        missing = missing.subtract(sum.amount());
      } else if (sum.slot().level() == 0) {
        return Optional.of(time(sum.slot().index()));
      } else {
        sums = children(sum.slot(), row(sum.slot().key(key))).iterator();
      }
    }
    return Optional.empty();
  }

  /** The slots that together hold all that is later than the tick, earliest first. */
  private List<Sum> later(String meter, Root root, long tick) throws SQLException {
    if (tick >= root.latest()) {
      return List.of();
    } else if (!Slot.at(root.level(), tick).equals(root.slot())) {
      return List.of(new Sum(root.slot(), root.total()));
    }
    List<Slot> path = IntStream.range(0, root.level()).mapToObj(n -> Slot.at(n, tick)).toList();
    Map<String, String> rows = rows(path.stream().map(slot -> slot.parent().key(meter)).toList());
    List<Sum> sums = new ArrayList<>();
    for (Slot slot : path) {
      children(slot.parent(), rows.getOrDefault(slot.parent().key(meter), ABSENT)).stream()
          .filter(sibling -> sibling.slot().index() > slot.index())
          .forEach(sums::add);
    }
    return sums;
  }

  void add(Append append) throws SQLException {
    replace(append.run().tenant(), List.of(), append.entries());
  }

  /** Takes reservations out of their meters, and puts those of the entries in. */
  void replace(Tenant tenant, List<Reservation> old, List<Entry> entries) throws SQLException {
    Map<String, Change> meters = new HashMap<>();
    Function<Reservation, Change> changeOf =
        taken ->
            meters.computeIfAbsent(
                key(new Meter(tenant, taken.limit(), taken.key())), unused -> new Change());
    old.forEach(taken -> changeOf.apply(taken).add(taken, -1));
    for (Entry entry : entries) {
      entry.reservations().forEach(taken -> changeOf.apply(taken).add(taken, 1));
    }
    meters.values().removeIf(Change::isNone);
    for (Map.Entry<String, String> row : rows(meters.keySet()).entrySet()) {
      Change change = requireNonNull(meters.get(row.getKey()));
      Root fresh = new Root(0, ZERO, change.byTick.firstKey(), 0);
      apply(row.getKey(), Root.parse(row.getValue()).orElse(fresh), change);
    }
  }

  private void apply(String meter, Root root, Change change) throws SQLException {
    Map<Slot, BigDecimal> added = new HashMap<>();
    Slot top = root.slot();
    while (!top.equals(Slot.at(top.level(), change.byTick.firstKey()))
        || !top.equals(Slot.at(top.level(), change.byTick.lastKey()))) {
      added.put(top, root.total());
      top = top.parent();
    }
    BigDecimal total = root.total();
    for (Map.Entry<Long, BigDecimal> at : change.byTick.entrySet()) {
      total = total.add(at.getValue());
      for (int level = 0; level < top.level(); level++) {
        added.merge(Slot.at(level, at.getKey()), at.getValue(), BigDecimal::add);
      }
    }
    addToRows(meter, root, added);
    long latest = Math.max(root.latest(), change.byTick.lastKey());
    changes.put(meter, new Root(root.count() + change.count, total, latest, top.level()).text());
  }

  private void addToRows(String meter, Root root, Map<Slot, BigDecimal> added) throws SQLException {
    Map<Slot, SortedMap<Integer, BigDecimal>> parents = new HashMap<>();
    added.forEach(
        (slot, amount) ->
            parents
                .computeIfAbsent(slot.parent(), unused -> new TreeMap<>())
                .put(slot.place(), amount));
    Map<String, String> rows =
        rows(parents.keySet().stream().filter(root::mayHave).map(slot -> slot.key(meter)).toList());
    parents.forEach(
        (parent, sums) -> {
          children(parent, rows.getOrDefault(parent.key(meter), ABSENT))
              .forEach(sum -> sums.merge(sum.slot().place(), sum.amount(), BigDecimal::add));
          sums.values().removeIf(amount -> amount.signum() == 0);
          StringJoiner text = new StringJoiner(" ");
          sums.forEach((place, amount) -> text.add(place + " " + amount));
          changes.put(parent.key(meter), text.toString());
        });
  }

  private static List<Sum> children(Slot parent, String text) {
    String[] fields = text.split(" ", -1);
    List<Sum> sums = new ArrayList<>();
    for (int i = 1; i < fields.length; i += 2) {
      sums.add(new Sum(parent.child(Integer.parseInt(fields[i - 1])), new BigDecimal(fields[i])));
    }
    return sums;
  }

  private String row(String key) throws SQLException {
    return rows(List.of(key)).getOrDefault(key, ABSENT);
  }

  private Map<String, String> rows(Collection<String> keys) throws SQLException {
    List<String> unchanged = keys.stream().filter(key -> !changes.containsKey(key)).toList();
    Map<String, String> rows =
        new HashMap<>(unchanged.isEmpty() ? Map.of() : source.rows(unchanged));
    keys.forEach(key -> rows.computeIfAbsent(key, changes::get));
    return rows;
  }

  /** A hash of 144 bits, since DuckDB's index keeps the whole of every key. */
  private static String key(Meter meter) {
    String name =
        meter.tenant().name() + "/" + meter.limit().length() + "/" + meter.limit() + meter.key();
    try {
      byte[] hash = MessageDigest.getInstance("SHA-256").digest(name.getBytes(UTF_8));
      return Base64.getUrlEncoder().encodeToString(hash).substring(0, 24);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JVM has SHA-256", e);
    }
  }

  private static long tick(Instant time) {
    return time.toEpochMilli() + EPOCH;
  }

  private static Instant time(long tick) {
    return Instant.ofEpochMilli(tick - EPOCH);
  }
}
