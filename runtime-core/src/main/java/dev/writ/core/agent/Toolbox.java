package dev.writ.core.agent;

import static dev.writ.core.document.Errors.misuse;

import dev.writ.core.document.Names;
import dev.writ.core.plan.Signature;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.model.RequestedCall;
import dev.writ.tool.Invocation;
import dev.writ.tool.ToolDescription;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** An agent's tools as its model knows them, under names that every provider accepts. */
final class Toolbox {
  private static final int MAX_NAME = 64;

  private final Map<String, ToolDescription> byAlias = new LinkedHashMap<>();

  Toolbox(List<String> tools, Function<String, ToolDescription> describe) {
    for (String tool : tools) {
      String alias = tool.replaceAll("[^A-Za-z0-9_-]", "_");
      ToolDescription other = byAlias.put(alias, describe.apply(tool));
      if (other != null || alias.length() > MAX_NAME) {
        throw misuse(
            "A model would know tool %s as %s, which is %s. Rename it.",
            tool, alias, other == null ? "over 64 characters" : "also " + other.name());
      }
    }
  }

  List<ToolDescription> descriptions() {
    List<ToolDescription> descriptions = new ArrayList<>();
    byAlias.forEach(
        (alias, tool) ->
            descriptions.add(
                ToolDescription.of(alias, tool.description(), new Boxed(tool.input()).forModel())));
    return descriptions;
  }

  /**
   * The call that a model means. Broken JSON is never repaired.
   *
   * @throws WritException with a message for the model
   */
  Invocation invocation(RequestedCall call) {
    ToolDescription tool = byAlias.get(call.name());
    if (tool == null) {
      throw new WritException(
          ErrorCode.NOT_FOUND,
          "There is no tool named %s. The tools are %s."
              .formatted(Names.brief(call.name()), byAlias.keySet()));
    }
    JsonValue arguments = call.arguments().isBlank() ? JsonNull.NULL : Json.parse(call.arguments());
    JsonValue input =
        new Boxed(tool.input()).unbox(arguments == JsonNull.NULL ? JsonObject.EMPTY : arguments);
    // A model does not get to make up another agent's earlier conversation.
    boolean toAgent = tool.name().startsWith(Signature.AGENT) && input instanceof JsonObject;
    return Invocation.of(tool.name(), toAgent ? input.asObject().with("messages", null) : input);
  }
}
