package dev.writ.core.runtime;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.writ.core.agent.Declarations;
import dev.writ.core.agent.PinnedAgents;
import dev.writ.core.plan.Compiler;
import dev.writ.core.plan.FlowValue;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.tool.Catalog;
import dev.writ.flow.Flow;
import dev.writ.json.JsonObject;
import java.util.function.Supplier;

/** Compiles flows and restores stored plans, keeping the most recent so that runs share them. */
public final class Plans {
  private static final int KEPT = 64;

  private final Settings settings;

  /** By a flow's identity, and by stored document. */
  private final Cache<Object, PlanValue> recent = recent();

  private final Cache<PlanValue, Catalog> catalogs = recent();

  public Plans(Settings settings) {
    this.settings = settings;
  }

  private static <K, V> Cache<K, V> recent() {
    return Caffeine.newBuilder().maximumSize(KEPT).executor(Runnable::run).build();
  }

  /** The versions that the plan pins, and its own models and agents. */
  public Catalog catalog(PlanValue plan) {
    return catalogs.get(plan, unused -> Declarations.forRun(settings.catalog(), plan));
  }

  public PlanValue compile(Flow flow) {
    return cached(
        ((FlowValue) flow).identity(),
        () -> {
          Catalog catalog = PinnedAgents.withAgentsOf((FlowValue) flow, settings.catalog());
          PlanValue plan =
              Compiler.compile(
                  (FlowValue) flow,
                  catalog.signatures(),
                  Declarations.sections(catalog),
                  settings.limits());
          recent.put(plan.toJson(), plan);
          return plan;
        });
  }

  public PlanValue restore(JsonObject stored) {
    return cached(stored, () -> Compiler.restore(stored));
  }

  /** Compiles outside the map's lock; two threads may both compile, to the same result. */
  private PlanValue cached(Object key, Supplier<PlanValue> compile) {
    PlanValue plan = recent.getIfPresent(key);
    if (plan == null) {
      plan = compile.get();
      recent.put(key, plan);
    }
    return plan;
  }
}
