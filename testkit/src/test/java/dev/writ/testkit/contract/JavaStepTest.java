package dev.writ.testkit.contract;

import dev.writ.tool.Step;
import dev.writ.tool.StepExecutor;
import dev.writ.tool.Tool;
import java.util.List;

class JavaStepTest extends StepExecutorContract {
  @Override
  protected Step<?> step() {
    return step(
        (payee, context) ->
            List.of(
                context.call("pay", payee + context.uuid()),
                context.now(),
                context.call("pay", payee)));
  }

  static Step<String> step(StepExecutor<String> executor) {
    return Step.of("settle", String.class, executor)
        .tools(Tool.once("pay", String.class, payee -> "paid"));
  }

  @Override
  protected Object input() {
    return "ana";
  }
}
