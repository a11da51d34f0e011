package dev.writ.http;

import static dev.writ.http.Server.inTurn;
import static dev.writ.http.Server.reply;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.writ.error.WritException;
import dev.writ.flow.Limits;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.policy.Secret;
import dev.writ.replay.Envelope;
import dev.writ.replay.Replay;
import dev.writ.replay.Verdict;
import dev.writ.run.Run;
import dev.writ.run.RunMode;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RequestToolTest extends ToolTest {
  /** Set by the build. */
  private static final String TOKEN = System.getenv("WRIT_TEST_TOKEN");

  private static final String BEARER =
      ", headers: {Authorization: ['Bearer ', {env: WRIT_TEST_TOKEN}]}";

  private Run request(String method, Object url, String more) {
    return request(method, url, more, "");
  }

  private Run request(String method, Object url, String more, Object data) {
    return run("http.request", "method: %s, url: '%s'%s".formatted(method, url, more), data);
  }

  @Test
  void json_goes_out_and_comes_back_as_json() {
    URI url =
        server.on(
            "/orders",
            reply(201, "{\"id\": 7}", "Content-Type", "application/json", "Set-Cookie", "s=1"));
    JsonObject result = output(request("post", url, ", body: {item: tea}"));

    assertThat(result.with("headers", null))
        .isEqualTo(
            Json.from(Map.of("status", 201, "body", Map.of("id", 7), "address", "127.0.0.1")));
    assertThat(result.get("headers").asObject().members())
        .containsKey("content-type")
        .doesNotContainKey("set-cookie");
    assertThat(server.seen)
        .extracting(Server.Seen::method, Server.Seen::body, seen -> seen.header("Content-Type"))
        .containsExactly(tuple("POST", "{\"item\":\"tea\"}", "application/json"));
  }

  @Test
  void text_goes_out_as_it_is_and_any_status_is_a_result() {
    byte[] latin = "café".getBytes(StandardCharsets.ISO_8859_1);
    URI url =
        server.on("/", reply(500, latin, "Content-Type", "application/json; charset=ISO-8859-1"));
    JsonObject result =
        output(request("PUT", url, ", body: 'a,é', headers: {Content-Type: text/csv}"));

    assertThat(result.get("status").asLong()).isEqualTo(500);
    assertThat(result.get("body").asText()).isEqualTo("café");
    assertThat(server.seen)
        .extracting(Server.Seen::body, seen -> seen.headers().get("Content-Type"))
        .containsExactly(tuple("a,é", List.of("text/csv")));
  }

  @ParameterizedTest
  @ValueSource(strings = {"GET", "head", "PUT", "DELETE"})
  void a_repeatable_method_is_sent_again_when_its_reply_is_lost(String method) {
    output(request(method, server.on("/", inTurn(Server.HANG_UP, reply(204, ""))), ""));
    assertThat(server.seen).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"POST", "PATCH", "PURGE"})
  void any_other_is_in_doubt_and_was_sent_once(String method) {
    Run run = request(method, server.on("/", Server.HANG_UP), "");
    assertThat(run.doubts()).hasSize(1);
    assertThat(server.seen).hasSize(1);
  }

  @Test
  void an_idempotency_header_alone_sends_the_key_but_permits_no_repeat() {
    Run run =
        request("POST", server.on("/", Server.HANG_UP), ", idempotencyHeader: Idempotency-Key");
    assertThat(run.doubts()).hasSize(1);
    assertThat(server.seen)
        .extracting(seen -> seen.header("Idempotency-Key"))
        .containsExactly(run.effects().get(0).idempotencyKey());
  }

  @Test
  void a_post_is_keyed_only_where_the_host_says_that_the_key_is_honoured() {
    reopen(
        builder ->
            builder.register(HttpTools.request(http, Map.of("api.test", "Idempotency-Key"))));
    Run run = request("POST", server.on("/", inTurn(Server.HANG_UP, reply(204, ""))), "");
    String key = run.effects().get(0).idempotencyKey();
    assertThat(run.status()).isEqualTo(RunStatus.SUCCEEDED);
    assertThat(server.seen)
        .extracting(seen -> seen.header("Idempotency-Key"))
        .containsExactly(key, key);

    URI lost = server.on("/lost", Server.HANG_UP);
    assertThat(request("POST", lost, ", idempotencyHeader: X-Ignored").doubts()).hasSize(1);
    assertThat(
            request(
                    "POST",
                    server.url("other.test", "/lost"),
                    ", idempotencyHeader: Idempotency-Key")
                .doubts())
        .hasSize(1);
    assertThat(failure(request("POST", lost, ", headers: {Idempotency-Key: mine}")))
        .contains("Leave it out");
    assertThat(server.seen).hasSize(4);
  }

  @Test
  void a_post_that_could_not_connect_fails_without_doubt() throws IOException {
    try (Socket notListening = new Socket()) {
      notListening.bind(Server.ANY_PORT);
      assertThat(failure(request("POST", "http://api.test:" + notListening.getLocalPort(), "")))
          .contains("was not sent");
    }
  }

  @ParameterizedTest
  @CsvSource({"0, 1, invalid_output", "97, 5000, limit_exceeded", "10, 3000, limit_exceeded"})
  void an_unusable_reply_to_a_write_is_a_known_failure(byte filler, int size, String code) {
    reopen(
        builder ->
            builder.register(HttpTools.all(http)).limits(Limits.defaults().payloadBytes(4096)));
    byte[] body = new byte[size];
    Arrays.fill(body, filler);
    assertThat(failure(request("PUT", server.on("/", reply(201, body)), "")))
        .contains(code, "answered with 201");
    assertThat(server.seen).hasSize(1);
  }

  @Test
  void a_denied_redirect_says_that_the_write_was_sent() {
    policy = LOCAL + ", redirects: true";
    URI url = server.on("/", Server.redirect(303, server.url("localhost", "/")));
    assertThat(failure(request("POST", url, ""))).contains("denied", "was sent");
    assertThat(server.seen).hasSize(1);
  }

  @Test
  void a_rule_cannot_be_dodged_by_spelling() {
    String admin = server.url("api.test", "/admin").toString();
    policy =
        LOCAL
            + ", deny: [{tool: http.request, when: \"input.method == 'DELETE' and input.url == '"
            + admin
            + "'\"}]";

    assertThat(failure(request("delete", server.url("API.test.", "/x/../%61dmin#y"), "")))
        .startsWith("denied");
    assertThat(failure(request("GET", admin, ", headers: {X-HTTP-Method-Override: DELETE}")))
        .contains("Set 'method'");
    assertThat(server.seen).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "https://localhost:%d/, policy.hosts",
    "http://api.test:%d/, plain HTTP",
    "https://api.test:%d/, resolves to 127.0.0.1",
    "https://api.test:%d/${{ inputs.data }}, resolves to 127.0.0.1"
  })
  void a_url_known_to_be_denied_creates_no_run(String url, String reason) {
    policy = "hosts: [api.test]";
    assertThatThrownBy(() -> request("GET", url.formatted(server.port()), ""))
        .isInstanceOf(WritException.class)
        .hasMessageContaining(reason);
    assertThat(writ.list(RunQuery.all())).isEmpty();
  }

  @Test
  void a_url_from_data_is_checked_when_it_is_known() {
    policy = "hosts: [api.test]";
    assertThat(
            failure(
                request("POST", "https://${{ inputs.data }}/", "", "api.test:" + server.port())))
        .contains("denied", "resolves to 127.0.0.1");
    assertThat(server.seen).isEmpty();
  }

  @Test
  void a_dry_run_neither_sends_nor_looks_up() {
    mode = RunMode.DRY_RUN;
    assertThat(output(request("POST", server.url("api.test", "/"), BEARER)).get("status").asLong())
        .isEqualTo(200);
    assertThat(
            output(run("http.fetch", "url: '" + server.url("api.test", "/") + "'", ""))
                .get("text")
                .asText())
        .isEmpty();
    assertThat(server.seen).isEmpty();
    assertThat(lookUps).isEmpty();
    assertThat(clientThreads()).isEmpty();
  }

  @Test
  void an_echoed_secret_is_never_recorded(@TempDir Path folder) throws IOException {
    URI url = server.on("/", reply(200, "You sent " + TOKEN, "X-Echo", TOKEN));
    Run run = request("GET", url, BEARER);
    run.export(folder.resolve("run.writ"));

    assertThat(server.seen.get(0).header("Authorization")).isEqualTo("Bearer " + TOKEN);
    assertThat(output(run).get("body").asText()).isEqualTo("You sent " + Secret.MASK);
    assertThat(run.events()).noneMatch(event -> event.data().toString().contains(TOKEN));
    assertThat(folder.resolve("run.writ")).content().contains(Secret.MASK).doesNotContain(TOKEN);
  }

  @Test
  void data_cannot_name_a_secret() {
    URI url = server.url("api.test", "/");
    assertThat(
            failure(
                request(
                    "POST",
                    url,
                    ", headers: {X-Key: '${{ inputs.data }}'}",
                    Map.of("env", "WRIT_TEST_TOKEN"))))
        .contains("WRIT_TEST_TOKEN");
    assertThat(
            failure(
                request(
                    "POST",
                    url,
                    ", headers: {X-Key: {env: '${{ inputs.data }}'}}",
                    "WRIT_TEST_TOKEN")))
        .contains("WRIT_TEST_TOKEN");
    assertThat(server.seen).isEmpty();
  }

  @Test
  void closing_leaves_no_thread_and_replay_needs_no_server(@TempDir Path folder) {
    request("POST", server.on("/", reply(200, "ok")), BEARER).export(folder.resolve("run.writ"));
    writ.close();
    assertThat(clientThreads()).isEmpty();
    server.close();
    lookUps.clear();

    Replay replay = Envelope.read(folder.resolve("run.writ")).replay(HttpTools.all(http));
    assertThat(replay.verdict()).as("%s", replay.differences()).isEqualTo(Verdict.ACCEPTABLE);
    assertThat(lookUps).isEmpty();
    assertThat(clientThreads()).isEmpty();
  }
}
