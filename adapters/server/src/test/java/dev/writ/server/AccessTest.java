package dev.writ.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.writ.json.JsonValue;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Walks the route table, so a new route is covered as soon as it exists. */
class AccessTest {
  private static final Map<String, String> BODIES =
      Map.of(
          "compare",
          "{'other': 'r1'}",
          "signal",
          "{'answer': 1}",
          "reconcile",
          "{'outcome': 'applied'}",
          "raise",
          "{'budget': {'toolCalls': 99}}",
          "messages",
          "{'messageId': 'm2', 'message': 'Hello'}",
          "attest",
          "{'kind': 'test'}",
          "guard",
          "{'event': 'done'}",
          "usage",
          "{'limit': 'all', 'policy': {'limits': [{'name': 'all', 'tool': 'refund', 'max': 1}]}}");

  private static Shop shop;
  private static Run run;

  @BeforeAll
  static void open() {
    shop = new Shop();
    run =
        shop.writ
            .approve(shop.refund("r1", "A-17", 200).approvals().get(0).id(), "ana", "")
            .await();
    shop.writ.session(Shop.DESK, RunId.of("chat")).send("m1", "Hello").await();
  }

  @AfterAll
  static void close() {
    shop.close();
  }

  static Stream<Route> routes() {
    return Routes.all(
        shop.writ,
        new Flows(shop.writ, List.of(), null),
        List.of(),
        new Watch(1, new CountDownLatch(1)))
        .stream();
  }

  private static Client.Reply call(Client client, Route route) {
    String path =
        route
            .path()
            .replace("{run}", "r1")
            .replace("{wait}", run.answers().get(0).waitId())
            .replace("{session}", "chat")
            .replaceFirst("/turn$", "/turn?messageId=m1")
            .replace("{flow}", "refunds")
            .replace("{digest}", run.artifacts().get(0).digest());
    return route.method().equals("GET")
        ? client.get(path)
        : client.post(path, BODIES.getOrDefault(path.replaceAll(".*/", ""), "{}"));
  }

  @Test
  void only_health_and_readiness_are_open() {
    assertThat(
            routes()
                .filter(route -> route.role() == null)
                .map(route -> call(shop.stranger, route).text("status")))
        .containsExactly("up", "ready");
  }

  @Test
  void every_other_route_refuses_no_token_and_a_wrong_one() {
    assertThat(routes().filter(route -> route.role() != null))
        .isNotEmpty()
        .allSatisfy(
            route -> {
              Client.Reply reply = call(shop.stranger, route);
              reply.refused(401, "unauthenticated");
              assertThat(reply.header("WWW-Authenticate")).startsWith("Bearer");
              call(shop.stranger.with("Authorization", "Bearer operator-toke"), route)
                  .refused(401, "unauthenticated");
            });
  }

  @Test
  void a_viewer_can_use_what_reads_and_nothing_that_changes_a_run() {
    assertThat(routes())
        .allSatisfy(
            route -> {
              if (route.method().equals("GET")
                  || route.path().matches(".*/(replay|compare|audit|usage)")) {
                assertThat(call(shop.viewer, route).status()).as(route.path()).isEqualTo(200);
              } else {
                call(shop.viewer, route).refused(403, "forbidden");
              }
            });
    assertThat(shop.settled("r1").events()).hasSameSizeAs(run.events());
  }

  @Test
  void an_approver_can_only_answer_waits_besides() {
    assertThat(
            routes()
                .filter(
                    route ->
                        route.method().equals("POST") && call(shop.approver, route).status() != 403)
                .map(route -> route.path().replaceAll(".*/", "")))
        .containsExactlyInAnyOrder(
            "replay", "compare", "audit", "usage", "approve", "deny", "signal", "reconcile");
  }

  @Test
  void another_tenants_run_does_not_exist_on_any_route() {
    assertThat(routes().filter(route -> route.path().contains("{run}")))
        .isNotEmpty()
        .allSatisfy(
            route -> {
              Client.Reply reply = call(shop.rival, route);
              assertThat(reply.refused(404, "not_found"))
                  .as(route.path())
                  .contains("r1")
                  .doesNotContain("refunds");
              assertThat(reply.json().get("run").asText()).isEqualTo("r1");
            });
    assertThat(shop.settled("r1").events()).hasSameSizeAs(run.events());
  }

  @Test
  void another_tenants_session_does_not_exist_on_any_route() {
    assertThat(routes().filter(route -> route.path().contains("{session}")))
        .isNotEmpty()
        .allSatisfy(
            route -> {
              Client.Reply reply = call(shop.rival, route);
              reply.refused(404, "not_found");
              assertThat(reply.json().get("run").asText()).isEqualTo("chat");
            });
    assertThat(shop.settled("chat").turns()).hasSize(1);
  }

  @Test
  void another_tenants_run_cannot_be_listed_or_named_in_a_body() {
    try (Shop own = new Shop()) {
      String wait = own.refund("theirs", "A-17", 500).approvals().get(0).id();
      assertThat(own.rival.get("/runs").list("runs")).isEmpty();
      assertThat(own.rival.get("/inbox").list("runs")).isEmpty();

      own.rival.post("/runs", "{'flow': 'pickup', 'id': 'mine'}").ok();
      own.rival.post("/runs/mine/compare", "{'other': 'theirs'}").refused(404, "not_found");
      own.rival
          .post("/runs/mine/approve", "{'wait': '" + wait + "'}")
          .refused(400, "invalid_input");
      own.rival.post("/runs", "{'flow': 'pickup', 'continue': 'theirs'}").refused(404, "not_found");
      assertThat(own.rival.post("/observations", "{'id': 'theirs'}").text("mode"))
          .isEqualTo("observe");
      own.rival.post("/transcripts", "{'transcripts': [[{'role': 'user', 'content': 'Hi'}]]}").ok();
      assertThat(own.viewer.get("/runs").each("runs", "status")).containsExactly("waiting");
    }
  }

  @Test
  void every_route_refuses_a_page_of_another_origin() {
    assertThat(routes())
        .allSatisfy(
            route -> {
              call(shop.operator.with("Origin", "https://elsewhere.example"), route)
                  .refused(403, "forbidden");
              call(shop.operator.with("Sec-Fetch-Site", "same-site"), route)
                  .refused(403, "forbidden");
            });
    shop.viewer.with("Origin", "null").get("/me").refused(403, "forbidden");
    shop.viewer.with("Origin", shop.server.uri().toString()).get("/me").ok();
    shop.viewer
        .with("Origin", "https://proxy.example")
        .with("Sec-Fetch-Site", "same-origin")
        .get("/me")
        .ok();
  }

  @Test
  void the_openapi_document_has_exactly_the_routes_with_their_roles_parameters_and_members() {
    assertThat(OpenApi.OPERATIONS)
        .extracting(
            operation ->
                tuple(
                    operation.method(),
                    operation.path(),
                    operation.json().find("x-role").map(JsonValue::asText).orElse("null"),
                    Set.copyOf(operation.parameters("query")),
                    operation.path().endsWith("/guard")
                        ? null
                        : operation
                            .body()
                            .map(body -> body.get("properties").asObject().members().keySet())
                            .orElse(Set.of())))
        .containsExactlyInAnyOrderElementsOf(
            routes()
                .map(
                    route ->
                        tuple(
                            route.method(),
                            "/api/v1" + route.path(),
                            String.valueOf(route.role()),
                            route.query(),
                            route.body()))
                .toList());
    assertThat(OpenApi.OPERATIONS)
        .allSatisfy(
            operation ->
                assertThat(operation.parameters("path"))
                    .isEqualTo(
                        Pattern.compile("\\{(\\w+)}")
                            .matcher(operation.path())
                            .results()
                            .map(found -> found.group(1))
                            .toList()));
  }
}
