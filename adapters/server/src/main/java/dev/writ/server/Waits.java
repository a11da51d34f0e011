package dev.writ.server;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.run.Answer;
import dev.writ.run.Effect;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.Wait;
import dev.writ.server.internal.ControlJson;
import dev.writ.server.internal.RunJson;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * The routes that show a run's waits with what a person needs to answer them, and their answers.
 */
final class Waits {
  private Waits() {}

  static void open(Exchange exchange) throws IOException {
    Run run = exchange.run();
    Parts.page(exchange, run.waits(), wait -> describe(exchange, run, wait));
  }

  static void answers(Exchange exchange) throws IOException {
    Parts.page(exchange, exchange.run().answers(), RunJson::answer);
  }

  /** One wait, open or closed. Only the answers to a wait for a person outlast it. */
  static void one(Exchange exchange) throws IOException {
    Run run = exchange.run();
    String id = exchange.variable("wait");
    Optional<Wait> open = run.waits().stream().filter(wait -> wait.id().equals(id)).findAny();
    List<Answer> answers =
        run.answers().stream().filter(answer -> answer.waitId().equals(id)).toList();
    if (open.isEmpty() && answers.isEmpty()) {
      throw new WritException(
          ErrorCode.NOT_FOUND, "Run " + run.id() + " has no such wait, or it has ended by itself.");
    }
    exchange.reply(
        Json.object()
            .with("wait", open.map(wait -> describe(exchange, run, wait)).orElse(null))
            .with("answers", answers.stream().map(RunJson::answer).toList()));
  }

  static JsonObject describe(Exchange exchange, Run run, Wait wait) {
    Optional<Effect> sent = wait.effect().filter(call -> wait.kind().equals(Wait.Kind.IN_DOUBT));
    JsonObject json =
        RunJson.waiting(wait)
            .with("run", run.id().value())
            .with("flow", run.flow())
            .with("mode", run.mode().toString())
            .with("session", run.session().map(RunId::value).orElse(null))
            .with("parent", run.parent().map(RunId::value).orElse(null))
            .with("context", run.context().members().isEmpty() ? null : run.context())
            .with("since", wait.since().toString())
            .with("description", wait.description().isEmpty() ? null : wait.description())
            .with("schema", wait.answerSchema().orElse(null))
            .with("idempotencyKey", sent.map(Effect::idempotencyKey).orElse(null))
            .with("dispatches", sent.map(Effect::dispatches).orElse(null))
            .with("spent", wait.counter().map(run.spent()::get).orElse(null))
            .with("limit", wait.counter().map(run.budget().limits()::get).orElse(null));
    if (wait.kind().needsPerson()) {
      json = json.with("conversation", Conversations.before(run, wait).orElse(null));
    }
    if (wait.kind().equals(Wait.Kind.APPROVAL) || wait.kind().equals(Wait.Kind.LIMIT)) {
      json =
          json.with(
              "limits", exchange.runs().usage(wait).stream().map(ControlJson::usage).toList());
    }
    return json.with("inputSchema", wait.inputSchema().orElse(null))
        .with("because", wait.because().isEmpty() ? null : wait.because())
        .with("rule", wait.effect().flatMap(Effect::rule).orElse(null))
        .with("amended", wait.effect().filter(Effect::amended).map(call -> true).orElse(null))
        .with("traces", wait.effect().flatMap(RunJson::traces).orElse(null));
  }
}
