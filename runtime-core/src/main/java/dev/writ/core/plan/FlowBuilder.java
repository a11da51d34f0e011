package dev.writ.core.plan;

import static java.util.Objects.requireNonNull;

import dev.writ.core.document.Document;
import dev.writ.core.document.Durations;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Budget;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.policy.Policy;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Writes the document that a manifest would hold. The compiler checks it like any other. */
final class FlowBuilder implements Flow.Builder {
  private final String source;
  private final Map<String, JsonValue> inputs = new HashMap<>();
  private final Map<String, JsonValue> outputs = new HashMap<>();
  private final List<JsonValue> steps = new ArrayList<>();
  private JsonObject manifest;

  FlowBuilder(String name) {
    source = "flow '" + name + "'";
    manifest = Json.object().with("writ", Compiler.VERSION).with("name", requireNonNull(name));
  }

  @Override
  public Flow.Builder description(String text) {
    return set("description", text);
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
  public Flow.Builder policy(Policy policy) {
    return set("policy", merge(manifest.find("policy").orElse(JsonObject.EMPTY), policy.toJson()));
  }

  private static JsonValue merge(JsonValue first, JsonValue second) {
    if (first instanceof JsonObject left && second instanceof JsonObject right) {
      Map<String, JsonValue> members = new HashMap<>(left.members());
      right.members().forEach((key, value) -> members.merge(key, value, FlowBuilder::merge));
      return JsonObject.of(members);
    }
    return first instanceof JsonArray left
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
  public Flow.Builder step(String id, String uses, Consumer<Flow.StepBuilder> settings) {
    StepSettings step = new StepSettings(Json.object().with("id", id).with("uses", uses));
    settings.accept(step);
    steps.add(step.json.with("needs", step.needs.isEmpty() ? null : step.needs));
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
            .with("steps", steps)
            .with("outputs", outputs.isEmpty() ? null : outputs);
    return new FlowValue(Document.of(source, json), null);
  }

  private Flow.Builder set(String key, Object value) {
    manifest = manifest.with(key, Json.from(value));
    return this;
  }

  private Flow.Builder declare(
      Map<String, JsonValue> declared, String kind, String name, JsonValue value) {
    if (declared.putIfAbsent(requireNonNull(name), requireNonNull(value)) != null) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "The " + source + " already has the " + kind + " '" + name + "'. Declare it once.");
    }
    return this;
  }

  private static final class StepSettings implements Flow.StepBuilder {
    private final List<String> needs = new ArrayList<>();
    private JsonObject json;

    StepSettings(JsonObject json) {
      this.json = json;
    }

    @Override
    public Flow.StepBuilder needs(String... steps) {
      needs.addAll(List.of(steps));
      return this;
    }

    @Override
    public Flow.StepBuilder with(Object input) {
      return set("with", input);
    }

    @Override
    public Flow.StepBuilder with(String name, Object value) {
      if (json.find("with").orElse(JsonObject.EMPTY) instanceof JsonObject input) {
        return set("with", input.with(name, Json.from(value)));
      }
      throw new WritException(
          ErrorCode.INVALID_USE,
          "The input of step %s is not an object, so it cannot have the member '%s'."
              .formatted(json.get("id"), name));
    }

    @Override
    public Flow.StepBuilder when(String expression) {
      return set("when", expression);
    }

    @Override
    public Flow.StepBuilder timeout(Duration timeout) {
      return set("timeout", Durations.format(timeout));
    }

    @Override
    public Flow.StepBuilder output(JsonValue schema) {
      return set("output", schema);
    }

    private Flow.StepBuilder set(String key, Object value) {
      json = json.with(key, Json.from(value));
      return this;
    }
  }
}
