package dev.writ.core.store;

import dev.writ.core.state.History;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.RunId;
import dev.writ.spi.Entry;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a store's subscriptions ask for, after some number of changes. Immutable.
 *
 * @param types by each subscription's name, the types of event that it is owed
 * @param everAsked the same with all that any earlier version had, removed subscriptions too
 */
public record StoredSubscriptions(
    long changes, Map<String, Set<String>> types, Map<String, Set<String>> everAsked) {
  public static final StoredSubscriptions NONE = new StoredSubscriptions(0, Map.of(), Map.of());

  /** With the changes that the store has had since. The reader gives a run of Writ's own tenant. */
  public StoredSubscriptions updated(Function<RunId, History> reader) {
    StoredSubscriptions latest = this;
    for (Iterator<NumberedRuns.Version> later =
            OwnRuns.SUBSCRIPTIONS.after(changes, reader).iterator();
        later.hasNext(); ) {
      latest = latest.followedBy(later.next());
    }
    return latest;
  }

  private StoredSubscriptions followedBy(NumberedRuns.Version next) {
    Map<String, Set<String>> now = fromJson(next.items());
    return new StoredSubscriptions(next.number(), now, union(Stream.of(everAsked, now)));
  }

  /** The subscriptions that are owed an event of this type. */
  public Set<String> askingFor(String type) {
    return types.entrySet().stream()
        .filter(one -> one.getValue().contains(type))
        .map(Map.Entry::getKey)
        .collect(Collectors.toSet());
  }

  /** Whether each subscriber that is owed the entry has at some time asked for its type. */
  public boolean explains(Entry entry) {
    return entry.owedTo().stream()
        .allMatch(name -> everAsked.getOrDefault(name, Set.of()).contains(entry.type()));
  }

  /** Every subscription of these lists, with each type that it has in any of them. */
  public static Map<String, Set<String>> union(Stream<Map<String, Set<String>>> lists) {
    Map<String, Set<String>> all = new TreeMap<>();
    lists.forEach(
        list ->
            list.forEach(
                (name, asked) ->
                    all.computeIfAbsent(name, unused -> new TreeSet<>()).addAll(asked)));
    return all;
  }

  /** The form in which a run and a node's description hold a list. */
  public static List<JsonObject> toJson(Map<String, Set<String>> list) {
    return new TreeMap<>(list)
        .entrySet().stream()
            .map(
                one ->
                    Json.object()
                        .with("name", one.getKey())
                        .with("types", one.getValue().stream().sorted().toList()))
            .toList();
  }

  public static Map<String, Set<String>> fromJson(List<JsonValue> items) {
    return items.stream()
        .map(JsonValue::asObject)
        .collect(
            Collectors.toUnmodifiableMap(
                one -> one.get("name").asText(),
                one ->
                    one.get("types").asList().stream()
                        .map(JsonValue::asText)
                        .collect(Collectors.toUnmodifiableSet())));
  }
}
