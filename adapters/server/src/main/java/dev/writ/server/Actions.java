package dev.writ.server;

import dev.writ.Derivation;
import dev.writ.RunRequest;
import dev.writ.Runs;
import dev.writ.flow.Budget;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.Reconciliation;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.server.internal.PlanJson;
import dev.writ.server.internal.RunJson;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * The routes that change a run. Each replies once the change is durable, with the run as it then
 * stands.
 */
final class Actions {
  private final Flows flows;

  Actions(Flows flows) {
    this.flows = flows;
  }

  void start(Exchange exchange) throws IOException {
    Fields body = exchange.body();
    RunRequest request = flows.request(body, exchange.newId());
    Optional<Run> earlier = body.text("continue").map(RunId::of).map(exchange.runs()::run);
    reply(
        exchange,
        exchange
            .runs()
            .start(
                earlier.map(request::continuing).orElse(request),
                exchange.actor(),
                reason(exchange)));
  }

  static void release(Exchange exchange) throws IOException {
    decide(
        exchange,
        addressee(exchange),
        () -> exchange.runs().release(exchange.id(), exchange.actor(), reason(exchange)));
  }

  static void resume(Exchange exchange) throws IOException {
    reply(exchange, exchange.runs().resume(exchange.id(), exchange.actor(), reason(exchange)));
  }

  static void cancel(Exchange exchange) throws IOException {
    decide(
        exchange,
        addressee(exchange),
        () -> exchange.runs().cancel(exchange.id(), exchange.actor(), reason(exchange)));
  }

  static void approve(Exchange exchange) throws IOException {
    Runs runs = exchange.runs();
    String wait = waitId(exchange);
    Optional<JsonValue> input = exchange.body().json().find("input");
    decide(
        exchange,
        exchange.run(),
        () ->
            input.isPresent()
                ? runs.approveWith(wait, input.get(), exchange.approver(), reason(exchange))
                : runs.approve(wait, exchange.approver(), reason(exchange)));
  }

  static void deny(Exchange exchange) throws IOException {
    decide(
        exchange,
        exchange.run(),
        () ->
            exchange
                .runs()
                .deny(
                    waitId(exchange),
                    exchange.approver(),
                    reason(exchange),
                    exchange.body().text("message").orElse("")));
  }

  /** A signal goes to a wait, or has a name and a message id. */
  static void signal(Exchange exchange) throws IOException {
    Fields body = exchange.body();
    JsonValue answer = body.require("answer", value -> value);
    if (body.text("name").isEmpty() && body.text("messageId").isEmpty()) {
      decide(
          exchange,
          exchange.run(),
          () ->
              exchange.runs().signal(waitId(exchange), answer, exchange.actor(), reason(exchange)));
      return;
    }
    for (String member : List.of("wait", "reason")) {
      if (body.json().find(member).isPresent()) {
        throw body.invalid(member, "does not go with a named signal. Leave it out.");
      }
    }
    String name = body.require("name", JsonValue::asText);
    String messageId = body.require("messageId", JsonValue::asText);
    decide(
        exchange,
        addressee(exchange),
        () -> exchange.runs().signal(exchange.id(), name, messageId, answer, exchange.actor()));
  }

  static void reconcile(Exchange exchange) throws IOException {
    Fields body = exchange.body();
    String outcome =
        body.choice("outcome", List.of("applied", "not_applied", "compensated"))
            .orElseThrow(() -> body.invalid("outcome", "is missing."));
    Optional<JsonValue> result = body.json().find("result");
    if (result.isPresent() && !outcome.equals("applied")) {
      throw body.invalid("result", "belongs only to a write that was applied. Leave it out.");
    }
    Reconciliation finding =
        switch (outcome) {
          case "applied" -> Reconciliation.applied(result.orElse(null));
          case "not_applied" -> Reconciliation.notApplied();
          default -> Reconciliation.compensated();
        };
    decide(
        exchange,
        exchange.run(),
        () ->
            exchange
                .runs()
                .reconcile(waitId(exchange), finding, exchange.actor(), reason(exchange)));
  }

  static void raise(Exchange exchange) throws IOException {
    Budget limits =
        exchange
            .body()
            .budget("budget")
            .filter(budget -> !budget.limits().isEmpty())
            .orElseThrow(
                () -> exchange.body().invalid("budget", "must give a counter its new total."));
    decide(
        exchange,
        addressee(exchange),
        () ->
            exchange.runs().raiseBudget(exchange.id(), limits, exchange.actor(), reason(exchange)));
  }

  static void attest(Exchange exchange) throws IOException {
    String kind = exchange.body().require("kind", JsonValue::asText);
    JsonObject details =
        exchange.body().read("details", JsonValue::asObject).orElse(JsonObject.EMPTY);
    reply(exchange, exchange.runs().attest(exchange.id(), kind, details, exchange.actor()));
  }

  static void retry(Exchange exchange) throws IOException {
    derive(exchange, Derivation.retry(exchange.id()));
  }

  void repair(Exchange exchange) throws IOException {
    String name = exchange.body().text("flow").orElseGet(() -> exchange.run().flow());
    derive(exchange, Derivation.repair(exchange.id(), flows.named(name, exchange.body())));
  }

  /** A fork does everything again on any inputs, which is a start in all but name. */
  void fork(Exchange exchange) throws IOException {
    flows.checkOffers(
        exchange.run(), plan -> plan.toJson().get("manifest"), "Start a new run instead.");
    derive(exchange, Derivation.fork(exchange.id()));
  }

  static void compensate(Exchange exchange) throws IOException {
    derive(exchange, Derivation.compensate(exchange.id()));
  }

  private static void derive(Exchange exchange, Derivation plain) throws IOException {
    Fields body = exchange.body();
    Derivation request = body.text("id").map(RunId::of).map(plain::id).orElse(plain);
    request =
        body.read(
                "from",
                steps -> steps.asList().stream().map(JsonValue::asText).toArray(String[]::new))
            .map(request::from)
            .orElse(request);
    request = body.read("inputs", JsonValue::asObject).map(request::inputs).orElse(request);
    if (body.flag("preview")) {
      exchange.reply(PlanJson.preview(request, exchange.runs().preview(request)));
    } else {
      reply(exchange, exchange.runs().derive(request, exchange.actor(), reason(exchange)));
    }
  }

  /**
   * The wait that the body names, or else the run's id. Only the runtime decides which wait that
   * stands for.
   */
  private static String waitId(Exchange exchange) {
    String run = exchange.id().value();
    String wait = exchange.body().text("wait").orElse(run);
    if (!wait.equals(run) && !wait.startsWith(run + ":")) {
      throw exchange
          .body()
          .invalid("wait", "is no wait of run " + run + ", whose waits start with '" + run + ":'.");
    }
    return wait;
  }

  static String reason(Exchange exchange) {
    return exchange.body().text("reason").orElse("");
  }

  private static void reply(Exchange exchange, Run run) throws IOException {
    exchange.reply(RunJson.of(run, false));
  }

  /** The run that takes what is sent to the path's: in a session, that is its newest. */
  private static Run addressee(Exchange exchange) {
    Run named = exchange.run();
    return RunJson.continuedIn(named).isPresent()
        ? exchange.runs().session(named.session().orElseThrow()).run()
        : named;
  }

  /** An answer that is sent again is harmless, so the reply says whether this one was recorded. */
  private static void decide(Exchange exchange, Run before, Supplier<Run> decision)
      throws IOException {
    Run after = decision.get();
    Optional<JsonValue> caller = Optional.of(Json.from(exchange.actor()));
    boolean changed =
        after.events().stream()
            .skip(after.id().equals(before.id()) ? before.events().size() : 0)
            .anyMatch(event -> event.data().find("actor").equals(caller));
    exchange.reply(RunJson.of(after, false).with("changed", changed));
  }
}
