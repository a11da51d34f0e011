package dev.writ.mcp;

import static dev.writ.mcp.HttpStub.http;
import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.run.Run;
import dev.writ.run.RunStatus;
import dev.writ.run.Wait;
import java.io.IOException;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HttpTest extends TransportContract<HttpStub> {
  @Override
  HttpStub newStub() throws IOException {
    return new HttpStub();
  }

  @Test
  void a_legacy_session_is_named_in_each_request_and_deleted_at_the_end() throws Exception {
    stub.on(CALL, turn -> http(turn).reply(200, turn.response("result", Stub.content("plain"))));

    assertThat(text(run(note()))).isEqualTo("plain");
    writ.close();

    assertThat(http(stub.await("initialize")).header("MCP-Protocol-Version")).isNull();
    assertThat(stub.seen.subList(2, stub.seen.size()))
        .allMatch(turn -> "s1".equals(http(turn).header("Mcp-Session-Id")))
        .allMatch(turn -> "2025-06-18".equals(http(turn).header("MCP-Protocol-Version")))
        .extracting(Stub.Turn::method)
        .endsWith(CALL, "DELETE");
  }

  @ParameterizedTest
  @ValueSource(ints = {307, 308, 400, 401, 404})
  void a_refusal_is_not_applied_and_no_redirect_is_followed(int status) {
    stub.on(
        CALL,
        turn -> {
          http(turn).exchange.getResponseHeaders().set("Location", "/elsewhere");
          http(turn).reply(status, "");
        });

    Run run = run(note().with("policy", stub.grants().with("redirects", true)));

    assertThat(failure(run).message()).contains("HTTP " + status);
    assertThat(mayHaveChanged(run)).isFalse();
    assertThat(stub.seen(CALL)).hasSize(1);
    assertThat(stub.seen("GET")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"tools/call, 429, once", "tools/call, 503, idempotent", "tools/list, 503, once"})
  void an_unavailable_server_is_waited_for_as_long_as_it_asks(
      String method, int status, String kind) {
    AtomicInteger requests = new AtomicInteger();
    Stub.Handler usual = stub.handler(method);
    stub.on(
        method,
        turn -> {
          // The first listing is the discovery that starts the run.
          if (requests.incrementAndGet() == (method.equals(CALL) ? 1 : 2)) {
            http(turn).exchange.getResponseHeaders().set("Retry-After", "3600");
            http(turn).reply(status, "");
          } else {
            usual.handle(turn);
          }
        });

    Run run = run(note("kind", kind));

    assertThat(run.waits()).extracting(Wait::kind).containsExactly(Wait.Kind.TIMER);
    assertThat(run.waits().get(0).expires().orElseThrow()).isAfter(Instant.now().plusSeconds(3500));
    assertThat(writ.resume(run.id()).await().status()).isEqualTo(RunStatus.SUCCEEDED);
  }

  @ParameterizedTest
  @ValueSource(ints = {200, 202, 301, 302, 303, 408, 500, 502, 504})
  void any_other_status_without_a_response_leaves_a_write_in_doubt(int status) {
    stub.on(CALL, turn -> http(turn).reply(status, "<html>"));

    assertThat(doubt(run(note())).reason()).contains("gave no result");
    assertThat(stub.seen(CALL)).hasSize(1);
  }

  @Test
  void a_legacy_stream_is_resumed_and_the_write_is_not_sent_again() {
    stub.on(CALL, turn -> http(turn).stream("id: e1\nretry: 1\ndata:\n\n"));
    stub.on(
        "GET",
        turn -> http(turn).stream("id: e2\ndata:\n\nid: e3\ndata: {\"cut"),
        turn -> turn.write(stub.await(CALL).response("result", Stub.content("late"))));

    assertThat(text(run(note()))).isEqualTo("late");
    assertThat(stub.seen(CALL)).hasSize(1);
    assertThat(stub.seen("GET"))
        .extracting(turn -> http(turn).header("Last-Event-ID"))
        .containsExactly("e1", "e2");
  }

  @Test
  void a_refused_resumption_says_nothing_about_the_write() {
    stub.on(CALL, turn -> http(turn).stream("id: e1\nretry: 1\ndata:\n\n"));
    stub.on("GET", turn -> http(turn).reply(404, ""));

    assertThat(doubt(run(note())).reason()).contains("cannot be resumed");
    assertThat(stub.seen("GET")).hasSize(1);
  }

  @Test
  void a_modern_stream_is_not_resumed() {
    stub.modern();
    stub.on(CALL, turn -> http(turn).stream("id: e1\nretry: 1\ndata:\n\n"));

    assertThat(doubt(run(note())).reason()).contains("ended before the response");
    assertThat(stub.seen("GET")).isEmpty();
  }

  @Test
  void a_modern_request_repeats_its_name_and_marked_arguments_in_headers() throws Exception {
    stub.modern();
    stub.lists(
        Json.parse(
            """
            {"properties": {
              "text": {"type": "string", "x-mcp-header": "Text"},
              "absent": {"type": "boolean", "x-mcp-header": "Absent"},
              "x-mcp-header": {"default": {"x-mcp-header": "Data"}},
              "deep": {"properties": {"n": {"type": "integer", "x-mcp-header": "N"}}}}}"""));

    run(
        manifest(
            stub.grants(),
            stub.settings(),
            "note",
            Map.of("text", "a\r\nb", "deep", Map.of("n", 40))));

    assertThat(
            Stream.of(
                "Mcp-Method", "Mcp-Name", "Mcp-Param-Text", "Mcp-Param-N", "Mcp-Param-Absent"))
        .extracting(http(stub.await(CALL))::header)
        .containsExactly(CALL, "note", "=?base64?YQ0KYg==?=", "40", null);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'x-mcp-header': 'A', 'type': 'number'}",
        "{'x-mcp-header': 'A b', 'type': 'string'}",
        "{'x-mcp-header': 'first', 'type': 'string'}",
        "{'items': {'x-mcp-header': 'A', 'type': 'string'}}"
      })
  void a_tool_with_an_invalid_header_annotation_is_refused(String property) {
    stub.modern();
    String schema = "{'properties': {'a': {'x-mcp-header': 'First', 'type': 'string'}, 'b': %s}}";
    stub.lists(Json.parse(schema.formatted(property).replace('\'', '"')));

    assertThat(refusal(note())).hasMessageContaining("An x-mcp-header at 'b'");
  }

  @Test
  void when_every_connection_is_busy_another_is_refused_in_time() throws Exception {
    reopen(1);
    CountDownLatch refused = new CountDownLatch(1);
    stub.on(
        CALL,
        turn -> {
          refused.await();
          turn.text("undisturbed");
        });
    Run busy = writ.start(request(note()));
    stub.await(CALL);

    WritException refusal = refusal(note(stub.settings().with("connectTimeout", "1s")));
    refused.countDown();

    assertThat(refusal.code()).isEqualTo(ErrorCode.LIMIT_EXCEEDED);
    assertThat(text(busy.await())).isEqualTo("undisturbed");
  }

  @Test
  void a_refusing_status_proves_nothing_if_its_error_may_be_the_tools() {
    String body = "{\"error\": {\"code\": %s, \"message\": \"Half done\"}}";
    stub.on(
        CALL,
        turn -> http(turn).reply(400, body.formatted(-32602)),
        turn -> http(turn).reply(400, body.formatted(-32603)));

    assertThat(mayHaveChanged(run(note()))).isTrue();
    assertThat(doubt(run(note())).reason()).contains("Half done");
  }
}
