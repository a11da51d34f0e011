package dev.writ.core.agent;

import static dev.writ.core.document.Errors.misuse;

import dev.writ.core.json.Schema;
import dev.writ.core.json.SchemaChanges;
import dev.writ.core.plan.FlowValue;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.plan.Signature;
import dev.writ.core.tool.Catalog;
import dev.writ.core.tool.InputType;
import dev.writ.core.tool.PriceList;
import dev.writ.core.tool.StepValue;
import dev.writ.flow.Budget;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.model.Model;
import dev.writ.tool.Step;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Finds the host's part of a Java agent, whose settings a plan holds as data. That part is its
 * models' clients and the Java type of its answer.
 */
public final class PinnedAgents {
  private PinnedAgents() {}

  /**
   * The catalog in which the agents that a flow was made from stand for their names.
   *
   * @throws dev.writ.error.WritException {@code invalid_use} if one could not be run as given
   */
  public static Catalog withAgentsOf(FlowValue flow, Catalog host) {
    Catalog catalog = host;
    for (Step<?> step : flow.code().toList()) {
      StepValue<?> given = (StepValue<?>) step;
      StepValue<?> named = catalog.step(given.name());
      if (given.equals(named)) {
        continue;
      } else if (named != null
          && !flow.isMadeFrom(given)
          && !named.signature().toJson().equals(given.signature().toJson())) {
        throw misuse(
            "A sub-flow was made from another %s than the one that the flow knows by that name. Give it a name of its own.",
            given.name());
      }
      if (!(given.executor() instanceof AgentValue agent)) {
        throw misuse(
            "The %s that was given is not registered, and a run can resume only with registered code. Register that object.",
            given);
      }
      Optional<String> other = unregisteredPart(agent, host);
      if (other.isPresent()) {
        throw misuse(
            "The %s that was given has a %s that is not the registered one. A run can resume only with registered code, so build the agent from the registered objects, or register it under a name of its own.",
            given.name(), other.get());
      }
      agent.check(host.signatures());
      catalog = catalog.using(List.of(given));
    }
    return catalog;
  }

  private static Optional<String> unregisteredPart(AgentValue agent, Catalog host) {
    for (ModelValue model : agent.models()) {
      if (!host.current(Model.class).contains(model)) {
        return Optional.of("model " + model.name());
      }
    }
    InputType<?> answer = agent.answer();
    if (answer != null && typeOf(agent.name(), answer.schema(), host) != answer.type()) {
      return Optional.of("type of answer");
    }
    // A component may make new tools each time that it is asked for them.
    StepValue<?> current = host.step(agent.toString());
    return current != null && ((AgentValue) current.executor()).parts().equals(agent.parts())
        ? Optional.empty()
        : host.firstOther(agent.parts()).map(name -> "tool " + name);
  }

  /** The agent with its answer held to that schema, and to the host's Java type while one fits. */
  static AgentValue answering(AgentValue agent, Schema pinned, Catalog host) {
    return agent.answer() == null
        ? agent
        : agent.answering(new InputType<>(typeOf(agent.name(), pinned, host), pinned));
  }

  private static Class<?> typeOf(String agent, Schema pinned, Catalog host) {
    return registered(Signature.AGENT + agent, host)
        .flatMap(known -> Stream.<InputType<?>>ofNullable(known.answer()))
        .filter(type -> SchemaChanges.ofInput(pinned, type.schema(), false).isEmpty())
        .min(Comparator.comparing(type -> !type.schema().equals(pinned)))
        .<Class<?>>map(InputType::type)
        .orElse(JsonValue.class);
  }

  /** The agents with this step name, the current one first. */
  private static Stream<AgentValue> registered(String name, Catalog host) {
    return Stream.concat(Stream.ofNullable(host.step(name)), host.versions(name).stream())
        .map(step -> (AgentValue) ((StepValue<?>) step).executor());
  }

  /**
   * The agent for a run of Writ 0.1.0, which holds only a digest of its settings: the registered
   * one with that digest, or else today's without the tools and fallbacks that it has gained.
   */
  static Optional<AgentValue> byDigest(Signature pinned, Catalog host) {
    String digest = pinned.about().description();
    return registered(pinned.name(), host)
        .min(Comparator.comparing(agent -> !agent.step().description().equals(digest)))
        .map(agent -> limitedTo(pinned.tools(), agent));
  }

  private static AgentValue limitedTo(List<String> callable, AgentValue agent) {
    List<String> tools = agent.toolNames().stream().filter(callable::contains).toList();
    Stream<ModelValue> fallbacks =
        agent.fallbacks().stream().filter(model -> callable.contains(model.toolName()));
    return agent.calling(tools, List.of()).fallback(fallbacks.toArray(Model[]::new));
  }

  /** The model that the run began with if that can be had, or else today's of that name. */
  static Optional<ModelValue> model(Signature pinned, PlanValue plan, Catalog host) {
    String id = pinned.about().model();
    Optional<JsonObject> record = plan.hostSettings(pinned.name());
    List<ModelValue> known = new ArrayList<>(ModelValue.allIn(host).toList());
    known.removeIf(model -> !model.toolName().equals(pinned.name()));
    Collections.reverse(known);
    // A model with no price would block a run that limits money.
    boolean usable =
        !plan.budget().limits().containsKey(Budget.MONEY) || PriceList.find(host, id).isPresent();
    Stream<ModelValue> madeAgain =
        known.stream()
            .filter(model -> usable)
            .flatMap(model -> record.flatMap(then -> model.configuredAs(id, then)).stream());
    return known.stream()
        .filter(model -> model.is(id, record))
        .findFirst()
        .or(madeAgain::findFirst)
        .or(() -> known.stream().findFirst())
        .map(model -> model.pinnedTo(pinned, record));
  }
}
