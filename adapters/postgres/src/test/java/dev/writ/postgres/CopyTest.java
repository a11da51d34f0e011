package dev.writ.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.Writ;
import dev.writ.admin.Admin;
import dev.writ.admin.Encryption;
import dev.writ.admin.Retention;
import dev.writ.admin.StoreKey;
import dev.writ.duckdb.DuckDbStore;
import dev.writ.flow.Flow;
import dev.writ.policy.Secret;
import dev.writ.replay.Envelope;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.spi.Store;
import dev.writ.tool.Component;
import dev.writ.tool.Tool;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

@Tag("interop")
class CopyTest {
  private static final Tenant ACME = Tenant.of("acme");
  private static final RunId ID = RunId.of("r1");

  @RegisterExtension final Databases database = new Databases();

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
      assertThat(Admin.of(duckDb).moveTo(database.open()).runs()).isEqualTo(1);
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
  void an_encrypted_store_with_a_purged_run_is_copied_and_then_rotated() throws IOException {
    StoreKey first = key();
    StoreKey second = key();
    Store source = Store.inMemory();
    Encryption.enable(source, first);
    Tool<String> note =
        Tool.once(
            "note",
            String.class,
            (text, call) ->
                call.artifact(
                    "note", new ByteArrayInputStream(text.getBytes(StandardCharsets.UTF_8))));
    Flow flow = Flow.builder("notes").step("note", "note", step -> step.with("violet")).build();
    RunId gone = RunId.of("gone");
    try (Writ before =
        Writ.builder().store(Encryption.open(source, first)).register(note).build()) {
      before.start(flow, ID, Map.of()).await();
      before.start(flow, gone, Map.of()).await();
    }
    Admin.of(Encryption.open(source, first)).purge(Retention.runs(gone));

    assertThat(Admin.of(source).copyTo(database.open()).runs()).isEqualTo(2);
    Encryption.rotate(database.open(), first, second);

    assertThat(database.count("writ_entries WHERE body LIKE '%violet%'")).isZero();
    try (Writ after = Writ.builder().store(Encryption.open(database.open(), second)).build()) {
      assertThat(after.list(RunQuery.all())).extracting(RunSummary::id).containsExactly(ID);
      assertThat(after.artifact(after.run(ID).artifacts().get(0).digest())).hasContent("violet");
      assertThatThrownBy(() -> after.run(gone)).hasMessageContaining("purged");
    }
  }

  private static StoreKey key() {
    String text = StoreKey.generate();
    return StoreKey.of(Secret.env("KEY"), unused -> Optional.of(text));
  }
}
