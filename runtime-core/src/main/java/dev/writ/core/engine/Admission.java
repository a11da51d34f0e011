package dev.writ.core.engine;

import dev.writ.Check;
import dev.writ.RunRequest;
import dev.writ.core.gate.AuthorityValue;
import dev.writ.core.gate.Thrown;
import dev.writ.core.journal.Draft;
import dev.writ.core.json.Change;
import dev.writ.core.plan.FlowValue;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.plan.Signature;
import dev.writ.core.secret.Vault;
import dev.writ.core.state.Lineage;
import dev.writ.core.state.Payloads;
import dev.writ.core.state.RunSetup;
import dev.writ.core.tool.Catalog;
import dev.writ.core.tool.ToolValue;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.flow.Budget;
import dev.writ.flow.Limits;
import dev.writ.json.Json;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.policy.Authority;
import dev.writ.run.RunMode;
import dev.writ.run.Tenant;
import dev.writ.tool.Resolver;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Checks a request to start a run, before anything is stored. */
final class Admission {
  private final RunSetup run;
  private final PlanValue plan;
  private final Catalog catalog;
  private final Limits limits;
  private final Map<String, JsonValue> pins = new HashMap<>();

  private record CheckValue(String subject, Optional<Failure> failure) implements Check {}

  /** For a run that has everything but its pins. */
  Admission(RunSetup run, Plans plans, Settings settings) {
    this.run = run;
    this.plan = run.plan();
    this.catalog = plans.catalog(plan);
    this.limits = settings.limits();
  }

  static Admission of(Tenant tenant, RunRequest request, Plans plans, Settings settings) {
    String workspace =
        request
            .workspace()
            .or(((FlowValue) request.flow())::folder)
            .map(Path::toString)
            .orElse(null);
    return new Admission(
        new RunSetup(
            tenant,
            request.id(),
            request.mode(),
            plans.compile(request.flow()),
            request.inputs(),
            workspace,
            JsonObject.EMPTY,
            settings.ceiling(),
            Lineage.NONE),
        plans,
        settings);
  }

  /** The first event of a new run. */
  Draft started() {
    plan.bind(Payloads.within(limits, "The run's input", run.given()).asObject());
    List<Failure> failures =
        checks().stream().flatMap(check -> check.failure().stream()).distinct().toList();
    if (!failures.isEmpty()) {
      throw new WritException(
          failures.get(0).code(),
          failures.stream().map(Failure::message).collect(Collectors.joining("\n")));
    }
    JsonObject environment =
        Json.object()
            .with("java", Runtime.version().toString())
            .with("os", System.getProperty("os.name"))
            .with("arch", System.getProperty("os.arch"));
    return run.withPins(JsonObject.of(pins)).started(environment);
  }

  /** A dry run reads no secret and uses no network. */
  List<Check> checks() {
    Authority authority = AuthorityValue.of(run, null);
    boolean live = run.mode() == RunMode.LIVE;
    List<Check> checks = new ArrayList<>();
    if (live) {
      Vault vault = new Vault(catalog, plan);
      vault
          .load(authority)
          .forEach((secret, failure) -> checks.add(new CheckValue("secret " + secret, failure)));
      JsonValue stored = Json.object().with("inputs", run.given()).with("plan", plan.toJson());
      Change.between("", vault.masker().mask(stored), stored)
          .ifPresent(
              leak ->
                  checks.add(
                      new CheckValue(
                          "secrets",
                          Optional.of(
                              new Failure(
                                  ErrorCode.INVALID_INPUT,
                                  "The value of a secret is in "
                                      + vault.masker().mask(leak.path())
                                      + ", and would be stored. Remove it, or use a reference.")))));
    }
    for (String name : plan.signatures().keySet()) {
      ToolValue<?> tool = catalog.tool(name);
      if (tool != null && tool.resolver() != null) {
        Optional<Failure> unpriced =
            live && plan.budget().limits().containsKey(Budget.MONEY)
                ? unpriced(tool)
                : Optional.empty();
        checks.add(
            new CheckValue(
                "tool " + name,
                prepare(name, tool.resolver(), authority, live).or(() -> unpriced)));
      }
    }
    return checks;
  }

  private Optional<Failure> prepare(
      String tool, Resolver<?> resolver, Authority authority, boolean live) {
    try {
      JsonValue pinned = resolver.pin(authority);
      if (pinned != JsonNull.NULL) {
        pins.put(tool, pinned);
      }
      for (JsonValue with :
          plan.allSpecs().stream()
              .filter(step -> live && plan.toolsOf(step.uses()).contains(tool))
              .map(step -> step.writtenFor(tool))
              .distinct()
              .toList()) {
        resolver.preflight(with, authority);
      }
      return Optional.empty();
    } catch (WritException e) {
      return Optional.of(e.failure());
    } catch (Exception e) {
      return Optional.of(
          new Failure(
              ErrorCode.INVALID_INPUT,
              tool + " cannot be used in this run: " + Thrown.describe(e)));
    }
  }

  /** Why a limit on money could not be held to: the tool is a model that reserves none. */
  static Optional<Failure> unpriced(ToolValue<?> tool) {
    Signature signature = tool.signature();
    if (!signature.isModel() || signature.about().spends().contains(Budget.MONEY)) {
      return Optional.empty();
    }
    return Optional.of(
        new Failure(
            ErrorCode.INVALID_INPUT,
            "The budget limits money, and the host has no price for '"
                + signature.about().model()
                + "'. Register a price list that has one."));
  }

  /** Refuses the request unless it asks for the run that already has its id. */
  void checkSameAs(RunSetup existing) {
    RunSetup again = run.withPlan(existing.plan());
    Change.between("", identity(existing, existing.plan()), identity(again, plan))
        .ifPresent(
            change -> {
              throw new WritException(
                  ErrorCode.RUN_CONFLICT,
                  "Run "
                      + run.id()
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
