package dev.writ.core.host;

import dev.writ.core.agent.ModelTool;
import dev.writ.core.event.CallId;
import dev.writ.core.event.RunSetup;
import dev.writ.core.evidence.Verifications;
import dev.writ.core.plan.Determinism;
import dev.writ.core.plan.VerificationPolicy;
import dev.writ.core.state.CallState;
import java.util.ArrayList;
import java.util.List;

/** Says what a run does not prove. */
final class Caveats {
  private Caveats() {}

  static List<String> of(
      RunSetup run,
      boolean atEnd,
      List<CallState> effects,
      List<String> overrun,
      List<CallId> assumptions,
      boolean restored) {
    List<String> caveats = new ArrayList<>();
    switch (run.mode()) {
      case LIVE -> {}
      case UNSAFE ->
          caveats.add(
              "This run is unsafe: failed verification and limits on determinism could not stop it.");
      case OBSERVE ->
          caveats.add(
              "This run was observed: Writ controlled nothing, and saw only what the host reported.");
      case PLAN, DRY_RUN ->
          caveats.add(
              "This is a "
                  + run.mode()
                  + ": nothing was dispatched, so no permission, latency or provider was exercised.");
    }
    if (!atEnd) {
      caveats.add("The run has not finished.");
    }
    if (run.facts().shadowsGuard()) {
      caveats.add("The guard was shadowed: no contract could stop anything.");
    }
    VerificationPolicy policy = run.plan().verificationPolicy();
    if (!policy.hasBaseline()) {
      caveats.add("The baseline rules were turned off.");
    }
    if (policy.onFailure() == VerificationPolicy.OnFailure.RECORD) {
      caveats.add("Verification was permissive: a failure could not stop the run.");
    }
    Verifications.in(effects).stream()
        .filter(Verifications.Consequence.RECORDED::followed)
        .forEach(
            decision ->
                caveats.add(
                    "Step " + decision.step() + " failed verification, and the run went on."));
    if (run.plan().determinism().level() == Determinism.Level.UNCONSTRAINED) {
      caveats.add("The flow's determinism is unconstrained.");
    }
    ModelTool.substitutes(effects)
        .forEach(
            (name, id) ->
                caveats.add(
                    "The run began with %s as its model %s, which could not be had with the same settings after a deploy. Today's %s answered in its place."
                        .formatted(run.plan().models().get(name), name, id)));
    overrun.forEach(source -> caveats.add("The entropy budget for '" + source + "' was overrun."));
    effects.stream()
        .filter(CallState::isUnresolved)
        .forEach(effect -> caveats.add("The outcome of " + effect + " is unknown."));
    assumptions.forEach(
        call ->
            caveats.add(
                "Call %s in step %s was taken as not applied, although the process that was making it was not known to have ended."
                    .formatted(call.key(), call.step())));
    if (restored) {
      caveats.add(
          "The run went on from a copy of its store. Nothing shows what its original did after the copy was taken.");
    }
    return List.copyOf(caveats);
  }
}
