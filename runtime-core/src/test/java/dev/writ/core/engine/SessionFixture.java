package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Session;
import dev.writ.flow.Flow;
import dev.writ.model.Agent;
import dev.writ.model.Message;
import dev.writ.model.Model;
import dev.writ.model.ModelRequest;
import dev.writ.model.RequestedCall;
import dev.writ.model.ScriptedModel;
import dev.writ.policy.Policy;
import dev.writ.replay.Envelope;
import dev.writ.replay.Replay;
import dev.writ.replay.Verdict;
import dev.writ.run.RunId;
import dev.writ.run.Tenant;
import dev.writ.tool.Component;
import dev.writ.tool.Tool;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/** A model that does as its user says: "pay NAME", "look NAME", "fail", or anything else. */
abstract class SessionFixture extends EngineFixture {
  static final RunId CHAT = RunId.of("chat");

  final List<ModelRequest> requests = new CopyOnWriteArrayList<>();
  final Model model = ScriptedModel.of("main", this::reply);
  final Tool<Ledger.Payment> pay =
      ledger.tool().askWhen(payment -> payment.to().equals("stranger"));
  final Tool<Payee> look =
      Tool.read(
          "look",
          Payee.class,
          payee -> Map.of("known", true, "iban", "DE-" + payee.to().length() * 1111));

  /** Runs while the model thinks. */
  volatile Runnable thinking = () -> {};

  record Payee(String to) {}

  Message reply(ModelRequest request) {
    requests.add(request);
    thinking.run();
    Message last = request.messages().get(request.messages().size() - 1);
    String[] words = last.text().split(" ");
    String id = "call" + request.messages().size();
    if (request.isCompaction()) {
      return Message.assistant("They talked of mallory.", List.of());
    } else if (last.role() == Message.Role.TOOL) {
      return Message.assistant((last.isError() ? "refused " : "done ") + last.text(), List.of());
    }
    return switch (words[0]) {
      case "pay" ->
          Message.assistant(
              "",
              List.of(Script.pay(id, words[1].replace("_", ""), words.length > 2 ? words[2] : 5)));
      case "look" ->
          Message.assistant(
              "", List.of(new RequestedCall(id, "look", "{\"to\":\"" + words[1] + "\"}")));
      case "fail" -> throw new IllegalStateException("The provider refuses this.");
      default ->
          Message.assistant(request.instructions() + "re: " + last.text(), List.of())
              .raw("signed", "thought");
    };
  }

  Agent agent(Component... tools) {
    return Agent.named("clerk").model(model).tools(tools);
  }

  static Flow under(Agent agent, String policy) {
    return agent.flow().policy(Policy.parse(policy)).build();
  }

  static String say(Session chat, String id, String message) {
    chat.send(id, message);
    return chat.await().result(String.class);
  }

  List<String> lastTold() {
    return requests.get(requests.size() - 1).messages().stream().map(Message::text).toList();
  }

  long storedBytes(Session chat) {
    return chat.runs().stream()
        .flatMap(run -> store.journal().read(Tenant.DEFAULT, run.id()).stream())
        .mapToLong(entry -> entry.body().length())
        .sum();
  }

  Envelope envelope(Session chat) {
    Path file = folder.resolve("session.writ");
    chat.export(file);
    return Envelope.read(file);
  }

  void assertReplays(Session chat, Component... components) {
    Replay replay = envelope(chat).replay(components);
    assertThat(replay.differences()).isEmpty();
    assertThat(replay.verdict()).isEqualTo(Verdict.ACCEPTABLE);
  }
}
