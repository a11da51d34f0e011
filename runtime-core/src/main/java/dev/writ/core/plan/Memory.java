package dev.writ.core.plan;

import dev.writ.core.document.Field;
import dev.writ.core.json.Schema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One flow's working memory: its keys, and the steps that read and write each. Their needs must
 * order them, or what a step saw would depend on which finished first.
 */
final class Memory {
  private final Map<String, Schema> schemas;
  private final Map<String, List<Access>> writes = new TreeMap<>();
  private final Map<String, List<Access>> reads = new HashMap<>();

  private record Access(String step, Field field) {}

  /** An access, and a write of the same key that it must be ordered with. */
  private record Pair(String key, Access access, String verb, Access write, Graph.Read order) {}

  Memory(Map<String, Schema> schemas) {
    this.schemas = schemas;
  }

  Map<String, Schema> schemas() {
    return schemas;
  }

  void read(String key, String step, Field field) {
    reads.computeIfAbsent(key, unused -> new ArrayList<>()).add(new Access(step, field));
  }

  /** Checks the keys and values of a step's {@code remember}. */
  void remember(Field remember, @Nullable String step) {
    for (Map.Entry<String, Field> member : remember.members().entrySet()) {
      String key = member.getKey();
      Field value = member.getValue();
      Schema schema = schemas.get(key);
      if (schema == null) {
        remember.key(key).unknown("memory key", key, schemas.keySet());
        continue;
      }
      if (value.passes(() -> Shape.of(schema.document()).checkValue(value))) {
        SchemaChecker.checkConstant(value, schema);
      }
      if (step != null) {
        writes
            .computeIfAbsent(key, unused -> new ArrayList<>())
            .add(new Access(step, remember.key(key)));
      }
    }
  }

  /** Reports each two steps that could race for a key. */
  void checkOrder(Graph graph) {
    List<Pair> pairs = writes.keySet().stream().flatMap(key -> pairs(key, graph).stream()).toList();
    Set<Graph.Read> strays = graph.strays(pairs.stream().map(Pair::order).toList());
    for (Pair pair : pairs) {
      if (strays.contains(pair.order())) {
        pair.access()
            .field()
            .report(
                "Step '%s' %s memory.%s and step '%s' writes it, in no fixed order. Make one of them need the other."
                    .formatted(pair.access().step(), pair.verb(), pair.key(), pair.write().step()));
      }
    }
  }

  /**
   * Once the writers form a chain, an access that is ordered with the writers on either side of it
   * is ordered with them all. So the pairs are linear in the accesses.
   */
  private List<Pair> pairs(String key, Graph graph) {
    NavigableMap<Integer, Access> chain = new TreeMap<>();
    writes
        .getOrDefault(key, List.of())
        .forEach(write -> chain.put(graph.position(write.step()), write));
    chain.remove(-1);
    List<Pair> pairs = new ArrayList<>();
    chain.forEach(
        (position, write) ->
            after(chain.lowerEntry(position), key, write, "writes").ifPresent(pairs::add));
    for (Access read : reads.getOrDefault(key, List.of())) {
      int position = graph.position(read.step());
      if (position >= 0 && !chain.containsKey(position)) {
        after(chain.lowerEntry(position), key, read, "reads").ifPresent(pairs::add);
        Optional.ofNullable(chain.higherEntry(position))
            .map(Map.Entry::getValue)
            .map(
                next ->
                    new Pair(key, read, "reads", next, new Graph.Read(next.step(), read.step())))
            .ifPresent(pairs::add);
      }
    }
    return pairs;
  }

  private static Optional<Pair> after(
      Map.@Nullable Entry<Integer, Access> earlier, String key, Access access, String verb) {
    return Optional.ofNullable(earlier)
        .map(Map.Entry::getValue)
        .map(
            write ->
                new Pair(key, access, verb, write, new Graph.Read(access.step(), write.step())));
  }
}
