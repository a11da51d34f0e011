package dev.writ.server;

import dev.writ.Session;
import dev.writ.flow.Plan;
import dev.writ.json.JsonValue;
import dev.writ.run.SessionTurn;
import dev.writ.server.internal.RunJson;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;

/** The routes of a session. Where they reply with a run, it is the session's newest. */
final class Sessions {
  /** The members that only say something about a flow that the body names. */
  private static final List<String> OF_A_FLOW =
      List.of(
          "manifest",
          "inputs",
          "context",
          "mode",
          "allowDeprecated",
          "shadowGuard",
          "expiresAfter");

  private final Flows flows;
  private final Watch watch;

  Sessions(Flows flows, Watch watch) {
    this.flows = flows;
    this.watch = watch;
  }

  void send(Exchange exchange) throws IOException, InterruptedException {
    Fields body = exchange.body();
    String messageId = body.require("messageId", JsonValue::asText);
    JsonValue message = body.require("message", value -> value);
    exchange.query().number("wait", 1, 60); // A bad one is refused before the message is stored.
    Session session =
        body.text("flow").isPresent() ? onNamedFlow(exchange) : onItsOwnFlow(exchange);
    session.send(messageId, message, exchange.actor());
    watch.run(exchange);
  }

  private Session onNamedFlow(Exchange exchange) {
    Session session =
        exchange.runs().session(flows.request(exchange.body(), exchange.session().id()));
    return exchange
        .body()
        .read("expiresAfter", JsonValue::asDuration)
        .map(session::expiresAfter)
        .orElse(session);
  }

  /** A message runs the flow on any prompt, so the flow must be one that could be started. */
  private Session onItsOwnFlow(Exchange exchange) {
    for (String member : OF_A_FLOW) {
      if (exchange.body().json().find(member).isPresent()) {
        throw exchange
            .body()
            .invalid(member, "goes only with 'flow'. Name the session's flow too.");
      }
    }
    Session session = exchange.session();
    flows.checkOffers(
        session.run(), Plan::digest, "Name the flow in the message, so that it meets today's.");
    return session;
  }

  static void turns(Exchange exchange) throws IOException {
    List<SessionTurn> turns = exchange.session().turns();
    boolean latest = exchange.query().choice("latest", List.of(true, false)).orElse(false);
    Parts.page(
        exchange,
        turns,
        latest ? Math.max(0, turns.size() - Parts.limit(exchange)) : 0,
        RunJson::turn);
  }

  /** A message's id can hold a slash, so it is not in the path. */
  static void turn(Exchange exchange) throws IOException {
    String messageId = exchange.query().require("messageId", JsonValue::asText);
    exchange.reply(RunJson.turn(exchange.session().turn(messageId)));
  }

  static void close(Exchange exchange) throws IOException {
    exchange.reply(
        RunJson.of(exchange.session().close(exchange.actor(), Actions.reason(exchange)), false));
  }

  /** It is whole before the reply begins, so that a failure can still be told as a problem. */
  static void envelope(Exchange exchange) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    exchange.session().export(bytes);
    exchange.download(
        exchange.session().id() + ".writ", new ByteArrayInputStream(bytes.toByteArray()));
  }
}
