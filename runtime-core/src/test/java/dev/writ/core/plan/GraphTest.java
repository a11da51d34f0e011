package dev.writ.core.plan;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class GraphTest {
  @Test
  void stray_reads_are_exactly_those_of_steps_that_are_not_ancestors() {
    Random random = new Random(1);
    Map<String, List<String>> needs = new LinkedHashMap<>();
    Map<String, Set<String>> ancestors = new HashMap<>();
    for (int i = 0; i < 200; i++) {
      List<String> direct =
          i == 0 ? List.of() : random.ints(2, 0, i).mapToObj(n -> "s" + n).toList();
      Set<String> all = new HashSet<>(direct);
      direct.forEach(need -> all.addAll(ancestors.get(need)));
      needs.put("s" + i, direct);
      ancestors.put("s" + i, all);
    }
    List<Graph.Read> reads =
        needs.keySet().stream()
            .flatMap(
                reader -> needs.keySet().stream().map(target -> new Graph.Read(reader, target)))
            .toList();

    assertThat(new Graph(needs).strays(reads))
        .isEqualTo(
            reads.stream()
                .filter(read -> !ancestors.get(read.reader()).contains(read.target()))
                .collect(Collectors.toSet()));
  }

  @Test
  void a_cycle_of_any_length_is_found_once() {
    Map<String, List<String>> needs = new LinkedHashMap<>();
    for (int i = 0; i < 100_000; i++) {
      needs.put("s" + i, List.of("s" + (i + 1) % 100_000));
    }
    assertThat(new Graph(needs).cycles()).containsExactly(List.copyOf(needs.keySet()));
  }
}
