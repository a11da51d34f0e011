package dev.writ.run;

import static java.util.Objects.requireNonNull;

import dev.writ.error.ErrorCode;
import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonNumber;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import java.math.BigDecimal;
import java.text.Normalizer;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a store keeps beside a run's summary, so that runs can be selected without being read. All
 * of it follows from the run's events. Times are kept to the millisecond. Immutable: each setting
 * returns a copy.
 */
public final class RunIndex {
  /** The index of a run that waits for nothing and needs nothing. */
  public static final RunIndex EMPTY = new RunIndex(new Fields());

  private final Fields fields;

  /** A copy is changed only before an index takes it. */
  private static final class Fields {
    @Nullable Instant wake;
    Map<Wait.Kind, Instant> waits = Map.of();
    @Nullable RunId parent;
    Set<String> context = Set.of();
    Set<String> code = Set.of();
    @Nullable RunMode mode;
    Set<String> roles = Set.of();
    boolean session;
    boolean continued;
    @Nullable ErrorCode blockedBy;
    @Nullable Long generation;
    Map<String, BigDecimal> spent = Map.of();
    int answered;
    Duration waited = Duration.ZERO;

    List<@Nullable Object> values() {
      return Arrays.asList(
          wake,
          waits,
          parent,
          context,
          code,
          mode,
          roles,
          session,
          continued,
          blockedBy,
          generation,
          spent,
          answered,
          waited);
    }
  }

  private RunIndex(Fields fields) {
    this.fields = fields;
  }

  private RunIndex with(Consumer<Fields> change) {
    Fields copy = new Fields();
    copy.wake = fields.wake;
    copy.waits = fields.waits;
    copy.parent = fields.parent;
    copy.context = fields.context;
    copy.code = fields.code;
    copy.mode = fields.mode;
    copy.roles = fields.roles;
    copy.session = fields.session;
    copy.continued = fields.continued;
    copy.blockedBy = fields.blockedBy;
    copy.generation = fields.generation;
    copy.spent = fields.spent;
    copy.answered = fields.answered;
    copy.waited = fields.waited;
    change.accept(copy);
    return new RunIndex(copy);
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
    return with(next -> next.wake = time.truncatedTo(ChronoUnit.MILLIS));
  }

  /** When the run must next be advanced even if nobody answers it. That may have passed. */
  public Optional<Instant> wake() {
    return Optional.ofNullable(fields.wake);
  }

  /** Sets since when the run has had an open wait of this kind. */
  public RunIndex waitingFor(Wait.Kind kind, Instant since) {
    Map<Wait.Kind, Instant> more = new HashMap<>(fields.waits);
    more.put(kind, since.truncatedTo(ChronoUnit.MILLIS));
    return with(next -> next.waits = Map.copyOf(more));
  }

  /** Each kind of wait that is open, and when the oldest open one of that kind began. */
  public Map<Wait.Kind, Instant> waits() {
    return fields.waits;
  }

  /** When the oldest open wait began. Timers count only if nothing else is open. */
  public Optional<Instant> waitingSince() {
    return waits().entrySet().stream()
        .filter(wait -> waits().size() == 1 || !wait.getKey().equals(Wait.Kind.TIMER))
        .map(Map.Entry::getValue)
        .min(Comparator.naturalOrder());
  }

  /** Sets the parent. */
  public RunIndex parent(RunId run) {
    return with(next -> next.parent = requireNonNull(run, "parent"));
  }

  /**
   * The run of the same tenant that this one was derived from or is a child of, or its session's
   * first.
   */
  public Optional<RunId> parent() {
    return Optional.ofNullable(fields.parent);
  }

  /** Sets the fingerprints of the context. */
  public RunIndex context(Set<String> fingerprints) {
    return with(next -> next.context = Set.copyOf(fingerprints));
  }

  /**
   * A {@linkplain #fingerprint fingerprint} of each value in the run's context. An encrypted store
   * keeps and returns an HMAC of each.
   */
  public Set<String> context() {
    return fields.context;
  }

  /** Sets the code that the run needs. */
  public RunIndex code(Set<String> versions) {
    return with(next -> next.code = Set.copyOf(versions));
  }

  /**
   * The tools, models, steps and rules that the run's unfinished steps need, with the inverses that
   * its failure would run. Each is {@code NAME@DIGEST}, and then {@code /VERSION} if it has one.
   * The digest covers what the run pinned. A finished run needs none.
   */
  public Set<String> code() {
    return fields.code;
  }

  /** Sets the mode. */
  public RunIndex mode(RunMode mode) {
    return with(next -> next.mode = requireNonNull(mode, "mode"));
  }

  /** The run's mode. Every index that a runtime makes has it. */
  public Optional<RunMode> mode() {
    return Optional.ofNullable(fields.mode);
  }

  /** Sets the roles that are asked for an approval. */
  public RunIndex roles(Set<String> names) {
    return with(next -> next.roles = Set.copyOf(names));
  }

  /**
   * The roles that a rule names, or has escalated to, in an open approval for which that rule still
   * lacks people.
   */
  public Set<String> roles() {
    return fields.roles;
  }

  /** Marks the run as a session's, and says whether that has gone on in a later run. */
  public RunIndex session(boolean continued) {
    return with(
        next -> {
          next.session = true;
          next.continued = continued;
        });
  }

  /** Whether the run is one of a session's. */
  public boolean isSession() {
    return fields.session;
  }

  /** Whether the run's session goes on in a later run. */
  public boolean isContinued() {
    return fields.continued;
  }

  /** Sets what blocks the run. */
  public RunIndex blockedBy(ErrorCode cause) {
    return with(next -> next.blockedBy = requireNonNull(cause, "cause"));
  }

  /** The code of the run's failure, while its status is blocked. */
  public Optional<ErrorCode> blockedBy() {
    return Optional.ofNullable(fields.blockedBy);
  }

  /** Sets the generation that knows the run's writes. */
  public RunIndex generation(long known) {
    return with(next -> next.generation = known);
  }

  /**
   * The generation of the store in which the run began or was last released. A later one holds it.
   * It is absent if the run has finished, or never calls tools.
   */
  public Optional<Long> generation() {
    return Optional.ofNullable(fields.generation);
  }

  /** Sets what the run has spent. */
  public RunIndex spent(Map<String, BigDecimal> amounts) {
    Map<String, BigDecimal> plain = new TreeMap<>();
    amounts.forEach((counter, amount) -> plain.put(counter, new JsonNumber(amount).value()));
    return with(next -> next.spent = Collections.unmodifiableMap(plain));
  }

  /**
   * What the run itself has spent, by counter. That leaves out what it took over from its source or
   * its session's earlier runs, so the amounts of several runs can be added. <b>It is empty while
   * the status is running.</b>
   */
  public Map<String, BigDecimal> spent() {
    return fields.spent;
  }

  /** Sets how many waits for a person have closed, and how long they took in all. */
  public RunIndex answered(int waits, Duration waited) {
    return with(
        next -> {
          next.answered = waits;
          next.waited = waited.truncatedTo(ChronoUnit.MILLIS);
        });
  }

  /**
   * How many of the run's {@linkplain Wait.Kind#needsPerson waits for a person} have closed, by an
   * answer or otherwise.
   */
  public int answered() {
    return fields.answered;
  }

  /** How long {@linkplain #answered() those waits} were open, added up. */
  public Duration waited() {
    return fields.waited;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RunIndex that && fields.values().equals(that.fields.values());
  }

  @Override
  public int hashCode() {
    return fields.values().hashCode();
  }

  @Override
  public String toString() {
    return fields.values().toString();
  }
}
