package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Derivation;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.RunId;
import dev.writ.spi.Store;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Holds the engine to the journals that it wrote for the simulator's flows, event by event. After a
 * change that is meant to alter them, write the file again with {@code -Dwrit.golden=write}.
 */
class GoldenJournalsTest {
  private static final Path FILE = Path.of("src/test/resources/golden-journals.jsonl.gz");
  private static final RunId ID = RunId.of("r1");
  private static List<String> golden;

  static IntStream seeds() {
    return IntStream.rangeClosed(1, 40);
  }

  @BeforeAll
  static void read() throws IOException {
    if ("write".equals(System.getProperty("writ.golden"))) {
      try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(FILE))) {
        for (int seed : seeds().toArray()) {
          out.write((Json.from(journals(seed)) + "\n").getBytes(StandardCharsets.UTF_8));
        }
      }
    }
    try (InputStream in = new GZIPInputStream(Files.newInputStream(FILE))) {
      golden = new String(in.readAllBytes(), StandardCharsets.UTF_8).lines().toList();
    }
  }

  /**
   * A run, its retry, and the same run resumed from two crashes, one of them just after an intent.
   */
  private static List<List<JsonObject>> journals(int seed) {
    Random random = new Random(seed * 0x9E3779B97F4A7C15L);
    int budget = 1 + random.nextInt(20);
    Flow flow =
        Flow.parse(
            RandomFlows.next(random, budget).toJson().asObject().with("concurrency", 1).toString());
    List<List<JsonObject>> journals = new ArrayList<>();
    try (SerialWorld world = new SerialWorld(Store.inMemory())) {
      world.writ.start(flow, ID, Map.of());
      journals.add(Journals.of(world.finish(ID)));
      journals.add(
          Journals.of(
              world.finish(
                  world
                      .writ
                      .derive(Derivation.retry(ID).from("s0").id(RunId.of("r2")), "ops", "")
                      .id())));
    }
    List<JsonObject> whole = journals.get(0);
    int[] intents =
        IntStream.range(0, whole.size())
            .filter(i -> i == 0 || whole.get(i).get("type").asText().equals("effect.intent"))
            .toArray();
    for (int last :
        new int[] {random.nextInt(whole.size()), intents[random.nextInt(intents.length)]}) {
      Store store = Store.inMemory();
      Journals.store(store, ID, whole.subList(0, last + 1));
      try (SerialWorld world = new SerialWorld(store)) {
        journals.add(Journals.of(world.finish(ID)));
      }
    }
    return journals;
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void the_engine_writes_the_same_events(int seed) {
    List<JsonValue> expected = Json.parse(golden.get(seed - 1)).asList();
    List<List<JsonObject>> written = journals(seed);

    assertThat(written).hasSameSizeAs(expected);
    for (int run = 0; run < written.size(); run++) {
      List<JsonValue> events = expected.get(run).asList();
      for (int i = 0; i < Math.min(events.size(), written.get(run).size()); i++) {
        assertThat(written.get(run).get(i))
            .as("seed %d, journal %d, event %d", seed, run, i + 1)
            .isEqualTo(events.get(i));
      }
      assertThat(written.get(run)).hasSameSizeAs(events);
    }
  }
}
