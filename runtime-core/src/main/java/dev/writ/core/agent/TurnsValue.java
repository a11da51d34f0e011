package dev.writ.core.agent;

import dev.writ.core.plan.Signature;
import dev.writ.core.tool.Catalog;
import dev.writ.core.tool.EngineContext;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.flow.Budget;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import dev.writ.model.Message;
import dev.writ.model.Model;
import dev.writ.model.ModelReply;
import dev.writ.model.ModelRequest;
import dev.writ.model.RequestedCall;
import dev.writ.model.Turns;
import dev.writ.model.Usage;
import dev.writ.run.Attachment;
import dev.writ.run.Effect;
import dev.writ.tool.Component;
import dev.writ.tool.Invocation;
import dev.writ.tool.StepContext;
import dev.writ.tool.ToolDescription;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/** Reads a model's replies and makes its calls, for agents and for the host's own loops. */
record TurnsValue(StepContext context, Toolbox toolbox, int maxResultBytes) implements Turns {
  static Turns of(StepContext context, List<Component> tools) {
    if (context instanceof EngineContext engine) {
      tools.forEach(engine::requireRegistered);
    }
    List<String> names =
        Catalog.namesOf(tools).stream()
            .filter(name -> !name.startsWith(Signature.MODEL))
            .filter(name -> !(context instanceof EngineContext engine && engine.isNewTool(name)))
            .distinct()
            .toList();
    return new TurnsValue(
        context, new Toolbox(names, context::describe), AgentValue.Bound.RESULT_BYTES.preset);
  }

  @Override
  public List<ToolDescription> tools() {
    return toolbox.descriptions();
  }

  @Override
  public ModelReply ask(Model model, ModelRequest request) {
    ModelValue own = (ModelValue) model;
    if (context instanceof EngineContext engine) {
      engine.requireRegistered(model);
    }
    JsonObject recorded = context.call(own.toolName(), request.toJson()).asObject();
    ModelReply reply = ModelReply.of(whole(own, recorded));
    if (!(recorded.members().get("usage") instanceof JsonObject used)) {
      return reply;
    }
    return reply.usage(
        Usage.of(used.get(Budget.INPUT_TOKENS).asLong(), used.get(Budget.OUTPUT_TOKENS).asLong()));
  }

  static Message whole(ModelValue model, JsonObject reply) {
    String detail = reply.find("detail").map(reason -> ": " + reason.asText()).orElse("");
    return switch (reply.get("stop").asText()) {
      case ModelTool.COMPLETE -> Message.fromJson(reply.get("message"));
      case "truncated" ->
          throw new WritException(
              ErrorCode.MODEL_TRUNCATED,
              "The reply of model %s was truncated%s. None of its calls was made. Raise maxOutputTokens."
                  .formatted(model.name(), detail));
      case "refused" ->
          throw new WritException(
              ErrorCode.MODEL_REFUSED, "Model " + model.name() + " refused" + detail);
      default ->
          throw new WritException(
              ErrorCode.PROVIDER_FAILED,
              "Model " + model.name() + " did not finish its reply" + detail);
    };
  }

  @Override
  public List<Message> answer(List<RequestedCall> calls) {
    List<Invocation> invocations = new ArrayList<>();
    Map<RequestedCall, Failure> unusable = new HashMap<>();
    for (RequestedCall call : calls) {
      try {
        invocations.add(toolbox.invocation(call));
      } catch (WritException e) {
        unusable.put(call, e.failure());
      }
    }
    Iterator<Effect> effects = context.callAll(invocations).iterator();
    List<Message> results = new ArrayList<>();
    for (RequestedCall call : calls) {
      results.add(
          unusable.containsKey(call)
              ? Message.result(call, unusable.get(call).toString(), true)
              : result(call, effects.next()));
    }
    return results;
  }

  private Message result(RequestedCall call, Effect effect) {
    String reminder =
        effect.reminders().isEmpty()
            ? ""
            : "\n\nRemember your contract. " + String.join(" ", effect.reminders());
    String amendment =
        effect.amended()
            ? "A person changed the arguments of this call to "
                + effect.input()
                + ". Yours were not used. What follows is the outcome of theirs.\n\n"
            : "";
    if (effect.failure().isPresent()) {
      return Message.result(
          call, amendment + effect.failureForModel().orElseThrow() + reminder, true);
    }
    JsonValue output = effect.output().orElseThrow();
    String shown =
        output.byteSize() <= maxResultBytes
            ? text(output)
            : "The call succeeded, so do not repeat it. Its result has %s bytes, and you can be shown only %s."
                .formatted(output.byteSize(), maxResultBytes);
    // A result that is too large is not an error, or the model would try again.
    return Message.result(call, amendment + shown + reminder, false)
        .attachments(files(effect, output));
  }

  /** Only those that the call itself stored, since a result can come from anywhere. */
  private List<Attachment> files(Effect effect, JsonValue output) {
    List<Attachment> named =
        output.byteSize() <= maxResultBytes ? Attachment.in(output) : List.of();
    return named.isEmpty() || !(context instanceof EngineContext engine)
        ? List.of()
        : named.stream().filter(file -> engine.hasStored(effect, file.artifact())).toList();
  }

  static String text(JsonValue value) {
    return value instanceof JsonString string ? string.value() : value.toString();
  }
}
