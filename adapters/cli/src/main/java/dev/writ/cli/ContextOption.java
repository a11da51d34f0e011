package dev.writ.cli;

import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.flow.Plan;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.RunId;
import dev.writ.spi.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Option;

/** Shared by the commands that give a run its context, or select runs by it. */
final class ContextOption {
  private static final JsonValue TEXT = Json.object().with("type", "string");

  @Option(
      names = "--context",
      paramLabel = "NAME=VALUE",
      description =
          "A value of the run's context, such as customer=c-17. It is text, unless the flow that is started declares another type. Repeat for each value.")
  List<String> values = new ArrayList<>();

  boolean isUsed() {
    return !values.isEmpty();
  }

  /** The values where no flow declares any. */
  JsonObject asText() {
    return read(Map.of());
  }

  /** The values by their schemas, not yet checked. */
  JsonObject read(Map<String, JsonValue> schemas) {
    return Inputs.read(
        "--context", "context value", values, name -> schemas.getOrDefault(name, TEXT));
  }

  /**
   * Checked against the plan, with no store. Only a start checks a context, so this starts a flow
   * in memory that declares the same one and does nothing.
   */
  JsonObject checked(Plan plan) {
    JsonObject given = read(plan.context());
    if (isUsed() || !plan.context().isEmpty()) {
      Flow.Builder empty = Flow.builder(plan.name()).step("nothing", "value", step -> {});
      plan.context().forEach(empty::context);
      try (Writ checker = Writ.builder().store(Store.inMemory()).build()) {
        checker.start(RunRequest.of(empty.build(), RunId.random()).context(given)).await();
      }
    }
    return given;
  }
}
