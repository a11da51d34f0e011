package dev.writ.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.Writ;
import dev.writ.duckdb.DuckDbStore;
import dev.writ.flow.Flow;
import dev.writ.replay.Envelope;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.spi.Entry;
import dev.writ.spi.Keyring;
import dev.writ.spi.Store;
import dev.writ.tool.Component;
import dev.writ.tool.Tool;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

@Tag("interop")
class CopyTest {
  private static final Tenant ACME = Tenant.of("acme");
  private static final RunId ID = RunId.of("r1");
  private static final String SEALED = "sealed:" + "0".repeat(80);

  @RegisterExtension final Databases database = new Databases();
  private final Store source = Store.inMemory();

  private static RunSummary run(String id) {
    return RunSummary.of(
        ACME, RunId.of(id), "pay", RunStatus.RUNNING, Instant.EPOCH, Instant.EPOCH);
  }

  private static Entry entry(int sequence, String body) {
    return Entry.of(sequence, Instant.EPOCH, "t", "", body);
  }

  @Test
  void a_run_that_waited_in_duckdb_finishes_in_postgresql_and_replays(@TempDir Path folder)
      throws IOException {
    AtomicInteger payments = new AtomicInteger();
    Component[] tools = {
      Tool.once(
          "pay",
          String.class,
          (order, call) -> {
            payments.incrementAndGet();
            return call.artifact("receipt", new ByteArrayInputStream(new byte[] {1, 2, 3}));
          }),
      Tool.once("ship", String.class, order -> "shipped").askWhen(order -> true)
    };
    Flow flow =
        Flow.builder("order")
            .step("pay", "pay", step -> step.with("Grüße 😀"))
            .step("ship", "ship", step -> step.needs("pay").with("x"))
            .build();
    try (Writ before =
        Writ.builder().store(DuckDbStore.open(folder.resolve("runs"))).register(tools).build()) {
      before.tenant(ACME).start(flow, ID, Map.of()).await();
    }

    try (Store duckDb = DuckDbStore.open(folder.resolve("runs"))) {
      assertThat(database.open().copyFrom(duckDb)).isEqualTo(new PostgresStore.Copied(1, 1));
      assertThat(database.open().journal().find(RunQuery.all()))
          .isEqualTo(duckDb.journal().find(RunQuery.all()));
    }

    try (Writ after =
        Writ.builder()
            .store(database.open())
            .dispatcher(PostgresDispatcher.builder(database.pool()).build())
            .register(tools)
            .build()) {
      Run run = after.tenant(ACME).approve(ID.value(), "ada").await();
      run.export(folder.resolve("run.writ"));
      assertThat(run.status()).isEqualTo(RunStatus.SUCCEEDED);
      assertThat(after.tenant(ACME).artifact(run.artifacts().get(0).digest()).readAllBytes())
          .containsExactly(1, 2, 3);
    }
    assertThat(payments).hasValue(1);
    assertThat(Envelope.read(folder.resolve("run.writ")).replay().verdict().isAcceptable())
        .isTrue();
  }

  @Test
  void a_copy_goes_on_from_where_an_earlier_one_stopped() {
    List<Entry> entries =
        IntStream.rangeClosed(1, 5)
            .mapToObj(i -> entry(i, String.valueOf(i).repeat(3 << 20)))
            .toList();
    source.journal().append(run("r1"), entries);
    PostgresStore target = database.open();
    target.journal().append(run("r1"), entries.subList(0, 1));

    target.copyFrom(source);

    assertThat(target.copyFrom(source).runs()).isEqualTo(1);
    assertThat(target.journal().read(ACME, ID).equals(entries)).isTrue();
  }

  @Test
  void another_history_under_the_same_id_is_left_alone() {
    source.journal().append(run("r1"), List.of(entry(1, "theirs"), entry(2, "more")));
    PostgresStore target = database.open();
    target.journal().append(run("r1"), List.of(entry(1, "ours")));

    assertThatThrownBy(() -> target.copyFrom(source))
        .hasMessageContaining("another history for run r1");
    assertThat(target.journal().read(ACME, ID)).containsExactly(entry(1, "ours"));
  }

  @Test
  void keys_sealed_bytes_and_tombstones_are_copied_as_they_are() throws IOException {
    Keyring keys = new Keyring("k2 ", "wrapped");
    source.journal().append(run("r1"), List.of(entry(1, "k1 earlier key")));
    source.journal().append(run("gone"), List.of(entry(1, "a"), entry(2, "b")));
    source.journal().purge(ACME, RunId.of("gone"), 2, entry(1, "k1 tombstone"));
    source.journal().setKeyring(Optional.empty(), keys);
    source.artifacts().put(ACME, new ByteArrayInputStream(new byte[] {7}), () -> SEALED);
    PostgresStore target = database.open();

    assertThat(List.of(target.copyFrom(source), target.copyFrom(source)))
        .containsOnly(new PostgresStore.Copied(2, 1));

    assertThat(target.journal().keyring()).contains(keys);
    assertThat(target.journal().find(RunQuery.all())).containsExactly(run("r1"));
    assertThat(target.journal().read(ACME, RunId.of("gone")))
        .containsExactly(entry(1, "k1 tombstone"));
    assertThat(target.artifacts().open(ACME, SEALED).readAllBytes()).containsExactly(7);
    assertThatThrownBy(() -> target.copyFrom(Store.inMemory()))
        .hasMessageContaining("not encrypted with the same keys");
  }

  @Test
  void an_encrypted_store_is_not_mixed_into_one_with_runs_in_the_clear() {
    source.journal().setKeyring(Optional.empty(), new Keyring("k1 ", "wrapped"));
    PostgresStore target = database.open();
    target.journal().append(run("r1"), List.of(entry(1, "clear")));

    assertThatThrownBy(() -> target.copyFrom(source))
        .hasMessageContaining("not encrypted with the same keys");
    assertThat(target.journal().keyring()).isEmpty();
  }
}
