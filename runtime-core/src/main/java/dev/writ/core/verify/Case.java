package dev.writ.core.verify;

import dev.writ.core.document.TextForm;
import dev.writ.core.evidence.Provenance;
import dev.writ.core.evidence.Verifications;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.state.CallState;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.Artifact;
import dev.writ.run.Effect;
import dev.writ.run.RunMode;
import dev.writ.run.Verification;
import dev.writ.tool.StepContext;
import dev.writ.verify.Claim;
import dev.writ.verify.Evidence;
import dev.writ.verify.Subject;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one decision is about. What is costly to find is found once, and only if a rule asks. */
final class Case {
  final Verification.Phase phase;
  final JsonValue input;
  final JsonValue output;
  final VerifiedStep gate;

  private final String step;
  private final List<Effect> made;
  private @Nullable List<Evidence> evidence;

  Case(
      VerifiedStep gate, String step, Verification.Phase phase, JsonValue input, JsonValue output) {
    this.gate = gate;
    this.step = step;
    this.phase = phase;
    this.input = input;
    this.output = output;
    this.made = gate.made();
  }

  /** The values that hold claims. Ids and support have a meaning only within one of them. */
  List<JsonValue> holders() {
    return phase == Verification.Phase.END
        ? Verifications.holdersOfClaims(output.asObject())
        : Stream.of(output).filter(Claim::occurIn).toList();
  }

  List<Claim> claims() {
    return holders().stream().flatMap(holder -> Claim.in(holder).stream()).toList();
  }

  List<Evidence> evidence() {
    if (evidence == null) {
      evidence =
          gate.read(
              state -> {
                PlanValue plan = state.setup().plan();
                Set<Evidence> found =
                    new LinkedHashSet<>(Provenance.before(state, state.step(step)));
                made.stream()
                    .filter(
                        call ->
                            state.setup().mode() == RunMode.OBSERVE
                                || Provenance.isSource(plan, call.tool()))
                    .forEach(call -> call.output().map(Evidence::in).ifPresent(found::addAll));
                if (Provenance.isSource(plan, state.step(step).spec().uses())) {
                  found.addAll(Evidence.in(output));
                }
                return List.copyOf(found);
              });
    }
    return evidence;
  }

  /** The known evidence that the claims cite; none if they are malformed. */
  List<Evidence> cited() {
    try {
      Set<String> ids =
          claims().stream()
              .flatMap(claim -> claim.citations().stream())
              .map(Claim.Citation::evidence)
              .collect(Collectors.toSet());
      return ids.isEmpty()
          ? List.of()
          : evidence().stream().filter(known -> ids.contains(known.id())).toList();
    } catch (WritException e) {
      return List.of();
    }
  }

  /** The entries of the output's own {@code evidence} that have a text, well formed or not. */
  List<JsonObject> shown() {
    return holders().stream()
        .flatMap(holder -> holder.asObject().find("evidence").stream())
        .filter(JsonArray.class::isInstance)
        .flatMap(list -> list.asList().stream())
        .filter(JsonObject.class::isInstance)
        .map(JsonValue::asObject)
        .filter(entry -> entry.find("text").isPresent())
        .toList();
  }

  /** The known evidence that the output cites or shows. */
  List<Evidence> used() {
    Set<JsonValue> ids =
        shown().stream().flatMap(entry -> entry.find("id").stream()).collect(Collectors.toSet());
    return ids.isEmpty()
        ? cited()
        : Stream.concat(
                cited().stream(),
                evidence().stream().filter(known -> ids.contains(Json.from(known.id()))))
            .distinct()
            .toList();
  }

  /** The calls to tools and models. */
  List<Effect> effects() {
    return phase == Verification.Phase.END
        ? gate.read(
            state ->
                Provenance.allBut(state, state.step(step)).stream()
                    .flatMap(other -> Provenance.callsOf(state, other).stream())
                    .toList())
        : made.stream()
            .filter(effect -> effect instanceof CallState && !effect.tool().startsWith("writ."))
            .toList();
  }

  List<Artifact> artifacts() {
    List<CallState> effects =
        made.stream().filter(CallState.class::isInstance).map(CallState.class::cast).toList();
    return gate.read(
        state ->
            phase == Verification.Phase.END
                ? state.artifacts().stream()
                    .<Artifact>map(artifact -> artifact)
                    .sorted(Comparator.comparing(Artifact::step))
                    .toList()
                : effects.stream()
                    .<Artifact>flatMap(
                        effect -> state.calls().entry(effect.id()).artifacts().stream())
                    .toList());
  }

  /** The case as one rule sees it. */
  Subject forRule(String signature) {
    return new RunSubject() {
      @Override
      public TextForm textForm() {
        return gate.read(state -> state.setup().textForm());
      }

      @Override
      public JsonValue input() {
        return input;
      }

      @Override
      public JsonValue output() {
        return output;
      }

      @Override
      public List<Claim> claims() {
        return Case.this.claims();
      }

      @Override
      public List<Evidence> evidence() {
        return Case.this.evidence();
      }

      @Override
      public List<Effect> effects() {
        return List.copyOf(Case.this.effects());
      }

      @Override
      public List<Artifact> artifacts() {
        return Case.this.artifacts();
      }

      @Override
      public StepContext context() {
        return gate.contextOf(signature);
      }
    };
  }
}
