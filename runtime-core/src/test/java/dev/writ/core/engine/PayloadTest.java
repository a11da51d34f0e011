package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.replay.Envelope;
import dev.writ.replay.Verdict;
import dev.writ.run.Run;
import dev.writ.run.Tenant;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Step;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PayloadTest extends EngineFixture {
  record Exact(long id, BigDecimal amount) {}

  record Batch(List<String> items) {}

  @Test
  void numbers_reach_the_tool_the_approval_and_the_replay_exactly() {
    List<Exact> received = new CopyOnWriteArrayList<>();
    Tool<Exact> tool =
        Tool.once("exact", Exact.class, exact -> received.add(exact)).askWhen(exact -> true);
    String steps = "steps: [{id: a, uses: exact, with: {id: %s, amount: 1234567890.123456789}}]";
    Writ writ = open(tool);

    Run waiting = run(writ, flow(steps.formatted("9007199254740993")));
    JsonValue shown = waiting.approvals().get(0).effect().orElseThrow().input();
    Envelope envelope = envelope(reopen(tool).approve(onlyWait(waiting), "lead").await());

    assertThat(shown).hasToString("{\"amount\":1234567890.123456789,\"id\":9007199254740993}");
    assertThat(shown.digest())
        .isNotEqualTo(shown.asObject().with("id", 9007199254740992L).digest());
    assertThat(received)
        .containsExactly(new Exact(9007199254740993L, new BigDecimal("1234567890.123456789")));
    assertThat(envelope.replay(tool).effects().get(0).input()).isEqualTo(shown);
    assertThat(envelope.replay(flow(steps.formatted("9007199254740992")), tool).verdict())
        .isEqualTo(Verdict.UNACCEPTABLE);
  }

  @Test
  void code_that_changes_its_arguments_changes_nothing_else() {
    Tool<Batch> tool =
        Tool.once(
                "batch",
                Batch.class,
                batch -> {
                  List<String> seen = List.copyOf(batch.items());
                  batch.items().clear();
                  return seen;
                })
            .askWhen(batch -> !batch.items().add("smuggled"));

    Run run = run(open(tool), flow("steps: [{id: a, uses: batch, with: {items: [x]}}]"));

    JsonValue input = Json.parse("{\"items\":[\"x\"]}");
    Run stored = reopen().run(ID);
    assertThat(run.effects().get(0).output().orElseThrow()).hasToString("[\"x\"]");
    assertThat(stored.effects().get(0).input()).isEqualTo(input);
    assertThat(stored.events().get(2).data().get("inputDigest").asText()).isEqualTo(input.digest());
  }

  @Test
  void records_survive_a_new_class_loader_with_no_registration() throws Exception {
    Path source =
        Files.writeString(
            folder.resolve("Parcel.java"),
            """
        import java.util.List;
        public record Parcel(Size size, java.time.Instant sent, java.math.BigDecimal price, List<List<Item>> boxes) {
          public enum Size { SMALL, LARGE }
          public record Item(String name) {}
        }
        """);
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, "-proc:none", source.toString()))
        .isZero();
    Flow flow =
        flow(
            "steps: [{id: a, uses: ship, with: {size: LARGE, sent: '2030-01-02T03:04:05.678Z', price: 19.99, boxes: [[{name: cup}], []]}}]");
    List<Object> shipped = new CopyOnWriteArrayList<>();

    try (URLClassLoader first = loader();
        URLClassLoader second = loader()) {
      String wait = onlyWait(run(open(ship(first.loadClass("Parcel"), shipped)), flow));
      assertSucceeded(
          reopen(ship(second.loadClass("Parcel"), shipped)).approve(wait, "lead").await());

      assertThat(shipped)
          .singleElement()
          .isInstanceOf(second.loadClass("Parcel"))
          .hasToString(
              "Parcel[size=LARGE, sent=2030-01-02T03:04:05.678Z, price=19.99, boxes=[[Item[name=cup]], []]]");
    }
    assertThat(store.journal().read(Tenant.DEFAULT, ID))
        .noneMatch(entry -> entry.body().contains("Parcel"));
  }

  private URLClassLoader loader() throws IOException {
    return new URLClassLoader(new URL[] {folder.toUri().toURL()});
  }

  private static <T> Tool<T> ship(Class<T> type, List<Object> shipped) {
    return Tool.once("ship", type, parcel -> shipped.add(parcel)).askWhen(parcel -> true);
  }

  @Test
  void history_is_linear_in_a_growing_conversation() {
    Tool<JsonValue> chat =
        Tool.read(
            "chat", JsonValue.class, messages -> (messages.asList().size() + " ").repeat(300));
    Step<?> talk =
        work(
            (input, context) -> {
              List<Object> messages = new ArrayList<>(List.of("instructions ".repeat(2000)));
              for (int turn = 0; turn < 100; turn++) {
                messages.add(Map.of("@", "assistant", "text", context.call("chat", messages)));
              }
              return messages;
            },
            chat);

    Run run = run(open(talk), WORK);

    long stored =
        store.journal().read(Tenant.DEFAULT, ID).stream()
            .mapToLong(entry -> entry.body().length())
            .sum();
    long unique = run.outputs().byteSize();
    assertThat(stored).isBetween(unique, 2 * unique);
    assertThat(reopen().run(ID).events()).isEqualTo(run.events());
    assertReplays(run, talk);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "x"})
  void a_long_error_is_cut_between_characters(String shift) {
    Tool<?> pay =
        Ledger.tool(
            EffectKind.ONCE,
            (payment, call) -> {
              throw ToolException.notApplied(shift + "😀".repeat(20_000));
            });
    run(open(pay), PAY);

    String message = reopen(pay).run(ID).effects().get(0).failure().orElseThrow().message();

    assertThat(message).hasSizeLessThan(9000).endsWith("😀…");
  }
}
