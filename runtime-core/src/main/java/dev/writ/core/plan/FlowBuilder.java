package dev.writ.core.plan;

import static dev.writ.core.document.Errors.misuse;
import static java.util.Objects.requireNonNull;

import dev.writ.core.document.Document;
import dev.writ.core.document.Durations;
import dev.writ.core.json.JsonValues;
import dev.writ.flow.Budget;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.policy.Policy;
import dev.writ.tool.Step;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Writes the document that a manifest would hold. The compiler checks it like any other. */
public final class FlowBuilder implements Flow.Builder {
  private final String source;
  private final Map<String, JsonValue> inputs = new HashMap<>();
  private final Map<String, JsonValue> outputs = new HashMap<>();
  private final Map<String, JsonValue> memory = new HashMap<>();
  private final Map<String, JsonValue> flows = new HashMap<>();
  private final Map<String, FlowValue> parts = new HashMap<>();
  private final List<JsonValue> steps = new ArrayList<>();
  private final List<Step<?>> code = new ArrayList<>();
  private JsonObject manifest;

  FlowBuilder(String name) {
    source = "flow '" + name + "'";
    manifest = Json.object().with("writ", Compiler.VERSION).with("name", requireNonNull(name));
  }

  /** A builder of a flow that was made from this step, and must not run another of its name. */
  public static Flow.Builder around(String name, Step<?> step) {
    FlowBuilder builder = new FlowBuilder(name);
    builder.code.add(step);
    return builder;
  }

  @Override
  public Flow.Builder description(String text) {
    return set("description", text);
  }

  @Override
  public Flow.Builder version(String version) {
    return set("version", version);
  }

  @Override
  public Flow.Builder input(String name, JsonValue schema) {
    return declare(inputs, "input", name, schema);
  }

  @Override
  public Flow.Builder input(String name, Class<?> type) {
    return input(name, Json.schema(type));
  }

  @Override
  public Flow.Builder context(String name, JsonValue schema) {
    return setting(RunContext.KEY, Map.of(name, schema));
  }

  @Override
  public Flow.Builder context(Class<? extends Record> type) {
    JsonObject record = Json.schema(type).asObject();
    JsonValue shared = record.find("$defs").orElse(null);
    JsonValues.section(record, "properties")
        .members()
        .forEach(
            (name, schema) ->
                context(
                    name, schema instanceof JsonObject own ? own.with("$defs", shared) : schema));
    return this;
  }

  @Override
  public Flow.Builder policy(Policy policy) {
    return setting("policy", policy.toJson());
  }

  private static JsonValue merge(JsonValue first, JsonValue second) {
    if (first instanceof JsonObject left && second instanceof JsonObject right) {
      Map<String, JsonValue> members = new HashMap<>(left.members());
      right.members().forEach((key, value) -> members.merge(key, value, FlowBuilder::merge));
      return JsonObject.of(members);
    }
    return first instanceof JsonArray left && second instanceof JsonArray
        ? JsonArray.of(
            Stream.concat(left.items().stream(), second.asList().stream()).distinct().toList())
        : second;
  }

  @Override
  public Flow.Builder budget(Budget budget) {
    BigDecimal seconds = budget.limits().get(Budget.TIME);
    String time =
        seconds == null
            ? null
            : Durations.format(Duration.ofMillis(seconds.movePointRight(3).longValue()));
    return set("budget", Json.from(budget.limits()).asObject().with(Budget.TIME, time));
  }

  @Override
  public Flow.Builder concurrency(int steps) {
    return set("concurrency", steps);
  }

  @Override
  public Flow.Builder memory(String key, JsonValue schema) {
    return declare(memory, "memory key", key, schema);
  }

  @Override
  public Flow.Builder flow(String name, Flow subFlow) {
    JsonValue inline = subFlow.toJson();
    if (inline instanceof JsonObject file) {
      inline = file.with("$schema", null).with("writ", null).with("name", null);
    }
    declare(flows, "flow", name, inline);
    parts.put(name, (FlowValue) subFlow);
    return this;
  }

  @Override
  public Flow.Builder verify(String... names) {
    return setting("verification", Map.of("verify", List.of(names)));
  }

  @Override
  public Flow.Builder setting(String key, Object value) {
    if (Set.of("inputs", "memory", "flows", "steps", "outputs").contains(key)) {
      throw misuse("The builder has methods of its own for '%s'. Use those.", key);
    }
    return set(key, merge(manifest.find(key).orElse(JsonNull.NULL), Json.from(value)));
  }

  @Override
  public Flow.Builder compensateOnFailure() {
    return set("onFailure", "compensate");
  }

  @Override
  public Flow.Builder step(String id, String uses, Consumer<Flow.StepBuilder> settings) {
    return add(Json.object().with("id", id).with("uses", uses), settings);
  }

  @Override
  public Flow.Builder step(String id, Consumer<Flow.StepBuilder> settings) {
    return add(Json.object().with("id", id), settings);
  }

  private Flow.Builder add(JsonObject start, Consumer<Flow.StepBuilder> settings) {
    StepSettings step = new StepSettings(start);
    settings.accept(step);
    steps.add(step.toJson());
    return this;
  }

  @Override
  public Flow.Builder output(String name, Object value) {
    return declare(outputs, "output", name, Json.from(value));
  }

  @Override
  public Flow build() {
    JsonObject json =
        manifest
            .with("inputs", inputs.isEmpty() ? null : inputs)
            .with("memory", memory.isEmpty() ? null : memory)
            .with("flows", flows.isEmpty() ? null : flows)
            .with("steps", steps)
            .with("outputs", outputs.isEmpty() ? null : outputs);
    return new FlowValue(Document.of(source, json), null, parts, Map.of(), null, code);
  }

  private Flow.Builder set(String key, Object value) {
    manifest = manifest.with(key, Json.from(value));
    return this;
  }

  private Flow.Builder declare(
      Map<String, JsonValue> declared, String kind, String name, JsonValue value) {
    if (declared.putIfAbsent(requireNonNull(name), requireNonNull(value)) != null) {
      throw misuse("The %s already has the %s '%s'. Declare it once.", source, kind, name);
    }
    return this;
  }
}
