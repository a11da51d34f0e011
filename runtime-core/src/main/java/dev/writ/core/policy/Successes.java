package dev.writ.core.policy;

import dev.writ.core.document.TextForm;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A run's successful calls in the order of their outcomes, for the rules that depend on them. It
 * only grows, so it can be read as of any position while the run goes on. Thread-safe.
 */
public final class Successes {
  /** Writ's own calls that start a child run and take its end. */
  public static final String CHILD_STARTED = "writ.start";

  public static final String CHILD_ENDED = "writ.await";
  public static final List<String> CHILD_CALLS = List.of(CHILD_STARTED, CHILD_ENDED);

  private final boolean parsesText;
  final Vouchers vouchers = new Vouchers(this);
  final Appearances appearances = new Appearances(this);
  private final List<Success> all = new ArrayList<>();

  /** Each list has places in {@link #all}. */
  private final Map<String, List<Integer>> byTool = new HashMap<>();

  private final Map<List<Object>, Index> indexes = new HashMap<>();

  /**
   * One successful call.
   *
   * @param label names its result for people, as in "the result of mail.read, call 4"
   */
  public record Success(
      Kind kind, String tool, String label, JsonValue input, JsonValue output, long position) {}

  /** Whose words a result holds. */
  public enum Kind {
    TOOL,
    MODEL,
    /** The input is what the user of a session or of an observed run wrote. */
    USER,
    /** Writ's own, such as the time, or an error's text. It vouches for nothing. */
    OTHER
  }

  /** One tool's successes by the values of some arguments. It catches up when it is read. */
  private static final class Index {
    final Map<List<Object>, List<Integer>> byArguments = new HashMap<>();
    int size;
  }

  /** In an observed run, a result that is JSON text is read as its value. */
  public Successes(boolean observed) {
    this.parsesText = observed;
  }

  /** Adds a success. No earlier one has a later position. */
  public synchronized void add(Success success) {
    all.add(success);
    byTool.computeIfAbsent(success.tool(), unused -> new ArrayList<>()).add(all.size() - 1);
  }

  /** Those after the first so many, of one tool or, given null, of all. */
  synchronized List<Success> after(@Nullable String tool, int count) {
    if (tool == null) {
      return List.copyOf(all.subList(count, all.size()));
    }
    List<Integer> known = byTool.getOrDefault(tool, List.of());
    return known.subList(count, known.size()).stream().map(all::get).toList();
  }

  /** Those of these tools, in order. */
  public synchronized List<Success> of(Set<String> tools) {
    return all.stream().filter(success -> tools.contains(success.tool())).toList();
  }

  boolean isObserved() {
    return parsesText;
  }

  synchronized boolean hasAfter(String tool, long position) {
    List<Integer> calls = byTool.getOrDefault(tool, List.of());
    return !calls.isEmpty() && all.get(calls.get(calls.size() - 1)).position() > position;
  }

  /**
   * The place of the newest call, up to a position, that shares those arguments with this input, or
   * -1. Places are in order even where positions are equal, as those of inherited calls are.
   */
  synchronized int newest(String tool, List<String> same, JsonValue input, long position) {
    List<Integer> calls = byTool.getOrDefault(tool, List.of());
    Index index = indexes.computeIfAbsent(List.of(tool, same), unused -> new Index());
    for (; index.size < calls.size(); index.size++) {
      int next = calls.get(index.size);
      arguments(same, all.get(next).input())
          .ifPresent(
              key -> index.byArguments.computeIfAbsent(key, unused -> new ArrayList<>()).add(next));
    }
    List<Integer> alike = arguments(same, input).map(index.byArguments::get).orElse(List.of());
    int low = 0;
    for (int high = alike.size(); low < high; ) {
      int middle = (low + high) >>> 1;
      if (all.get(alike.get(middle)).position() <= position) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low == 0 ? -1 : alike.get(low - 1);
  }

  /** The input and output of the call at that place. */
  synchronized JsonObject at(int place) {
    Success found = all.get(place);
    return Json.object().with("input", found.input()).with("output", valueOf(found.output()));
  }

  /**
   * Empty if one is missing or null, since two calls that name nothing are not about the same
   * thing.
   */
  private static Optional<List<Object>> arguments(List<String> names, JsonValue input) {
    Map<String, JsonValue> members =
        input instanceof JsonObject object ? object.members() : Map.of();
    List<Object> values =
        names.stream()
            .map(name -> members.getOrDefault(name, JsonNull.NULL))
            .filter(value -> value != JsonNull.NULL)
            .map(TextForm.NFC::key)
            .toList();
    return Optional.of(values).filter(found -> found.size() == names.size());
  }

  JsonValue valueOf(JsonValue output) {
    try {
      return parsesText && output instanceof JsonString text ? Json.parse(text.value()) : output;
    } catch (WritException e) {
      return output;
    }
  }
}
