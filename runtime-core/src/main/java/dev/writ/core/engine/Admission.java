package dev.writ.core.engine;

import dev.writ.RunRequest;
import dev.writ.core.gate.AuthorityValue;
import dev.writ.core.gate.Thrown;
import dev.writ.core.journal.Draft;
import dev.writ.core.json.Change;
import dev.writ.core.plan.FlowValue;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.state.Payloads;
import dev.writ.core.state.RunSetup;
import dev.writ.core.tool.ToolValue;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.policy.Authority;
import dev.writ.run.Tenant;
import dev.writ.tool.Resolver;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** Checks a request to start a run, before anything is stored. */
record Admission(Tenant tenant, RunRequest request, PlanValue plan, Settings settings) {
  /** The first event of a new run. */
  Draft started() {
    plan.bind(Payloads.within(settings.limits(), "The run's input", request.inputs()).asObject());
    String workspace =
        request
            .workspace()
            .or(((FlowValue) request.flow())::folder)
            .map(Path::toString)
            .orElse(null);
    Authority authority =
        new AuthorityValue(
            workspace,
            Stream.of(plan.policy(), settings.ceiling()).filter(Objects::nonNull).toList());
    Map<String, JsonValue> pins = new HashMap<>();
    for (String name : plan.signatures().keySet()) {
      ToolValue<?> tool = settings.catalog().tool(name);
      if (tool != null && tool.resolver() != null) {
        pins.put(name, pin(name, tool.resolver(), authority));
      }
    }
    JsonObject environment =
        Json.object()
            .with("java", Runtime.version().toString())
            .with("os", System.getProperty("os.name"))
            .with("arch", System.getProperty("os.arch"));
    return new RunSetup(
            tenant,
            request.id(),
            request.mode(),
            plan,
            request.inputs(),
            workspace,
            JsonObject.of(pins),
            settings.ceiling())
        .started(environment);
  }

  private static JsonValue pin(String tool, Resolver<?> resolver, Authority authority) {
    try {
      return resolver.pin(authority);
    } catch (WritException e) {
      throw e;
    } catch (Exception e) {
      throw new WritException(
          ErrorCode.INVALID_INPUT,
          "Tool " + tool + " cannot be used in this run: " + Thrown.describe(e),
          e);
    }
  }

  /** Refuses the request unless it asks for the run that already has its id. */
  void checkSameAs(RunSetup existing) {
    RunSetup again =
        new RunSetup(
            tenant,
            existing.id(),
            request.mode(),
            existing.plan(),
            request.inputs(),
            null,
            JsonObject.EMPTY,
            null);
    Change.between("", identity(existing, existing.plan()), identity(again, plan))
        .ifPresent(
            change -> {
              throw new WritException(
                  ErrorCode.RUN_CONFLICT,
                  "Run "
                      + request.id()
                      + " exists, and differs from this request in "
                      + change.path()
                      + ". Use another id for another run.");
            });
  }

  private static JsonObject identity(RunSetup run, PlanValue plan) {
    return Json.object()
        .with("flow", plan.name())
        .with("inputs", run.inputs())
        .with("mode", run.mode().toString());
  }
}
