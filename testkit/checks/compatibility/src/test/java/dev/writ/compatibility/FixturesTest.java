package dev.writ.compatibility;

import static dev.writ.testkit.WritAssertions.assertThatReplay;
import static dev.writ.testkit.WritAssertions.assertThatRun;
import static org.assertj.core.api.Assertions.assertThat;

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
import java.util.List;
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
      String url = server.newDatabase();
      try (Connection connection = DriverManager.getConnection(url);
          Statement statement = connection.createStatement()) {
        statement.execute(Files.readString(release.resolve("postgres.sql")));
      }
      finishEveryRun(Shop.postgres(url));
    }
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
    try (FileSystem zip = FileSystems.newFileSystem(archive);
        Stream<Path> files = Files.walk(zip.getPath("/"))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        Path copy = folder.resolve(file.toString().substring(1));
        Files.createDirectories(copy.getParent());
        Files.copy(file, copy);
      }
    }
    return DuckDbStore.open(folder);
  }
}
