package dev.writ.core.tool;

import static java.util.Objects.requireNonNull;

import dev.writ.core.guard.ContractValue;
import dev.writ.core.json.Schema;
import dev.writ.core.plan.Signature;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.policy.Contract;
import dev.writ.tool.Component;
import dev.writ.tool.Step;
import dev.writ.tool.StepContext;
import dev.writ.tool.StepExecutor;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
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
  /** An executor that is only data, which a run can pin. */
  public interface Defined {
    JsonObject definition();
  }

  public StepValue {
    requireNonNull(version, "version");
    requireNonNull(description, "description");
    requireNonNull(executor, "executor");
  }

  public static <I> StepValue<I> of(
      String name, Class<I> type, @Nullable JsonValue schema, StepExecutor<I> executor) {
    Catalog.checkName(name);
    InputType<I> input = InputType.of(type, schema);
    Schema any = Schema.trusted(JsonObject.EMPTY);
    return new StepValue<>(name, "", "", input, any, executor, List.of(), List.of(), null);
  }

  public Signature signature() {
    ContractValue terms = contract == null ? null : ContractValue.fromJson(contract.toJson());
    JsonObject entry = executor instanceof Defined agent ? agent.definition() : null;
    Signature.About about =
        new Signature.About(
            description, "", Set.of(), null, terms, entry, Marks.ofInput(input.type()));
    List<String> tools = callable.stream().sorted().distinct().toList();
    return new Signature(
        name, null, version, input.schema(), output, List.of(), false, tools, about);
  }

  public @Nullable Object execute(JsonValue value, StepContext context) throws Exception {
    return executor.execute(input.decode("The input of " + name, value), context);
  }

  @Override
  public Step<I> tools(Component... tools) {
    List<String> names = new ArrayList<>(callable);
    names.removeAll(Catalog.namesOf(parts));
    names.addAll(Catalog.namesOf(List.of(tools)));
    return calling(List.copyOf(names), List.of(tools));
  }

  @Override
  public Step<I> calls(String... names) {
    return calling(Stream.concat(callable.stream(), Stream.of(names)).toList(), parts);
  }

  private Step<I> calling(List<String> names, List<Component> components) {
    return new StepValue<>(
        name, version, description, input, output, executor, names, components, contract);
  }

  @Override
  public Step<I> contract(Contract next) {
    requireNonNull(next, "contract");
    return new StepValue<>(
        name, version, description, input, output, executor, callable, parts, next);
  }

  @Override
  public Step<I> description(String text) {
    return new StepValue<>(name, version, text, input, output, executor, callable, parts, contract);
  }

  @Override
  public Step<I> returns(JsonValue schema) {
    return new StepValue<>(
        name, version, description, input, Schema.of(schema), executor, callable, parts, contract);
  }

  @Override
  public Step<I> version(String next) {
    return new StepValue<>(
        name, next, description, input, output, executor, callable, parts, contract);
  }

  @Override
  public String toString() {
    return "step " + name;
  }
}
