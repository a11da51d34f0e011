package dev.writ.core.state;

import static java.util.Objects.requireNonNull;

import dev.writ.core.event.ArtifactValue;
import dev.writ.core.event.CallEvent;
import dev.writ.core.event.CallId;
import dev.writ.core.event.Intrinsics;
import dev.writ.core.event.Lineage.Write;
import dev.writ.core.policy.Ruling;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A run's calls as the fold of their events, with the indexes that decisions need. */
public final class Calls {
  /** How far back a result looks for the report that a later one repeats. */
  private static final int MAX_REPEATS = 100;

  private final List<CallState> all = new ArrayList<>();
  private final List<CallId> changes = new ArrayList<>();
  private final Map<CallId, Entry> byId = new HashMap<>();
  private final Map<List<String>, List<CallId>> byBusinessKey = new HashMap<>();
  private final Map<List<String>, List<Write>> inherited = new HashMap<>();
  private final Map<String, CallId> byReportedId = new HashMap<>();
  private final Map<String, Long> entropy = new TreeMap<>();
  private final Set<String> overrun = new TreeSet<>();
  private int toTools;

  /** What is kept about a call beside its state. Positions count the run's events. */
  public static final class Entry {
    private final int index;
    private final int number;
    private final List<ArtifactValue> artifacts = new ArrayList<>();
    private long began;
    private long ended;

    /** An earlier call that awaits a result under the same reported id. */
    private @Nullable CallId hides;

    private Entry(int index, int number) {
      this.number = number;
      this.index = index;
    }

    /** How many calls to tools the run had made, with this one. */
    int number() {
      return number;
    }

    /** Where it was requested or, later, first sent. */
    public long began() {
      return began;
    }

    /** Where it was settled, or 0. */
    public long ended() {
      return ended;
    }

    public List<ArtifactValue> artifacts() {
      return List.copyOf(artifacts);
    }
  }

  Calls(List<Write> writes) {
    for (Write write : writes) {
      relations(write.tool(), write.step(), write.inputDigest(), write.businessKey())
          .forEach(key -> inherited.computeIfAbsent(key, unused -> new ArrayList<>()).add(write));
    }
  }

  void add(CallEvent.Requested event, CallState call, long position, boolean toTool) {
    toTools += toTool ? 1 : 0;
    Entry entry = new Entry(all.size(), toTools);
    entry.began = position;
    all.add(call);
    byId.put(call.id(), entry);
    if (call.isReported() && call.outcome() == null && !call.tool().startsWith(Intrinsics.PREFIX)) {
      entry.hides = byReportedId.put(call.authorization().remarks().reported().id(), call.id());
    }
    if (!call.authorization().businessKey().isEmpty()) {
      subjects(call)
          .forEach(
              key ->
                  byBusinessKey.computeIfAbsent(key, unused -> new ArrayList<>()).add(call.id()));
    }
    if (!event.entropy().isEmpty()) {
      entropy.merge(event.entropy(), 1L, Long::sum);
    }
    if (event.overrun()) {
      overrun.add(event.entropy());
    }
    update(event, call, List.of(), position);
  }

  void update(CallEvent event, CallState call, List<ArtifactValue> artifacts, long position) {
    Entry entry = entry(call.id());
    all.set(entry.index, call);
    changes.add(call.id());
    entry.artifacts.addAll(artifacts);
    if (event instanceof CallEvent.Intent && call.dispatches() == 1) {
      entry.began = position;
    } else if (call.outcome() != null && entry.ended == 0) {
      entry.ended = position;
      byReportedId.computeIfPresent(
          call.authorization().remarks().reported().id(),
          (id, newest) -> newest.equals(call.id()) ? entry.hides : newest);
    }
  }

  public Entry entry(CallId id) {
    return requireNonNull(byId.get(id));
  }

  public CallState get(CallId id) {
    return all.get(entry(id).index);
  }

  /** Every call, in the order of the requests. */
  public List<CallState> all() {
    return List.copyOf(all);
  }

  /** For each event about a call, in order, that call. It lets an index read only what is new. */
  public List<CallId> changes() {
    return Collections.unmodifiableList(changes);
  }

  /** The other calls to a call's tool with its business key. */
  public Stream<CallState> sharingKeyWith(CallState call) {
    return subjects(call)
        .flatMap(key -> byBusinessKey.getOrDefault(key, List.of()).stream())
        .filter(id -> !id.equals(call.id()))
        .map(this::get);
  }

  private static Stream<List<String>> subjects(CallState call) {
    return subjects(call.tool(), call.authorization().businessKey(), call.call().inputDigest());
  }

  /**
   * The same arguments are about the same thing, even if a deploy has changed how its key is spelt.
   */
  static Stream<List<String>> subjects(String tool, String businessKey, String inputDigest) {
    return Stream.of(List.of(tool, "key", businessKey), List.of(tool, "input", inputDigest));
  }

  /**
   * The newest reported call that has this id and no result. If the same call was reported again
   * and then not allowed, it is the one that was allowed.
   */
  public Optional<CallId> awaitingResult(String reportedId) {
    Supplier<Stream<CallState>> open =
        () ->
            Stream.iterate(
                    byReportedId.get(reportedId),
                    Objects::nonNull,
                    id -> requireNonNull(byId.get(id)).hides)
                .map(this::get)
                .filter(call -> call.outcome() == null);
    return open.get()
        .findFirst()
        .map(
            newest ->
                open.get()
                    .limit(MAX_REPEATS)
                    .takeWhile(
                        call ->
                            call.tool().equals(newest.tool())
                                && call.input().equals(newest.input()))
                    .filter(
                        call -> call.authorization().ruling().decision() == Ruling.Decision.ALLOW)
                    .findFirst()
                    .orElse(newest)
                    .id());
  }

  /**
   * The writes of source runs to a call's tool that share its step, its input or its business key.
   */
  public List<Write> inheritedLike(CallState call) {
    return inherited.isEmpty()
        ? List.of()
        : relations(
                call.tool(),
                call.step(),
                call.call().inputDigest(),
                call.authorization().businessKey())
            .flatMap(key -> inherited.getOrDefault(key, List.of()).stream())
            .toList();
  }

  private static Stream<List<String>> relations(
      String tool, String step, String inputDigest, String businessKey) {
    return Stream.of(
            List.of(tool, "step", step),
            List.of(tool, "input", inputDigest),
            List.of(tool, "key", businessKey))
        .filter(key -> !key.get(2).isEmpty());
  }

  /** How often the run has drawn on each source that it does not control. A call counts once. */
  public Map<String, Long> entropy() {
    return Collections.unmodifiableMap(new TreeMap<>(entropy));
  }

  /** The sources on which the run drew past their limits. */
  public List<String> overrun() {
    return List.copyOf(overrun);
  }
}
