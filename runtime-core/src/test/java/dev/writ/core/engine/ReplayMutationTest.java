package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.model.ModelClient;
import dev.writ.model.ModelProvider;
import dev.writ.replay.Envelope;
import dev.writ.run.Run;
import dev.writ.run.Wait;
import dev.writ.spi.Store;
import dev.writ.tool.Component;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolProvider;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** Changes each key of the manifest's schema in turn, and holds replay to a stated verdict. */
class ReplayMutationTest extends CompareFixture {
  private static final Path INPUTS = Path.of("src/test/resources/replay");
  private static final List<String> SECTIONS =
      List.of(
          "mcp",
          "a2a",
          "extensions",
          "containers",
          "retrieval",
          "reasoning",
          "memories",
          "embeddings");

  /** These keywords of the schema restrict keys that are declared elsewhere. */
  private static final Set<String> CONDITIONS = Set.of("if", "then", "else");

  private final Script script = new Script(Script.says("Hello."));
  private final Component components =
      registry -> {
        script.addTo(registry);
        registry.provide(ModelProvider.class, new OtherProvider(script));
        SECTIONS.forEach(name -> registry.provide(ToolProvider.class, new Echoes(name)));
        registry.add(Tool.read("look", JsonValue.class, input -> "seen"));
        registry.add(
            Ledger.tool(
                EffectKind.ONCE,
                (payment, call) -> {
                  clock.advance(Duration.ofSeconds(10));
                  return new Ledger.Receipt(1);
                }));
      };

  private record Mutation(String key, String place, String value, String verdict, String where) {}

  private record OtherProvider(Script script) implements ModelProvider {
    @Override
    public String name() {
      return "other";
    }

    @Override
    public JsonObject settingsSchema() {
      return script.settingsSchema();
    }

    @Override
    public ModelClient configure(JsonObject settings) {
      return script;
    }
  }

  private record Echoes(String section) implements ToolProvider {
    @Override
    public JsonObject settingsSchema() {
      return Json.parse("{\"properties\":{\"url\":{},\"description\":{}}}").asObject();
    }

    @Override
    public Component configure(Declaration declared) {
      return Tool.read(section + ":" + declared.name() + "/echo", JsonValue.class, input -> input);
    }
  }

  @Test
  void every_key_of_the_schema_has_a_stated_verdict() throws IOException {
    Set<String> keys = new TreeSet<>();
    collectKeys("", Json.parse(Files.readString(Path.of("../docs/writ.schema.json"))), keys);

    assertThat(new TreeSet<>(mutations().stream().map(Mutation::key).toList()))
        .as("the keys in %s/mutations.txt", INPUTS)
        .containsExactlyInAnyOrderElementsOf(keys);
  }

  @TestFactory
  Stream<DynamicTest> each_change_gets_its_verdict() throws IOException {
    String included =
        "writ: 1\nname: part\nversion: 1.0.0\nsteps: [{id: a, uses: look}, {id: b, %s uses: look}]";
    Files.writeString(folder.resolve("first.yaml"), included.formatted("needs: [a],"));
    Files.writeString(folder.resolve("unordered.yaml"), included.formatted(""));
    Files.writeString(
        folder.resolve("respelt.yaml"),
        "# A comment.\n" + included.formatted("'needs': [ \"a\" ],"));
    Files.writeString(folder.resolve("data.txt"), "1");
    JsonValue manifest = Flow.read(INPUTS.resolve("recorded.yaml")).toJson();
    Envelope envelope = envelope(finish(read(manifest)));
    assertSame(envelope.replay(read(manifest), components));

    return mutations().stream()
        .map(
            one ->
                dynamicTest(
                    one.place() + ": " + one.value(), () -> check(envelope, manifest, one)));
  }

  private void check(Envelope envelope, JsonValue manifest, Mutation mutation) throws IOException {
    JsonValue value =
        mutation.value().equals("-")
            ? null
            : Flow.parse("v: " + mutation.value()).toJson().asObject().get("v");
    Flow changed = read(set(manifest, List.of(mutation.place().split("/")), value));
    assertThat(mutation.place() + mutation.value())
        .as("a change to %s", mutation.key())
        .contains(mutation.key().substring(mutation.key().lastIndexOf('/') + 1));

    switch (mutation.verdict()) {
      case "refused" -> assertDiffers(envelope.replay(changed, components), mutation.where());
      case "named" -> assertTolerated(envelope.replay(changed, components), mutation.where());
      case "same" -> {
        assertSame(envelope.replay(changed, components));
        assertThat(envelope.compare(finish(changed)).differences()).isEmpty();
      }
      case "invalid" ->
          assertRefused(ErrorCode.INVALID_MANIFEST, () -> envelope.replay(changed, components))
              .contains(mutation.where());
      default -> throw new AssertionError("No such verdict: " + mutation);
    }
  }

  private Run finish(Flow flow) {
    Writ writ = open(builder -> builder.store(Store.inMemory()).register(components));
    Run run = writ.start(RunRequest.of(flow, ID).workspace(folder)).await();
    for (Wait wait : run.waits()) {
      if (wait.kind().equals(Wait.Kind.SIGNAL)) {
        writ.signal(wait.id(), "Yes", "ana", "");
      }
    }
    clock.advance(Duration.ofMinutes(2));
    run = writ.run(ID).await();
    assertSucceeded(run);
    return run;
  }

  private Flow read(JsonValue manifest) throws IOException {
    Path file = Files.writeString(folder.resolve("flow.json"), manifest.toString());
    JsonValue identity = manifest.asObject().get("packs").asObject().get("extras");
    return Flow.read(file).including("extras", Flow.parse("{writ: 1, name: extras}"), identity);
  }

  private static JsonValue set(JsonValue parent, List<String> place, @Nullable JsonValue value) {
    String key = place.get(0);
    List<String> rest = place.subList(1, place.size());
    if (parent instanceof JsonArray list) {
      List<JsonValue> items = new ArrayList<>(list.items());
      int index = Integer.parseInt(key);
      JsonValue old = items.remove(index);
      if (value != null || !rest.isEmpty()) {
        items.add(index, rest.isEmpty() ? value : set(old, rest, value));
      }
      return JsonArray.of(items);
    }
    JsonObject object = parent.asObject();
    return object.with(
        key, rest.isEmpty() ? value : set(object.find(key).orElse(JsonObject.EMPTY), rest, value));
  }

  private static List<Mutation> mutations() throws IOException {
    return Files.readAllLines(INPUTS.resolve("mutations.txt")).stream()
        .filter(line -> !line.isBlank() && !line.startsWith("#"))
        .map(line -> line.split(" \\| ", -1))
        .map(
            row ->
                new Mutation(row[0], row[1], row[2], row[3], row[3].equals("same") ? "" : row[4]))
        .toList();
  }

  /** A key is named by its JSON Pointer, and each name in a pattern counts as a key. */
  private static void collectKeys(String pointer, JsonValue schema, Set<String> keys) {
    if (schema instanceof JsonArray list) {
      for (int i = 0; i < list.items().size(); i++) {
        collectKeys(pointer + "/" + i, list.items().get(i), keys);
      }
    } else if (schema instanceof JsonObject object) {
      object
          .members()
          .forEach(
              (name, member) -> {
                if (pointer.endsWith("/properties")) {
                  keys.add(pointer + "/" + name);
                } else if (pointer.endsWith("/patternProperties")) {
                  String parent = pointer.replace("/patternProperties", "/properties/");
                  Stream.of(name.replaceAll("[\\^()$]", "").split("\\|"))
                      .forEach(one -> keys.add(parent + one));
                } else if (CONDITIONS.contains(name)) {
                  return;
                }
                collectKeys(pointer + "/" + name, member, keys);
              });
    }
  }
}
