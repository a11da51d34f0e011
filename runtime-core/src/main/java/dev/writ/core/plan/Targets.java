package dev.writ.core.plan;

import dev.writ.core.document.Field;
import dev.writ.core.json.Schema;
import dev.writ.json.JsonObject;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** What the steps of one flow can use. */
final class Targets {
  private final Map<String, Signature> registered;
  private final DeclaredFlow flow;
  private final Map<String, CompiledFlow> compiled;
  private final Set<String> calls = new HashSet<>();

  /**
   * What a {@code uses} names.
   *
   * @param name empty if it names nothing, which has been reported
   * @param inputs the schemas of a sub-flow's inputs
   * @param steps how many a sub-flow can expand to
   */
  record Target(String name, Shape input, Shape output, Map<String, Schema> inputs, long steps) {
    static final Target UNKNOWN = untyped("");

    static Target untyped(String name) {
      return new Target(name, Shape.ANY, Shape.ANY, Map.of(), 0);
    }

    /** Whether the engine carries it out itself, with no call to time, retry or undo. */
    boolean isInternal() {
      return StepSpec.BUILT_IN.contains(name) || StepSpec.flowName(name).isPresent();
    }

    void checkInput(Field with) {
      if (with.passes(() -> input.checkValue(with)) && with.value() instanceof JsonObject) {
        for (Map.Entry<String, Field> member : with.members().entrySet()) {
          Schema schema = inputs.get(member.getKey());
          if (schema != null) {
            SchemaChecker.checkConstant(member.getValue(), schema);
          }
        }
      }
    }
  }

  /** The compiled flows are by path. */
  Targets(
      Map<String, Signature> registered, DeclaredFlow flow, Map<String, CompiledFlow> compiled) {
    this.registered = registered;
    this.flow = flow;
    this.compiled = compiled;
  }

  /** What a step or an inverse uses. */
  Target of(Field user) {
    return user.require("uses")
        .flatMap(uses -> uses.text().map(name -> find(uses, name)))
        .orElse(Target.UNKNOWN);
  }

  /** The tools, Java steps and agents that have been named. */
  Set<String> calls() {
    return calls;
  }

  private Target find(Field uses, String name) {
    Optional<String> flowName = StepSpec.flowName(name);
    Signature signature = registered.get(name);
    if (flowName.isPresent()) {
      return subFlow(uses, name, flowName.get());
    } else if (name.equals(StepSpec.ROUTE)) {
      uses.report("A route has no 'uses'. Write route: {on: ..., cases: ...} in its place.");
    } else if (StepSpec.BUILT_IN.contains(name)) {
      return Target.untyped(name);
    } else if (signature != null && !signature.isRule()) {
      // An agent's own list has been checked where it was declared.
      List<String> absent =
          Signature.reach(name, registered).stream()
              .filter(caller -> !caller.startsWith("agent:"))
              .map(registered::get)
              .filter(Objects::nonNull)
              .flatMap(caller -> caller.tools().stream())
              .filter(callee -> !registered.containsKey(callee))
              .toList();
      if (!absent.isEmpty()) {
        uses.report(
            "%s calls %s, which is neither registered nor declared."
                .formatted(name, String.join(" and ", absent)));
        return Target.UNKNOWN;
      }
      calls.add(name);
      Shape input = Shape.of(signature.input().document());
      return new Target(name, input, Shape.of(signature.output().document()), Map.of(), 0);
    } else {
      uses.unknown("tool or step", name, this::names);
    }
    return Target.UNKNOWN;
  }

  private Target subFlow(Field uses, String written, String name) {
    Optional<DeclaredFlow> declared = flow.find(name);
    if (declared.isEmpty()) {
      uses.unknown("flow", name, flow::visible);
    }
    return declared
        .map(found -> compiled.get(found.path()))
        .map(sub -> new Target(written, sub.input(), sub.output(), sub.inputs(), sub.steps()))
        .orElse(Target.untyped(written));
  }

  private Set<String> names() {
    Set<String> names = new HashSet<>(StepSpec.BUILT_IN);
    names.remove(StepSpec.ROUTE);
    registered.values().stream().filter(one -> !one.isRule()).forEach(one -> names.add(one.name()));
    flow.visible().forEach(name -> names.add(StepSpec.FLOW + name));
    return names;
  }
}
