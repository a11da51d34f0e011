package dev.writ.core.engine;

import dev.writ.core.agent.Declarations;
import dev.writ.core.plan.Compiler;
import dev.writ.core.plan.FlowValue;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.tool.Catalog;
import dev.writ.flow.Flow;
import dev.writ.json.JsonObject;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;

/** Compiles flows and restores stored plans, keeping the most recent so that runs share them. */
final class Plans {
  private static final int KEPT = 64;

  private final Settings settings;

  /** By flow, and by stored document. */
  private final Map<Object, PlanValue> recent = recent();

  private final Map<PlanValue, Catalog> catalogs = recent();

  Plans(Settings settings) {
    this.settings = settings;
  }

  private static <K, V> Map<K, V> recent() {
    return Collections.synchronizedMap(
        new LinkedHashMap<>(KEPT, 0.75f, true) {
          @Override
          protected boolean removeEldestEntry(Map.Entry<K, V> eldest) {
            return size() > KEPT;
          }
        });
  }

  /** The host's components, and the plan's own models and agents. */
  Catalog catalog(PlanValue plan) {
    return catalogs.computeIfAbsent(plan, unused -> Declarations.forPlan(settings.catalog(), plan));
  }

  PlanValue compile(Flow flow) {
    return cached(
        flow,
        () -> {
          settings.catalog().requireAgentsOf((FlowValue) flow);
          PlanValue plan =
              Compiler.compile(
                  (FlowValue) flow,
                  settings.catalog().signatures(),
                  Declarations.sections(settings.catalog()),
                  settings.limits());
          recent.put(plan.toJson(), plan);
          return plan;
        });
  }

  PlanValue restore(JsonObject stored) {
    return cached(stored, () -> Compiler.restore(stored));
  }

  /** Compiles outside the map's lock; two threads may both compile, to the same result. */
  private PlanValue cached(Object key, Supplier<PlanValue> compile) {
    PlanValue plan = recent.get(key);
    if (plan == null) {
      plan = compile.get();
      recent.put(key, plan);
    }
    return plan;
  }
}
