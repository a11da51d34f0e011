package dev.writ.core.host;

import dev.writ.RunRequest;
import dev.writ.core.event.Actor;
import dev.writ.core.event.RunEvent;
import dev.writ.core.plan.StepSpec;
import dev.writ.core.runtime.Engine;
import dev.writ.core.runtime.RunKey;
import dev.writ.core.store.NumberedRuns;
import dev.writ.flow.Flow;
import dev.writ.json.JsonObject;
import dev.writ.run.Tenant;
import java.util.List;
import java.util.Map;

/**
 * One change to a list that is kept as {@link NumberedRuns}.
 *
 * @param number one more than that of the version on which it builds
 * @param what says what changes, for people
 * @param items the whole list afterwards
 */
record ListChange(NumberedRuns list, long number, String what, List<?> items, Actor by) {
  /** Starts the run of this change, unless another change has taken its number. */
  void attempt(Engine engine) {
    Flow flow =
        Flow.builder(list.flow())
            .input("change", JsonObject.EMPTY)
            .input(list.input(), JsonObject.EMPTY)
            .step("change", StepSpec.VALUE, step -> step.with("${{ inputs.change }}"))
            .build();
    RunRequest request =
        RunRequest.of(flow, list.id(number)).inputs(Map.of("change", what, list.input(), items));

    record(engine, list.tenant(), request, engine.settings().generation(), by);
  }

  /**
   * Starts one of Writ's own runs unless it exists. It is not admitted, so no backlog can refuse
   * it.
   */
  static void record(Engine engine, Tenant tenant, RunRequest request, long generation, Actor by) {
    Admission admission =
        Admission.of(tenant, request, generation, engine.plans(), engine.settings());
    engine.with(
        new RunKey(tenant, request.id()),
        loop ->
            TenantRuns.act(
                loop,
                () -> {
                  if (!loop.exists()) {
                    loop.create(
                        new RunEvent.Started(admission.run(), Environment.current(), by),
                        admission.catalog());
                    loop.advance();
                  }
                }));
  }
}
