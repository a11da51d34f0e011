package dev.writ.models;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.writ.error.ErrorCode;
import dev.writ.model.ModelReply;
import dev.writ.models.Stub.Answer;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TransportTest extends ClientFixture {
  private static final String ERROR = "{'error': {'message': 'Not now.'}}";

  private static Answer busy(int status) {
    return Answer.status(status, ERROR).header("retry-after-ms", "1");
  }

  private ToolException failure(String settings) {
    return catchThrowableOfType(
        ToolException.class, () -> client(CHAT, settings).complete(HELLO, call));
  }

  @ParameterizedTest
  @ValueSource(ints = {408, 409, 429, 500, 502, 503, 504, 529})
  void an_error_in_the_providers_own_words_is_an_outage_that_cost_nothing(int status) {
    stub.answer(Answer.status(status, ERROR).header("Retry-After", "7"));

    ToolException failure = failure("");

    assertThat(stub.requests).hasSize(1);
    assertThat(failure.code()).isEqualTo(ErrorCode.PROVIDER_UNAVAILABLE);
    assertThat(failure.retryAfter()).contains(Duration.ofSeconds(7));
    assertThat(failure).hasMessageContainingAll("answered " + status, "Not now.");
  }

  @Test
  void a_spent_quota_a_long_delay_and_a_plea_not_to_retry_ask_for_over_a_minute() {
    Map.of(
            Answer.status(429, "{'error': {'code': 'insufficient_quota', 'message': 'Pay.'}}"),
                "PT5M",
            Answer.status(429, ERROR).header("Retry-After", "3600"), "PT1H",
            Answer.status(429, "{'error': {'details': [{}, {'retryDelay': '90.5s'}]}}"), "PT90.5S",
            busy(429).header("x-should-retry", "false"), "PT5M")
        .forEach(
            (answer, delay) -> {
              stub.answer(answer);
              assertThat(failure("").retryAfter()).contains(Duration.parse(delay));
            });
  }

  @ParameterizedTest
  @ValueSource(ints = {307, 400, 401, 402, 403, 404, 413, 422})
  void a_rejected_request_is_not_sent_again(int status) {
    stub.answer(busy(status).header("x-request-id", "req_7"));

    ToolException failure = failure("");

    assertThat(failure.code()).isEqualTo(ErrorCode.PROVIDER_FAILED);
    assertThat(failure.mayHaveChanged()).isFalse();
    assertThat(failure)
        .hasMessageContainingAll("127.0.0.1 answered " + status, "req_7", "Not now.");
    assertThat(stub.requests).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(ints = {408, 409, 500, 502, 503, 504})
  void a_gateways_error_is_a_lost_reply_and_keeps_its_delay(int status) {
    Answer page = Answer.of(status, "text/html", "<h1>Gateway</h1>").header("Retry-After", "7");

    assertThatThrownBy(() -> reply(CHAT, page))
        .isInstanceOf(IOException.class)
        .cause()
        .isInstanceOfSatisfying(
            ToolException.class,
            cause -> assertThat(cause.retryAfter()).contains(Duration.ofSeconds(7)));
    assertThat(stub.requests).hasSize(1);
  }

  @Test
  void a_503_can_be_distrusted() {
    stub.answer(busy(503));

    assertThatThrownBy(() -> client(CHAT, "'retryOn503': false").complete(HELLO, call))
        .isInstanceOf(IOException.class);
  }

  @Test
  void a_refused_connection_is_an_outage() throws IOException {
    try (Socket notListening = new Socket()) {
      notListening.bind(Stub.loopback());

      ToolException failure =
          failure("'baseUrl': 'http://127.0.0.1:" + notListening.getLocalPort() + "'");

      assertThat(failure.code()).isEqualTo(ErrorCode.PROVIDER_UNAVAILABLE);
      assertThat(failure.retryAfter()).contains(Duration.ZERO);
    }
  }

  @Test
  void a_filtered_prompt_is_a_refusal() throws Exception {
    ModelReply reply =
        reply(AZURE, Answer.status(400, "{'error': {'code': 'content_filter', 'message': 'No.'}}"));

    assertThat(reply.stop()).isEqualTo(ModelReply.Stop.REFUSED);
    assertThat(reply.detail()).contains("No.");
  }

  @Test
  void shortening_an_error_leaves_no_part_of_an_echoed_key() {
    stub.answer(Answer.of(401, "text/plain", "x".repeat(590) + DirectCall.KEY + "y".repeat(100)));

    assertThat(failure("").getMessage()).contains("xxx").doesNotContain("sk-test", "yyy");
  }

  @Test
  void a_key_that_fits_no_header_is_neither_sent_nor_quoted() {
    call.key = "sk-first\nsk-second";

    assertThat(failure("")).hasMessageContaining("env:KEY").hasMessageNotContaining("sk-");
    assertThat(stub.requests).isEmpty();
  }

  @Test
  void a_host_without_a_grant_gets_nothing() {
    ToolException failure =
        failure("'baseUrl': '" + stub.url().replace("127.0.0.1", "localhost") + "'");

    assertThat(failure.code()).isEqualTo(ErrorCode.DENIED);
    assertThat(failure.mayHaveChanged()).isFalse();
    assertThat(stub.requests).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"\n", "\r\n", "\r"})
  void events_are_read_however_they_are_framed_and_split(String end) throws Exception {
    String body =
        """
        \uFEFFdata:{'choices': [{'delta': {'content': 'Grüße 😀'}}]}

        : a comment

        data:

        event: chunk
        data: {'choices': [{'delta': {'content': ' 世界'},
        data: 'finish_reason': 'stop'}]}"""
            .replace('\'', '"')
            .replace("\n", end);
    for (int seed = 0; seed < 20; seed++) {
      stub.seed(seed);

      assertThat(reply(CHAT, Answer.of(200, "text/event-stream", body)).message().text())
          .as("seed %d", seed)
          .isEqualTo("Grüße 😀 世界");
    }
  }

  @Test
  void a_reply_a_line_an_event_and_a_stream_are_each_bounded() {
    call.maxResultBytes = 500;
    for (Answer answer :
        List.of(
            Chat.text("x".repeat(500)),
            Answer.events("x".repeat(600)),
            Answer.of(200, "text/event-stream", "data: xxxxxxxxxx\n".repeat(60)),
            Answer.of(200, "text/event-stream", ": ping\n\n".repeat(600)))) {
      stub.answer(answer);

      assertThat(failure("").code()).isEqualTo(ErrorCode.LIMIT_EXCEEDED);
    }
  }

  @Test
  void a_private_certificate_is_trusted_only_when_it_is_named(@TempDir Path dir) throws Exception {
    try (Stub secure = new Stub(httpsServer(dir)).answer(Chat.text("Hi"))) {
      String url = "'maxRetries': 0, 'baseUrl': '" + secure.url().replace("http:", "https:") + "'";
      call.workspace = dir;

      assertThat(failure(url).mayHaveChanged()).isFalse();
      assertThat(failure(url + ", 'caCertificate': 'absent.pem'"))
          .hasMessageContaining("absent.pem");
      assertThat(
              client(CHAT, url + ", 'caCertificate': 'ca.pem'")
                  .complete(HELLO, call)
                  .message()
                  .text())
          .isEqualTo("Hi");
    }
  }

  private static HttpsServer httpsServer(Path dir) throws Exception {
    List<String> command =
        new ArrayList<>(
            List.of(Path.of(System.getProperty("java.home"), "bin", "keytool").toString()));
    Collections.addAll(
        command,
        "-genkeypair -keyalg EC -alias stub -dname CN=stub -ext san=ip:127.0.0.1 -keystore keys -storepass secret"
            .split(" "));
    assertThat(new ProcessBuilder(command).directory(dir.toFile()).start().waitFor()).isZero();
    char[] password = "secret".toCharArray();
    KeyStore keys = KeyStore.getInstance(dir.resolve("keys").toFile(), password);
    Files.writeString(
        dir.resolve("ca.pem"),
        "-----BEGIN CERTIFICATE-----\n%s\n-----END CERTIFICATE-----\n"
            .formatted(
                Base64.getMimeEncoder().encodeToString(keys.getCertificate("stub").getEncoded())));
    KeyManagerFactory managers = KeyManagerFactory.getInstance("PKIX");
    managers.init(keys, password);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(managers.getKeyManagers(), null, null);
    HttpsServer server = HttpsServer.create(Stub.loopback(), 0);
    server.setHttpsConfigurator(new HttpsConfigurator(context));
    return server;
  }
}
