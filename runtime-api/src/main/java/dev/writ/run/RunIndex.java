package dev.writ.run;

import static java.util.Objects.requireNonNull;

import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import java.text.Normalizer;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a store keeps beside a run's summary, so that runs can be selected without being read. All
 * of it follows from the run's events. Times are kept to the millisecond. Immutable: each setting
 * returns a copy.
 */
public final class RunIndex {
  /** The index of a run that waits for nothing and needs nothing. */
  public static final RunIndex EMPTY = new RunIndex(null, Map.of(), null, Set.of(), Set.of());

  private final @Nullable Instant wake;
  private final Map<Wait.Kind, Instant> waits;
  private final @Nullable RunId parent;
  private final Set<String> context;
  private final Set<String> code;

  private RunIndex(
      @Nullable Instant wake,
      Map<Wait.Kind, Instant> waits,
      @Nullable RunId parent,
      Set<String> context,
      Set<String> code) {
    this.wake = wake;
    this.waits = Map.copyOf(waits);
    this.parent = parent;
    this.context = Set.copyOf(context);
    this.code = Set.copyOf(code);
  }

  /**
   * What a store is given in place of a named value, such as one of a run's context. A number has
   * the fingerprint of its text, and a text that of its Unicode normal form C.
   */
  public static String fingerprint(String name, Object value) {
    return Json.from(List.of(name, spelling(Json.from(value)))).digest();
  }

  private static Object spelling(JsonValue value) {
    return value instanceof JsonArray list
        ? list.items().stream().map(RunIndex::spelling).toList()
        : Normalizer.normalize(
            value instanceof JsonString text ? text.value() : value.toString(),
            Normalizer.Form.NFC);
  }

  /** Sets the wake time. */
  public RunIndex wake(Instant time) {
    return new RunIndex(time.truncatedTo(ChronoUnit.MILLIS), waits, parent, context, code);
  }

  /** When the run must next be advanced even if nobody answers it. That may have passed. */
  public Optional<Instant> wake() {
    return Optional.ofNullable(wake);
  }

  /** Sets since when the run has had an open wait of this kind. */
  public RunIndex waitingFor(Wait.Kind kind, Instant since) {
    Map<Wait.Kind, Instant> more = new HashMap<>(waits);
    more.put(kind, since.truncatedTo(ChronoUnit.MILLIS));
    return new RunIndex(wake, more, parent, context, code);
  }

  /** Each kind of wait that is open, and when the oldest open one of that kind began. */
  public Map<Wait.Kind, Instant> waits() {
    return waits;
  }

  /** When the oldest open wait began. Timers count only if nothing else is open. */
  public Optional<Instant> waitingSince() {
    return waits.entrySet().stream()
        .filter(wait -> waits.size() == 1 || !wait.getKey().equals(Wait.Kind.TIMER))
        .map(Map.Entry::getValue)
        .min(Comparator.naturalOrder());
  }

  /** Sets the parent. */
  public RunIndex parent(RunId run) {
    return new RunIndex(wake, waits, requireNonNull(run, "parent"), context, code);
  }

  /**
   * The run of the same tenant that this one was derived from or is a child of, or its session's
   * first.
   */
  public Optional<RunId> parent() {
    return Optional.ofNullable(parent);
  }

  /** Sets the fingerprints of the context. */
  public RunIndex context(Set<String> fingerprints) {
    return new RunIndex(wake, waits, parent, fingerprints, code);
  }

  /**
   * A {@linkplain #fingerprint fingerprint} of each value in the run's context. An encrypted store
   * keeps and returns an HMAC of each.
   */
  public Set<String> context() {
    return context;
  }

  /** Sets the code that the run needs. */
  public RunIndex code(Set<String> versions) {
    return new RunIndex(wake, waits, parent, context, versions);
  }

  /**
   * The tools, models, steps and rules that the run's unfinished steps need, with the inverses that
   * its failure would run. Each is {@code NAME@DIGEST}, and then {@code /VERSION} if it has one.
   * The digest covers what the run pinned. A finished run needs none.
   */
  public Set<String> code() {
    return code;
  }

  private List<Object> fields() {
    return List.of(wake(), waits, parent(), context, code);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RunIndex that && fields().equals(that.fields());
  }

  @Override
  public int hashCode() {
    return fields().hashCode();
  }

  @Override
  public String toString() {
    return fields().toString();
  }
}
