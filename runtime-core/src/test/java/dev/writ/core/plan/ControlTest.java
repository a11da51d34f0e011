package dev.writ.core.plan;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Joins, repetition, retries, inverses and waits. */
class ControlTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {id: a, uses: value}, {id: b, uses: value, needs: [a], join: alway} | Did you mean 'always'?
          {id: a, uses: value, join: any} | has nothing to join
          {id: a, uses: value, onFailure: ignore} | Expected one of: continue, stop.
          {id: a, uses: value}, {id: b, uses: value, when: has(steps.a.error)} | Add 'a' to its needs
          {id: a, uses: value}, {id: b, uses: value, needs: [a], when: steps.a.error.cod} | Did you mean 'code'?
          {id: a, uses: value}, {id: b, uses: value, needs: [a], when: steps.a.status.code} | steps.a.status is declared as string
          {id: a, uses: value, foreach: {items: [1]}} | Missing the required key 'maxItems'
          {id: a, uses: value, foreach: {items: [1, 2, 3], maxItems: 2}} | foreach.maxItems: What is written here makes 3 items
          {id: a, uses: value, foreach: {items: 'x${{ 1 }}', maxItems: 2}} | Expected a list, or one whole template
          {id: a, uses: value, foreach: {items: '${{ inputs.text }}', maxItems: 2}} | this is declared as string
          {id: a, uses: value, foreach: {items: '${{ item }}', maxItems: 2}} | 'item' cannot be read here
          {id: a, uses: value, foreach: {items: '${{ inputs.texts }}', maxItems: 2}, with: '${{ item.x }}'} | item is declared as string
          {id: a, uses: value, foreach: {items: [1], maxItems: 1}, when: index > 0} | when: 'index' cannot be read here
          {id: a, uses: value, foreach: {items: [1], maxItems: 1}, with: '${{ previous }}'} | a step that has 'loop'
          {id: a, uses: value, foreach: {items: [1], maxItems: 1}, loop: {while: true, max: 1}} | both 'foreach' and 'loop'
          {id: a, uses: value, matrix: {axes: {x: [1, 2], y: [1, 2]}, maxItems: 3}} | makes 4 items, and maxItems is 3
          {id: a, uses: value, matrix: {axes: {}, maxItems: 3}} | at least one axis
          {id: a, uses: value, matrix: {axes: {x: 1}, maxItems: 3}} | axes.x: Expected a list
          {id: a, uses: value, matrix: {axes: {os: [1]}, maxItems: 3}, with: '${{ item.so }}'} | Did you mean 'os'?
          {id: a, uses: value, loop: {while: true}} | Missing the required key 'max'
          {id: a, uses: value, loop: {while: has(item), max: 2}} | 'item' cannot be read here
          {id: a, uses: value, loop: {while: true, max: 2, initial: '${{ previous }}'}} | initial: 'previous' cannot be read here
          {id: a, uses: pay, with: {to: x}, loop: {while: has(previous.reciept), max: 2}} | Did you mean 'receipt'?
          {id: a, uses: pay, with: {to: x}, foreach: {items: [], maxItems: 2}}, {id: b, uses: value, needs: [a], with: '${{ steps.a.output.receipt }}'} | steps.a.output is declared as array
          {id: a, uses: pay, with: {to: x}, matrix: {axes: {x: []}, maxItems: 2}}, {id: b, uses: value, needs: [a], with: '${{ steps.a.output[0].reciept }}'} | Did you mean 'receipt'?
          {id: a, uses: pay, with: {to: x}, loop: {while: true, max: 2}}, {id: b, uses: value, needs: [a], with: '${{ steps.a.output[0] }}'} | steps.a.output is declared as object
          {id: a, uses: look, retry: {attempts: 1}} | from 2 to 100
          {id: a, uses: look, retry: {attempts: 101}} | from 2 to 100
          {id: a, uses: look, retry: {attempts: 2, backoff: 5s, maxBackoff: 2s}} | at least the backoff of 5s
          {id: a, uses: value, retry: {attempts: 2}} | an agent takes 'retry'
          {id: a, uses: signal, timeout: 1s} | an agent takes 'timeout'
          {id: a, uses: assert, with: {that: true}, compensate: {uses: look}} | an agent takes 'compensate'
          {id: a, uses: look, compensate: {uses: value}} | compensate.uses: Expected a tool, a Java step or an agent
          {id: a, uses: look, compensate: {uses: pay}} | compensate.with: Missing the required key 'to'
          {id: a, uses: pay, with: {to: x}, compensate: {uses: look, with: '${{ output.reciept }}'}} | Did you mean 'receipt'?
          {id: a, uses: pay, with: {to: x}, compensate: {uses: look, with: '${{ input.too }}'}} | Did you mean 'to'?
          {id: a, uses: look, compensate: {uses: look, with: '${{ memory.m }}'}} | An inverse cannot read memory
          {id: a, uses: look, compensate: {uses: look, with: '${{ steps.b.output }}'}}, {id: b, uses: value} | not among its ancestors
          {id: a, uses: look, with: '${{ output }}'} | only in 'remember' and 'compensate'
          {id: a, uses: sleep} | exactly one of 'for'
          {id: a, uses: sleep, with: {for: 1s, until: 2030-01-01T00:00:00Z}} | exactly one of 'for'
          {id: a, uses: sleep, with: {fro: 1s}} | Did you mean 'for'?
          {id: a, uses: sleep, with: {for: 30}} | Expected a duration with its unit
          {id: a, uses: sleep, with: {until: 2030-01-01}} | Expected an instant such as
          {id: a, uses: sleep, with: {for: '${{ inputs.txet }}'}} | Did you mean 'text'?
          {id: a, uses: signal, with: {expires: soon}} | with.expires: Expected a duration
          {id: a, uses: signal, output: {type: boolean}}, {id: b, uses: value, needs: [a], when: steps.a.output.ok} | declared as boolean
          """)
  void one_mistake_is_one_problem(String steps, String message) {
    Manifests.assertOneProblem(manifest(steps), message);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{id: a, uses: value, foreach: {items: '${{ inputs.texts }}', maxItems: 1}, with: '${{ [item, index] }}'}",
        "{id: a, uses: value, matrix: {axes: {x: '${{ inputs.texts }}', y: [1]}, maxItems: 1}, with: '${{ item.x }}'}",
        "{id: a, uses: pay, with: {to: x}, loop: {while: has(previous.first), max: 2, initial: {first: true}}}",
        "{id: a, uses: pay, with: {to: x}, foreach: {items: [1], maxItems: 1}, compensate: {uses: settle, with: '${{ [item, index, input.to, output.receipt, inputs.text] }}'}}",
        "{id: a, uses: sleep, with: {until: '${{ inputs.text }}'}}"
      })
  void a_pass_can_read_what_is_bound_for_it(String step) {
    assertThat(Manifests.compile(Manifests.with(manifest(step))).specs()).hasSize(1);
  }

  @Test
  void compensating_on_failure_needs_an_inverse_that_a_run_can_reach() {
    String flows =
        "onFailure: compensate;flows: {f: {version: 1.0.0, steps: [{id: a, uses: look, compensate: {uses: look}}]}}";
    Manifests.assertOneProblem(flows, "onFailure: No step has 'compensate'");
    assertThat(
            Manifests.compile(Manifests.with(flows + ";steps: [{id: a, uses: flow:f}]"))
                .compensatesOnFailure())
        .isTrue();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          uses: look, join: all, onFailure: stop, remember: {} | uses: look
          uses: look, retry: {attempts: 2, backoff: 1000ms, maxBackoff: 60s} | uses: look, retry: {attempts: 2}
          uses: look, retry: {attempts: 2, backoff: 2m, maxBackoff: 2m} | uses: look, retry: {attempts: 2, backoff: 120s}
          uses: look, compensate: {uses: look, with: {}} | uses: look, compensate: {uses: look}
          uses: look, loop: {while: '${{ true }}', max: 1} | uses: look, loop: {while: true, max: 1}
          uses: sleep, with: {for: 90s} | uses: sleep, with: {for: 1m30s}
          uses: sleep, with: {until: 2030-01-01T01:00:00+01:00} | uses: sleep, with: {until: 2030-01-01T00:00:00Z}
          """)
  void defaults_and_spelling_do_not_change_the_digest(String one, String other) {
    assertThat(Manifests.compile(Manifests.with("onFailure: stop;steps: [{id: a, " + one + "}]")))
        .isEqualTo(Manifests.compile(Manifests.with("steps: [{id: a, " + other + "}]")));
  }

  private static String manifest(String steps) {
    return "inputs: {text: {type: string}, texts: {type: array, items: {type: string}}};memory: {m: {}};steps: ["
        + steps
        + "]";
  }
}
