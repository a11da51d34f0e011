package dev.writ.core.eval;

import static dev.writ.core.document.Errors.misuse;
import static java.util.Objects.requireNonNull;

import dev.writ.Writ;
import dev.writ.core.agent.Declarations;
import dev.writ.core.document.Names;
import dev.writ.core.event.RunSetup;
import dev.writ.core.host.WritBuilder;
import dev.writ.core.journal.Behaviour;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.plan.Signature;
import dev.writ.core.secret.Masker;
import dev.writ.core.secret.RunSecrets;
import dev.writ.core.step.AuthorityValue;
import dev.writ.core.tool.Catalog;
import dev.writ.core.tool.ToolValue;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.flow.Limits;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.model.Agent;
import dev.writ.model.Prices;
import dev.writ.policy.Policy;
import dev.writ.policy.SecretSource;
import dev.writ.tool.Component;
import dev.writ.tool.EffectKind;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A flow with what a host would give it: the one that is evaluated, or a judge. */
final class Candidate {
  final Flow flow;
  final Limits limits;
  final PlanValue plan;
  private final List<Component> components;
  private final @Nullable Policy ceiling;
  private final Catalog catalog;

  /** Compiles the flow, and throws if it is invalid. */
  Candidate(Flow flow, List<Component> components, @Nullable Policy ceiling, Limits limits) {
    this.flow = flow;
    this.components = List.copyOf(components);
    this.ceiling = ceiling;
    this.limits = limits;
    try (Writ planner = configure(new WritBuilder()).build()) {
      this.plan = (PlanValue) planner.plan(flow);
    }
    this.catalog = Declarations.forRun(Declarations.catalog(this.components), plan);
  }

  Writ.Builder configure(Writ.Builder builder) {
    builder.register(components.toArray(Component[]::new)).limits(limits);
    return ceiling == null ? builder : builder.policy(ceiling);
  }

  /** Another flow on the same host. */
  Candidate with(Flow other) {
    return new Candidate(other, components, ceiling, limits);
  }

  /** An agent that shares only the prices and the sources of secrets, so that no name collides. */
  Candidate beside(Agent agent) {
    Component shared =
        registry -> {
          catalog.all(Prices.class).forEach(list -> registry.provide(Prices.class, list));
          catalog.all(SecretSource.class).forEach(one -> registry.provide(SecretSource.class, one));
        };
    return new Candidate(agent.flow().build(), List.of(agent, shared), null, limits);
  }

  /** All of it that is data, and so can be compared with an earlier evaluation's. */
  String fingerprint() {
    return Json.object()
        .with("plan", plan.toJson())
        .with("ceiling", ceiling == null ? null : ceiling.toJson())
        .digest();
  }

  /** The kind that a call has today, if there is such a tool. */
  Optional<EffectKind> kindOf(String name, JsonValue input) {
    ToolValue<?> tool = catalog.tool(name);
    if (tool == null) {
      return Optional.empty();
    }
    Optional<EffectKind> declared = Optional.ofNullable(tool.signature().kind());
    try {
      return Optional.ofNullable(tool.kindOfCall(input)).or(() -> declared);
    } catch (RuntimeException e) {
      // The tool cannot read these arguments, and its declared kind is its strictest.
      return declared;
    }
  }

  /** The tool that a setting names. It throws if the setting could never apply. */
  Signature tool(String name, String setting) {
    List<String> tools =
        catalog.signatures().values().stream()
            .filter(one -> one.isTool() && !one.isModel())
            .map(Signature::name)
            .toList();
    if (!tools.contains(name)) {
      throw misuse(
          "%s names '%s', which is no tool of this flow or host.%s",
          setting, name, Names.hint(name, tools));
    }
    return requireNonNull(catalog.signatures().get(name));
  }

  /** Throws if one of its models has no price. */
  void requirePrices() {
    for (Signature used : plan.signatures().values()) {
      ToolValue<?> model = used.isModel() ? catalog.tool(used.name()) : null;
      Optional<Failure> unpriced =
          model == null ? Optional.empty() : model.unpriced(Behaviour.CURRENT);
      if (unpriced.isPresent()) {
        throw new WritException(unpriced.get().code(), unpriced.get().message());
      }
    }
  }

  /** Masks the secrets of its models and tools, as far as they can be read here. */
  Masker masker(RunSetup run) {
    RunSecrets secrets = new RunSecrets(catalog, plan);
    secrets.load(AuthorityValue.of(run, null));
    return secrets.masker();
  }
}
