package dev.writ.core.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.writ.core.json.Schema;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.flow.Limits;
import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonValue;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ManifestDocsTest {
  private static final String PAGE = read("manifest.md");
  private static final JsonValue SCHEMA = Json.parse(read("writ.schema.json"));

  /** The compiler lists the keys that it takes wherever it meets one that is like none of them. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ''                              | qqqqqq: 1
          /$defs/step                     | steps: [{id: a, uses: value, qqqqqq: 1}]
          /$defs/foreach                  | steps: [{id: a, uses: look, foreach: {qqqqqq: 1}}]
          /$defs/matrix                   | steps: [{id: a, uses: look, matrix: {qqqqqq: 1}}]
          /$defs/loop                     | steps: [{id: a, uses: look, loop: {qqqqqq: 1}}]
          /$defs/retry                    | steps: [{id: a, uses: look, retry: {qqqqqq: 1}}]
          /$defs/compensate               | steps: [{id: a, uses: look, compensate: {qqqqqq: 1}}]
          /$defs/route                    | steps: [{id: a, route: {qqqqqq: 1}}]
          /$defs/sleep                    | steps: [{id: a, uses: sleep, with: {qqqqqq: 1}}]
          /$defs/signal                   | steps: [{id: a, uses: signal, with: {qqqqqq: 1}}]
          /$defs/subFlow                  | flows: {f: {qqqqqq: 1}}
          /$defs/flowFile                 | flows: {f: {file: f.yaml, qqqqqq: 1}}
          /$defs/verification           | verification: {qqqqqq: 1}
          /$defs/verificationRule       | verification: {rules: {a: {qqqqqq: 1}}}
          /$defs/entropy                | entropy: {qqqqqq: 1}
          /$defs/dataset                | datasets: {a: {qqqqqq: 1}}
          /$defs/contract               | contract: {qqqqqq: 1}
          /$defs/agent                    | agents: {a: {qqqqqq: 1}}
          /$defs/assertion                | steps: [{id: a, uses: assert, with: {that: true, qqqqqq: 1}}]
          /$defs/policy                   | policy: {qqqqqq: 1}
          /$defs/policy/properties/files  | policy: {files: {qqqqqq: 1}}
          /$defs/trustSource/anyOf/1      | policy: {trust: {a: [{qqqqqq: 1}]}}
          /$defs/denyRule/anyOf/1         | policy: {deny: [{tool: pay, qqqqqq: 1}]}
          /$defs/askRule/anyOf/1          | policy: {ask: [{tool: pay, qqqqqq: 1}]}
          /$defs/limit                    | policy: {limits: [{qqqqqq: 1}]}
          /$defs/unless                   | policy: {ask: [{tool: pay, unless: {qqqqqq: 1}}]}
          /$defs/escalation               | policy: {ask: [{tool: pay, escalate: {qqqqqq: 1}}]}
          """)
  void the_schema_describes_exactly_the_keys_of_the_compiler(String pointer, String lines) {
    JsonValue level = SCHEMA;
    for (String key : pointer.isEmpty() ? new String[0] : pointer.substring(1).split("/")) {
      level =
          level instanceof JsonArray list
              ? list.items().get(Integer.parseInt(key))
              : level.asObject().get(key);
    }
    Map<String, JsonValue> keys = level.asObject().get("properties").asObject().members();

    assertThatThrownBy(() -> Manifests.compile(Manifests.with(lines)))
        .hasMessageContaining("Expected one of: " + String.join(", ", keys.keySet()) + ".");
    assertThat(level.asObject().get("additionalProperties").asBoolean()).isFalse();
    assertThat(keys.values()).allMatch(key -> key.asObject().find("description").isPresent());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          true  | $schema: x;description: y;concurrency: 4
          true  | inputs: {a: true, b-2: {type: string, default: x}};outputs: {a: [1]}
          true  | steps: [{id: a, uses: look, with: 1, when: false, timeout: 1h30m, output: {}}]
          true  | steps: [{id: a, uses: assert, with: {that: 1 < 2, message: m}}, {id: b, uses: value, needs: [a]}]
          true  | policy: {files: {read: [.]}, commands: [git], deny: [tool:*, {action: a, when: true}]}
          true  | policy: {ask: [action:a, {tool: pay, expires: 1d}]}
          true  | policy: {trust: {a: [], b: [user, {values: ['*@example.com']}, {tool: look, at: output}]}}
          true  | inputs: {a: {type: string}};context: {b: {type: string}};policy: {trust: {a: [inputs.a, context.b]}}
          true  | version: 1.0.0-rc.1+b7;onFailure: stop;memory: {m: {default: 1}}
          true  | onFailure: compensate;steps: [{id: a, uses: look, retry: {attempts: 2, backoff: 2s, maxBackoff: 1h}, compensate: {uses: look, with: 1}}]
          true  | steps: [{id: a, uses: value, foreach: {items: [1], maxItems: 1}, onFailure: continue}]
          true  | steps: [{id: a, uses: value, matrix: {axes: {x: [1], y: '${{ [1] }}'}, maxItems: 1}}]
          true  | memory: {m: {}};steps: [{id: a, uses: value, loop: {while: true, max: 1, initial: 0}, remember: {m: 1}}]
          true  | steps: [{id: a, route: {on: '1', cases: {1: [b]}, default: []}}, {id: b, uses: value, needs: [a], join: any}]
          true  | steps: [{id: a, uses: sleep, with: {for: '${{ 1 }}s'}}, {id: b, uses: sleep, with: {until: 2030-01-31T09:00:00Z}}]
          true  | steps: [{id: a, uses: signal}, {id: b, uses: signal, with: {prompt: [1], expires: 1d}}]
          true  | flows: {f: {version: 1.0.0, steps: [{id: a, uses: value}]}};steps: [{id: a, uses: flow:f}]
          false | version: 1.0
          false | onFailure: continue
          false | memory: {m: string}
          false | flows: {f: {steps: [{id: a, uses: value}]}}
          false | flows: {f: {version: 1.0.0, concurrency: 2, steps: [{id: a, uses: value}]}}
          false | steps: [{id: a, uses: value, join: some}]
          false | steps: [{id: a, uses: value, onFailure: compensate}]
          false | steps: [{id: a, uses: value, timeout: 1s}]
          false | steps: [{id: a, uses: value, foreach: {items: [1]}}]
          false | steps: [{id: a, uses: value, foreach: {items: text, maxItems: 1}}]
          false | steps: [{id: a, uses: value, matrix: {axes: {}, maxItems: 1}}]
          false | steps: [{id: a, uses: value, loop: {while: true, max: 0}}]
          false | steps: [{id: a, uses: value, loop: {while: true, max: 1}, foreach: {items: [], maxItems: 1}}]
          false | steps: [{id: a, uses: value, route: {on: '1', cases: {1: []}}}]
          false | steps: [{id: a, route: {on: '1', cases: {}}}]
          false | steps: [{id: a, uses: look, retry: {attempts: 1}}]
          false | steps: [{id: a, uses: look, compensate: {}}]
          false | steps: [{id: a, uses: sleep}]
          false | steps: [{id: a, uses: sleep, with: {until: tomorrow}}]
          false | steps: [{id: a, uses: signal, with: {expires: soon}}]
          false | writ: 2
          false | writ: '1'
          false | name: ''
          false | description: 1
          false | concurrency: 0
          false | concurrency: 1.5
          true  | budget: {toolCalls: 1, money: 0.5, time: 10m}
          false | budget: {toolCalls: -1}
          false | budget: {time: 10}
          false | models: {a: {}}
          false | agents: {a: {instructions: Hi}}
          false | inputs: {a: string}
          false | inputs: {a b: {}}
          false | outputs: [a]
          false | outputs: {a.b: 1}
          false | steps: []
          false | steps: [{id: a}]
          false | steps: [{uses: value}]
          false | steps: [{id: a/b, uses: value}]
          false | steps: [{id: a, uses: value, needs: a}]
          false | steps: [{id: a, uses: value, when: 1}]
          false | steps: [{id: a, uses: look, timeout: 0s}]
          false | steps: [{id: a, uses: look, timeout: 30}]
          false | steps: [{id: a, uses: value, output: []}]
          false | steps: [{id: a, uses: look, retry: {}}]
          false | steps: [{id: a, uses: assert}]
          false | steps: [{id: a, uses: assert, with: {that: true, message: 1}}]
          false | policy: {commands: git}
          false | policy: {trust: {a b: []}}
          false | policy: {trust: {a: user}}
          false | policy: {trust: {a: [model]}}
          false | policy: {trust: {a: [inputs]}}
          false | policy: {trust: {a: [{values: []}]}}
          false | policy: {trust: {a: [{values: ['*']}]}}
          false | policy: {trust: {a: [{values: [b], tool: look, at: output}]}}
          false | policy: {trust: {a: [{tool: look}]}}
          false | policy: {trust: {a: [{tool: 'lo*', at: output}]}}
          false | policy: {trust: {a: [{tool: look, at: input.a}]}}
          false | policy: {deny: [pay]}
          false | policy: {deny: [{tool: pay, action: a}]}
          false | policy: {deny: [{tool: pay, expires: 1h}]}
          false | policy: {ask: ['action:*']}
          """)
  void the_schema_and_the_compiler_agree(boolean valid, String lines) {
    String text = Manifests.with(lines);
    assertThat(Schema.of(SCHEMA).check(Flow.parse(text).toJson()).isEmpty()).isEqualTo(valid);
    assertThat(catchThrowableOfType(WritException.class, () -> Manifests.compile(text)) == null)
        .isEqualTo(valid);
  }

  @Test
  void the_page_lists_every_key() {
    assertThat(Stream.concat(Compiler.KEYS.stream(), StepReader.KEYS.stream()))
        .allSatisfy(key -> assertThat(PAGE).contains("\n| `" + key + "` |"));
  }

  @Test
  void every_manifest_on_the_page_compiles() {
    assertThat(blocks("yaml"))
        .extracting(text -> Manifests.compile(text).name())
        .containsExactly("greeting", "templates");
  }

  @Test
  void the_java_on_the_page_builds_its_first_manifest(@TempDir Path folder) throws Exception {
    Path source =
        Files.writeString(
            folder.resolve("Example.java"),
            """
            import dev.writ.flow.Flow;
            import dev.writ.json.Json;
            public class Example { public static Flow flow() { %s return flow; } }
            """
                .formatted(blocks("java").get(0)));
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(
                    null,
                    null,
                    null,
                    "-proc:none",
                    "-cp",
                    System.getProperty("java.class.path"),
                    source.toString()))
        .isZero();
    try (URLClassLoader loader =
        new URLClassLoader(new URL[] {folder.toUri().toURL()}, getClass().getClassLoader())) {
      Flow flow = (Flow) loader.loadClass("Example").getMethod("flow").invoke(null);
      assertThat(Manifests.compile(flow, Limits.defaults()))
          .isEqualTo(Manifests.compile(blocks("yaml").get(0)));
    }
  }

  private static List<String> blocks(String language) {
    return Pattern.compile("(?s)```" + language + "\n(.*?)```")
        .matcher(PAGE)
        .results()
        .map(block -> block.group(1))
        .toList();
  }

  private static String read(String name) {
    try {
      return Files.readString(Path.of("..", "docs", name));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
