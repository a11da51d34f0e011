package dev.writ.testkit.contract;

import static dev.writ.testkit.contract.BrokenImplementationsTest.assertCaught;

import dev.writ.json.JsonValue;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Step;
import dev.writ.tool.Tool;
import dev.writ.verify.Claim;
import dev.writ.verify.Evidence;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The contracts of retrieval and reasoning fail for steps with planted faults. */
class BrokenKnowledgeTest {
  @Test
  void a_retriever_that_reads_once_and_ignores_the_query(@TempDir Path folder) throws IOException {
    RetrieverContract contract =
        new RetrieverContract() {
          @Override
          protected Step<?> retrieval(String dataset, int topK) {
            List<Evidence> index = new ArrayList<>();
            Tool<JsonValue> search =
                Tool.of(
                    "search",
                    EffectKind.READ,
                    JsonValue.class,
                    (query, call) -> {
                      if (index.isEmpty()) {
                        call.authority()
                            .dataset(dataset)
                            .orElseThrow()
                            .read(
                                (path, bytes) ->
                                    index.add(
                                        Evidence.of(
                                            path,
                                            path,
                                            new String(bytes, StandardCharsets.UTF_8))));
                      }
                      return Map.of("evidence", index.subList(0, topK));
                    });
            return Step.of("find", JsonValue.class, (query, context) -> context.call(search, query))
                .tools(search);
          }
        };
    contract.writeDataset(folder);

    assertCaught(
        contract::the_best_passage_comes_first_and_no_more_than_were_asked_for, "cork.txt");
    assertCaught(contract::a_changed_dataset_is_not_answered_from_the_old_index, "Ice melts");
  }

  private static ReasonerContract reasoning(Function<List<Evidence>, Claim> claim) {
    return new ReasonerContract() {
      @Override
      protected Step<?> reasoning() {
        return Step.of(
            "reason",
            JsonValue.class,
            (input, context) -> Map.of("claims", List.of(claim.apply(Evidence.in(input)))));
      }
    };
  }

  @Test
  void reasoners_that_make_up_a_quote_or_keep_state() {
    Claim claim = Claim.of("c1", "Ice floats.", BigDecimal.ONE);
    AtomicInteger ids = new AtomicInteger();
    ReasonerContract inventing =
        reasoning(
            evidence -> evidence.isEmpty() ? claim : claim.citing(evidence.get(1), "Ice is magic"));
    ReasonerContract counting =
        reasoning(
            evidence ->
                Claim.of("c" + ids.incrementAndGet(), "Ice floats.", BigDecimal.ONE)
                    .citing(evidence.get(1), "Ice floats"));

    assertCaught(inventing::its_claims_pass_the_baseline_rules, "verification_failed");
    assertCaught(inventing::it_claims_nothing_without_evidence, "verification_failed");
    assertCaught(counting::a_new_instance_draws_the_same_claims_in_a_replay, "claims[0].id");
  }
}
