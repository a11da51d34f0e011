package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.error.ErrorCode;
import dev.writ.flow.Flow;
import dev.writ.flow.Plan;
import dev.writ.policy.Policy;
import dev.writ.tool.Tool;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A rule that could never do what it says is refused, with a suggestion. */
class DeadRuleTest extends LimitFixture {
  enum Cabin {
    BUSINESS,
    ECONOMY
  }

  record Booking(String id, Cabin cabin, int bags) {}

  private final Tool<Booking> book =
      Tool.once("trip.book", Booking.class, (Booking booking) -> booking)
          .returns(Booking.class)
          .actions("travel");
  private final Tool<Ledger.Payment> refund =
      Tool.once("trip.refund", Ledger.Payment.class, (Ledger.Payment payment) -> 1);

  private Plan plan(String policy) {
    return open(book, refund)
        .plan(
            flow(
                "context: {tier: {type: string}}\nsteps: [{id: s, uses: value}]\npolicy:\n  "
                    + policy));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      deny: [{tool: trip.book, when: input.bgas > 2}]                          | Did you mean 'bags'?
      deny: [{tool: trip.book, when: has(input.bgas)}]                         | Did you mean 'bags'?
      deny: [{tool: "trip.*", when: has(input.bgas)}]                          | Did you mean 'bags'?
      deny: [{action: travel, when: has(input.bgas)}]                          | Did you mean 'bags'?
      deny: ["action:travle"]                                                  | Did you mean 'travel'?
      deny: [{tool: trip.book, when: input.id.first == 'a'}]                   | is declared as string
      deny: [{tool: trip.book, when: input.id == 17}]                          | write '17'
      deny: [{tool: trip.book, when: input.bags > '2'}]                        | Write 2 without quotes
      deny: [{tool: trip.book, when: "input.id in ['a', 2]"}]                  | can never be compared
      deny: [{tool: trip.book, when: input.bags == context.tier}]              | can never be compared
      deny: [{tool: trip.book, when: size(input.id) == true}]                  | can never be compared
      deny: [{tool: trip.book, when: input.cabin == 'BUSINES'}]                | Did you mean 'BUSINESS'?
      deny: [{tool: trip.book, when: context.teir == 'a'}]                     | Did you mean 'tier'?
      limits: [{name: l, tool: trip.book, when: input.bgas > 2, max: 1}]       | Did you mean 'bags'?
      {trust: {ids: [user]}, ask: [{tool: trip.book, when: "trusted(input.id, 'idz')"}]} | Did you mean 'ids'?
      ask: [{tool: trip.book, when: "trusted(input.id, ids)"}]                 | in quotes
      trust: {ids: [context.teir]}                                             | Did you mean 'tier'?
      trust: {ids: [inputs.id]}                                                | Unknown input 'id'
      trust: {ids: [users]}                                                    | Expected a source
      trust: {ids: [{values: ['*']}]}                                          | nearly any word
      trust: {ids: [{tool: trip.bok, at: output.id}]}                          | Did you mean 'trip.book'?
      trust: {ids: [{tool: trip.book, at: output.di}]}                         | member 'di'
      trust: {ids: [{tool: trip.book, at: output}]}                            | is an object
      trust: {ids: [{tool: trip.book, at: input.id}]}                          | a path into the result
      trust: {ids: [{tool: "model:main", at: output.text}]}                    | vouches for nothing
      """)
  void in_a_manifest(String policy, String remedy) {
    assertRefused(ErrorCode.INVALID_MANIFEST, () -> plan(policy)).contains(":6:", remedy);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "deny: [{tool: 'trip.*', when: has(input.amount) and input.amount > 2}]",
        "deny: [{tool: trip.book, when: input.bags == 2.0 or input.id != null or input.cabin == 'ECONOMY'}]",
        "deny: [{action: spend, when: input.anything == 1}]"
      })
  void a_rule_that_can_match_is_accepted(String policy) {
    assertThat(plan(policy).policy().toJson().find("deny")).isPresent();
  }

  @Test
  void a_ceiling_is_held_to_the_tools_that_its_host_has() {
    assertRefused(
            ErrorCode.INVALID_POLICY,
            () -> open("deny: [{tool: trip.book, when: input.bgas > 2}]", book))
        .contains("Did you mean 'bags'?");
    assertRefused(
            ErrorCode.INVALID_POLICY,
            () -> Policy.parse("deny: [{tool: a, when: \"trusted(input.to, 'x')\"}]"))
        .contains("trust set 'x'");
    assertThat(open("deny: [{tool: elsewhere, when: input.bgas > 2}]", book).pauses()).isEmpty();
  }

  @Test
  void a_sub_flow_cannot_trust_its_inputs_and_a_step_cannot_ask_a_set() {
    Flow inner =
        flow(
            "flows: {f: {version: 1.0.0, inputs: {id: {}}, policy: {trust: {ids: [inputs.id]}}, steps: [{id: s, uses: value}]}}\nsteps: [{id: s, uses: value}]");

    assertRefused(ErrorCode.INVALID_MANIFEST, () -> open(book).plan(inner))
        .contains("come from its caller");
    assertRefused(
            ErrorCode.INVALID_MANIFEST,
            () -> open(book).plan(flow("steps: [{id: s, uses: value, when: \"trusted(1, 'a')\"}]")))
        .contains("only in a policy");
  }
}
