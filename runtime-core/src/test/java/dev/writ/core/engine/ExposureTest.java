package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.writ.Writ;
import dev.writ.flow.Exposure;
import dev.writ.json.JsonValue;
import dev.writ.policy.Policy;
import dev.writ.tool.Component;
import dev.writ.tool.Tool;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExposureTest extends EngineFixture {
  private final Tool<JsonValue> mail = Tool.read("mail", JsonValue.class, id -> "text");
  private final Tool<Ledger.Payment> pay = ledger.tool().spends("euros", Ledger.Payment::amount);

  private Exposure of(String manifest, Component... more) {
    try (Writ writ = Writ.builder().register(mail, pay).register(more).build()) {
      return writ.exposure(flow(manifest));
    }
  }

  @Test
  void outside_text_is_followed_through_steps_memory_loops_and_sub_flows() {
    Exposure exposure =
        of(
            """
        inputs: {ticket: {}, unused: {}}
        context: {account: {}}
        memory: {note: {default: a}}
        flows:
          inner:
            version: 1.0.0
            inputs: {to: {}, other: {}}
            steps: [{id: pay, uses: pay, with: {to: "${{ inputs.to }}", amount: 1}}]
        steps:
          - {id: fixed, uses: pay, with: {to: "${{ context.account }}", amount: 1}}
          - {id: mail, uses: mail, remember: {note: "${{ output }}"}}
          - {id: ask, uses: signal}
          - {id: noted, needs: [mail], uses: pay, with: {to: "${{ memory.note }}", amount: 1}}
          - {id: inner, needs: [mail], uses: "flow:inner", with: {to: "${{ inputs.ticket }}", other: "${{ steps.mail.output }}"}}
          - id: each
            needs: [ask]
            foreach: {items: "${{ steps.ask.output }}", maxItems: 2}
            uses: pay
            with: {to: "${{ item }}", amount: 1}
            compensate: {uses: pay, with: {to: "${{ output.row }}", amount: 1}}
        """);

    assertThat(exposure.writes())
        .extracting(Exposure.Write::step, Exposure.Write::sources, Exposure.Write::isOpen)
        .containsExactly(
            tuple("fixed", List.of(), false),
            tuple("noted", List.of("tool mail"), true),
            tuple("inner/pay", List.of("input ticket"), true),
            tuple("each", List.of("signal"), true),
            tuple("undo:each", List.of("signal", "tool pay"), true));
    assertThat(exposure.unasked()).hasToString("{euros=unknown, toolCalls=8}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      {}                                                                       | []       | {}
      deny: [tool:pay]                                                         | [denial] | {}
      ask: ["tool:p*"]                                                         | [person] | {}
      ask: [{tool: pay, when: input.amount > 9}]                               | [rule]   | {}
      ask: [{tool: pay, when: "not trusted(input.to, 's')"}]                   | [rule]   | {input.to=[s]}
      ask: [{tool: pay, when: "input.amount > 9 or not trusted(input.to, 's')"}] | [rule] | {input.to=[s]}
      ask: [{tool: pay, when: "has(input.to) and not trusted(links(input.to), 's')"}] | [rule] | {links(input.to)=[s]}
      ask: [{tool: pay, when: "not (trusted(input.to, 's') and input.amount < 9)"}] | [rule] | {input.to=[s]}
      ask: [{tool: pay, when: "input.amount > 9 and not trusted(input.to, 's')"}] | [rule] | {}
      ask: [{tool: pay, when: "trusted(input.to, 's')"}]                       | [rule]   | {}
      ask: [{tool: pay, when: "not trusted(input.to, 's')", unless: {after: mail}}] | [rule] | {}
      limits: [{name: l, tool: pay, max: 1}]                                   | [limit]  | {}
      limits: [{name: l, counter: euros, max: 1}]                              | [limit]  | {}
      limits: [{name: l, tool: pay, when: input.amount > 9, max: 1}]           | []       | {}
      """)
  void only_what_stands_before_every_call_is_a_guard(String rule, String guards, String traced) {
    String policy = "policy:\n  trust: {s: [user]}\n  " + (rule.equals("{}") ? "" : rule);

    Exposure.Write write =
        of(policy + "\nsteps: [{id: pay, uses: pay, with: {to: a, amount: 1}}]").writes().get(0);

    assertThat(List.of(write.guards().toString(), write.traced().toString()))
        .containsExactly(guards, traced);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      description: None                                                        | unbounded | unbounded
      budget: {euros: 300}                                                     | 300       | unbounded
      budget: {toolCalls: 7}                                                   | unknown   | 7
      policy: {ask: [tool:pay]}                                                | 0         | 0
      policy: {limits: [{name: l, counter: euros, max: 50}]}                   | 50        | unbounded
      policy: {limits: [{name: l, counter: euros, within: 1d, max: 50}]}       | unbounded | unbounded
      policy: {limits: [{name: l, counter: euros, per: input.to, max: 50}]}    | unbounded | unbounded
      """)
  void an_agent_can_spend_without_bound_unless_something_stops_it(
      String setting, String euros, String calls) {
    Exposure exposure =
        of(
            setting + "\nsteps: [{id: a, uses: 'agent:clerk', with: {prompt: Hi}}]",
            new Script().agent(pay).maxTurns(4));

    assertThat(
            Stream.of("euros", "toolCalls", "modelCalls")
                .map(counter -> exposure.unasked().get(counter).toString()))
        .containsExactly(euros, calls, "12");
    assertThat(exposure.writes().get(0).sources()).containsExactly("tool pay");
  }

  @Test
  void what_java_code_does_is_unknown_and_the_ceiling_counts() {
    try (Writ writ =
        Writ.builder()
            .register(work((input, context) -> 1, mail, pay.traces("input.to", "s")))
            .policy(Policy.parse("limits: [{name: l, tool: pay, max: 1}]"))
            .build()) {
      assertThat(writ.exposure(WORK))
          .hasToString(
              """
          pay in step work
            outside text: signal, tool mail, tool pay
            traced: input.to to s
            always before it: rule, limit
              ask tool:pay when input.to is not in 's'
              deny limit l (at most 1 call(s))
          With nobody asked, one run can spend: euros unknown, toolCalls unknown""");
    }
  }
}
