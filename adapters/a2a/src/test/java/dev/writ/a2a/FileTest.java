package dev.writ.a2a;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.error.ErrorCode;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.Artifact;
import dev.writ.run.Run;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class FileTest extends StubTest {
  private void offer(String url) {
    stub.on("GetTask", Stub.done(Map.of("url", url, "filename", "ticket.txt")));
  }

  @Test
  void inline_and_linked_files_become_artifacts_of_the_run() throws IOException {
    stub.on(
            "GetTask",
            Stub.done(
                Map.of("raw", "-_8"),
                Map.of("url", stub.url + "/ticket", "filename", "ticket.txt")))
        .on("/ticket", Stub.http(200, "One way"));
    Run run = run("maxFileBytes: 7");

    List<JsonValue> files = Trips.result(run).get("files").asList();
    assertThat(Trips.artifact(writ, files.get(0))).containsExactly(0xfb, 0xff);
    assertThat(Trips.artifact(writ, files.get(1))).asString().isEqualTo("One way");
    assertThat(run.artifacts()).extracting(Artifact::name).containsExactly("a1", "ticket.txt");
    assertReplays(run, A2a.provider());
  }

  @Test
  void a_file_on_another_origin_stays_a_link_even_if_its_host_is_granted() {
    try (Stub other = new Stub()) {
      offer(other.url + "/ticket");

      assertThat(Trips.result(run("")).get("files"))
          .isEqualTo(
              Json.from(List.of(Map.of("name", "ticket.txt", "url", other.url + "/ticket"))));
      assertThat(other.requests()).isEmpty();
    }
  }

  @Test
  void a_redirect_cannot_take_a_fetch_to_another_origin() {
    try (Stub other = new Stub()) {
      offer("/ticket");
      stub.on("/ticket", Stub.http(302, "", "Location", other.url + "/ticket"));

      assertFailed(
          Trips.start(writ, Trips.flow(stub.url, "", "redirects: true"), "Hi").await(),
          A2a.REFUSED,
          "302");
      assertThat(other.requests()).isEmpty();
    }
  }

  @Test
  void the_fetch_tool_itself_refuses_another_origin() {
    try (Stub other = new Stub()) {
      JsonObject step =
          Json.from(
                  Map.of(
                      "id",
                      "book",
                      "uses",
                      "a2a:travel/fetch",
                      "with",
                      Map.of("url", other.url, "name", "x")))
              .asObject();
      Flow flow =
          Flow.parse(
              Trips.flow(stub.url, "").toJson().asObject().with("steps", List.of(step)).toString());

      assertFailed(Trips.start(writ, flow, "Hi").await(), ErrorCode.DENIED, "own origin");
      assertThat(other.requests()).isEmpty();
    }
  }

  @Test
  void a_linked_file_over_the_limit_is_not_stored() {
    offer("/ticket");
    stub.on("/ticket", Stub.http(200, "One way"));
    Run run = run("maxFileBytes: 6");

    assertFailed(run, ErrorCode.LIMIT_EXCEEDED, "ticket.txt", "maxFileBytes");
    assertThat(run.artifacts()).isEmpty();
  }

  @Test
  void a_file_that_is_cut_off_is_fetched_again() throws IOException {
    offer("/ticket");
    stub.on(
        "/ticket",
        exchange -> {
          exchange.sendResponseHeaders(200, 7);
          exchange.getResponseBody().write('O');
          exchange.getResponseBody().flush();
          Stub.DROP.to(exchange);
        },
        Stub.http(200, "One way"));

    assertThat(Trips.artifact(writ, Trips.result(run("")).get("files").asList().get(0)))
        .asString()
        .isEqualTo("One way");
  }

  @Test
  void the_number_of_files_is_bounded() {
    stub.on("GetTask", Stub.done(Collections.nCopies(101, Map.of("url", "/ticket")).toArray()));

    assertFailed(run(""), ErrorCode.LIMIT_EXCEEDED, "more than 100 files");
  }
}
