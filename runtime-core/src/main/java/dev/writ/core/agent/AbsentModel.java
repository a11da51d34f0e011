package dev.writ.core.agent;

import dev.writ.model.ModelClient;
import dev.writ.model.ModelReply;
import dev.writ.model.ModelRequest;
import dev.writ.tool.ToolCall;
import dev.writ.tool.ToolException;

/**
 * Stands in for a model whose provider is unknown. No tool is made of it, so it is never called.
 */
final class AbsentModel implements ModelClient {
  private AbsentModel() {}

  static ModelValue named(String name) {
    return ModelValue.of(name, new AbsentModel());
  }

  @Override
  public String model() {
    return "unknown";
  }

  @Override
  public ModelReply complete(ModelRequest request, ToolCall call) {
    throw ToolException.notApplied("The model has no provider.");
  }
}
