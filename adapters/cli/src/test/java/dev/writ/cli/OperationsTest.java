package dev.writ.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.admin.StoreKey;
import dev.writ.replay.Envelope;
import dev.writ.testkit.PostgresServer;
import dev.writ.testkit.internal.RawBytes;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class OperationsTest extends CliTest {
  private static final String PLANTED = "zebra-ledger-4471";

  private void record(String id) throws IOException {
    json(
            "run",
            flow(
                """
        writ: 1
        name: notes
        memories: {notes: {}}
        steps:
          - {id: a, uses: artifacts.write, with: {name: a.txt, text: %s %s}}
          - {id: b, uses: "memories:notes/put", with: {entries: [{key: k, text: %1$s}]}}
        """
                    .formatted(PLANTED, id)),
            "--id",
            id)
        .exits(0);
  }

  private Outcome recall() throws IOException {
    return json(
            "run",
            flow(
                "{writ: 1, name: recall, memories: {notes: {}}, steps: [{id: a, uses: 'memories:notes/get', with: {key: k}}], outputs: {a: '${{ steps.a.output }}'}}"))
        .exits(0);
  }

  private List<Path> holding(String text) throws IOException {
    List<Path> found = new ArrayList<>();
    try (Stream<Path> files = Files.walk(store)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        if (RawBytes.of(file).contains(text)) {
          found.add(file);
        }
      }
    }
    return found;
  }

  @Test
  void encrypting_leaves_no_plaintext_and_only_the_current_key_opens_the_store()
      throws IOException {
    record("r1");
    assertThat(holding(PLANTED)).hasSizeGreaterThan(1);
    String first = StoreKey.generate();
    env.put("WRIT_KEY", first);
    json("runs").fails(5, "store_key");

    assertThat(json("encrypt").exits(0).at("complete")).isEqualTo("true");
    assertThat(holding(PLANTED)).isEmpty();
    env.put("WRIT_NEXT_KEY", StoreKey.generate());
    assertThat(json("encrypt", "--rotate").exits(0).at("generation")).isEqualTo("2");

    json("show", "r1").fails(5, "store_key");
    env.remove("WRIT_KEY");
    Stream.of("runs", "check", "artifacts").forEach(command -> json(command).fails(5, "store_key"));
    assertThat(json("encrypt", "--status").exits(0).out()).doesNotContain(PLANTED);
    env.put("WRIT_KEY", env.get("WRIT_NEXT_KEY"));
    assertThat(json("show", "r1").exits(0).out()).contains(PLANTED);
    assertThat(recall().out()).contains(PLANTED);
    assertThat(json("check").exits(0).at("sound")).isEqualTo("true");
  }

  @Test
  void a_store_that_is_created_under_a_key_is_encrypted_from_the_start() throws IOException {
    env.put("WRIT_KEY", StoreKey.generate());

    record("r1");

    assertThat(holding(PLANTED)).isEmpty();
  }

  @Test
  void a_backup_is_a_store_of_its_own_and_check_names_a_damaged_artifact() throws IOException {
    record("r1");
    json("copy", folder.resolve("backup")).exits(0);
    String digest = json("artifacts").at("artifacts.0.digest");
    damage(digest);

    assertThat(json("check").exits(4).out()).contains(digest);
    env.put("WRIT_STORE", folder.resolve("backup").toString());
    json("check").exits(0);
    json("artifacts", "export", digest, folder.resolve("a.txt")).exits(0);
    assertThat(folder.resolve("a.txt")).hasContent(PLANTED + " r1");
    assertThat(recall().out()).contains(PLANTED);
  }

  @Test
  void an_export_carries_artifacts_on_request_and_changed_bytes_are_refused() throws IOException {
    record("r1");
    String digest = json("artifacts").at("artifacts.0.digest");
    Path file = folder.resolve("r1.writ");
    String content = base64(PLANTED + " r1");
    json("export", "r1", file).exits(0);
    assertThat(file).content().doesNotContain(content);

    json("export", "r1", file, "--artifacts").exits(0);

    json("verify", file).exits(0);
    assertThat(Envelope.read(file).artifact(digest)).hasContent(PLANTED + " r1");
    Path changed = file("changed.writ", Files.readString(file).replace(content, base64("other")));
    assertThat(json("verify", changed).fails(4, "invalid_envelope").out()).contains(digest);

    damage(digest);
    Path second = folder.resolve("second.writ");
    assertThat(json("export", "r1", second, "--artifacts").fails(5, "store_corrupt").out())
        .contains(digest);
    assertThat(second).doesNotExist();
  }

  private static String base64(String text) {
    return Base64.getEncoder().encodeToString(text.getBytes(StandardCharsets.UTF_8));
  }

  private void damage(String digest) throws IOException {
    Files.writeString(
        holding(PLANTED + " r1").stream()
            .filter(file -> digest.endsWith(file.getFileName().toString()))
            .findAny()
            .orElseThrow(),
        "other");
  }

  @Test
  void an_encrypted_store_is_moved_and_marked_without_its_key() throws IOException {
    String key = StoreKey.generate();
    env.put("WRIT_KEY", key);
    record("r1");
    env.remove("WRIT_KEY");
    Path moved = folder.resolve("moved");

    assertThat(json("move", moved).exits(0).at("runs")).isEqualTo("1");
    json("move", folder.resolve("again")).fails(5, "store_moved");
    assertThat(json("mark-restored", "--store", moved).exits(0).at("generation")).isEqualTo("1");
    json("mark-restored", "--store", folder.resolve("again")).fails(2, "not_found");

    env.put("WRIT_KEY", key);
    json("show", "r1").exits(0);
    json("purge", "r1").fails(5, "store_moved");
    env.put("WRIT_STORE", moved.toString());
    assertThat(recall().out()).contains(PLANTED);
  }

  @Test
  void a_restored_run_writes_nothing_until_it_is_released() throws IOException {
    Path flow =
        Files.writeString(
            folder.resolve("touch.yaml"),
            """
        writ: 1
        name: touch
        policy: {commands: [touch]}
        steps:
          - {id: go, uses: signal}
          - {id: touch, needs: [go], uses: process.run, with: {command: [touch, made]}}
        """);
    json("run", flow, "--id", "r1").exits(3);
    json("copy", folder.resolve("backup")).exits(0);
    env.put("WRIT_STORE", folder.resolve("backup").toString());
    json("signal", "r1", "--answer", "1").exits(0);

    assertThat(text("resume", "r1").exits(3).out()).contains("restored from a copy");
    json("release", "r1", "typo").fails(2, "not_found");
    json("resume", "r1").exits(3);
    assertThat(folder.resolve("made")).doesNotExist();

    json("release", "r1", "--reason", "No file.").exits(0);
    json("resume", "r1").exits(0);
    assertThat(folder.resolve("made")).exists();
  }

  @Test
  void a_purge_can_be_previewed_and_its_ids_stay_taken() throws IOException {
    record("r1");
    record("r2");

    json("purge").fails(2, "invalid_use");
    json("purge", "--all").fails(2, "invalid_use");
    assertThat(json("purge", "--before", "1d").exits(0).at("runs")).isEqualTo("[]");
    assertThat(text("purge", "r1", "--plan").exits(0).out()).contains("Would purge 1 run");
    json("show", "r1").exits(0);
    json("purge", "r1").exits(0);
    json("show", "r1").fails(2, "purged");
    json("purge", "--tenant", "default", "--all").exits(0);
    assertThat(holding(PLANTED)).isEmpty();
  }

  @Test
  void sql_reads_and_exports_and_cannot_write() throws IOException {
    record("r1");
    Path csv = folder.resolve("runs.csv");

    assertThat(json("sql", "select count(*) from runs").exits(0).at("rows")).isEqualTo("[[1]]");
    assertThat(json("sql", "select count(*) from runs", "--tenant", "other").exits(0).at("rows"))
        .isEqualTo("[[0]]");
    json("sql", "delete from runs").fails(2, "invalid_input");
    json("sql", "select '=1+1' as cell", "--csv", csv).exits(0);
    assertThat(csv).content().contains("'=1+1");
  }

  @Test
  void an_import_is_kept_for_its_grace_and_then_collected() throws IOException {
    record("r1");
    String digest = json("artifacts", "import", file("scan.txt", "A scan")).exits(0).at("digest");

    assertThat(json("artifacts", "collect").exits(0).at("artifacts")).isEqualTo("[]");
    json("artifacts", "verify", digest).exits(0);
    assertThat(json("artifacts", "collect", "--grace", "1ms").exits(0).at("artifacts.0.digest"))
        .isEqualTo(digest);
    json("artifacts", "verify", digest).fails(2, "not_found");
    json("artifacts", "verify").fails(2, "invalid_use");
  }

  @Test
  @Tag("interop")
  void a_waiting_run_moves_to_postgresql_and_goes_on_there() throws Exception {
    json("run", flow("{writ: 1, name: ask, steps: [{id: a, uses: signal}]}"), "--id", "r1")
        .exits(3);
    try (PostgresServer server = PostgresServer.start()) {
      String url = server.newDatabase();

      assertThat(json("move", url.replace("password=", "password=wrong")).exits(5).out())
          .doesNotContain("password=");
      assertThat(json("move", url).exits(0).at("runs")).isEqualTo("1");
      json("signal", "r1", "--answer", "1").fails(5, "store_moved");
      assertThat(text("signal", "r1", "--answer", "1", "--store", url).exits(0).out())
          .doesNotContain("jdbc:");
      json("resume", "r1", "--store", url).exits(0);
      json("check", "--store", url).exits(0);
      assertThat(json("runs", "--store", url.replace("password=", "password=wrong")).exits(5).out())
          .doesNotContain("password=");
    }
  }

  @Test
  @Tag("interop")
  void a_database_is_not_migrated_under_the_nodes_of_an_earlier_release() throws Exception {
    Path stored = Path.of("../../testkit/checks/compatibility/formats/0.1.0/postgres.sql");
    try (PostgresServer server = PostgresServer.start();
        Connection admin = DriverManager.getConnection(server.newDatabase())) {
      String url = server.newDatabase();
      try (Connection node = DriverManager.getConnection(url)) {
        node.createStatement().execute(Files.readString(stored));

        json("check", "--store", url).fails(5, "store_locked");
        json("copy", "backup", "--store", url).fails(5, "store_locked");

        assertThat(numberOf(node, "SELECT version FROM public.writ_format")).isEqualTo(1);
        // Unlike closing the connection, this returns only when the server has let go of it.
        int session = numberOf(node, "SELECT pg_backend_pid()");
        numberOf(admin, "SELECT pg_terminate_backend(" + session + ", 60000)::int");
      }
      json("check", "--store", url).exits(0);

      try (Connection node = DriverManager.getConnection(url)) {
        assertThat(numberOf(node, "SELECT version FROM writ_format")).isEqualTo(2);
        json("check", "--store", url).exits(0);
      }
    }
  }

  private static int numberOf(Connection connection, String query) throws SQLException {
    try (ResultSet rows = connection.createStatement().executeQuery(query)) {
      rows.next();
      return rows.getInt(1);
    }
  }
}
