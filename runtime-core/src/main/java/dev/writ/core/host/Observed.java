package dev.writ.core.host;

import dev.writ.Observation;
import dev.writ.ObserveRequest;
import dev.writ.core.decide.PinnedCode;
import dev.writ.core.decide.Scheduler;
import dev.writ.core.decide.Standing;
import dev.writ.core.event.AdmissionFacts;
import dev.writ.core.event.Lineage;
import dev.writ.core.event.Outcome;
import dev.writ.core.event.RunEvent;
import dev.writ.core.event.RunSetup;
import dev.writ.core.guard.Completion;
import dev.writ.core.json.Payloads;
import dev.writ.core.observe.Reports;
import dev.writ.core.observe.Transcript;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.plan.StepSpec;
import dev.writ.core.policy.PolicyValue;
import dev.writ.core.runtime.Engine;
import dev.writ.core.runtime.RunKey;
import dev.writ.core.runtime.RunLoop;
import dev.writ.core.state.RunState;
import dev.writ.core.step.LimitCheck;
import dev.writ.core.tool.Catalog;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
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
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** An observed run: takes the host's reports to the journal. */
final class Observed implements Observation {
  private final Engine engine;
  private final RunKey key;

  private Observed(Engine engine, RunKey key) {
    this.engine = engine;
    this.key = key;
  }

  static Observation open(Engine engine, RunKey key, ObserveRequest request) {
    Observed run = new Observed(engine, key);
    run.begin(plan(engine, request), request, reports -> {});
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
    List<Object> terms =
        new ArrayList<>(
            List.of(
                plan.digest(),
                ceiling == null ? "" : ceiling.toJson(),
                request.shadowsGuard(),
                request.workspace().map(Path::toString).orElse("")));
    terms.addAll(request.context().members().isEmpty() ? List.of() : List.of(request.context()));
    for (Transcript transcript : reader.apply(engine.settings().limits())) {
      Observed run = new Observed(engine, new RunKey(tenant, transcript.id(terms)));
      run.begin(plan, request, transcript::report);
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

  /** Creates the run with its first reports, unless it exists. */
  private void begin(PlanValue plan, ObserveRequest request, Consumer<Reports> first) {
    RunSetup setup =
        new RunSetup(
            key.tenant(),
            key.id(),
            RunMode.OBSERVE,
            plan,
            JsonObject.EMPTY,
            request.context(),
            request.workspace().map(Path::toString).orElse(null),
            AdmissionFacts.nothing(false, request.shadowsGuard(), engine.settings().generation()),
            engine.settings().ceiling(),
            Lineage.NONE);
    Admission admission = new Admission(setup, engine.plans(), engine.settings());
    engine.with(
        key,
        loop -> {
          RunEvent.Started started = loop.locked(loop::exists) ? null : admission.started(null);
          return TenantRuns.act(
              loop,
              () -> {
                if (started != null && !loop.exists()) {
                  loop.create(started, admission.catalog());
                  loop.record(
                      Scheduler.next(loop.state(), Scheduler.LIVE, engine.settings().limits())
                          .orElseThrow());
                  first.accept(reports(loop));
                } else if (loop.state().setup().mode() != RunMode.OBSERVE) {
                  throw new WritException(
                      ErrorCode.RUN_CONFLICT,
                      "Run " + key + " exists, and is not an observed one. Use another id.");
                } else if (!loop.state().setup().context().equals(request.context())) {
                  throw new WritException(
                      ErrorCode.RUN_CONFLICT,
                      "Run "
                          + key
                          + " exists, and has another context. Use another id for another run.");
                }
              });
        });
  }

  @Override
  public Effect call(String id, String tool, Object input) {
    JsonValue value = within("The input of " + tool, input);
    return withinLimits(
        reports -> reports.limitsOfCall(tool, value),
        (reports, standing) -> reports.call(id, tool, value, standing));
  }

  @Override
  public void result(String id, Object output) {
    JsonValue value = within("The result", output);
    record(reports -> reports.outcome(id, Outcome.of(value)));
  }

  @Override
  public void failure(String id, String message) {
    record(
        reports ->
            reports.outcome(id, Outcome.refused(new Failure(ErrorCode.TOOL_FAILED, message))));
  }

  @Override
  public void user(String text) {
    JsonValue value = within("The user's text", text);
    record(reports -> reports.user(value));
  }

  @Override
  public void spent(Map<String, ? extends Number> amounts) {
    Map<String, BigDecimal> exact = new HashMap<>();
    amounts.forEach(
        (counter, amount) -> exact.put(Catalog.checkName(counter), Json.from(amount).asNumber()));
    withinLimits(
        reports -> reports.limitsOfSpending(exact),
        (reports, standing) -> reports.spent(exact, standing));
  }

  @Override
  public Completion done() {
    return report(Reports::done);
  }

  @Override
  public Run finish(Object output) {
    JsonValue value = within("The output", output);
    record(reports -> reports.finish(value));
    return conclude();
  }

  private Run conclude() {
    return new TenantRuns(key.tenant(), engine).resume(key.id()).await();
  }

  @Override
  public Optional<String> contract() {
    return setup().plan().contract().map(Contract::fingerprint);
  }

  @Override
  public Run run() {
    return new TenantRuns(key.tenant(), engine).run(key.id());
  }

  private JsonValue within(String what, Object value) {
    return Payloads.within(engine.settings().limits(), what, Json.from(value));
  }

  private RunSetup setup() {
    return engine.with(key, loop -> loop.locked(() -> loop.state().setup()));
  }

  private Reports reports(RunLoop loop) {
    return new Reports(loop.state(), engine.settings().catalog(), loop::record);
  }

  private void record(Consumer<Reports> action) {
    report(
        reports -> {
          action.accept(reports);
          return reports;
        });
  }

  /**
   * Reads the limits without the run's lock, and does so again if another report got in between.
   */
  private Effect withinLimits(
      Function<Reports, LimitCheck> needs, BiFunction<Reports, Standing, Effect> action) {
    return engine.with(
        key,
        loop -> {
          Optional<Effect> done = Optional.empty();
          while (done.isEmpty()) {
            LimitCheck check = report(loop, needs);
            Standing standing =
                engine.standings().of(loop.locked(() -> loop.state().setup()), check);
            done =
                report(
                    loop,
                    reports ->
                        Optional.of(standing)
                            .filter(found -> !found.isOutdatedIn(reports.state()))
                            .map(found -> action.apply(reports, found)));
          }
          return done.get();
        });
  }

  private <T> T report(Function<Reports, T> action) {
    return engine.with(key, loop -> report(loop, action));
  }

  private <T> T report(RunLoop loop, Function<Reports, T> action) {
    return loop.locked(
        () -> {
          RunState state = loop.state();
          if (!state.takesReports()) {
            throw new WritException(
                ErrorCode.INVALID_USE,
                "Run " + key + " has been finished, and takes no more reports. Use another id.");
          } else if (state.bytes() > engine.settings().limits().runBytes()) {
            throw new WritException(
                ErrorCode.LIMIT_EXCEEDED,
                "Run "
                    + key
                    + " has grown past Limits.runBytes, and takes no more reports. Raise that, or go on in another run.");
          }
          PinnedCode.ceiling(state, engine.settings().ceiling()).forEach(loop::record);
          T result = action.apply(reports(loop));
          return loop.committed(history -> result);
        });
  }
}
