package dev.writ.core.agent;

import dev.writ.core.document.Field;
import dev.writ.core.guard.ContractValue;
import dev.writ.core.plan.Signature;
import dev.writ.core.tool.InputType;
import dev.writ.error.WritException;
import dev.writ.json.JsonObject;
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
                  "model",
                  "fallback",
                  "description",
                  "instructions",
                  "tools",
                  "input",
                  "output",
                  "contract"),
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
        signatures.keySet().stream().filter(AgentValue::isCallable).collect(Collectors.toSet());
    Optional<ModelValue> main = entry.require("model").flatMap(models);
    AgentValue agent =
        AgentValue.named(name)
            .model(main.orElseGet(() -> AbsentModel.named("invalid")))
            .fallback(entry.items("fallback", models).toArray(Model[]::new))
            .description(entry.find("description", Field::text).orElse(""))
            .instructions(entry.find("instructions", DeclaredAgents::instructions).orElse(""))
            .calling(entry.items("tools", tool -> tool.oneOf("tool", tools)), List.of());
    for (AgentValue.Bound bound : AgentValue.Bound.values()) {
      Optional<Integer> most =
          entry.find(bound.key, it -> it.whole(bound.least, Integer.MAX_VALUE));
      agent = agent.bounded(bound, most.orElse(bound.preset));
    }
    agent =
        agent.accepting(
            checked(entry, "input", schemas).map(Field::value).orElse(JsonObject.EMPTY));
    Optional<Field> output = checked(entry, "output", schemas);
    if (output.isPresent()) {
      agent = agent.answering(InputType.trusted(output.get().value()));
    }
    Optional<Field> contract = checked(entry, "contract", ContractValue::read);
    if (contract.isPresent()) {
      agent = agent.contract(ContractValue.fromJson(ContractValue.read(contract.get())));
    }
    try {
      agent.check(signatures);
    } catch (WritException e) {
      entry.report(e.failure().message());
    }
    return agent;
  }

  /** A member, if it is there and the check reports nothing about it. */
  private static Optional<Field> checked(Field entry, String key, Consumer<Field> check) {
    return entry.find(key).filter(member -> member.passes(() -> check.accept(member)));
  }

  private static Optional<String> instructions(Field field) {
    Optional<String> text = field.text();
    if (text.orElse("").contains("${{")) {
      field.report(
          "Instructions are fixed text and take no templates. Put the value in the step's prompt.");
    }
    return text;
  }
}
