package dev.writ.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.flow.Budget;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.replay.Envelope;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.spi.Store;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReadingTest {
  private final Shop shop = new Shop();

  @AfterEach
  void close() {
    shop.close();
  }

  @Test
  void flows_come_with_their_inputs_and_plans() {
    assertThat(shop.viewer.get("/flows").each("flows", "flow"))
        .containsExactly("pickup", "refunds", "stocktake");
    assertThat(shop.viewer.get("/flows/refunds").text("digest"))
        .isEqualTo(shop.writ.plan(Shop.REFUNDS).digest());
    shop.viewer.get("/flows/no%20such").refused(404, "not_found");
  }

  @Test
  void pages_of_runs_miss_none_and_filters_narrow_them() {
    IntStream.range(0, 5)
        .forEach(i -> shop.writ.start(Shop.PICKUP, RunId.of("p+" + i), Map.of()).await());
    shop.refund("r1", "A-17", 20);
    List<String> seen = new ArrayList<>();
    for (String after = ""; after != null; ) {
      Client.Reply page = shop.viewer.get("/runs?limit=2" + after);
      seen.addAll(page.each("runs", "run"));
      after =
          page.json()
              .find("next")
              .map(next -> "&after=" + next.asText().replace("+", "%2B"))
              .orElse(null);
    }
    assertThat(seen)
        .isEqualTo(shop.writ.list(RunQuery.all()).stream().map(run -> run.id().value()).toList())
        .hasSize(6);
    assertThat(shop.viewer.get("/runs/p+1").text("run")).isEqualTo("p+1");
    assertThat(shop.viewer.get("/runs?status=succeeded,failed").each("runs", "run"))
        .containsExactly("r1");
    assertThat(shop.viewer.get("/runs?flow=pickup&since=2001-01-01T00:00:00Z").list("runs"))
        .hasSize(5);
    assertThat(shop.viewer.get("/runs?before=2001-01-01T00:00:00Z").list("runs")).isEmpty();
    assertThat(shop.viewer.get("/runs?since=2999-01-01T00:00:00Z").list("runs")).isEmpty();
  }

  @Test
  void a_page_of_the_inbox_ends_once_it_is_large() {
    Flow asks =
        Flow.parse(
            "{writ: 1, name: asks, inputs: {text: {}}, steps: [{id: a, uses: signal, with: {prompt: '${{ inputs.text }}'}}]}");
    Stream.of("a", "b")
        .forEach(
            id -> shop.writ.start(asks, RunId.of(id), Map.of("text", "x".repeat(5 << 20))).await());

    Client.Reply first = shop.viewer.get("/inbox");

    assertThat(first.list("runs").size()).isEqualTo(1);
    assertThat(shop.viewer.get("/inbox?after=" + first.text("next")).list("runs").size())
        .isEqualTo(1);
  }

  @Test
  void the_inbox_has_what_needs_a_person_and_no_timer() {
    shop.refund("asks", "A-17", 500);
    shop.refund("done", "A-18", 20);
    shop.writ.cancel(shop.refund("lost", "LOST-1", 20).id(), "otto", "").await();
    shop.writ
        .start(
            Flow.parse("{writ: 1, name: nap, steps: [{id: a, uses: sleep, with: {for: 1h}}]}"),
            RunId.of("nap"),
            Map.of())
        .await();

    assertThat(shop.viewer.get("/inbox").each("runs", "run")).containsExactly("asks", "lost");
    assertThat(shop.viewer.get("/inbox").list("runs"))
        .first()
        .satisfies(
            run -> {
              JsonObject wait = run.get("waiting").asList().get(0).asObject();
              assertThat(wait.get("input")).hasToString("{\"euros\":500,\"order\":\"A-17\"}");
              assertThat(wait.get("reason").asText()).contains("input.euros > 100");
            });
    assertThat(shop.viewer.get("/inbox?status=failed,cancelled").each("runs", "run"))
        .containsExactly("lost");
  }

  @Test
  void a_runs_parts_come_a_page_and_a_step_at_a_time() {
    Run run = shop.refund("r1", "A-17", 500);
    assertThat(shop.viewer.get("/runs/r1/graph").each("items", "status"))
        .containsExactly("succeeded", "succeeded", "succeeded", "waiting", "pending", "pending");
    assertThat(shop.viewer.get("/runs/r1/graph?limit=2").each("items", "id"))
        .containsExactly("assess", "refund");
    assertThat(shop.viewer.get("/runs/r1/steps?status=waiting").each("items", "id"))
        .containsExactly("refund");
    assertThat(shop.viewer.get("/runs/r1/effects?step=order").each("items", "tool"))
        .containsExactly("orders.find");
    assertThat(shop.viewer.get("/runs/r1/events?offset=1&limit=2").ok().members())
        .containsEntry("next", Json.from(3))
        .containsEntry("total", Json.from(run.events().size()));
    assertThat(shop.viewer.get("/runs/r1/events?offset=9999").list("items")).isEmpty();
    assertThat(shop.viewer.get("/runs/r1/verifications").each("items", "result"))
        .containsExactly("pass");
    assertThat(
            shop.viewer.get("/runs/r1/conversations").list("items").get(0).get("messages").asList())
        .extracting(message -> message.asObject().get("role").asText())
        .containsExactly("user", "assistant", "tool", "assistant");
  }

  @Test
  void a_page_ends_early_when_its_items_are_large() {
    Flow flow =
        Flow.parse(
            "{writ: 1, name: big, inputs: {text: {type: string}}, steps: [{id: a, uses: value, foreach: {items: [1, 2, 3], maxItems: 3}, with: '${{ inputs.text }}'}]}");
    shop.writ.start(flow, RunId.of("big"), Map.of("text", "x".repeat(2 << 20))).await();
    assertThat(shop.viewer.get("/runs/big/steps?offset=1").ok().get("next").asLong()).isEqualTo(3);
  }

  @Test
  void a_claim_comes_with_the_passage_that_it_cites() {
    shop.refund("r1", "A-17", 20);
    assertThat(shop.viewer.get("/runs/r1/claims").list("items"))
        .singleElement()
        .satisfies(
            claim ->
                assertThat(
                        claim
                            .get("citations")
                            .asList()
                            .get(0)
                            .asObject()
                            .get("passage")
                            .asObject()
                            .members())
                    .containsEntry("text", Json.from(Shop.TERMS.text()))
                    .containsEntry("origin", Json.from("tool terms.search")));
  }

  @Test
  void a_large_run_is_never_served_stale() {
    shop.writ
        .start(Shop.STOCKTAKE, RunId.of("s"), Map.of("shelves", Collections.nCopies(400, 1)))
        .await();
    shop.writ
        .raiseBudget(RunId.of("s"), Budget.unlimited().limit(Budget.TOOL_CALLS, 399), "otto", "")
        .await();
    assertThat(shop.viewer.get("/runs/s/events").ok().get("total").asLong()).isGreaterThan(1000);
    assertThat(
            shop.viewer
                .get("/runs/s/graph")
                .list("items")
                .get(0)
                .get("inner")
                .asObject()
                .get("succeeded")
                .asLong())
        .isEqualTo(399);
    shop.rival.get("/runs/s").refused(404, "not_found");

    shop.writ
        .raiseBudget(RunId.of("s"), Budget.unlimited().limit(Budget.TOOL_CALLS, 400), "otto", "")
        .await();
    assertThat(shop.viewer.get("/runs/s").text("status")).isEqualTo("succeeded");
  }

  @Test
  void an_artifact_downloads_and_cannot_render() {
    String digest = shop.refund("r1", "A-17", 20).artifacts().get(0).digest();
    Client.Reply reply = shop.viewer.get("/runs/r1/artifacts/" + digest);
    assertThat(reply.response().body()).isEqualTo(Shop.MARKUP);
    assertThat(reply.header("Content-Type")).isEqualTo("application/octet-stream");
    assertThat(reply.header("Content-Disposition"))
        .isEqualTo("attachment; filename*=UTF-8''letter%20%221%22.html");
    assertThat(reply.header("Content-Security-Policy")).contains("sandbox");
    assertThat(reply.header("X-Content-Type-Options")).isEqualTo("nosniff");

    shop.refund("r2", "A-17", 500);
    shop.viewer.get("/runs/r2/artifacts/" + digest).refused(404, "not_found");
  }

  @Test
  void the_consoles_files_are_served_under_a_strict_policy_and_no_other_resource_is() {
    Client.Reply page = shop.stranger.send("GET", "/", "");
    assertThat(page.response().body()).contains("main.js");
    assertThat(page.header("Content-Security-Policy"))
        .contains("default-src 'none'", "frame-ancestors 'none'")
        .doesNotContain("unsafe");
    assertThat(shop.stranger.send("GET", "/main.js", "").header("Content-Type"))
        .startsWith("text/javascript");
    shop.stranger.send("GET", "/console/../Door.class", "").refused(404, "not_found");
    shop.stranger.send("POST", "/", "").refused(405, "method_not_allowed");
  }

  @Test
  void the_envelope_verifies_and_replays_and_comparisons_find_differences(@TempDir Path folder)
      throws IOException {
    Run run = shop.refund("r1", "A-17", 20);
    shop.refund("r2", "A-17", 30);
    Path file =
        Files.writeString(
            folder.resolve("r1.writ"), shop.viewer.get("/runs/r1/envelope").response().body());
    assertThat(Envelope.read(file).run().outputs()).isEqualTo(run.outputs());

    assertThat(shop.viewer.post("/runs/r1/replay", "").text("verdict")).isEqualTo("acceptable");
    assertThat(shop.viewer.post("/runs/r1/replay", "{'flow': 'refunds'}").text("verdict"))
        .isEqualTo("acceptable");
    assertThat(shop.viewer.post("/runs/r1/compare", "{'other': 'r2'}").list("differences"))
        .anySatisfy(
            difference ->
                assertThat(difference.members())
                    .containsEntry("recorded", Json.from(20))
                    .containsEntry("replayed", Json.from(30)));
    assertThat(shop.refunded).hasSize(2);
  }

  @Test
  void the_stream_is_live_and_resumes_from_its_last_id() {
    int seen = shop.refund("r1", "A-17", 500).events().size() - 1;
    HttpResponse<Stream<String>> stream =
        shop.viewer.with("Last-Event-ID", String.valueOf(seen)).lines("/runs/r1/stream?after=1");
    assertThat(stream.headers().firstValue("Content-Type")).contains("text/event-stream");
    shop.writ.approve("r1", "ana");

    List<String> lines = stream.body().toList();
    int all = shop.settled("r1").events().size();
    assertThat(lines)
        .filteredOn(line -> line.startsWith("id: "))
        .isEqualTo(IntStream.rangeClosed(seen + 1, all).mapToObj(id -> "id: " + id).toList());
    assertThat(lines)
        .filteredOn(line -> line.startsWith("data: "))
        .last()
        .asString()
        .contains("\"type\":\"run.succeeded\"");
    assertThat(shop.viewer.get("/runs/r1/stream?after=" + all).status()).isEqualTo(204);
    assertThat(shop.viewer.get("/runs/r1/stream?after=1:" + all).status()).isEqualTo(204);
  }

  @Test
  void streamed_text_is_sent_on_request_and_resumes_from_its_last_id() {
    CountDownLatch reconnected = new CountDownLatch(1);
    Tool<String> talk =
        Tool.of(
            "talk",
            EffectKind.READ,
            String.class,
            (input, call) -> {
              call.progress("Good\n");
              reconnected.await();
              call.progress("morning");
              return "done";
            });
    try (Writ writ = Writ.builder().store(Store.inMemory()).register(talk).build();
        WritServer server =
            WritServer.builder(writ)
                .port(0)
                .token("token", Caller.of("vera", Role.VIEWER))
                .start()) {
      Client client = new Client(server.uri(), Map.of("Authorization", "Bearer token"));
      writ.start(
          Flow.parse("{writ: 1, name: f, steps: [{id: a, uses: talk, with: x}]}"),
          RunId.of("r1"),
          Map.of());
      List<String> first;
      try (Stream<String> lines = client.lines("/runs/r1/stream?text=true").body()) {
        first = lines.dropWhile(line -> !line.equals("event: text")).limit(3).toList();
      }
      Stream<String> resumed =
          client
              .with("Last-Event-ID", first.get(1).substring("id: ".length()))
              .lines("/runs/r1/stream?text=true")
              .body();
      reconnected.countDown();

      assertThat(first.get(2))
          .contains(
              "\"effect\":\"talk#1\"", "\"offset\":0", "\"step\":\"a\"", "\"text\":\"Good\\n\"");
      assertThat(resumed.collect(Collectors.joining("\n")))
          .containsSubsequence("\"offset\":5", "morning", "effect.succeeded", "run.succeeded")
          .doesNotContain("Good", "effect.intent");
      assertThat(client.lines("/runs/r1/stream").body())
          .noneMatch(line -> line.contains("morning") || line.matches("id: .*\\D.*"));
      client.with("Last-Event-ID", "soon").get("/runs/r1/stream").refused(400, "invalid_input");
    }
  }

  @Test
  void a_long_poll_says_when_the_run_is_still_going() {
    shop.writ.start(
        Flow.parse("{writ: 1, name: nap, steps: [{id: a, uses: sleep, with: {for: 29s}}]}"),
        RunId.of("nap"),
        Map.of());
    assertThat(shop.viewer.get("/runs/nap?wait=1").status()).isEqualTo(202);
  }
}
