package dev.writ.core.agent;

import dev.writ.core.document.Field;
import dev.writ.core.guard.ContractValue;
import dev.writ.core.json.Schema;
import dev.writ.core.plan.Signature;
import dev.writ.core.tool.Catalog;
import dev.writ.core.tool.InputType;
import dev.writ.error.WritException;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.model.Model;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads one entry of a manifest's {@code agents}. */
final class DeclaredAgents {
  private static final List<String> KEYS =
      Stream.concat(
              Stream.of(
                  "model", "fallback", "instructions", "tools", "input", "output", "contract"),
              Arrays.stream(AgentValue.Bound.values()).map(bound -> bound.key))
          .toList();

  private DeclaredAgents() {}

  /** The agent as far as it can be read. Every problem is reported. */
  static AgentValue read(
      String name,
      Field entry,
      Function<Field, Optional<ModelValue>> models,
      Map<String, Signature> signatures,
      Consumer<Field> schemas) {
    entry.allow(KEYS);
    Set<String> tools =
        signatures.values().stream()
            .map(Signature::name)
            .filter(Catalog::isName)
            .collect(Collectors.toSet());

    AgentValue agent =
        AgentValue.named(name)
            .model(
                entry
                    .require("model")
                    .flatMap(models)
                    .orElseGet(() -> AbsentModel.named("invalid")))
            .fallback(
                entry.items("fallback").stream()
                    .flatMap(field -> models.apply(field).stream())
                    .toArray(Model[]::new))
            .instructions(
                entry.find("instructions").flatMap(DeclaredAgents::instructions).orElse(""))
            .calling(
                entry.items("tools").stream()
                    .flatMap(tool -> tool.oneOf("tool", tools).stream())
                    .toList(),
                List.of());
    for (AgentValue.Bound bound : AgentValue.Bound.values()) {
      agent =
          agent.bounded(
              bound,
              entry
                  .find(bound.key)
                  .flatMap(field -> field.whole(bound.least, Integer.MAX_VALUE))
                  .orElse(bound.preset));
    }
    agent =
        agent.accepting(
            entry
                .find("input")
                .filter(schema -> schema.passes(() -> schemas.accept(schema)))
                .map(Field::value)
                .orElse(JsonObject.EMPTY));
    Optional<Field> output =
        entry.find("output").filter(schema -> schema.passes(() -> schemas.accept(schema)));
    agent =
        output.isEmpty()
            ? agent
            : agent.answering(
                new InputType<>(JsonValue.class, Schema.trusted(output.get().value())));
    agent =
        entry
            .find("contract")
            .filter(written -> written.passes(() -> ContractValue.read(written)))
            .map(written -> ContractValue.fromJson(ContractValue.read(written)))
            .map(agent::contract)
            .orElse(agent);
    try {
      agent.check(signatures);
    } catch (WritException e) {
      entry.report(e.failure().message());
    }
    return agent;
  }

  private static Optional<String> instructions(Field field) {
    field
        .text()
        .filter(text -> text.contains("${{"))
        .ifPresent(
            text ->
                field.report(
                    "Instructions are fixed text and take no templates. Put the value in the step's prompt."));
    return field.text();
  }
}
