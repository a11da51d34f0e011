package dev.writ.server;

import dev.writ.Observation;
import dev.writ.ObserveRequest;
import dev.writ.flow.Budget;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import dev.writ.policy.Contract;
import dev.writ.policy.Policy;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.server.internal.GuardLines;
import dev.writ.server.internal.RunJson;
import dev.writ.server.internal.Tally;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The routes that judge calls which Writ does not make: the guard, transcripts and audits. */
final class Observing {
  private Observing() {}

  static void begin(Exchange exchange) throws IOException {
    RunId id = exchange.newId();
    Observation task = exchange.runs().observe(terms(exchange.body(), "guard"), id);
    exchange.reply(RunJson.of(task.run(), false).with("contract", task.contract().orElse(null)));
  }

  static void guard(Exchange exchange) throws IOException {
    exchange.reply(
        new GuardLines(exchange.runs(), exchange.id(), begun(exchange), exchange.actor())
            .answer(exchange.body().json()));
  }

  static void finish(Exchange exchange) throws IOException {
    Observation task = begun(exchange);
    exchange.body().budget("spent").map(Budget::limits).ifPresent(task::spent);
    exchange.reply(
        RunJson.of(
            task.finish(exchange.body().json().find("output").orElse(JsonNull.NULL)), false));
  }

  /**
   * The run must exist. Otherwise a mistyped id would begin one with no contract, which allows
   * everything.
   */
  private static Observation begun(Exchange exchange) {
    Run run = exchange.run();
    return exchange
        .runs()
        .observe(ObserveRequest.named(run.flow()).context(run.context()), run.id());
  }

  static void transcripts(Exchange exchange) throws IOException {
    ObserveRequest terms = terms(exchange.body(), "transcript");
    String text = exchange.body().require("transcripts", Observing::text);
    Tally tally = new Tally();
    List<String> ids = new ArrayList<>();
    exchange
        .runs()
        .observeText(
            terms,
            text,
            run -> {
              tally.add(run.id(), run.audit());
              ids.add(run.id().value());
            });
    exchange.reply(tally.toJson().with("ids", ids));
  }

  static void audit(Exchange exchange) throws IOException {
    Run run = exchange.run();
    Tally tally = new Tally();
    tally.add(run.id(), policy(exchange.body()).map(run::audit).orElseGet(run::audit));
    exchange.reply(tally.toJson());
  }

  private static ObserveRequest terms(Fields body, String usualName) {
    ObserveRequest terms = ObserveRequest.named(body.text("name").orElse(usualName));
    terms = policy(body).map(terms::policy).orElse(terms);
    terms =
        body.read("contract", contract -> Contract.parse(text(contract)))
            .map(terms::contract)
            .orElse(terms);
    terms = body.read("context", JsonValue::asObject).map(terms::context).orElse(terms);
    terms = body.budget("budget").map(terms::budget).orElse(terms);
    terms = body.read("verification", JsonValue::asObject).map(terms::verification).orElse(terms);
    terms =
        body.text("workspace")
            .map(folder -> absolute(body, folder))
            .map(terms::workspace)
            .orElse(terms);
    return body.flag("shadowGuard") ? terms.shadowGuard() : terms;
  }

  /** The folder is the harness's, and is only compared as text. */
  private static Path absolute(Fields body, String folder) {
    try {
      if (Path.of(folder).isAbsolute()) {
        return Path.of(folder);
      }
    } catch (InvalidPathException e) {
      throw body.invalid("workspace", "is no path.");
    }
    throw body.invalid("workspace", "must be an absolute path.");
  }

  static Optional<Policy> policy(Fields body) {
    return body.read("policy", policy -> Policy.parse(text(policy)));
  }

  /** A document may come as JSON, or as the text of its file. */
  private static String text(JsonValue document) {
    return document instanceof JsonString text ? text.value() : document.toString();
  }
}
