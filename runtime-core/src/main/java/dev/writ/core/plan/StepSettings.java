package dev.writ.core.plan;

import static dev.writ.core.document.Errors.misuse;

import dev.writ.core.document.Durations;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Writes one step as a manifest would hold it. */
final class StepSettings implements Flow.StepBuilder {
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
    throw misuse(
        "The input of step %s is not an object, so it cannot have the member '%s'.",
        json.get("id"), name);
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

  @Override
  public Flow.StepBuilder verify(String... names) {
    return set("verify", List.of(names));
  }

  @Override
  public Flow.StepBuilder joinAny() {
    return set("join", "any");
  }

  @Override
  public Flow.StepBuilder joinAlways() {
    return set("join", "always");
  }

  @Override
  public Flow.StepBuilder continueOnFailure() {
    return set("onFailure", "continue");
  }

  @Override
  public Flow.StepBuilder foreach(Object items, int maxItems) {
    return set("foreach", Map.of("items", items, "maxItems", maxItems));
  }

  @Override
  public Flow.StepBuilder matrix(Map<String, ?> axes, int maxItems) {
    return set("matrix", Map.of("axes", axes, "maxItems", maxItems));
  }

  @Override
  public Flow.StepBuilder loop(String condition, int max) {
    return set("loop", Map.of("while", condition, "max", max));
  }

  @Override
  public Flow.StepBuilder loop(String condition, int max, Object initial) {
    return set("loop", Map.of("while", condition, "max", max, "initial", initial));
  }

  @Override
  public Flow.StepBuilder route(String on, Map<String, List<String>> cases) {
    return set("route", Map.of("on", on, "cases", cases));
  }

  @Override
  public Flow.StepBuilder route(
      String on, Map<String, List<String>> cases, List<String> otherwise) {
    return set("route", Map.of("on", on, "cases", cases, "default", otherwise));
  }

  @Override
  public Flow.StepBuilder retry(int attempts) {
    return set("retry", Map.of("attempts", attempts));
  }

  @Override
  public Flow.StepBuilder retry(int attempts, Duration backoff) {
    return set("retry", Map.of("attempts", attempts, "backoff", Durations.format(backoff)));
  }

  @Override
  public Flow.StepBuilder retry(int attempts, Duration backoff, Duration maxBackoff) {
    return set(
        "retry",
        Json.object()
            .with("attempts", attempts)
            .with("backoff", Durations.format(backoff))
            .with("maxBackoff", Durations.format(maxBackoff)));
  }

  @Override
  public Flow.StepBuilder compensate(String uses, Object input) {
    return set("compensate", Map.of("uses", uses, "with", input));
  }

  @Override
  public Flow.StepBuilder remember(String key, Object value) {
    JsonObject earlier = json.find("remember").orElse(JsonObject.EMPTY).asObject();
    if (earlier.find(key).isPresent()) {
      throw misuse("Step %s already remembers '%s'. Set it once.", json.get("id"), key);
    }
    return set("remember", earlier.with(key, Json.from(value)));
  }

  JsonObject toJson() {
    return json.with("needs", needs.isEmpty() ? null : needs);
  }

  private Flow.StepBuilder set(String key, Object value) {
    json = json.with(key, Json.from(value));
    return this;
  }
}
