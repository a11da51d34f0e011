package dev.writ.packs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.flow.Flow;
import dev.writ.flow.Versions;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.model.Model;
import dev.writ.model.ScriptedModel;
import dev.writ.replay.Envelope;
import dev.writ.replay.Verdict;
import dev.writ.run.Effect;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.spi.Store;
import dev.writ.tool.Component;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolProvider;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ResolutionTest extends Project {
  private static final String LOCAL = "greet: {path: greet}";

  @Test
  void a_packs_flow_runs_and_replays_without_the_pack() throws IOException {
    write("greet", GREET);
    try (Writ writ = Writ.builder().store(Store.inMemory()).build()) {
      writ.start(read(LOCAL), RunId.of("r"), Map.of()).await().export(folder.resolve("r.writ"));
    }
    Files.move(folder.resolve("greet"), folder.resolve("gone"));

    Envelope envelope = Envelope.read(folder.resolve("r.writ"));
    assertThat(envelope.run().outputs().get("text").asText()).isEqualTo("Hello");
    assertThat(envelope.replay().verdict()).isEqualTo(Verdict.ACCEPTABLE);
  }

  @Test
  void the_manuals_example_runs() throws IOException {
    List<String> blocks =
        Pattern.compile("(?s)```yaml\n(.*?)```")
            .matcher(Files.readString(Path.of("../../docs/packs.md")))
            .results()
            .map(block -> block.group(1))
            .toList();
    write("review/pack.yaml", blocks.get(1));
    Flow flow = packs().build().read(write("host/release.yaml", blocks.get(0)));

    try (Writ writ = Writ.builder().store(Store.inMemory()).build()) {
      assertThat(writ.start(flow, RunId.of("r"), Map.of()).await().status())
          .isEqualTo(RunStatus.SUCCEEDED);
    }
  }

  @Test
  void a_manifest_without_packs_gets_no_lock_file_or_cache() throws IOException {
    Path manifest = write("flow.yaml", HELLO);

    assertThat(said(packs().locked().build().read(manifest))).isEqualTo("Hello");
    assertThat(said(packs().build().read(manifest))).isEqualTo("Hello");
    assertThat(folder.toFile().list()).containsExactly("flow.yaml");
  }

  @Test
  void the_plan_covers_every_file_of_a_pack_but_not_where_it_came_from() throws IOException {
    write("greet", GREET);
    byte[] zip = zip("", GREET);
    Files.write(folder.resolve("greet.zip"), zip);
    String digest = plan(read(LOCAL)).digest();

    assertThat(plan(read(entry("greet", "greet.zip", zip))).digest()).isEqualTo(digest);
    write("greet", Map.of(".DS_Store", "x", ".git/HEAD", "x", "example.yaml.lock", "x"));
    assertThat(plan(read(LOCAL)).digest()).isEqualTo(digest);
    write("greet/README.md", "Greets.");
    assertThat(plan(read(LOCAL)).digest()).isNotEqualTo(digest);
  }

  @Test
  void a_pack_that_two_others_need_is_included_once() throws IOException {
    write("greet", GREET);
    write("left/pack.yaml", pack("left", "packs: {greet: {path: ../greet, version: ^1.1.0}}"));
    write("right/pack.yaml", pack("right", "packs: {greet: {path: vendor/greet}}"));
    write("right/vendor/greet", GREET);

    assertThat(said(read("left: {path: left}, right: {path: right}"))).isEqualTo("Hello");
    assertThat(Json.parse(Files.readString(lock())).asObject().get("packs").asObject().members())
        .containsOnlyKeys("greet", "left", "right");
  }

  @Test
  void two_packs_of_one_name_conflict_and_the_error_names_who_needs_each() throws IOException {
    write("greet", GREET);
    write("other", greetWith("README.md", "Differs."));
    write("left/pack.yaml", pack("left", "packs: {greet: {path: ../other}}"));

    assertRefused(
        () -> read(LOCAL + ", left: {path: left}"),
        Packs.CONFLICT,
        "which left needs",
        "../other",
        "the manifest needs");
    assertThat(lock()).doesNotExist();
  }

  @Test
  void a_cycle_is_spelled_out() throws IOException {
    write("greet", greetNeeding("left: {path: ../left}"));
    write("left/pack.yaml", pack("left", "packs: {greet: {path: ../greet}}"));

    assertRefused(
        () -> read(LOCAL + ", left: {path: left}"), Packs.CYCLE, "greet -> left -> greet");
  }

  @Test
  void the_number_of_packs_is_bounded() throws IOException {
    for (int i = 0; i <= 100; i++) {
      write(
          "p" + i + "/pack.yaml",
          pack("p" + i, "packs: {p%s: {path: ../p%s}}".formatted(i + 1, i + 1)));
    }

    assertRefused(() -> read("p0: {path: p0}"), ErrorCode.LIMIT_EXCEEDED, "'p100'", "100 packs");
  }

  @ParameterizedTest
  @CsvSource({
    "1.2.0, 1.2.0, true",
    "1.2.0+b7, 1.2.0, true",
    "1.3.0, ^1.2.0, true",
    "0.2.5, ^0.2.0, true",
    "1.2.1, 1.2.0, false",
    "2.0.0, ^1.2.0, false",
    "1.1.9, ^1.2.0, false",
    "0.3.0, ^0.2.0, false",
    "1.3.0-rc.1, ^1.2.0, false"
  })
  void a_version_meets_a_requirement_as_a_sub_flows_does(
      String version, String requirement, boolean meets) {
    assertThat(Versions.meets(version, requirement)).isEqualTo(meets);
  }

  @Test
  void a_pack_must_be_the_one_that_was_asked_for() throws IOException {
    write("greet", GREET);
    write("bare/pack.yaml", "{writ: 1, name: bare}");
    write("empty/README.md", "");

    assertRefused(
        () -> read("greet: {path: greet, version: ^2.0.0}"),
        Packs.CONFLICT,
        "Expected version ^2.0.0, found 1.2.0");
    assertRefused(() -> read("other: {path: greet}"), Packs.INVALID, "calls itself 'greet'");
    assertRefused(() -> read("bare: {path: bare}"), Packs.INVALID, "needs a semantic version");
    assertRefused(() -> read("empty: {path: empty}"), Packs.INVALID, "no file pack.yaml");
    assertRefused(() -> read("gone: {path: gone}"), Packs.UNAVAILABLE, "There is no folder");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      greet                                                        | Expected an object
      {}                                                           | exactly one of
      {path: a, git: b}                                            | exactly one of
      {path: a, commit: b}                                         | found 'commit'
      {path: 7}                                                    | text for 'path'
      {path: a, version: latest}                                   | a range such as
      {path: 'https://127.0.0.1/a'}                                | A URL goes under
      {git: a, commit: main}                                       | A branch or a tag can move
      {git: 'git@localhost:a.git', commit: COMMIT}                 | starts with https://
      {git: 'https://me:key@127.0.0.1/a', commit: COMMIT}          | user name or password
      {git: a, commit: COMMIT, folder: ../b}                       | no '.' or '..'
      {archive: a.zip}                                             | the archive's 'digest'
      """)
  void a_bad_entry_is_reported_with_its_place(String entry, String words) {
    assertRefused(
        () -> read("greet: " + entry.replace("COMMIT", "a".repeat(40))),
        ErrorCode.INVALID_MANIFEST,
        "flow.yaml: packs.greet: ",
        words);
  }

  @ParameterizedTest
  @ValueSource(strings = {"../hello.yaml", ".hidden/hello.yaml", "pack.sig"})
  void a_flow_must_be_in_a_file_that_the_digest_covers(String path) throws IOException {
    write("greet/pack.yaml", pack("greet", "flows: {outer: {file: flows/outer.yaml}}"));
    write("greet/flows/outer.yaml", HELLO + "flows: {hello: {file: ../" + path + "}}");
    write("greet/" + path, HELLO);

    assertRefused(() -> read(LOCAL), Packs.INVALID, path, "not one of the pack's files");
  }

  @Test
  void a_link_in_a_folder_is_refused() throws IOException {
    Files.createSymbolicLink(write("greet", GREET).resolve("notes"), write("private", "Mine"));

    assertRefused(() -> read(LOCAL), Packs.INVALID, "\"notes\" is a link");
  }

  @ParameterizedTest
  @ValueSource(strings = {"policy: {commands: [sh]}", "budget: {toolCalls: 9}", "models: {}"})
  void a_pack_cannot_bring_authority(String key) throws IOException {
    write("greet", greetWith("pack.yaml", GREET.get("pack.yaml") + key));

    assertRefused(
        () -> plan(read(LOCAL)),
        ErrorCode.INVALID_MANIFEST,
        "pack.yaml:5",
        key.substring(0, key.indexOf(':')));
  }

  @Test
  void the_manifests_rules_hold_inside_a_pack() throws IOException {
    write("greet", greetWith("flows/hello.yaml", HELLO.replace("uses: value", "uses: pay")));
    Flow flow = packs().build().read(manifest(LOCAL, "policy: {deny: ['tool:pay']}"));

    try (Writ writ =
        Writ.builder()
            .store(Store.inMemory())
            .register(Tool.once("pay", JsonValue.class, input -> "Paid"))
            .build()) {
      assertThat(writ.start(flow, RunId.of("r"), Map.of()).await().failure().map(Failure::code))
          .contains(ErrorCode.DENIED);
    }
  }

  @Test
  void a_name_that_two_packs_declare_does_not_compile() throws IOException {
    write("greet", GREET);
    write(
        "twin",
        greetWith("pack.yaml", GREET.get("pack.yaml").replace("name: greet", "name: twin")));

    assertRefused(
        () -> plan(read(LOCAL + ", twin: {path: twin}")), ErrorCode.INVALID_MANIFEST, "hello");
  }

  @Test
  void a_pack_can_declare_agents_and_tools() throws IOException {
    write(
        "greet/pack.yaml",
        pack(
            "greet",
            """
        echo: {wall: {}}
        agents: {caller: {model: main, tools: ["echo:wall"]}}
        flows:
          hello:
            version: 1.0.0
            steps: [{id: say, uses: "agent:caller", with: {prompt: Hi}}]
            outputs: {text: "${{ steps.say.output.text }}"}
        """));
    Model model =
        ScriptedModel.of(
            "main",
            List.of(
                Map.of("calls", List.of(Map.of("name", "echo_wall", "arguments", Map.of()))),
                "Heard"));

    try (Writ writ =
        Writ.builder()
            .store(Store.inMemory())
            .register(model, registry -> registry.provide(ToolProvider.class, new Echo()))
            .build()) {
      Run run = writ.start(read(LOCAL), RunId.of("r"), Map.of()).await();
      assertThat(run.outputs().get("text").asText()).isEqualTo("Heard");
      assertThat(run.effects())
          .extracting(Effect::tool)
          .containsExactly("model:main", "echo:wall", "model:main");
    }
  }

  private static final class Echo implements ToolProvider {
    @Override
    public String section() {
      return "echo";
    }

    @Override
    public JsonObject settingsSchema() {
      return Json.object().with("type", "object").with("properties", Map.of());
    }

    @Override
    public Component configure(Declaration declared) {
      return Tool.of(
          "echo:" + declared.name(), EffectKind.READ, settingsSchema(), (input, call) -> input);
    }
  }
}
