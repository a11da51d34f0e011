package dev.writ.core.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.flow.Flow;
import dev.writ.flow.Limits;
import dev.writ.json.Json;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MemoryTest {
  private static final String KEYS =
      "memory: {n: {type: integer, minimum: 0, default: 0}, other: {}};";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          remember: {n: 1} | remember: {n: 2} | Step 'b' writes memory.n and step 'a' writes it, in no fixed order
          remember: {n: 1} | when: memory.n > 0 | Step 'b' reads memory.n and step 'a' writes it
          with: '${{ memory.n }}' | remember: {n: 1} | Step 'a' reads memory.n and step 'b' writes it
          remember: {other: '${{ memory.n }}'} | remember: {n: 1} | Step 'a' reads memory.n
          remember: {othre: 1} | with: 1 | Unknown memory key 'othre'. Did you mean 'other'?
          with: '${{ memory.othre }}' | with: 1 | Did you mean 'other'?
          with: '${{ memory.n.x }}' | with: 1 | memory.n is declared as integer
          with: '${{ json(memory) }}' | with: 1 | with its key written out
          remember: {n: many} | with: 1 | Expected a value of type integer
          remember: {n: -1} | with: 1 | remember.n: Does not fit its schema
          remember: {n: '${{ index }}'}, loop: {while: true, max: 1} | with: 1 | 'index' cannot be read here
          remember: {n: '${{ output.x }}'}, foreach: {items: [], maxItems: 1} | with: 1 | output is declared as array
          """)
  void one_mistake_in_two_parallel_steps_is_one_problem(String a, String b, String message) {
    Manifests.assertOneProblem(
        KEYS + "steps: [{id: a, uses: value, %s}, {id: b, uses: value, %s}]".formatted(a, b),
        message);
  }

  @Test
  void each_flow_has_its_own_memory() {
    Manifests.assertOneProblem(
        KEYS
            + "flows: {f: {version: 1.0.0, steps: [{id: a, uses: value, with: '${{ memory.n }}'}]}}",
        "Unknown memory key 'n'. None is declared.");
  }

  @Test
  void a_flow_compiles_exactly_when_no_two_steps_race() {
    Set<Boolean> seen = new HashSet<>();
    for (int seed = 0; seed < 300; seed++) {
      Random random = new Random(seed);
      Flow.Builder flow =
          Flow.builder("f").memory("m", Json.object()).output("m", "${{ memory.m }}");
      List<BitSet> ancestors = new ArrayList<>();
      BitSet writers = new BitSet();
      BitSet users = new BitSet();
      boolean races = false;
      for (int i = 0; i < 6; i++) {
        BitSet own = new BitSet();
        int[] needs = IntStream.range(0, i).filter(unused -> random.nextBoolean()).toArray();
        for (int need : needs) {
          own.set(need);
          own.or(ancestors.get(need));
        }
        boolean reads = random.nextInt(3) == 0;
        boolean writes = random.nextInt(3) == 0;
        races |=
            (reads || writes)
                && (writes ? users : writers).stream().anyMatch(step -> !own.get(step));
        ancestors.add(own);
        writers.set(i, writes);
        users.set(i, reads || writes);
        flow.step(
            "s" + i,
            "value",
            step -> {
              Arrays.stream(needs).forEach(need -> step.needs("s" + need));
              step.with(reads ? "${{ memory.m }}" : "nothing");
              if (writes) {
                step.remember("m", "${{ output }}");
              }
            });
      }
      seen.add(races);
      assertThat(Manifests.refusal(flow.build(), Limits.defaults()) != null)
          .as("seed %d", seed)
          .isEqualTo(races);
    }
    assertThat(seen).hasSize(2);
  }
}
