package dev.writ.core.plan;

import static dev.writ.core.document.Errors.invalidManifest;

import dev.writ.core.document.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Steps and the steps that they need. Nothing here recurses, so a chain may be of any length. */
public final class Graph {
  private final List<String> ids;
  private final Map<String, Integer> indexes = new HashMap<>();
  private final int[][] needs;

  /** The steps that can be ordered: all but those in or after a cycle. */
  private final int[] order;

  private final int[] positions;

  /** That one step relies on another having ended, as it does when it reads its output. */
  public record Read(String reader, String target) {}

  /**
   * A read that needs its target among its reader's ancestors, and how to report that it is not.
   */
  record Order(Read read, Field field, Supplier<String> fault) {}

  /** From each step's needs, in the order of declaration. Every need must be one of the steps. */
  public Graph(Map<String, ? extends Collection<String>> steps) {
    ids = List.copyOf(steps.keySet());
    ids.forEach(id -> indexes.put(id, indexes.size()));
    needs =
        steps.values().stream()
            .map(names -> names.stream().mapToInt(this::index).toArray())
            .toArray(int[][]::new);
    order = sort(needs);
    positions = new int[needs.length];
    Arrays.fill(positions, -1);
    for (int i = 0; i < order.length; i++) {
      positions[order[i]] = i;
    }
  }

  /** Each step after those that it needs, and otherwise as early as it was declared. */
  public List<String> order() {
    return Arrays.stream(order).mapToObj(ids::get).toList();
  }

  /** A step's place in {@link #order}, or -1 if it has none. */
  int position(String id) {
    return positions[index(id)];
  }

  /** Cycles that share no step. In each, a step needs the next, and the last needs the first. */
  public List<List<String>> cycles() {
    List<List<String>> cycles = new ArrayList<>();
    BitSet seen = new BitSet();
    Arrays.stream(order).forEach(seen::set);
    for (int start = 0; start < needs.length; start++) {
      List<String> walk = new ArrayList<>();
      int step = start;
      while (!seen.get(step)) {
        seen.set(step);
        walk.add(ids.get(step));
        step = Arrays.stream(needs[step]).filter(n -> positions[n] < 0).findFirst().orElseThrow();
      }
      int closes = walk.indexOf(ids.get(step));
      if (closes >= 0) {
        cycles.add(walk.subList(closes, walk.size()));
      }
    }
    return cycles;
  }

  /** Reports each order that the needs do not ensure. */
  void check(List<Order> orders) {
    Set<Read> strays = strays(orders.stream().map(Order::read).toList());
    for (Order required : orders) {
      if (strays.contains(required.read())) {
        required.field().report(required.fault());
      }
    }
  }

  /**
   * The reads whose target is not an ancestor of the reader. A set of ancestors for each step would
   * take quadratic memory, so each pass over the graph follows 64 targets, one in each bit.
   */
  public Set<Read> strays(Collection<Read> reads) {
    List<List<Read>> byTarget =
        List.copyOf(
            reads.stream()
                .filter(read -> position(read.reader()) >= 0)
                .collect(Collectors.groupingBy(Read::target))
                .values());
    Set<Read> strays = new HashSet<>();
    long[] own = new long[needs.length];
    long[] inherited = new long[needs.length];
    for (int from = 0; from < byTarget.size(); from += Long.SIZE) {
      List<List<Read>> batch = byTarget.subList(from, Math.min(from + Long.SIZE, byTarget.size()));
      Arrays.fill(own, 0);
      for (int bit = 0; bit < batch.size(); bit++) {
        own[index(batch.get(bit).get(0).target())] = 1L << bit;
      }
      for (int step : order) {
        inherited[step] = 0;
        for (int need : needs[step]) {
          inherited[step] |= own[need] | inherited[need];
        }
      }
      batch.stream()
          .flatMap(List::stream)
          .filter(read -> (inherited[index(read.reader())] & own[index(read.target())]) == 0)
          .forEach(strays::add);
    }
    return strays;
  }

  private int index(String id) {
    Integer index = indexes.get(id);
    if (index == null) {
      throw invalidManifest("The plan has no step '%s'.", id);
    }
    return index;
  }

  private static int[] sort(int[][] needs) {
    int[] waiting = new int[needs.length];
    Map<Integer, List<Integer>> dependants = new HashMap<>();
    Queue<Integer> ready = new PriorityQueue<>();
    for (int step = 0; step < needs.length; step++) {
      waiting[step] = needs[step].length;
      for (int need : needs[step]) {
        dependants.computeIfAbsent(need, unused -> new ArrayList<>()).add(step);
      }
      if (waiting[step] == 0) {
        ready.add(step);
      }
    }
    IntStream.Builder order = IntStream.builder();
    while (!ready.isEmpty()) {
      int step = ready.remove();
      order.add(step);
      for (int dependant : dependants.getOrDefault(step, List.of())) {
        if (--waiting[dependant] == 0) {
          ready.add(dependant);
        }
      }
    }
    return order.build().toArray();
  }
}
