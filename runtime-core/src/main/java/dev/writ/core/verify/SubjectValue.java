package dev.writ.core.verify;

import dev.writ.core.document.TextForm;
import dev.writ.core.event.Intrinsics;
import dev.writ.core.evidence.Provenance;
import dev.writ.core.evidence.UpstreamEvidence;
import dev.writ.core.evidence.Verifications;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.state.CallState;
import dev.writ.core.state.RunState;
import dev.writ.core.state.StepState;
import dev.writ.error.WritException;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import dev.writ.run.Artifact;
import dev.writ.run.Effect;
import dev.writ.run.RunMode;
import dev.writ.run.Verification.Phase;
import dev.writ.tool.StepContext;
import dev.writ.verify.Claim;
import dev.writ.verify.Evidence;
import dev.writ.verify.Subject;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one decision is about. Evidence is looked up by id unless a rule asks for all of it.
 *
 * @param made the calls that the step had made by then
 * @param rule the signature of the rule that looks at it, which says what that rule may call
 */
public record SubjectValue(
    VerifiedStep gate,
    String step,
    Phase phase,
    JsonValue input,
    JsonValue output,
    List<Effect> made,
    String rule)
    implements Subject {
  SubjectValue seenBy(String signature) {
    return new SubjectValue(gate, step, phase, input, output, made, signature);
  }

  /** The form in which the run compares text. */
  public TextForm textForm() {
    return gate.read(state -> state.setup().textForm());
  }

  @Override
  public StepContext context() {
    return gate.contextOf(rule);
  }

  /** The values that hold claims. Ids and support have a meaning only within one of them. */
  List<JsonValue> holders() {
    return phase == Phase.END
        ? Verifications.holdersOfClaims(output.asObject())
        : Stream.of(output).filter(Claim::occurIn).toList();
  }

  @Override
  public List<Claim> claims() {
    return holders().stream().flatMap(holder -> Claim.in(holder).stream()).toList();
  }

  @Override
  public List<Evidence> evidence() {
    return gate.read(state -> known(state, null));
  }

  /** The known evidence that has one of these ids. */
  List<Evidence> evidence(Set<String> ids) {
    return ids.isEmpty() ? List.of() : gate.read(state -> known(state, ids));
  }

  private List<Evidence> known(RunState state, @Nullable Set<String> ids) {
    PlanValue plan = state.setup().plan();
    List<Evidence> found =
        new ArrayList<>(UpstreamEvidence.of(state).before(state.step(step), ids));
    for (Effect call : made) {
      if (state.setup().mode() == RunMode.OBSERVE || Provenance.isSource(plan, call.tool())) {
        call.output().map(Evidence::in).ifPresent(found::addAll);
      }
    }
    if (Provenance.isSource(plan, state.step(step).spec().uses())) {
      found.addAll(Evidence.in(output));
    }
    return found.stream().filter(one -> ids == null || ids.contains(one.id())).distinct().toList();
  }

  /** The known evidence that the claims cite; none if they are malformed. */
  List<Evidence> cited() {
    Set<String> ids = new HashSet<>();
    try {
      claims().forEach(claim -> claim.citations().forEach(cited -> ids.add(cited.evidence())));
    } catch (WritException e) {
      return List.of();
    }
    return evidence(ids);
  }

  /** The entries of the output's own {@code evidence} that have a text, well formed or not. */
  List<JsonObject> shown() {
    return holders().stream()
        .flatMap(holder -> holder.asObject().find("evidence").stream())
        .filter(JsonArray.class::isInstance)
        .flatMap(list -> list.asList().stream())
        .filter(item -> item instanceof JsonObject entry && entry.find("text").isPresent())
        .map(JsonValue::asObject)
        .toList();
  }

  /** The known evidence that the output cites or shows. */
  List<Evidence> used() {
    Set<String> ids = new HashSet<>();
    for (JsonObject entry : shown()) {
      if (entry.members().get("id") instanceof JsonString id) {
        ids.add(id.value());
      }
    }
    return Stream.concat(cited().stream(), evidence(ids).stream()).distinct().toList();
  }

  @Override
  public List<Effect> effects() {
    return phase == Phase.END
        ? gate.read(this::callsOfOtherSteps)
        : made.stream()
            .filter(call -> call instanceof CallState && !call.tool().startsWith(Intrinsics.PREFIX))
            .toList();
  }

  private List<Effect> callsOfOtherSteps(RunState state) {
    return state.steps().current().stream()
        .filter(other -> !other.id().equals(step))
        .sorted(StepState.PLAN_ORDER)
        .flatMap(other -> Provenance.callsOf(state, other).stream())
        .toList();
  }

  @Override
  public List<Artifact> artifacts() {
    List<Artifact> artifacts = new ArrayList<>();
    if (phase == Phase.END) {
      artifacts.addAll(gate.read(state -> state.steps().currentArtifacts()));
      artifacts.sort(Comparator.comparing(Artifact::step));
    } else {
      for (Effect effect : made) {
        if (effect instanceof CallState call) {
          artifacts.addAll(gate.read(state -> state.calls().entry(call.id()).artifacts()));
        }
      }
    }
    return List.copyOf(artifacts);
  }
}
