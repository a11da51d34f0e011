package dev.writ.core.agent;

import dev.writ.core.document.Document;
import dev.writ.core.plan.FlowBuilder;
import dev.writ.core.tool.Catalog;
import dev.writ.core.tool.PriceList;
import dev.writ.core.tool.RuleValue;
import dev.writ.core.tool.StepValue;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Flow;
import dev.writ.flow.Limits;
import dev.writ.internal.Core;
import dev.writ.json.JsonValue;
import dev.writ.model.Agent;
import dev.writ.model.Model;
import dev.writ.model.ModelClient;
import dev.writ.model.ModelProvider;
import dev.writ.model.Prices;
import dev.writ.model.Turns;
import dev.writ.run.Vote;
import dev.writ.tool.Component;
import dev.writ.tool.Step;
import dev.writ.tool.StepContext;
import dev.writ.tool.Tool;
import dev.writ.verify.Rule;
import java.nio.file.Path;
import java.util.List;

/** Implements the factories of {@link Agent}, {@link Model} and {@link Prices}. */
public final class AgentProvider implements Core.Agents {
  /** For the service loader. */
  public AgentProvider() {}

  @Override
  public Agent agent(String name) {
    return AgentValue.named(name);
  }

  @Override
  public Turns turns(StepContext context, List<Component> tools) {
    return TurnsValue.of(context, tools);
  }

  @Override
  public Flow.Builder flowOf(Step<?> step) {
    return FlowBuilder.around(step.name(), step)
        .policy(ModelValue.grantsOf(ModelValue.allIn(Catalog.EMPTY.plus(List.of(step)))))
        .input("input", ((StepValue<?>) step).input().schema().document())
        .step("step", step.name(), only -> only.with("${{ inputs.input }}"))
        .output("result", "${{ steps.step.output }}");
  }

  @Override
  public Tool<JsonValue> artifactWriter() {
    return ArtifactWriter.TOOL;
  }

  @Override
  public Model model(String name, ModelClient client) {
    return ModelValue.of(name, client);
  }

  @Override
  public Model model(String name, ModelProvider provider, JsonValue settings) {
    return Document.of("model '" + name + "'", settings)
        .check(ErrorCode.INVALID_INPUT, field -> ModelValue.read(name, provider, field))
        .orElseThrow();
  }

  @Override
  public Rule rule(String id, Rule.Code code) {
    return RuleValue.of(id, "", code);
  }

  @Override
  public Rule expressionRule(String id, String that) {
    return DeclaredRules.expression(id, that, null, Vote.Result.FAIL);
  }

  @Override
  public Rule judge(String id, Model model, String criteria) {
    return DeclaredRules.judge(id, (ModelValue) model, criteria);
  }

  @Override
  public Prices readPrices(Path file) {
    return PriceList.of(Document.read(file, ErrorCode.INVALID_INPUT, Limits.defaults()));
  }

  @Override
  public Prices parsePrices(String text) {
    return PriceList.of(Document.parse("prices", text, ErrorCode.INVALID_INPUT, Limits.defaults()));
  }
}
