package dev.writ.mcp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.run.Attachment;
import dev.writ.run.Run;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What does not depend on the transport: versions, listings and results. */
class ProtocolTest extends StubFixture<HttpStub> {
  @Override
  HttpStub newStub() throws IOException {
    return new HttpStub();
  }

  private static Stub.Handler page(String tool, Object cursor) {
    return turn ->
        turn.result(Map.of("tools", List.of(Stub.tool(tool, Stub.SCHEMA)), "nextCursor", cursor));
  }

  private static Stub.Handler unsupported(String... versions) {
    var error = Map.of("code", -32022, "data", Map.of("supported", List.of(versions)));
    return turn -> HttpStub.http(turn).reply(400, turn.response("error", error));
  }

  @Test
  void every_page_is_read_and_the_empty_text_is_a_cursor() {
    Map<String, Stub.Handler> pages =
        Map.of("none", page("a", ""), "", page("b", "2"), "2", page("note", JsonNull.NULL));
    stub.on(
        "tools/list",
        turn -> pages.get(Rpc.text(turn.params(), "cursor").orElse("none")).handle(turn));

    assertThat(text(run(note()))).isEqualTo("héllo\nworld");
    WritException missing = refusal(manifest(stub.grants(), stub.settings(), "nite", HELLO));
    assertThat(missing.code()).isEqualTo(ErrorCode.NOT_FOUND);
    assertThat(missing).hasMessageContainingAll("nite", "[a, b, note]");
  }

  @Test
  void a_list_without_end_is_refused() {
    stub.on(
        "tools/list",
        turn ->
            HttpStub.http(turn).reply(200, turn.response("result", Map.of("nextCursor", "again"))));

    assertThat(refusal(note())).hasMessageContaining("more than 100 pages");
  }

  @Test
  void one_listing_pins_all_the_tools_of_a_run() {
    var tools = List.of(Stub.tool("note", Stub.SCHEMA), Stub.tool("other", Stub.SCHEMA));
    stub.on("tools/list", turn -> turn.result(Map.of("tools", tools)));
    var steps =
        Stream.of("note", "other")
            .map(tool -> Map.of("id", tool, "uses", "mcp:s/" + tool, "with", HELLO))
            .toList();

    Run run = run(asking(note()).with("steps", steps).with("outputs", null));

    assertThat(run.approvals()).hasSize(2);
    assertThat(stub.seen("tools/list")).hasSize(1);
  }

  @Test
  void arguments_that_do_not_fit_the_pinned_schema_are_not_sent() {
    Run run = run(manifest(stub.grants(), stub.settings(), "note", Map.of("text", 7)));

    assertThat(failure(run).code()).isEqualTo(ErrorCode.INVALID_INPUT);
    assertThat(stub.seen(CALL)).isEmpty();
  }

  @Test
  void a_pattern_that_cannot_run_in_linear_time_is_left_to_the_server_and_others_are_checked() {
    stub.lists(
        Json.parse(
            """
            {"properties": {"text": {"pattern": "^(?!x)"}, "code": {"pattern": "^[a-z]+$"}}}"""));

    assertThat(text(run(note()))).isEqualTo("héllo\nworld");
    Run bad = run(manifest(stub.grants(), stub.settings(), "note", Map.of("code", "7")));
    assertThat(failure(bad).code()).isEqualTo(ErrorCode.INVALID_INPUT);
  }

  @Test
  void a_format_is_left_to_the_server() {
    stub.lists(
        Json.parse(
            """
            {"type": "object", "properties": {"text": {"type": "string", "format": "date-time"},
              "default": {"format": "uri"}, "format": {"type": "integer"}}}"""));

    Run good =
        run(
            manifest(
                stub.grants(),
                stub.settings(),
                "note",
                Map.of("text", "tomorrow", "default", "here")));
    Run bad = run(manifest(stub.grants(), stub.settings(), "note", Map.of("format", "x")));

    assertThat(text(good)).isEqualTo("tomorrow");
    assertThat(failure(bad).code()).isEqualTo(ErrorCode.INVALID_INPUT);
  }

  @Test
  void a_schema_that_refers_to_the_network_is_refused_and_not_fetched() {
    stub.lists(Json.object().with("$ref", stub.url().toString()));

    assertThat(refusal(note())).hasMessageContaining("mcp:s/note");
    assertThat(stub.seen("GET")).isEmpty();
  }

  @Test
  void a_version_in_common_is_found_and_the_lack_of_one_is_explained() {
    stub.on("server/discover", unsupported("2099-01-01"), unsupported("2099-01-01", "2025-06-18"));
    assertThat(refusal(note())).hasMessageContainingAll("2099-01-01", "2026-07-28");
    assertThat(stub.seen("initialize")).isEmpty();

    assertThat(text(run(note()))).isEqualTo("héllo\nworld");
  }

  @Test
  void a_legacy_version_that_is_unknown_is_refused() {
    stub.on("initialize", turn -> turn.result(Map.of("protocolVersion", "2023-01-01")));

    assertThat(refusal(note())).hasMessageContaining("It speaks MCP \"2023-01-01\"");
  }

  @Test
  void a_modern_server_that_missed_the_first_question_is_asked_again() {
    stub.on(
        "server/discover",
        turn -> {
          stub.modern();
          turn.hangUp();
        });

    assertThat(text(run(note()))).isEqualTo("héllo\nworld");
    assertThat(stub.seen(CALL).get(0).params().find("_meta")).isPresent();
  }

  @Test
  void a_silent_server_is_tried_in_both_eras_and_then_refuses_the_start() {
    stub.on("server/discover", Stub.SILENCE);
    stub.on("initialize", Stub.SILENCE);

    assertThat(refusal(note(stub.settings().with("connectTimeout", "1s"))))
        .hasMessageContainingAll("MCP server s", "timed out");
  }

  @Test
  void a_server_declared_legacy_is_not_asked() {
    result(run(note(stub.settings().with("legacy", true))));

    assertThat(stub.seen("server/discover")).isEmpty();
  }

  @Test
  void a_tools_own_error_fails_the_call_and_may_have_changed_something() {
    stub.on(CALL, turn -> turn.result(Stub.content("The disk is full.").with("isError", true)));

    Run run = run(note());

    assertThat(failure(run).message()).contains("mcp:s/note failed: The disk is full.");
    assertThat(mayHaveChanged(run)).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"-32601, true", "-32020, false", "-32021, false", "-32602, true"})
  void only_an_error_from_before_the_tool_proves_that_nothing_changed(int code, boolean changed) {
    stub.on(CALL, turn -> turn.error(code, "No"));

    Run run = run(note());

    assertThat(failure(run).message()).contains("error " + code + ": No.");
    assertThat(mayHaveChanged(run)).isEqualTo(changed);
  }

  @ParameterizedTest
  @ValueSource(ints = {-32603, -32001})
  void an_internal_error_or_a_gateways_timeout_leaves_a_write_in_doubt(int code) {
    stub.on(CALL, turn -> turn.error(code, "Sorry"));

    assertThat(doubt(run(note())).reason()).contains("Sorry");
  }

  @Test
  void a_servers_state_is_handed_back_as_it_came_under_a_new_id() {
    stub.modern();
    stub.on(
        CALL, continued("opaque é"), turn -> turn.text(turn.params().get("requestState").asText()));

    assertThat(text(run(note()))).isEqualTo("opaque é");
    assertThat(stub.seen(CALL)).extracting(turn -> turn.message.get("id")).doesNotHaveDuplicates();
  }

  @Test
  void a_refusal_of_a_later_round_says_nothing_about_the_first() {
    stub.modern();
    stub.on(CALL, continued("1"), turn -> HttpStub.http(turn).reply(429, ""));

    assertThat(doubt(run(note())).reason()).contains("HTTP 429");
  }

  @Test
  void rounds_are_bounded() {
    stub.modern();
    stub.on(CALL, continued("more"));

    assertThat(doubt(run(note())).reason()).contains("after 10 rounds");
    assertThat(stub.seen(CALL)).hasSize(10);
  }

  @Test
  void a_question_for_the_user_fails_the_call() {
    stub.modern();
    var questions = Map.of("sure", Map.of("method", "elicitation/create"));
    stub.on(
        CALL,
        turn -> turn.result(Map.of("resultType", "input_required", "inputRequests", questions)));

    assertThat(failure(run(note())).message()).contains("this client does not offer");
  }

  private static Stub.Handler continued(String state) {
    return turn -> turn.result(Map.of("resultType", "input_required", "requestState", state));
  }

  @Test
  void pictures_sounds_and_blobs_become_attachments() {
    var parts =
        List.of(
            Map.of("type", "image", "mimeType", "image/png", "data", "UE5H"),
            Map.of("type", "audio", "mimeType", "audio/wav", "data", "V0\r\nFW"),
            Map.of(
                "type",
                "resource",
                "resource",
                Map.of("uri", "file:///in/a.pdf", "mimeType", "application/pdf", "blob", "UERG")),
            Map.of("type", "image", "mimeType", "image/png", "data", "no Base64!"));
    stub.on(CALL, turn -> turn.result(Map.of("content", parts)));

    JsonObject result = result(run(note()));

    List<Attachment> files = Attachment.in(result);
    assertThat(files).extracting(Attachment::name).containsExactly("image", "audio", "a.pdf");
    assertThat(writ.artifact(files.get(1).artifact())).hasContent("WAV");
    assertThat(result.toString()).doesNotContain("UE5H", "UERG").contains("no Base64!");
  }
}
