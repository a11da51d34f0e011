package dev.writ.core.plan;

import static java.util.Objects.requireNonNull;

import dev.writ.core.plan.ExposureValue.BoundValue;
import dev.writ.core.policy.Limit;
import dev.writ.core.policy.PolicyValue;
import dev.writ.core.policy.Ruling;
import dev.writ.flow.Budget;
import dev.writ.flow.Exposure;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.tool.EffectKind;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out a plan's {@link Exposure}, by a walk over every use of every flow. */
public final class Exposures {
  private static final Set<String> OF_CALLS =
      Set.of(Budget.TOOL_CALLS, Budget.MODEL_CALLS, Budget.TURNS);
  private static final List<Exposure.Guard> STRONGEST_FIRST =
      List.of(
          Exposure.Guard.DENIAL, Exposure.Guard.PERSON, Exposure.Guard.RULE, Exposure.Guard.LIMIT);

  private final PlanValue root;
  private final ToIntFunction<String> dispatches;
  private final Map<PlanValue, OutsideText> texts = new HashMap<>();
  private final List<Exposure.Write> writes = new ArrayList<>();

  /** By tool, how often one run can call it with nobody asked. */
  private final Map<String, BoundValue> calls = new TreeMap<>();

  /**
   * One use of a flow.
   *
   * @param entries how often it can be entered
   * @param inputs the outside text in each of its inputs
   */
  private record Use(
      PlanValue flow,
      String prefix,
      long entries,
      List<PolicyValue> policies,
      Function<String, Set<String>> inputs) {

    /** In terms of the root flow's inputs. */
    Set<String> resolve(Set<String> sources) {
      return sources.stream()
          .flatMap(
              source ->
                  source.startsWith(OutsideText.INPUT)
                      ? inputs.apply(source.substring(OutsideText.INPUT.length())).stream()
                      : Stream.of(source))
          .collect(Collectors.toSet());
    }
  }

  private Exposures(PlanValue root, ToIntFunction<String> dispatches) {
    this.root = root;
    this.dispatches = dispatches;
  }

  /** The function says how often one call to a tool may be sent. */
  public static Exposure of(
      PlanValue plan, @Nullable PolicyValue ceiling, ToIntFunction<String> dispatches) {
    Exposures walk = new Exposures(plan, dispatches);
    List<PolicyValue> policies =
        Stream.concat(Stream.of(plan.policy()), Stream.ofNullable(ceiling)).toList();
    Use whole = new Use(plan, "", 1, policies, input -> Set.of(OutsideText.INPUT + input));
    walk.add(whole);
    Set<String> everything = new HashSet<>(walk.textOf(plan).all());
    plan.inputs().keySet().forEach(input -> everything.add(OutsideText.INPUT + input));
    walk.addCalls(whole, StepSpec.FINAL.id(), StepSpec.FINAL, everything, 1);
    return new ExposureValue(List.copyOf(walk.writes), walk.spending(policies));
  }

  private OutsideText textOf(PlanValue flow) {
    OutsideText text = texts.get(flow);
    if (text == null) {
      text = new OutsideText(flow, this::textOf);
      texts.put(flow, text);
    }
    return text;
  }

  private void add(Use use) {
    OutsideText text = textOf(use.flow());
    for (StepSpec step : use.flow().specs()) {
      String path = use.prefix() + step.id();
      long starts = Tally.times(use.entries(), step.starts());
      Function<JsonValue, Set<String>> in =
          written -> use.resolve(text.read(StepSpec.template(written).references(), step));
      if (step.flow() == null) {
        addCalls(use, path, step, in.apply(step.written()), starts);
      } else {
        Map<String, Set<String>> inputs =
            step.flow().inputs().keySet().stream()
                .collect(
                    Collectors.toMap(
                        input -> input,
                        input ->
                            in.apply(
                                step.written() instanceof JsonObject named
                                    ? named.find(input).orElse(JsonNull.NULL)
                                    : step.written())));
        add(
            new Use(
                step.flow(),
                path + "/",
                starts,
                Compiler.concat(use.policies(), List.of(step.flow().policy())),
                input -> inputs.getOrDefault(input, Set.of())));
      }
      if (step.compensate() != null) {
        // A compensation is a run of its own, so it adds nothing to what this one spends.
        addCalls(use, "undo:" + path, step.compensate(), in.apply(step.compensate().written()), 0);
      }
    }
  }

  private void addCalls(Use use, String path, StepSpec step, Set<String> given, long starts) {
    Set<String> withOwn = new HashSet<>(given);
    withOwn.addAll(textOf(use.flow()).ownOf(step));
    Set<String> byRules =
        root.verificationPolicy().rules(step).stream()
            .flatMap(rule -> root.toolsOf(rule).stream())
            .collect(Collectors.toSet());
    for (String name : root.toolsOf(step)) {
      Signature tool = root.signature(name);
      Exposure.Write write =
          describe(
              path,
              tool,
              name.equals(step.uses()) && !byRules.contains(name) ? given : withOwn,
              use.policies());
      if (tool.kind() != EffectKind.READ && !tool.isModel()) {
        writes.add(write);
      }
      boolean never =
          starts == 0
              || write.guards().contains(Exposure.Guard.PERSON)
              || write.guards().contains(Exposure.Guard.DENIAL);
      BoundValue most =
          never
              ? BoundValue.ZERO
              : callsTo(tool, step, starts)
                  .plus(byRules.contains(name) ? BoundValue.UNKNOWN : BoundValue.ZERO);
      calls.merge(name, most, BoundValue::plus);
    }
  }

  /** An agent asks its model once a turn, and a model can ask for any number of calls in one. */
  private BoundValue callsTo(Signature tool, StepSpec step, long starts) {
    BigDecimal sends =
        BigDecimal.valueOf(starts).multiply(BigDecimal.valueOf(dispatches.applyAsInt(tool.name())));
    if (tool.name().equals(step.uses())) {
      return BoundValue.of(sends);
    } else if (!step.uses().startsWith(Signature.AGENT)
        || !root.toolsOf(step.uses()).contains(tool.name())) {
      return BoundValue.UNKNOWN;
    }
    boolean onlyByTurns =
        tool.isModel()
            && root.signature(step.uses()).tools().stream()
                .noneMatch(
                    used -> !used.equals(tool.name()) && root.toolsOf(used).contains(tool.name()));
    return root.agent(step.uses())
        .filter(unused -> onlyByTurns)
        .map(agent -> new Stored(agent).findCount("maxTurns").orElse(Sections.DEFAULT_TURNS))
        .map(turns -> BoundValue.of(sends.multiply(BigDecimal.valueOf(turns))))
        .orElse(onlyByTurns ? BoundValue.UNKNOWN : BoundValue.UNBOUNDED);
  }

  private static Exposure.Write describe(
      String path, Signature tool, Set<String> sources, List<PolicyValue> policies) {
    Set<Exposure.Guard> guards = new HashSet<>();
    Set<String> rules = new LinkedHashSet<>();
    Map<String, Set<String>> traced = new TreeMap<>();
    for (PolicyValue.Cover rule : covers(tool, policies)) {
      boolean denies = rule.ruling().decision() == Ruling.Decision.DENY;
      guards.add(
          !rule.always()
              ? Exposure.Guard.RULE
              : denies ? Exposure.Guard.DENIAL : Exposure.Guard.PERSON);
      rules.add(rule.ruling().describe());
      rule.traced()
          .forEach(
              one ->
                  traced.computeIfAbsent(one.argument(), unused -> new TreeSet<>()).add(one.set()));
    }
    for (Limit limit : limits(policies).filter(one -> countsEvery(one, tool)).toList()) {
      guards.add(Exposure.Guard.LIMIT);
      rules.add(limit.describe());
    }
    return new ExposureValue.WriteValue(
        path,
        tool.name(),
        sources.stream().sorted().toList(),
        PlanValue.mapValues(traced, List::copyOf),
        STRONGEST_FIRST.stream().filter(guards::contains).toList(),
        List.copyOf(rules));
  }

  private static List<PolicyValue.Cover> covers(Signature tool, List<PolicyValue> policies) {
    return Stream.concat(
            policies.stream()
                .flatMap(policy -> policy.covering(tool.name(), tool.actions()).stream()),
            Rules.ownOf(tool).stream())
        .toList();
  }

  private static Stream<Limit> limits(List<PolicyValue> policies) {
    return policies.stream().flatMap(policy -> policy.limits().stream());
  }

  private static boolean countsEvery(Limit limit, Signature tool) {
    return limit.countsEvery(tool.name(), tool.actions(), counter -> Rules.reserves(tool, counter));
  }

  private Map<String, Exposure.Bound> spending(List<PolicyValue> policies) {
    Map<String, List<Signature>> spenders = new TreeMap<>();
    for (Signature tool : calls.keySet().stream().map(root::signature).toList()) {
      Stream.concat(Stream.of(callsCounter(tool)), tool.about().spends().stream())
          .distinct()
          .forEach(
              counter -> spenders.computeIfAbsent(counter, unused -> new ArrayList<>()).add(tool));
    }
    Map<String, Exposure.Bound> bounds = new TreeMap<>();
    spenders.forEach(
        (counter, tools) -> {
          List<Signature> unasked =
              tools.stream()
                  .filter(tool -> !BoundValue.ZERO.equals(calls.get(tool.name())))
                  .toList();
          BoundValue sum =
              unasked.stream()
                  .map(tool -> spentBy(tool, counter))
                  .reduce(BoundValue.ZERO, BoundValue::plus);
          Stream<BigDecimal> limited =
              limits(policies)
                  .filter(limit -> unasked.stream().allMatch(tool -> countsEvery(limit, tool)))
                  .flatMap(limit -> limit.boundOn(counter).stream());
          bounds.put(
              counter,
              Stream.concat(budgeted(counter), limited)
                  .min(Comparator.naturalOrder())
                  .map(sum::atMost)
                  .orElse(sum));
        });
    return Collections.unmodifiableMap(bounds);
  }

  /** Each turn is a call to a model, so a budget for those bounds turns too. */
  private Stream<BigDecimal> budgeted(String counter) {
    return Stream.of(counter, counter.equals(Budget.TURNS) ? Budget.MODEL_CALLS : counter)
        .flatMap(name -> Stream.ofNullable(root.budget().limits().get(name)));
  }

  private static String callsCounter(Signature tool) {
    return tool.isModel() ? Budget.MODEL_CALLS : Budget.TOOL_CALLS;
  }

  /** What one call spends of any other counter is up to the tool's code. */
  private BoundValue spentBy(Signature tool, String counter) {
    BoundValue made = requireNonNull(calls.get(tool.name()));
    if (OF_CALLS.contains(counter)) {
      return made;
    }
    return made.isUnbounded() && !root.budget().limits().containsKey(callsCounter(tool))
        ? made
        : BoundValue.UNKNOWN;
  }
}
