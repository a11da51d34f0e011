package dev.writ.core.tool;

import static java.util.Objects.requireNonNull;

import dev.writ.core.json.Schema;
import dev.writ.core.plan.Signature;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.tool.Step;
import dev.writ.tool.StepContext;
import dev.writ.tool.StepExecutor;
import dev.writ.tool.Tool;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A Java step. */
public record StepValue<I>(
    String name,
    String version,
    InputType<I> input,
    StepExecutor<I> executor,
    List<Tool<?>> callable)
    implements Step<I> {
  public static <I> StepValue<I> of(String name, Class<I> type, StepExecutor<I> executor) {
    return new StepValue<>(
        Catalog.checkName(name),
        "",
        InputType.of(type, null),
        requireNonNull(executor, "executor"),
        List.of());
  }

  Signature signature() {
    return new Signature(
        name,
        null,
        version,
        input.schema(),
        Schema.trusted(JsonObject.EMPTY),
        List.of(),
        false,
        callable.stream().map(Tool::name).sorted().distinct().toList());
  }

  public @Nullable Object execute(JsonValue value, StepContext context) throws Exception {
    return executor.execute(input.decode(name, value), context);
  }

  @Override
  public Step<I> tools(Tool<?>... tools) {
    return new StepValue<>(name, version, input, executor, List.of(tools));
  }

  @Override
  public Step<I> version(String next) {
    return new StepValue<>(name, requireNonNull(next, "version"), input, executor, callable);
  }

  @Override
  public String toString() {
    return "step " + name;
  }
}
