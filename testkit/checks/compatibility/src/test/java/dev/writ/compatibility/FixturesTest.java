package dev.writ.compatibility;

import static dev.writ.testkit.WritAssertions.assertThatReplay;
import static dev.writ.testkit.WritAssertions.assertThatRun;
import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Runs;
import dev.writ.Session;
import dev.writ.Subscriber;
import dev.writ.Writ;
import dev.writ.admin.Admin;
import dev.writ.admin.Encryption;
import dev.writ.duckdb.DuckDbStore;
import dev.writ.run.Reconciliation;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.Wait;
import dev.writ.spi.Store;
import dev.writ.testkit.PostgresServer;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Opens, resumes and replays what each release wrote into {@code formats}. */
class FixturesTest {
  private static final Path FORMATS = Path.of("formats");

  private final Shop shop = new Shop();
  @TempDir Path folder;

  @BeforeAll
  static void recordIfAsked(@TempDir Path scratch) throws Exception {
    String release = System.getProperty("writ.record");
    if (release != null) {
      new Shop().record(Files.createDirectories(FORMATS).resolve(release), scratch);
    }
  }

  static Stream<Path> releases() {
    return Stream.of(FORMATS.toFile().list()).sorted().map(FORMATS::resolve);
  }

  static Stream<Path> releasesSince020() {
    return releases().filter(release -> !release.endsWith("0.1.0"));
  }

  @ParameterizedTest
  @MethodSource("releases")
  void an_envelope_keeps_its_signature_and_replays(Path release) throws IOException {
    assertThatReplay(release.resolve("finished.writ"))
        .signedBy(Files.readString(release.resolve("key.pub")))
        .against(shop.components())
        .isAcceptable()
        .called("pay", 1);
    assertThat(shop.calls).isEmpty();
  }

  @ParameterizedTest
  @MethodSource("releases")
  void a_store_opens_and_its_runs_go_on(Path release) throws IOException {
    finishEveryRun(unzip(release.resolve("closed.zip")));
  }

  @ParameterizedTest
  @MethodSource("releases")
  void a_store_whose_host_was_killed_recovers_from_its_commit_log(Path release) throws IOException {
    finishEveryRun(unzip(release.resolve("killed.zip")));
  }

  @ParameterizedTest
  @MethodSource("releases")
  void an_encrypted_store_opens_and_its_runs_go_on(Path release) throws IOException {
    finishEveryRun(Encryption.open(unzip(release.resolve("encrypted.zip")), Shop.KEY));
  }

  @ParameterizedTest
  @MethodSource("releases")
  @Tag("interop")
  void a_postgresql_store_opens_and_its_runs_go_on(Path release) throws Exception {
    try (PostgresServer server = PostgresServer.start()) {
      finishEveryRun(restore(server, release));
    }
  }

  @ParameterizedTest
  @MethodSource("releasesSince020")
  void what_spans_runs_goes_on(Path release) throws Exception {
    goOnWithChat(unzip(release.resolve("closed.zip")));
    goOnWithChat(unzip(release.resolve("killed.zip")));
    goOnWithChat(Encryption.open(unzip(release.resolve("encrypted.zip")), Shop.KEY));
  }

  @ParameterizedTest
  @MethodSource("releasesSince020")
  @Tag("interop")
  void what_spans_runs_goes_on_in_postgresql(Path release) throws Exception {
    try (PostgresServer server = PostgresServer.start()) {
      goOnWithChat(restore(server, release));
    }
  }

  private static void goOnWithChat(Store store) throws InterruptedException {
    HelpDesk desk = new HelpDesk();
    BlockingQueue<String> answered = new LinkedBlockingQueue<>();
    Subscriber subscriber = delivery -> answered.add(delivery.event().data().get("id").asText());
    try (Writ writ = desk.open(store, Duration.ofDays(1), subscriber)) {
      assertThat(answered.take()).isEqualTo("m1");
      assertThat(writ.awaitSchedules().get(0).lastRun())
          .contains(RunId.of("tidy@20300108T030000Z"));
      Runs runs = writ.tenant(HelpDesk.TENANT);
      assertThat(runs.list(RunQuery.all().context("customer", "c-17"))).hasSize(1);

      Session chat = desk.chat(runs);
      runs.approve(chat.await().approvals().get(0).id(), "ben");
      chat.await();
      assertThat(desk.refunds).as("while paused").isEmpty();
      runs.unpause("tool:refund", "olga", "");
      assertThat(chat.await().result(String.class)).isEqualTo("Paid to the other account.");

      // With the 60 euros that the release paid, the limit has room for only 10 more.
      chat.send("m3", "And the postage.");
      assertThat(chat.await().result(String.class)).isEqualTo("That is too much.");
      assertThat(desk.refunds).containsExactly(new HelpDesk.Refund("XX66", 30));
      assertThat(Admin.of(store).check().damage()).isEmpty();
    }
  }

  private static Store restore(PostgresServer server, Path release) throws Exception {
    String url = server.newDatabase();
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement()) {
      statement.execute(Files.readString(release.resolve("postgres.sql")));
    }
    return Shop.postgres(url);
  }

  private void finishEveryRun(Store store) throws IOException {
    try (Writ writ = shop.open(store)) {
      assertThat(Admin.of(store).check().damage()).isEmpty();
      assertThat(
              writ.list(
                  RunQuery.all()
                      .waitingFor(Wait.Kind.APPROVAL, Wait.Kind.IN_DOUBT, Wait.Kind.SIGNAL)))
          .extracting(run -> run.id().value())
          .containsExactly("in-doubt", "approval", "signal");
      assertThat(store.journal().find(RunQuery.all().unindexed())).isEmpty();
      assertThat(Admin.of(store).check().damage()).isEmpty();
      Run finished = writ.run(RunId.of("finished"));
      try (InputStream receipt = writ.artifact(finished.outputs().get("receipt").asText())) {
        assertThat(receipt).hasContent("Paid 249.95");
      }
      assertThatReplay(finished).against(shop.components()).isAcceptable();

      writ.signal("signal", 10, "ben", "");
      assertThatRun(writ.resume(RunId.of("signal")).await()).waitsFor(Wait.Kind.APPROVAL, "pay");
      writ.approve("signal", "ben");
      writ.approve("approval", "ben");
      writ.reconcile("in-doubt", Reconciliation.applied("On the statement"), "ben", "");

      for (String id : List.of("approval", "in-doubt", "signal")) {
        Run run = writ.resume(RunId.of(id)).await();
        assertThatRun(run).succeeded();
        assertThatReplay(run).against(shop.components()).isAcceptable();
      }
    }
    assertThat(shop.calls).containsExactlyInAnyOrder("pay approval", "pay signal");
  }

  private Store unzip(Path archive) throws IOException {
    Path store = folder.resolve(archive.getFileName());
    try (FileSystem zip = FileSystems.newFileSystem(archive);
        Stream<Path> files = Files.walk(zip.getPath("/"))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        Path copy = store.resolve(file.toString().substring(1));
        Files.createDirectories(copy.getParent());
        Files.copy(file, copy);
      }
    }
    return DuckDbStore.open(store);
  }
}
