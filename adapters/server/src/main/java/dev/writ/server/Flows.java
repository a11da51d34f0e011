package dev.writ.server;

import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Exposure;
import dev.writ.flow.Flow;
import dev.writ.flow.Plan;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.policy.Policy;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunMode;
import dev.writ.server.internal.PlanJson;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The flows that the host registered. A request can name one, and can never bring its own. */
final class Flows {
  private final Map<String, Offered> byName = new TreeMap<>();
  private final @Nullable Path workspace;

  private record Offered(Flow flow, Plan plan, Exposure exposure) {}

  Flows(Writ writ, List<Flow> flows, @Nullable Path workspace) {
    this.workspace = workspace;
    for (Flow flow : flows) {
      Plan plan = writ.plan(flow);
      if (byName.put(plan.name(), new Offered(flow, plan, writ.exposure(flow))) != null) {
        throw new WritException(
            ErrorCode.INVALID_USE,
            "Two flows are named " + plan.name() + ". A server offers one of each name.");
      }
    }
  }

  List<Plan> plans() {
    return byName.values().stream().map(Offered::plan).toList();
  }

  Flow named(String name) {
    return offered(name).flow();
  }

  /** The flow of this name, unless the body's {@code manifest} is the digest of another text. */
  Flow named(String name, Fields body) {
    Flow flow = named(name);
    if (body.text("manifest")
        .filter(digest -> !digest.equals(flow.toJson().digest()))
        .isPresent()) {
      throw new WritException(
          Problems.FLOW_DIFFERS,
          "The host's flow "
              + name
              + " differs from this manifest. Use the one that the host serves, or restart the host with this one.");
    }
    return flow;
  }

  /** The policy of the flow that {@link #named(String, Fields)} gives. */
  Policy policyOf(String name, Fields body) {
    named(name, body);
    return offered(name).plan().policy();
  }

  /** Refuses a run if the host has changed that part of its plan since, as by a new rule. */
  void checkOffers(Run run, Function<Plan, Object> part, String remedy) {
    if (!part.apply(offered(run.flow()).plan()).equals(part.apply(run.plan()))) {
      throw new WritException(
          Problems.FLOW_DIFFERS,
          "The host's flow "
              + run.flow()
              + " has changed since run "
              + run.id()
              + " began. "
              + remedy);
    }
  }

  /** What the body asks of the flow that it names. */
  RunRequest request(Fields body, RunId id) {
    RunRequest request =
        RunRequest.of(named(body.require("flow", JsonValue::asText), body), id)
            .inputs(body.read("inputs", JsonValue::asObject).orElse(JsonObject.EMPTY))
            .context(body.read("context", JsonValue::asObject).orElse(JsonObject.EMPTY))
            .mode(
                body.choice("mode", List.of(RunMode.LIVE, RunMode.DRY_RUN, RunMode.UNSAFE))
                    .orElse(RunMode.LIVE));
    request = body.flag("allowDeprecated") ? request.allowDeprecated() : request;
    request = body.flag("shadowGuard") ? request.shadowGuard() : request;
    return workspace == null ? request : request.workspace(workspace);
  }

  private Offered offered(String name) {
    Offered found = byName.get(name);
    if (found == null) {
      throw new WritException(
          ErrorCode.NOT_FOUND,
          "The host has registered no flow named "
              + name
              + ". It has "
              + (byName.isEmpty() ? "none" : String.join(", ", byName.keySet()))
              + ".");
    }
    return found;
  }

  void list(Exchange exchange) throws IOException {
    exchange.reply(
        Json.object().with("flows", byName.values().stream().map(Flows::summary).toList()));
  }

  private static JsonObject summary(Offered offered) {
    JsonValue manifest = offered.flow().toJson();
    return Json.object()
        .with("flow", offered.plan().name())
        .with("description", manifest.asObject().find("description").orElse(null))
        .with("digest", offered.plan().digest())
        .with("manifest", manifest.digest())
        .with("inputs", offered.plan().inputs())
        .with("context", offered.plan().context());
  }

  void plan(Exchange exchange) throws IOException {
    Offered offered = offered(exchange.variable("flow"));
    exchange.reply(PlanJson.of(offered.plan(), offered.exposure()));
  }
}
