package dev.writ.core.host;

import static dev.writ.core.document.Errors.misuse;
import static java.util.Objects.requireNonNull;

import dev.writ.Check;
import dev.writ.RunRequest;
import dev.writ.Runs;
import dev.writ.Schedule;
import dev.writ.ScheduleStatus;
import dev.writ.Subscription;
import dev.writ.Writ;
import dev.writ.core.cron.Timetable;
import dev.writ.core.event.Actor;
import dev.writ.core.plan.Exposures;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.runtime.Engine;
import dev.writ.core.runtime.Plans;
import dev.writ.core.runtime.Settings;
import dev.writ.core.store.OwnRuns;
import dev.writ.core.tool.Catalog;
import dev.writ.core.tool.ToolValue;
import dev.writ.error.Failure;
import dev.writ.flow.Exposure;
import dev.writ.flow.Flow;
import dev.writ.flow.Plan;
import dev.writ.policy.Policy;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.tool.NeededVersion;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The runtime as the host holds it: the default tenant's runs, planning, and its life cycle. */
final class WritValue extends TenantRuns implements Writ {
  private final Settings settings;
  private final Plans plans;
  private final Transactions transactions;
  private final @Nullable Engine engine;
  private final @Nullable Schedules schedules;

  WritValue(
      Settings settings,
      Plans plans,
      Transactions transactions,
      Map<Schedule, Timetable> timetables,
      @Nullable Engine engine) {
    super(Tenant.DEFAULT, engine, transactions);
    this.transactions = transactions;

    this.settings = settings;
    this.plans = plans;
    this.engine = engine;
    this.schedules = engine == null ? null : Schedules.start(engine, timetables);
  }

  @Override
  public Plan plan(Flow flow) {
    return plans.compile(flow);
  }

  @Override
  public Exposure exposure(Flow flow) {
    PlanValue plan = plans.compile(flow);
    Catalog catalog = plans.catalog(plan);
    return Exposures.of(
        plan,
        settings.ceiling(),
        tool ->
            Optional.ofNullable(catalog.tool(tool))
                .map(ToolValue::mostDispatches)
                .orElse(ToolValue.DEFAULT_DISPATCHES));
  }

  @Override
  public Optional<Policy> ceiling() {
    return Optional.ofNullable(settings.ceiling());
  }

  @Override
  public List<Check> check(RunRequest request) {
    return List.copyOf(
        Admission.of(Tenant.DEFAULT, request, settings.generation(), plans, settings).checks());
  }

  @Override
  public List<NeededVersion> neededVersions() {
    return NeededVersions.in(engine());
  }

  @Override
  public List<Subscription.Status> subscriptions() {
    return new Subscribing(engine()).statuses();
  }

  @Override
  public long unsubscribe(String name, String actor, String reason) {
    return new Subscribing(engine()).remove(name, new Actor(actor, reason));
  }

  @Override
  public Runs tenant(Tenant tenant) {

    if (requireNonNull(tenant, "tenant").equals(OwnRuns.TENANT)) {
      throw misuse("Writ keeps its own records under the tenant %s. Use another name.", tenant);
    }
    return new TenantRuns(tenant, engine, transactions);
  }

  @Override
  public Map<RunSummary, Failure> awaitRecovery() {
    return engine().recovery().await();
  }

  @Override
  public List<ScheduleStatus> schedules() {
    return schedules == null ? List.of() : schedules.statuses();
  }

  @Override
  public List<ScheduleStatus> awaitSchedules() {
    return schedules == null ? List.of() : schedules.await();
  }

  @Override
  public void close() {
    try {
      if (engine != null) {
        engine.close();
      }
    } finally {
      if (schedules != null) {
        schedules.close();
      }
      settings.catalog().releases().forEach(Runnable::run);
    }
  }
}
