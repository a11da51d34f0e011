package dev.writ.core.plan;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RouteTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          route: {on: inputs.size, cases: {small: [next], lrage: []}} | Unknown case 'lrage'. Did you mean 'large'?
          route: {on: inputs.size, cases: {small: [next]}} | No case covers 'large'. Add what is missing, or a default.
          route: {on: inputs.flag, cases: {true: [next]}} | No case covers 'false'
          route: {on: inputs.flag, cases: {yes: [next]}, default: []} | Expected one of: false, true.
          route: {on: steps.triage.output.team, cases: {sales: [next]}} | No case covers 'billing'
          route: {on: inputs.count, cases: {one: [next]}} | Expected a whole number
          route: {on: steps.triage.output, cases: {a: [next]}} | but this is declared as object
          route: {on: inputs.list, cases: {a: [next]}} | but this is declared as array
          route: {on: inputs.any, cases: {a: [nxet]}} | Did you mean 'next'?
          route: {on: inputs.any, cases: {a: [triage]}} | Step 'triage' does not need the route 'pick'
          route: {on: inputs.any, cases: {a: [next]}, default: [triage]} | default[0]: Step 'triage' does not need
          route: {on: inputs.any, cases: {a: next}} | cases.a: Expected a list
          route: {on: inputs.size, cases: {}} | at least one case
          route: {on: inputs.szie, cases: {a: []}} | Did you mean 'size'?
          route: {cases: {a: []}} | Missing the required key 'on'
          route: {on: inputs.any, cases: {a: []}}, uses: look | takes no 'uses'
          route: {on: inputs.any, cases: {a: []}}, retry: {attempts: 2} | takes no 'retry'
          route: {on: inputs.any, cases: {a: []}}, loop: {while: true, max: 2} | takes no 'loop'
          route: {on: inputs.any, cases: {a: []}}, remember: {m: '${{ output.valeu }}'} | Did you mean 'value'?
          uses: route | A route has no 'uses'
          """)
  void one_mistake_is_one_problem(String keys, String message) {
    Manifests.assertOneProblem(manifest(keys), message);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "on: inputs.size, cases: {small: [next], large: []}",
        "on: inputs.size, cases: {small: [next]}, default: []",
        "on: inputs.flag, cases: {true: [next], false: [next]}",
        "on: inputs.count, cases: {-1: [next], 20: []}",
        "on: inputs.level, cases: {1: [next], 2: []}",
        "on: inputs.any, cases: {whatever: [next]}",
        "on: \"inputs.size ?? 'none'\", cases: {none: [next]}"
      })
  void a_route_that_might_work_is_accepted(String route) {
    StepSpec pick =
        Manifests.compile(Manifests.with(manifest("route: {" + route + "}"))).specs().get(1);
    assertThat(pick.uses()).isEqualTo(StepSpec.ROUTE);
    assertThat(pick.route().cases()).containsValue(List.of("next"));
  }

  private static String manifest(String keys) {
    return """
        inputs: {size: {enum: [small, large]}, flag: {type: boolean}, count: {type: integer},
          level: {enum: [1, 2, null]}, list: {type: array}, any: {}}
        memory: {m: {}}
        agents: {triage: {model: main, output: {type: object, properties: {team: {enum: [sales, billing]}}}}}
        steps:
        - {id: triage, uses: agent:triage, with: {prompt: Who}}
        - {id: pick, needs: [triage], %s}
        - {id: next, needs: [pick], uses: value}
        """
        .formatted(keys);
  }
}
