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

/**
 * A run's successful calls in the order of their outcomes, for the rules that depend on them. It
 * only grows, so it can be read as of any position while the run goes on. Thread-safe.
 */
public final class Successes {
  private final boolean parsesText;
  private final Map<String, List<Success>> byTool = new HashMap<>();
  private final Map<List<Object>, Index> indexes = new HashMap<>();

  private record Success(long position, JsonValue input, JsonValue output) {}

  /** One tool's successes by the values of some arguments. It catches up when it is read. */
  private static final class Index {
    final Map<List<Object>, List<Success>> byArguments = new HashMap<>();
    int size;
  }

  /** In an observed run, a result that is JSON text is read as its value. */
  public Successes(boolean observed) {
    this.parsesText = observed;
  }

  /** Adds a success. No earlier one has a later position. */
  public synchronized void add(String tool, JsonValue input, JsonValue output, long position) {
    byTool
        .computeIfAbsent(tool, unused -> new ArrayList<>())
        .add(new Success(position, input, output));
  }

  synchronized boolean hasAfter(String tool, long position) {
    List<Success> all = byTool.getOrDefault(tool, List.of());
    return !all.isEmpty() && all.get(all.size() - 1).position() > position;
  }

  /**
   * The input and output of the newest call, up to a position, that shares those arguments with
   * this input.
   */
  synchronized Optional<JsonObject> newest(
      String tool, List<String> same, JsonValue input, long position) {
    List<Success> all = byTool.getOrDefault(tool, List.of());
    Index index = indexes.computeIfAbsent(List.of(tool, same), unused -> new Index());
    for (; index.size < all.size(); index.size++) {
      Success next = all.get(index.size);
      arguments(same, next.input())
          .ifPresent(
              key -> index.byArguments.computeIfAbsent(key, unused -> new ArrayList<>()).add(next));
    }
    List<Success> alike = arguments(same, input).map(index.byArguments::get).orElse(List.of());
    int low = 0;
    for (int high = alike.size(); low < high; ) {
      int middle = (low + high) >>> 1;
      if (alike.get(middle).position() <= position) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low == 0
        ? Optional.empty()
        : Optional.of(alike.get(low - 1))
            .map(
                found ->
                    Json.object()
                        .with("input", found.input())
                        .with("output", valueOf(found.output())));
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

  private JsonValue valueOf(JsonValue output) {
    try {
      return parsesText && output instanceof JsonString text ? Json.parse(text.value()) : output;
    } catch (WritException e) {
      return output;
    }
  }
}
