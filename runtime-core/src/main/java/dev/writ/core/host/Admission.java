package dev.writ.core.host;

import dev.writ.Check;
import dev.writ.Derivation;
import dev.writ.RunRequest;
import dev.writ.Runs;
import dev.writ.core.document.Names;
import dev.writ.core.event.Actor;
import dev.writ.core.event.AdmissionFacts;
import dev.writ.core.event.Lineage;
import dev.writ.core.event.RunEvent;
import dev.writ.core.event.RunSetup;
import dev.writ.core.event.SessionPart;
import dev.writ.core.json.Change;
import dev.writ.core.json.Payloads;
import dev.writ.core.json.Schema;
import dev.writ.core.json.Violation;
import dev.writ.core.plan.FlowValue;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.plan.RunContext;
import dev.writ.core.plan.Signature;
import dev.writ.core.policy.Tracing;
import dev.writ.core.runtime.AccessValue;
import dev.writ.core.runtime.Plans;
import dev.writ.core.runtime.Settings;
import dev.writ.core.secret.Masker;
import dev.writ.core.secret.RunSecrets;
import dev.writ.core.step.AuthorityValue;
import dev.writ.core.store.OwnRuns;
import dev.writ.core.tool.Catalog;
import dev.writ.core.tool.Thrown;
import dev.writ.core.tool.ToolValue;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.flow.Budget;
import dev.writ.json.Json;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.policy.Authority;
import dev.writ.policy.Secret;
import dev.writ.run.RunId;
import dev.writ.run.RunMode;
import dev.writ.run.Tenant;
import dev.writ.tool.Discovery;
import dev.writ.tool.Resolver;
import dev.writ.tool.ToolDescription;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks a request to start a run, and fixes what it needs, before anything is stored. */
final class Admission {

  private final PlanValue plan;
  private final Catalog catalog;
  private final Settings settings;
  private final RunSecrets runSecrets;
  private final List<Check> checks = new ArrayList<>();
  private RunSetup run;

  private record CheckValue(String subject, Optional<Failure> failure) implements Check {}

  @FunctionalInterface
  private interface Probe {
    void run() throws Exception;
  }

  /** For a run about which nothing is fixed yet. */
  Admission(RunSetup run, Plans plans, Settings settings) {
    this.run = run;
    this.plan = run.plan();
    this.catalog = plans.catalog(plan);
    this.settings = settings;
    this.runSecrets = new RunSecrets(catalog, plan);
  }

  static Admission of(
      Tenant tenant, RunRequest request, long generation, Plans plans, Settings settings) {
    return of(tenant, request, generation, Lineage.NONE, plans, settings);
  }

  static Admission of(
      Tenant tenant,
      RunRequest request,
      long generation,
      Lineage lineage,
      Plans plans,
      Settings settings) {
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
            request.context(),
            workspace,
            AdmissionFacts.nothing(request.allowsDeprecated(), request.shadowsGuard(), generation),
            settings.ceiling(),
            lineage),
        plans,
        settings);
  }

  /** For a child, given all that it has from its parent. */
  static Admission ofChild(RunSetup inherited, RunRequest child, Plans plans, Settings settings) {
    return new Admission(
        new RunSetup(
            inherited.tenant(),
            inherited.id(),
            inherited.mode(),
            plans.compile(child.flow()),
            child.inputs(),
            inherited.givenContext(),
            inherited.starters(),
            inherited.workspace(),
            inherited.facts(),
            inherited.ceiling(),
            inherited.lineage(),
            inherited.behaviour()),
        plans,
        settings);
  }

  RunSetup run() {
    return run;
  }

  Catalog catalog() {
    return catalog;
  }

  /** The first event of a new run, once its frozen versions are held. No run's lock may be held. */
  RunEvent.Started admit(Runs runs, @Nullable Actor by) {
    RunEvent.Started started = started(by);
    Releases.hold(runs, run);
    return started;
  }

  /** The first event of a new run. */
  RunEvent.Started started(@Nullable Actor by) {
    if (OwnRuns.isPause(run.id())
        || OwnRuns.nextScheduleRecord(run.id()).isPresent()
        || !SessionPart.sessionOf(run.id()).equals(run.id())) {
      throw new WritException(
          ErrorCode.INVALID_INPUT,
          "Writ keeps records of its own under ids like " + run.id() + ". Use another id.");
    }
    Payloads.within(settings.limits(), "The run's input", run.given());
    // A session's inputs are checked with each message, which is one of them.
    if (!run.isSession()) {
      plan.bind(run.given());
    }
    RunContext.bind(plan, run.context());
    List<Failure> failures =
        checks().stream().flatMap(check -> check.failure().stream()).distinct().toList();
    if (!failures.isEmpty()) {
      throw new WritException(
          failures.get(0).code(),
          failures.stream().map(Failure::message).collect(Collectors.joining("\n")));
    }
    return new RunEvent.Started(
        run, Environment.current(), by == null ? null : by.masked(masker()::mask));
  }

  /** What masks the run's secrets. */
  Masker masker() {
    if (run.mode().dispatches()) {
      runSecrets.load(AuthorityValue.of(run, null));
    }
    return runSecrets.masker();
  }

  /** A dry run reads no secret and uses no network. */
  List<Check> checks() {
    checks.clear();
    if (run.mode() == RunMode.UNSAFE && !settings.allowsUnsafe()) {
      return List.of(new CheckValue("mode", Optional.of(Settings.UNSAFE)));
    }
    Releases.refusal(run).ifPresent(why -> checks.add(new CheckValue("flow", Optional.of(why))));
    for (String id : plan.lifecycle().datasets().keySet()) {
      check("dataset", id, () -> run = run.with(run.facts().hashing(id, Releases.hash(run, id))));
    }
    // Nothing that a deploy took away may keep a compensation from starting. It asks instead.
    if (!run.lineage().is(Derivation.Kind.COMPENSATE)) {
      plan.signatures().values().forEach(this::checkTrustSets);
    }
    if (run.mode().dispatches()) {
      secrets();
    }
    // Only a run that may go ahead gets to start another program or reach another host.
    boolean clean = checks.stream().allMatch(check -> check.failure().isEmpty());
    for (String name : plan.signatures().keySet()) {
      ToolValue<?> tool = catalog.tool(name);
      if (tool != null
          && (tool.resolver() != null
              || tool.discovery() != null
              || lacksPrice(tool).isPresent())) {
        check("tool", name, () -> prepare(tool, clean));
      }
    }
    return checks;
  }

  private boolean tracesTo(String set, Signature step) {
    return Signature.reach(step.name(), plan.signatures()).stream()
        .flatMap(name -> Stream.ofNullable(plan.signatures().get(name)))
        .filter(Signature::isTool)
        .flatMap(tool -> tool.about().tracing().traced().stream())
        .anyMatch(traced -> traced.set().equals(set));
  }

  /** With no source for its set, a tool would ask about every call. A step would never ask. */
  private void checkTrustSets(Signature tool) {
    for (Tracing.Marked traced : tool.about().tracing().traced()) {
      String set = traced.set();
      if (!tool.isTool() && !tracesTo(set, tool)) {
        String why =
            "Step %s marks %s with @Trusted, which only a tool checks, and none of its tools traces to '%s'. Mark the argument of the tool that it calls."
                .formatted(tool.name(), traced.path(), set);
        checks.add(
            new CheckValue(
                "step " + tool.name(), Optional.of(new Failure(ErrorCode.INVALID_USE, why))));
      } else if (tool.isTool()
          && !plan.trust().vouched().containsKey(set)
          && run.policies(null).stream().allMatch(policy -> policy.trustSet(set).isEmpty())) {
        String why =
            "Tool %s traces %s to the trust set '%s', which no policy declares and no tool of this flow vouches for.%s Declare it, or give a tool's 'returns' a type that has @Vouches."
                .formatted(
                    tool.name(),
                    traced.path(),
                    set,
                    Names.hint(set, plan.trust().vouched().keySet()));
        checks.add(
            new CheckValue(
                "tool " + tool.name(), Optional.of(new Failure(ErrorCode.INVALID_POLICY, why))));
      }
    }
  }

  private void secrets() {
    Map<Secret, Optional<Failure>> declared = runSecrets.load(AuthorityValue.of(run, null));
    run = run.with(run.facts().declaring(declared.keySet()));
    declared.forEach((secret, failure) -> checks.add(new CheckValue("secret " + secret, failure)));
    JsonValue stored =
        Json.object()
            .with("inputs", run.given())
            .with("context", run.context())
            .with("plan", plan.toJson());
    Change.between("", runSecrets.masker().mask(stored), stored)
        .map(
            leak ->
                "The value of a secret is in "
                    + runSecrets.masker().mask(leak.path())
                    + ", and would be stored. Remove it, or use a reference.")
        .ifPresent(
            why ->
                checks.add(
                    new CheckValue(
                        "secrets", Optional.of(new Failure(ErrorCode.INVALID_INPUT, why)))));
  }

  private void check(String kind, String name, Probe probe) {
    Optional<Failure> failure = Optional.empty();
    try {
      probe.run();
    } catch (WritException e) {
      failure = Optional.of(e.failure());
    } catch (Exception e) {
      failure =
          Optional.of(
              new Failure(
                  ErrorCode.INVALID_INPUT,
                  name + " cannot be used in this run: " + Thrown.describe(e)));
    }
    checks.add(new CheckValue(kind + " " + name, failure.map(runSecrets.masker()::mask)));
  }

  private void prepare(ToolValue<?> tool, boolean discover) throws Exception {
    Authority authority = AuthorityValue.of(run, null);
    Resolver<?> resolver = tool.resolver();
    if (resolver != null) {
      run = run.with(run.facts().pinning(tool.name(), resolver.pin(authority)));
    }
    if (!run.mode().dispatches()) {
      return;
    }
    for (JsonValue with :
        plan.allSpecs().stream()
            .filter(step -> plan.toolsOf(step).contains(tool.name()))
            .map(step -> step.writtenFor(tool.name()))
            .distinct()
            .toList()) {
      if (resolver != null) {
        resolver.preflight(with, authority);
      }
    }
    lacksPrice(tool)
        .ifPresent(
            why -> {
              throw new WritException(why.code(), why.message());
            });
    Discovery discovery = tool.discovery();
    if (discovery != null && discover && !isAlwaysDenied(tool.signature())) {
      ToolDescription found =
          discovery.discover(
              new AccessValue(
                  run, tool.name(), authority, runSecrets, () -> tool.secretsFor(JsonNull.NULL)));
      Payloads.within(
          settings.limits(),
          "The description of " + tool.name(),
          Json.from(List.of(found.description(), found.input())));
      List<Violation> faults = Schema.faults(found.input());
      if (!faults.isEmpty()) {
        throw new WritException(
            ErrorCode.INVALID_INPUT,
            "The input schema of "
                + tool.name()
                + " cannot be used: "
                + Violation.describe(faults));
      }
      run =
          run.with(
              run.facts()
                  .describing(
                      ToolDescription.of(
                          tool.name(),
                          runSecrets.masker().mask(found.description()),
                          runSecrets.masker().mask(found.input()))));
    }
  }

  /** Discovery may start a program, and a rule that forbids every call forbids that too. */
  private boolean isAlwaysDenied(Signature tool) {
    return run.policies(null).stream()
        .anyMatch(policy -> policy.alwaysDenies(tool.name(), tool.actions()));
  }

  private Optional<Failure> lacksPrice(ToolValue<?> tool) {
    return plan.budget().limits().containsKey(Budget.MONEY)
            || run.limitsMoneyOf(tool.signature(), null)
        ? tool.unpriced(run.behaviour())
        : Optional.empty();
  }

  /** Refuses a request unless it asks for the run that already has its id. */
  static void checkSame(RunSetup asked, RunSetup existing) {
    checkSame(
        existing.id(),
        identity(existing, existing.plan()),
        identity(asked.withPlan(existing.plan()), asked.plan()));
  }

  static void checkSame(RunId id, JsonObject existing, JsonObject asked) {
    Change.between("", existing, asked)
        .ifPresent(
            change -> {
              throw new WritException(
                  ErrorCode.RUN_CONFLICT,
                  "Run %s exists, and differs from this request in %s. Use another id for another run."
                      .formatted(id, change.path()));
            });
  }

  private static JsonObject identity(RunSetup run, PlanValue plan) {
    return Json.object()
        .with("flow", plan.name())
        .with("inputs", run.inputs())
        .with("context", run.context())
        .with("mode", run.mode().toString())
        .with("session", run.isSession());
  }
}
