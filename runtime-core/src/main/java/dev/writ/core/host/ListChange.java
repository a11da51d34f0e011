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
    // It is not admitted as other runs are, since no backlog may keep an operator from a change.
    Admission admission =
        Admission.of(
            list.tenant(),
            request,
            engine.settings().generation(),
            engine.plans(),
            engine.settings());
    engine.with(
        new RunKey(list.tenant(), request.id()),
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
