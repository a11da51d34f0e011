package dev.writ.duckdb;

import static dev.writ.testkit.WritAssertions.assertThatReplay;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.replay.Verdict;
import dev.writ.run.Event;
import dev.writ.run.Reconciliation;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.run.Wait;
import dev.writ.spi.Store;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolCall;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A flow of three payments into a ledger file, each resting on the receipt of the one before. */
final class ThreeWrites {
  static final List<String> STEPS = List.of("a", "b", "c");

  /** The run's start and end, and five for each step. */
  static final int EVENTS = 17;

  static final Flow FLOW =
      Flow.parse(
          """
          writ: 1
          name: three-writes
          steps:
            - {id: a, uses: pay, with: {after: nothing}}
            - {id: b, needs: [a], uses: pay, with: {after: "${{ steps.a.output }}"}}
            - {id: c, needs: [b], uses: pay, with: {after: "${{ steps.b.output }}"}}
          outputs:
            receipts: ["${{ steps.a.output }}", "${{ steps.b.output }}", "${{ steps.c.output }}"]
          """);

  private final Path folder;
  private final EffectKind kind;

  record Payment(String after) {}

  /** A line of a run's ledger. */
  record Row(String step, String key, String after, String receipt) {}

  ThreeWrites(Path folder, EffectKind kind) {
    this.folder = folder;
    this.kind = kind;
  }

  Store openStore() {
    return DuckDbStore.open(folder.resolve("store"));
  }

  Tool<Payment> tool() {
    return tool(this::pay);
  }

  Tool<Payment> tool(Tool.Handler<Payment, String> handler) {
    return Tool.of("pay", kind, Payment.class, handler);
  }

  /** Only the receiver of a keyed write spots a repeat. Any other adds a second row. */
  String pay(Payment payment, ToolCall call) throws IOException {
    Optional<Row> earlier = find(call.run(), call.idempotencyKey());
    if (kind == EffectKind.KEYED && earlier.isPresent()) {
      return earlier.get().receipt();
    }
    String receipt = "row-" + (rows(call.run()).size() + 1);
    Row row = new Row(call.step(), call.idempotencyKey(), payment.after(), receipt);
    Files.writeString(
        ledger(call.run()),
        Json.from(row) + "\n",
        StandardOpenOption.CREATE,
        StandardOpenOption.APPEND);
    return receipt;
  }

  List<Row> rows(RunId run) throws IOException {
    return Files.exists(ledger(run))
        ? Files.readAllLines(ledger(run)).stream()
            .map(line -> Json.parse(line).as(Row.class))
            .toList()
        : List.of();
  }

  /** What the ledger says became of a write. */
  Reconciliation finding(RunId run, String key) throws IOException {
    return find(run, key)
        .map(row -> Reconciliation.applied(row.receipt()))
        .orElse(Reconciliation.notApplied());
  }

  private Optional<Row> find(RunId run, String key) throws IOException {
    return rows(run).stream().filter(row -> row.key().equals(key)).findFirst();
  }

  private Path ledger(RunId run) {
    return folder.resolve(run + ".ledger");
  }

  /** An event on one line, so that what a listener heard can be compared with what was stored. */
  static String describe(Event event) {
    return "%s %d %s %s %s"
        .formatted(
            event.run(), event.sequence(), event.time(), event.type(), event.data().digest());
  }

  /**
   * Does what a host does after a crash: repeats the request, and answers doubt from the ledger.
   */
  Run finish(Writ writ, RunId id) throws IOException {
    Run run = writ.start(FLOW, id, Map.of()).await();
    for (Wait doubt : run.doubts()) {
      assertThat(kind).as("the kind of a write in doubt, in %s", id).isEqualTo(EffectKind.ONCE);
      Reconciliation finding = finding(id, doubt.effect().orElseThrow().idempotencyKey());
      run = writ.reconcile(doubt.id(), finding, "auditor", "Read the ledger.").await();
    }
    return run;
  }

  /** Checks that the run ended as one does that never crashed, and lost nothing that was heard. */
  void assertWhole(Run run, List<String> heard) throws IOException {
    String id = run.id().value();
    assertThat(run.status()).as("%s", run).isEqualTo(RunStatus.SUCCEEDED);
    assertThat(rows(run.id()))
        .as("the ledger of %s", id)
        .extracting(Row::step, Row::after)
        .containsExactly(tuple("a", "nothing"), tuple("b", "row-1"), tuple("c", "row-2"));
    assertThat(run.outputs().get("receipts"))
        .as(id)
        .isEqualTo(Json.from(List.of("row-1", "row-2", "row-3")));
    assertThat(heard.stream().filter(line -> line.startsWith(id + " ")))
        .as("what a listener heard of %s", id)
        .isSubsetOf(run.events().stream().map(ThreeWrites::describe).toList());

    Path envelope = folder.resolve(id + ".writ");
    run.export(envelope);
    assertThatReplay(envelope)
        .against(tool())
        .as(id)
        .hasVerdict(Verdict.ACCEPTABLE)
        .called("pay", 3);
  }
}
