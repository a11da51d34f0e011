package dev.writ.core.plan;

import static java.util.Objects.requireNonNull;

import dev.writ.core.document.Field;
import dev.writ.core.json.Schema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One flow's working memory: its keys, and the steps that read and write each. Their needs must
 * order them, or what a step saw would depend on which finished first.
 */
final class Memory {
  private final Map<String, Schema> schemas;
  private final Map<String, List<Access>> writes = new TreeMap<>();
  private final Map<String, List<Access>> reads = new HashMap<>();

  private record Access(String step, String verb, Field field) {}

  Memory(Map<String, Schema> schemas) {
    this.schemas = schemas;
  }

  Map<String, Schema> schemas() {
    return schemas;
  }

  void read(String key, String step, Field field) {
    reads.computeIfAbsent(key, unused -> new ArrayList<>()).add(new Access(step, "reads", field));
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
        Access write = new Access(step, "writes", remember.key(key));
        writes.computeIfAbsent(key, unused -> new ArrayList<>()).add(write);
      }
    }
  }

  /**
   * The orders that keep any two steps from racing for a key. Once its writers form a chain, an
   * access that is ordered with the writers on either side of it is ordered with them all. So there
   * are at most two orders for each access.
   */
  List<Graph.Order> orders(Graph graph) {
    List<Graph.Order> orders = new ArrayList<>();
    for (String key : writes.keySet()) {
      NavigableMap<Integer, Access> chain = new TreeMap<>();
      requireNonNull(writes.get(key)).forEach(one -> chain.put(graph.position(one.step()), one));
      chain.remove(-1);
      chain.forEach((at, write) -> order(key, write, chain.lowerEntry(at), true, orders));
      for (Access read : reads.getOrDefault(key, List.of())) {
        int at = graph.position(read.step());
        if (at >= 0 && !chain.containsKey(at)) {
          order(key, read, chain.lowerEntry(at), true, orders);
          order(key, read, chain.higherEntry(at), false, orders);
        }
      }
    }
    return orders;
  }

  /** Adds that an access comes after the neighbouring write, or before it, if there is one. */
  private static void order(
      String key,
      Access access,
      Map.@Nullable Entry<Integer, Access> write,
      boolean after,
      List<Graph.Order> orders) {
    if (write != null) {
      String step = access.step();
      String writer = write.getValue().step();
      Graph.Read read = after ? new Graph.Read(step, writer) : new Graph.Read(writer, step);
      Supplier<String> fault =
          () ->
              "Step '%s' %s memory.%s and step '%s' writes it, in no fixed order. Make one of them need the other."
                  .formatted(step, access.verb(), key, writer);
      orders.add(new Graph.Order(read, access.field(), fault));
    }
  }
}
