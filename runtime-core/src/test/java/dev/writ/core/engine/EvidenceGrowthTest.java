package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Observation;
import dev.writ.ObserveRequest;
import dev.writ.json.JsonValue;
import dev.writ.policy.Contract;
import dev.writ.run.Effect;
import dev.writ.run.Vote;
import dev.writ.tool.Tool;
import dev.writ.verify.Evidence;
import dev.writ.verify.Rule;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Evidence is found without reading the whole run again, and the result is as if it were. */
class EvidenceGrowthTest extends EngineFixture {
  private final Map<String, List<String>> seen = new ConcurrentHashMap<>();
  private final Tool<JsonValue> give =
      Tool.read(
          "give",
          JsonValue.class,
          input -> Map.of("evidence", List.of(Evidence.of(name(input), "file", "Text."))));
  private final Rule look =
      Rule.of(
          "look",
          subject -> {
            seen.put(name(subject.input()), subject.evidence().stream().map(Evidence::id).toList());
            return Vote.pass();
          });

  private static String name(JsonValue input) {
    return input.asObject().get("name").asText();
  }

  private static String step(String id, String name, String more) {
    return "{id: %s, uses: give, with: {name: '%s'}, verify: [look], %s}".formatted(id, name, more);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void a_step_knows_the_evidence_of_its_ancestors_and_no_other_in_the_order_of_the_plan(int seed) {
    Random random = new Random(seed);
    List<String> steps = new ArrayList<>();
    Map<String, List<String>> expected = new HashMap<>();
    for (int i = 100; i < 220; i++) {
      Set<String> needs = new TreeSet<>();
      Set<String> known = new TreeSet<>(Set.of("s" + i));
      for (int left = i == 100 ? 0 : random.nextInt(3); left > 0; left--) {
        String need = "s" + Math.max(100, i - 1 - random.nextInt(seed * seed * 4));
        needs.add(need);
        known.addAll(expected.get(need));
      }
      expected.put("s" + i, List.copyOf(known));
      steps.add(step("s" + i, "s" + i, "needs: " + needs));
    }

    assertSucceeded(run(open(give, look), flow("steps: " + steps)));
    assertThat(seen).isEqualTo(expected);
  }

  @Test
  void a_pass_of_a_loop_knows_the_earlier_passes_and_an_item_knows_no_other_item() {
    List<String> steps =
        List.of(
            step("a", "a${{ index }}", "loop: {while: index < 3, max: 3}"),
            step("b", "b${{ index }}", "needs: [a], foreach: {items: [x, y], maxItems: 2}"),
            step("c", "c", "needs: [b]"));

    assertSucceeded(run(open(give, look), flow("steps: " + steps)));
    assertThat(seen.get("a1")).containsExactly("a0", "a1");
    assertThat(seen.get("b0")).containsExactly("a0", "a1", "a2", "b0");
    assertThat(seen.get("b1")).containsExactly("a0", "a1", "a2", "b1");
    assertThat(seen.get("c")).containsExactly("a0", "a1", "a2", "b0", "b1", "c");
  }

  @Test
  void the_record_of_a_turn_does_not_grow_with_the_run_and_keeps_what_met_the_contract() {
    Contract contract =
        Contract.parse("{objective: a, completion_evidence: [{requirement: evidence:test}]}");
    Observation task = open().observe(ObserveRequest.named("task").contract(contract), ID);
    List<JsonValue> all = List.of();
    for (int i = 0; i < 100; i++) {
      task.call("c", "bash", Map.of("command", i == 0 ? "mvn test" : "cat file" + i));
      task.result("c", Map.of("exitCode", 0));
      all = task.done().evidence();
    }

    assertThat(all).hasSize(101);
    List<Effect> effects = task.run().effects();
    List<JsonValue> recorded =
        effects.get(effects.size() - 1).output().orElseThrow().asObject().get("standing").asList();
    assertThat(recorded).hasSize(21).startsWith(all.get(0)).endsWith(all.get(100));
  }
}
