package dev.writ.testkit.contract;

import dev.writ.error.ErrorCode;
import dev.writ.model.Message;
import dev.writ.model.Model;
import dev.writ.model.ScriptedModel;
import dev.writ.tool.ToolException;
import java.util.Optional;

class ScriptedModelTest extends ModelClientContract {
  @Override
  protected Model answering(Message reply) {
    return ScriptedModel.of("main", request -> reply);
  }

  @Override
  protected Model unavailable() {
    return ScriptedModel.of(
        "main",
        request -> {
          throw ToolException.notApplied("Overloaded").withCode(ErrorCode.PROVIDER_UNAVAILABLE);
        });
  }

  @Override
  protected Optional<Model> losingReplies() {
    return Optional.empty();
  }
}
