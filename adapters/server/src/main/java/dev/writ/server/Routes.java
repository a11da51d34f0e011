package dev.writ.server;

import static dev.writ.server.Role.APPROVER;
import static dev.writ.server.Role.OPERATOR;
import static dev.writ.server.Role.VIEWER;
import static dev.writ.server.Route.get;
import static dev.writ.server.Route.open;
import static dev.writ.server.Route.post;

import dev.writ.Writ;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.tool.Component;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Stream;

/** The whole API. A test holds {@code openapi.json} against this table. */
final class Routes {
  private Routes() {}

  static List<Route> all(Writ writ, Flows flows, List<Component> components, Watch watch) {
    return Stream.of(
            reading(writ, flows, new Recordings(flows, components), watch),
            changing(new Actions(flows)),
            conversing(new Sessions(flows, watch), watch),
            controlling(new Controls(writ, flows)),
            observing())
        .flatMap(List::stream)
        .toList();
  }

  private static List<Route> reading(Writ writ, Flows flows, Recordings recordings, Watch watch) {
    JsonValue openApi =
        Json.parse(
            new String(Console.resource("openapi.json").orElseThrow(), StandardCharsets.UTF_8));
    return List.of(
        open("/health", exchange -> exchange.reply(Json.object().with("status", "up"))),
        open("/ready", new Readiness(writ)::serve),
        get("/openapi.json", exchange -> exchange.reply(openApi)),
        get("/me", SignIn::me),
        get("/flows", flows::list),
        get("/flows/{flow}", flows::plan),
        get("/inbox", Inbox::serve, "kind", "role", "flow", "status", "after", "limit"),
        get("/statistics", Statistics::serve, "days", "zone", "flow"),
        get(
            "/runs",
            Listings::runs,
            "status",
            "flow",
            "since",
            "before",
            "context",
            "fingerprints",
            "id",
            "parent",
            "only",
            "blockedBy",
            "count",
            "after",
            "limit"),
        get("/runs/{run}", watch::run, "detail", "wait"),
        get("/runs/{run}/overview", Parts::overview),
        get("/runs/{run}/graph", StepGraph::serve, "offset", "limit"),
        get("/runs/{run}/waits", Waits::open, "offset", "limit"),
        get("/runs/{run}/waits/{wait}", Waits::one),
        get("/runs/{run}/answers", Waits::answers, "offset", "limit"),
        get("/runs/{run}/steps", Parts::steps, "offset", "limit", "step", "status"),
        get("/runs/{run}/effects", Parts::effects, "offset", "limit", "step"),
        get("/runs/{run}/events", Parts::events, "offset", "limit", "step"),
        get("/runs/{run}/stream", watch::stream, "after", "text"),
        get("/runs/{run}/conversations", Conversations::serve, "offset", "limit"),
        get("/runs/{run}/verifications", Parts::verifications, "offset", "limit"),
        get("/runs/{run}/claims", Claims::serve, "offset", "limit"),
        get("/runs/{run}/artifacts", Parts::artifacts, "offset", "limit"),
        get("/runs/{run}/artifacts/{digest}", Recordings::artifact),
        get("/runs/{run}/envelope", Recordings::envelope),
        post("/runs/{run}/replay", VIEWER, recordings::replay, "flow"),
        post("/runs/{run}/compare", VIEWER, Recordings::compare, "other"),
        post("/runs/{run}/audit", VIEWER, Observing::audit, "policy"));
  }

  private static List<Route> changing(Actions act) {
    return List.of(
        post(
            "/runs",
            OPERATOR,
            act::start,
            "flow",
            "id",
            "inputs",
            "context",
            "mode",
            "continue",
            "manifest",
            "allowDeprecated",
            "shadowGuard",
            "reason"),
        post("/runs/{run}/approve", APPROVER, Actions::approve, "wait", "input", "reason"),
        post("/runs/{run}/deny", APPROVER, Actions::deny, "wait", "reason", "message"),
        post(
            "/runs/{run}/signal",
            APPROVER,
            Actions::signal,
            "wait",
            "name",
            "messageId",
            "answer",
            "reason"),
        post(
            "/runs/{run}/reconcile",
            APPROVER,
            Actions::reconcile,
            "wait",
            "outcome",
            "result",
            "reason"),
        post("/runs/{run}/resume", OPERATOR, Actions::resume, "reason"),
        post("/runs/{run}/release", OPERATOR, Actions::release, "reason"),
        post("/runs/{run}/cancel", OPERATOR, Actions::cancel, "reason"),
        post("/runs/{run}/raise", OPERATOR, Actions::raise, "budget", "reason"),
        post("/runs/{run}/attest", OPERATOR, Actions::attest, "kind", "details"),
        post("/runs/{run}/retry", OPERATOR, Actions::retry, "id", "from", "preview", "reason"),
        post(
            "/runs/{run}/repair",
            OPERATOR,
            act::repair,
            "id",
            "flow",
            "manifest",
            "from",
            "inputs",
            "preview",
            "reason"),
        post("/runs/{run}/fork", OPERATOR, act::fork, "id", "from", "inputs", "preview", "reason"),
        post("/runs/{run}/compensate", OPERATOR, Actions::compensate, "id", "preview", "reason"));
  }

  private static List<Route> conversing(Sessions sessions, Watch watch) {
    return List.of(
        get("/sessions/{session}", watch::run, "detail", "wait"),
        get("/sessions/{session}/turns", Sessions::turns, "offset", "limit", "latest"),
        get("/sessions/{session}/turn", Sessions::turn, "messageId"),
        get("/sessions/{session}/envelope", Sessions::envelope),
        post(
                "/sessions/{session}/messages",
                OPERATOR,
                sessions::send,
                "messageId",
                "message",
                "flow",
                "manifest",
                "inputs",
                "context",
                "mode",
                "allowDeprecated",
                "shadowGuard",
                "expiresAfter")
            .withQuery("wait"),
        post("/sessions/{session}/close", OPERATOR, Sessions::close, "reason"));
  }

  private static List<Route> controlling(Controls controls) {
    return List.of(
        get("/pauses", Controls::pauses),
        post("/pause", OPERATOR, Controls::pause, "rule", "reason"),
        post("/unpause", OPERATOR, Controls::unpause, "rule", "reason"),
        post("/resume", OPERATOR, Listings::resume, "flow", "blockedBy", "after", "reason"),
        get("/limits", controls::limits),
        get("/schedules", controls::schedules),
        get("/subscriptions", controls::subscriptions),
        post("/usage", VIEWER, controls::usage, "limit", "key", "flow", "manifest", "policy"));
  }

  private static List<Route> observing() {
    return List.of(
        post("/runs/{run}/guard", OPERATOR, Observing::guard).withAnyBody(),
        post("/runs/{run}/finish", OPERATOR, Observing::finish, "output", "spent"),
        post(
            "/observations",
            OPERATOR,
            Observing::begin,
            "id",
            "name",
            "context",
            "policy",
            "contract",
            "budget",
            "verification",
            "workspace",
            "shadowGuard"),
        post(
            "/transcripts",
            OPERATOR,
            Observing::transcripts,
            "transcripts",
            "name",
            "context",
            "policy",
            "contract",
            "budget",
            "verification",
            "workspace",
            "shadowGuard"));
  }
}
