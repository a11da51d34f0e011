package dev.writ.core.engine;

import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.model.Agent;
import dev.writ.model.Message;
import dev.writ.model.Model;
import dev.writ.model.ModelClient;
import dev.writ.model.ModelProvider;
import dev.writ.model.ModelReply;
import dev.writ.model.ModelRequest;
import dev.writ.model.RequestedCall;
import dev.writ.model.Usage;
import dev.writ.policy.Secret;
import dev.writ.tool.Component;
import dev.writ.tool.ToolCall;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;

/** A model that gives the reply for the turn that it is asked for, and keeps every request. */
final class Script implements ModelClient, ModelProvider, Component {
  final List<ModelRequest> requests = new CopyOnWriteArrayList<>();
  private final List<Turn> turns;
  List<Secret> secrets = List.of();

  interface Turn {
    ModelReply reply(ModelRequest request, ToolCall call) throws Exception;
  }

  /** The last turn is repeated for as long as the model is asked. */
  Script(Turn... turns) {
    this.turns = List.of(turns);
  }

  static Turn says(String text) {
    return (request, call) ->
        ModelReply.of(Message.assistant(text, List.of())).usage(Usage.of(100, 10));
  }

  static Turn calls(RequestedCall... calls) {
    return (request, call) ->
        ModelReply.of(Message.assistant("", List.of(calls))).usage(Usage.of(100, 10));
  }

  static Turn then(Turn turn, UnaryOperator<ModelReply> change) {
    return (request, call) -> change.apply(turn.reply(request, call));
  }

  static RequestedCall pay(String id, String to, Object amount) {
    return new RequestedCall(id, "pay", "{\"to\":\"%s\",\"amount\":%s}".formatted(to, amount));
  }

  Agent agent(Component... tools) {
    return Agent.named("clerk").model(Model.of("main", this)).tools(tools);
  }

  List<Message> lastResults() {
    return requests.get(requests.size() - 1).messages().stream()
        .filter(message -> message.role() == Message.Role.TOOL)
        .toList();
  }

  @Override
  public ModelReply complete(ModelRequest request, ToolCall call) throws Exception {
    requests.add(request);
    long turn =
        request.omittedReplies()
            + request.messages().stream()
                .filter(message -> message.role() == Message.Role.ASSISTANT)
                .count();
    return turns.get((int) Math.min(turn, turns.size() - 1)).reply(request, call);
  }

  @Override
  public String model() {
    return "script-1";
  }

  @Override
  public List<Secret> secrets() {
    return secrets;
  }

  @Override
  public String name() {
    return "script";
  }

  @Override
  public JsonObject settingsSchema() {
    return Json.parse("{\"properties\":{\"stream\":{\"type\":\"boolean\"}}}").asObject();
  }

  @Override
  public ModelClient configure(JsonObject settings) {
    return this;
  }

  @Override
  public void addTo(Component.Registry registry) {
    registry.provide(ModelProvider.class, this);
  }
}
