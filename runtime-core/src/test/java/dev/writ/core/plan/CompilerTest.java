package dev.writ.core.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.flow.Limits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CompilerTest {
  @Test
  void every_problem_is_reported_at_once_with_its_place(@TempDir Path folder) throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("flow.yaml"),
            """
            writ: 1
            name: 1.10
            steps:
              - id: check
                uses: value
                uses: value
              - needs: [chek]
                id: next
                uses: vaule
                timeot: 1s
            """);
    Flow flow = Flow.read(file);
    WritException e =
        catchThrowableOfType(WritException.class, () -> Manifests.compile(flow, Limits.defaults()));
    assertThat(((FlowValue) flow).folder()).contains(folder);
    assertThat(e.code()).isEqualTo(ErrorCode.INVALID_MANIFEST);
    assertThat(e.getMessage().replace(file.toString(), "flow.yaml").lines())
        .containsExactly(
            "flow.yaml:2:7: name: Expected text, found the number 1.10. If it is text, quote it.",
            "flow.yaml:6:5: steps[0].uses: Duplicate key, first given on line 5. Keep one of them.",
            "flow.yaml:7:13: steps[1].needs[0]: Unknown step 'chek'. Did you mean 'check'?",
            "flow.yaml:9:11: steps[1].uses: Unknown tool or step 'vaule'. Did you mean 'value'?",
            "flow.yaml:10:5: steps[1].timeot: Unknown key 'timeot'. Did you mean 'timeout'?");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          steps: [{id: 1.10, uses: value}]                        | steps[0].id: Expected text, found the number 1.10
          steps: [{id: a, uses: pay, with: {to: 1.10}}]           | with.to: Expected text, found the number 1.10. If it is text, quote it.
          steps: [{id: a, uses: pay, with: {to: 007}}]            | quote it
          steps: [{id: a, uses: pay, with: {to: x, tags: [true]}}] | with.tags[0]: Expected text, found the boolean true
          inputs: {v: {type: string, default: 1.10}}              | inputs.v.default: Expected text, found the number 1.10
          inputs: {v: {items: {type: string, enum: [a, 1.10]}}}   | inputs.v.items.enum[1]: Expected text
          inputs: {v: {type: [string, 'null'], enum: [~, 1.10]}}  | inputs.v.enum[1]: Expected text
          inputs: {v: {items: {type: string}, default: [1.10]}}   | inputs.v.default[0]: Expected text, found the number 1.10
          inputs: {v: {minimum: 1, default: 0}}                   | inputs.v.default: The default does not fit
          inputs: {v: {type: strng}}                              | Did you mean 'string'?
          inputs: {v: {defualt: 1}}                               | Did you mean 'default'?
          inputs: {v: {properties: {a: {minimum: x}}}}            | inputs.v.properties.a.minimum: Not a valid JSON Schema
          inputs: {v: {pattern: '(?=a)'}}                         | inputs.v.pattern: Not a valid JSON Schema: expected a pattern in RE2 syntax
          inputs: {v: string}                                     | such as {type: string}
          steps: [{id: a, uses: value}, {id: a, uses: value}]     | steps[1].id: An earlier step has the id 'a'
          steps: [{id: a, uses: value, needs: [a]}]               | cycle: a -> a.
          steps:;- {id: z, uses: value, needs: [a]};- {id: a, uses: value, needs: [b]};- {id: b, uses: value, needs: [a], when: steps.z.output} | steps[1].needs: These steps need each other in a cycle: a -> b -> a.
          steps: [{id: a, uses: value}, {id: b, uses: value, when: steps.a.output}] | Add 'a' to its needs
          steps: [{id: a, uses: assert, with: {that: steps.a.output}}] | cannot read its own output
          outputs: {x: '${{ steps.aa.output }}'}                  | Unknown step 'aa'. Did you mean 'a'?
          inputs: {who: {}};outputs: {x: 'Hi ${{ inputs.woh }}'}  | Unknown input 'woh'. Did you mean 'who'?
          outputs: {x: ['${{ input.who }}']}                      | outputs.x[0]: Unknown variable 'input'. Did you mean 'inputs'?
          outputs: {x: '${{ jsno(1) }}'}                          | Did you mean 'json'?
          outputs: {x: {'${{ 1 }}': 1}}                           | A key cannot hold a template
          inputs: {n: {type: number}};outputs: {x: '${{ inputs.n[0] }}'} | inputs.n is declared as number, so it has no 0.
          steps: [{id: a, uses: pay, with: {to: x}}];outputs: {x: '${{ steps.a.output.reciept }}'} | Unknown steps.a.output member 'reciept'. Did you mean 'receipt'?
          steps: [{id: a, uses: value, output: {items: {type: string}}}];outputs: {x: '${{ steps.a.output[0].b }}'} | steps.a.output[0] is declared as string
          steps: [{id: a, uses: pay}]                             | steps[0].with: Missing the required key 'to'
          steps: [{id: a, uses: pay, with: {to: x, cent: 1}}]     | Did you mean 'cents'?
          steps: [{id: a, uses: pay, with: {to: x, cents: 1.5}}]  | Expected a value of type integer
          steps: [{id: a, uses: pay, with: {to: x, cents: '${{ 1 }}0'}}] | Expected a value of type integer
          steps: [{id: a, uses: pay, with: {to: x, cents: '${{ 1'}}] | Expected '}}'
          policy: {deny: [tool:pya]}                              | policy.deny[0]: Unknown tool 'pya'. Did you mean 'pay'?
          policy: {ask: [{tool: settle}]}                         | Unknown tool 'settle'
          """)
  void one_mistake_is_one_problem(String lines, String message) {
    Manifests.assertOneProblem(lines, message);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "steps: [{id: a, uses: pay, with: '${{ inputs }}'}]",
        "steps: [{id: a, uses: pay, with: {to: NO, cents: '${{ 1 }}', tags: [on, '1.10']}}]",
        "steps: [{id: '007', uses: value}];outputs: {x: '${{ steps.007.output.any[0] }}'}",
        "inputs: {v: {properties: {a: {}}}};outputs: {x: '${{ inputs.v.b }}'}",
        "inputs: {v: {patternProperties: {b: {}}, additionalProperties: false}};outputs: {x: '${{ inputs.v.b }}'}",
        "inputs: {v: {prefixItems: [{}], items: {type: string}}};outputs: {x: '${{ inputs.v[0].b }}'}",
        "inputs: {k: {}, v: {additionalProperties: false}};outputs: {x: '${{ inputs.v[inputs.k].b }}'}",
        "inputs: {v: {properties: {type: {}, enum: {}}, x-label: V}}",
        "policy: {deny: ['tool:none*', action:none]}"
      })
  void what_might_work_is_accepted(String lines) {
    assertThat(Manifests.compile(Manifests.with(lines)).specs()).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "[]", "text", "{}", "steps: [1, ~, []]", "steps: {a: 1}"})
  void a_document_that_is_no_manifest_is_refused(String text) {
    assertThat(catchThrowableOfType(WritException.class, () -> Manifests.compile(text)).code())
        .isEqualTo(ErrorCode.INVALID_MANIFEST);
  }

  @Test
  void the_limits_of_the_host_hold_however_the_flow_was_made() {
    Flow flow =
        Flow.builder("f")
            .concurrency(3)
            .step("a", "value", step -> step.when("((((((true))))))"))
            .step("b", "value", step -> {})
            .build();
    Limits all = Limits.defaults();
    for (Limits limits :
        List.of(
            all.steps(1),
            all.concurrency(2),
            all.nesting(2),
            all.nesting(5),
            all.manifestBytes(50))) {
      assertThat(
              catchThrowableOfType(WritException.class, () -> Manifests.compile(flow, limits))
                  .code())
          .isEqualTo(ErrorCode.LIMIT_EXCEEDED);
    }
    assertThat(Manifests.compile(flow, all.steps(2).concurrency(3).nesting(7)).concurrency())
        .isEqualTo(3);
  }

  @Test
  void a_flood_of_problems_is_cut_short() {
    Flow.Builder flow = Flow.builder("f");
    for (int i = 0; i < 10_000; i++) {
      String typo = "stpe-" + i;
      flow.step("step-" + i, "value", step -> step.needs(typo));
    }
    WritException e =
        catchThrowableOfType(
            WritException.class, () -> Manifests.compile(flow.build(), Limits.defaults()));
    assertThat(e.problems()).hasSize(101);
    assertThat(e)
        .hasMessageStartingWith(
            "flow 'f': steps[0].needs[0]: Unknown step 'stpe-0'. Did you mean 'step-0'?")
        .hasMessageEndingWith("There are more problems. Fix these first.");
  }

  @Test
  void a_chain_of_ten_thousand_steps_compiles_in_a_small_heap(@TempDir Path folder)
      throws Exception {
    Path output = folder.resolve("output");
    Process child =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx128m",
                "-Xss256k",
                "-cp",
                System.getProperty("java.class.path"),
                LongChain.class.getName())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      child.waitFor();
    } finally {
      child.destroyForcibly();
    }
    assertThat(output).content().endsWith("s0 to s9999");
  }

  /** Declared backwards, with each step reading a distant ancestor and writing one memory key. */
  static final class LongChain {
    public static void main(String[] args) {
      StringBuilder text = new StringBuilder("writ: 1\nname: chain\nmemory: {m: {}}\nsteps:\n");
      for (int i = 9999; i > 0; i--) {
        text.append(
            "- {id: s%s, needs: [s%s], uses: value, remember: {m: '${{ steps.s%s.output }}'}}\n"
                .formatted(i, i - 1, i / 2));
      }
      List<StepSpec> steps = Manifests.compile(text + "- {id: s0, uses: value}").specs();
      System.out.print(steps.get(0).id() + " to " + steps.get(9999).id());
    }
  }
}
