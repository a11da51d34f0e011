package dev.writ.core.tool;

import static java.util.Objects.requireNonNull;

import dev.writ.core.json.Schema;
import dev.writ.core.plan.Signature;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.policy.Contract;
import dev.writ.tool.Component;
import dev.writ.tool.Step;
import dev.writ.tool.StepContext;
import dev.writ.tool.StepExecutor;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A Java step, or an agent.
 *
 * @param callable the names of the tools and steps that it may call
 * @param parts what is registered along with it
 */
public record StepValue<I>(
    String name,
    String version,
    String description,
    InputType<I> input,
    Schema output,
    StepExecutor<I> executor,
    List<String> callable,
    List<Component> parts,
    @Nullable Contract contract)
    implements Step<I> {
  public static <I> StepValue<I> of(
      String name, Class<I> type, @Nullable JsonValue schema, StepExecutor<I> executor) {
    return new StepValue<>(
        Catalog.checkName(name),
        "",
        "",
        InputType.of(type, schema),
        Schema.trusted(JsonObject.EMPTY),
        requireNonNull(executor, "executor"),
        List.of(),
        List.of(),
        null);
  }

  public Signature signature() {
    return new Signature(
        name,
        null,
        version,
        input.schema(),
        output,
        List.of(),
        false,
        callable.stream().sorted().distinct().toList(),
        new Signature.About(description, "", Set.of(), Json.object().with("contract", contract)));
  }

  public @Nullable Object execute(JsonValue value, StepContext context) throws Exception {
    return executor.execute(input.decode("The input of " + name, value), context);
  }

  @Override
  public Step<I> tools(Component... tools) {
    return new StepValue<>(
        name,
        version,
        description,
        input,
        output,
        executor,
        Stream.concat(
                callable.stream().filter(Predicate.not(Catalog.namesOf(parts)::contains)),
                Catalog.namesOf(List.of(tools)).stream())
            .toList(),
        List.of(tools),
        contract);
  }

  @Override
  public Step<I> calls(String... names) {
    return new StepValue<>(
        name,
        version,
        description,
        input,
        output,
        executor,
        Stream.concat(callable.stream(), Stream.of(names)).toList(),
        parts,
        contract);
  }

  @Override
  public Step<I> contract(Contract next) {
    return new StepValue<>(
        name,
        version,
        description,
        input,
        output,
        executor,
        callable,
        parts,
        requireNonNull(next, "contract"));
  }

  @Override
  public Step<I> description(String text) {
    return new StepValue<>(
        name,
        version,
        requireNonNull(text, "description"),
        input,
        output,
        executor,
        callable,
        parts,
        contract);
  }

  @Override
  public Step<I> returns(JsonValue schema) {
    return new StepValue<>(
        name, version, description, input, Schema.of(schema), executor, callable, parts, contract);
  }

  @Override
  public Step<I> version(String next) {
    return new StepValue<>(
        name,
        requireNonNull(next, "version"),
        description,
        input,
        output,
        executor,
        callable,
        parts,
        contract);
  }

  @Override
  public String toString() {
    return "step " + name;
  }
}
