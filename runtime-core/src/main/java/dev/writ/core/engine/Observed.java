package dev.writ.core.engine;

import static java.util.Objects.requireNonNull;

import dev.writ.Observation;
import dev.writ.ObserveRequest;
import dev.writ.core.guard.Completion;
import dev.writ.core.journal.Draft;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.plan.StepSpec;
import dev.writ.core.policy.PolicyValue;
import dev.writ.core.state.Fixed;
import dev.writ.core.state.Lineage;
import dev.writ.core.state.Payloads;
import dev.writ.core.state.Pins;
import dev.writ.core.state.Receipts;
import dev.writ.core.state.Reports;
import dev.writ.core.state.RunSetup;
import dev.writ.core.state.RunState;
import dev.writ.core.state.StepStart;
import dev.writ.core.tool.Catalog;
import dev.writ.core.tool.ToolValue;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Budget;
import dev.writ.flow.Flow;
import dev.writ.flow.Limits;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.policy.Contract;
import dev.writ.run.Effect;
import dev.writ.run.Run;
import dev.writ.run.RunMode;
import dev.writ.run.Tenant;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** An observed run: takes the host's reports to the journal. */
final class Observed implements Observation {
  private final Engine engine;
  private final RunKey key;

  private record CompletionValue(
      boolean isComplete, Map<String, String> missing, List<JsonValue> evidence)
      implements Completion {}

  private Observed(Engine engine, RunKey key) {
    this.engine = engine;
    this.key = key;
  }

  static Observation open(Engine engine, RunKey key, ObserveRequest request) {
    Observed run = new Observed(engine, key);
    PlanValue plan = plan(engine, request);
    run.locked(
        driver -> {
          run.begin(driver, plan, request);
          driver.commit();
          return run;
        });
    return run;
  }

  /**
   * Each conversation is one commit. Its id covers what it is judged by, so importing a file again
   * changes nothing.
   */
  static void importAll(
      Engine engine,
      Tenant tenant,
      ObserveRequest request,
      Function<Limits, List<Transcript>> reader,
      Consumer<Run> each) {
    PlanValue plan = plan(engine, request);
    PolicyValue ceiling = engine.settings().ceiling();
    Object terms =
        List.of(
            plan.digest(),
            ceiling == null ? "" : ceiling.toJson(),
            request.shadowsGuard(),
            request.workspace().map(Path::toString).orElse(""));
    for (Transcript transcript : reader.apply(engine.settings().limits())) {
      Observed run = new Observed(engine, new RunKey(tenant, transcript.id(terms)));
      run.locked(
          driver -> {
            if (run.begin(driver, plan, request)) {
              transcript.report(driver::state, engine.settings().catalog(), driver::record);
            }
            driver.commit();
            return run;
          });
      each.accept(run.conclude());
    }
  }

  /**
   * A manifest of one step. Its policy goes in after compiling, because its rules may name tools
   * that nobody has registered.
   */
  private static PlanValue plan(Engine engine, ObserveRequest request) {
    Map<String, JsonValue> settings = request.settings().members();
    Flow.Builder flow =
        Flow.builder(request.settings().get("name").asText())
            .step("output", StepSpec.VALUE, step -> {});
    Budget budget = Budget.unlimited();
    for (Map.Entry<String, JsonValue> limit :
        settings.getOrDefault("budget", JsonObject.EMPTY).asObject().members().entrySet()) {
      budget = budget.limit(limit.getKey(), limit.getValue().asNumber());
    }
    Stream.of("contract", "verification")
        .forEach(
            name -> request.settings().find(name).ifPresent(value -> flow.setting(name, value)));
    PlanValue compiled = engine.plans().compile(flow.budget(budget).build());
    if (!compiled.tools().isEmpty()) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "An observed run calls nothing, and its rules would call "
              + compiled.tools().keySet()
              + ". Leave those rules out.");
    }
    JsonObject manifest =
        compiled
            .manifest()
            .with("policy", settings.get("policy"))
            .with("outputs", Map.of("result", "${{ steps['" + StepSpec.OBSERVED + "'].output }}"))
            .with("steps", List.of(Map.of("id", StepSpec.OBSERVED, "uses", StepSpec.OBSERVED)));
    return engine.plans().restore(compiled.toJson().with("manifest", manifest));
  }

  /** Returns whether the run is new. */
  private boolean begin(RunDriver driver, PlanValue plan, ObserveRequest request) {
    if (driver.exists()) {
      if (driver.state().setup().mode() != RunMode.OBSERVE) {
        throw new WritException(
            ErrorCode.RUN_CONFLICT,
            "Run " + key + " exists, and is not an observed one. Use another id.");
      }
      return false;
    }
    RunSetup setup =
        new RunSetup(
            key.tenant(),
            key.id(),
            RunMode.OBSERVE,
            plan,
            JsonObject.EMPTY,
            request.workspace().map(Path::toString).orElse(null),
            Fixed.nothing(false, request.shadowsGuard()),
            engine.settings().ceiling(),
            Lineage.NONE);
    driver.record(List.of(new Admission(setup, engine.plans(), engine.settings()).started()));
    driver.record(
        List.of(
            StepStart.begin(
                driver.state(),
                driver.state().step(StepSpec.OBSERVED),
                false,
                engine.settings().limits())));
    return true;
  }

  @Override
  public Effect call(String id, String tool, Object input) {
    JsonValue value = within("The input of " + tool, input);
    ToolValue<?> registered = engine.settings().catalog().tool(tool);
    return report(
        (driver, state) -> {
          Draft event =
              Reports.call(
                  state, id, tool, value, registered == null ? null : registered.signature());
          driver.record(List.of(event));
          return requireNonNull(
              state.step(event.step()).effects().get(event.data().get("effect").asText()));
        });
  }

  @Override
  public void result(String id, Object output) {
    JsonValue value = within("The result", output);
    record(state -> List.of(Reports.outcome(state, id, value, "")));
  }

  @Override
  public void failure(String id, String message) {
    record(state -> List.of(Reports.outcome(state, id, null, message)));
  }

  @Override
  public void spent(Map<String, ? extends Number> amounts) {
    Map<String, BigDecimal> exact = new HashMap<>();
    amounts.forEach(
        (counter, amount) -> exact.put(Catalog.checkName(counter), Json.from(amount).asNumber()));
    record(state -> Reports.spent(state, exact));
  }

  @Override
  public Completion done() {
    return report(
        (driver, state) -> {
          JsonObject weighed =
              Receipts.weigh(state, state.setup().plan().contract().stream().toList());
          driver.record(Reports.done(state, weighed));
          Map<String, String> missing = new TreeMap<>();
          weighed
              .get("missing")
              .asObject()
              .members()
              .forEach((requirement, advice) -> missing.put(requirement, advice.asText()));
          return new CompletionValue(
              missing.isEmpty() || state.setup().fixed().shadowsGuard(),
              Collections.unmodifiableMap(missing),
              weighed.get("standing").asList());
        });
  }

  @Override
  public Run finish(Object output) {
    JsonValue value = within("The output", output);
    record(state -> Reports.finish(state, value));
    return conclude();
  }

  private Run conclude() {
    return new TenantRuns(key.tenant(), engine).resume(key.id()).await();
  }

  @Override
  public Optional<String> contract() {
    return locked(driver -> driver.state().setup().plan().contract().map(Contract::fingerprint));
  }

  @Override
  public Run run() {
    return locked(RunDriver::snapshot);
  }

  private JsonValue within(String what, Object value) {
    return Payloads.within(engine.settings().limits(), what, Json.from(value));
  }

  private void record(Function<RunState, List<Draft>> events) {
    report(
        (driver, state) -> {
          driver.record(events.apply(state));
          return state;
        });
  }

  private <T> T report(BiFunction<RunDriver, RunState, T> action) {
    return locked(
        driver -> {
          RunState state = driver.state();
          if (!Reports.areOpen(state) || state.cancellation().isPresent()) {
            throw new WritException(
                ErrorCode.INVALID_USE,
                "Run " + key + " has been finished, and takes no more reports. Use another id.");
          }
          driver.record(Pins.ceiling(state, engine.settings().ceiling()));
          try {
            return action.apply(driver, state);
          } finally {
            driver.commit();
          }
        });
  }

  private <T> T locked(Function<RunDriver, T> action) {
    return engine.with(key, driver -> driver.locked(() -> action.apply(driver)));
  }
}
