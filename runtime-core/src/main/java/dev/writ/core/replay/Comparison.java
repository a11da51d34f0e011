package dev.writ.core.replay;

import dev.writ.core.event.Call;
import dev.writ.core.json.Change;
import dev.writ.core.json.JsonPaths;
import dev.writ.core.plan.Tolerances;
import dev.writ.core.plan.Tolerances.Acceptability;
import dev.writ.core.plan.Tolerances.Strictness;
import dev.writ.core.state.CallState;
import dev.writ.core.state.StepState;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.replay.Difference;
import dev.writ.replay.Replay;
import dev.writ.replay.Verdict;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Judges a second run under the tolerances that the first declared. It runs nothing. */
final class Comparison {
  private static final int MAX_DIFFERENCES = 100;

  private final Profile first;
  private final Profile second;
  private final Tolerances tolerances;
  private final Respaced respaced;

  /**
   * How far a step got before something else stopped it depends on the order in which steps
   * finished.
   */
  private final Set<String> stopped;

  /** The other steps of either run. */
  private final Set<String> steps = new LinkedHashSet<>();

  private final List<Difference> differences = new ArrayList<>();
  private final List<String> warnings = new ArrayList<>();

  Comparison(Profile first, Profile second) {
    this.first = first;
    this.second = second;
    this.tolerances = first.tolerances();
    this.respaced = new Respaced(first.plan(), second.plan());
    Stream.concat(first.steps().stream(), second.steps().stream())
        .map(StepState::id)
        .forEach(steps::add);
    this.stopped =
        steps.stream()
            .filter(id -> first.stopped(id, second) || second.stopped(id, first))
            .collect(Collectors.toCollection(TreeSet::new));
    steps.removeAll(stopped);
  }

  Replay judge() {
    first.run().caveats().forEach(caveat -> warnings.add("The first run: " + caveat));
    second.run().caveats().forEach(caveat -> warnings.add("The second run: " + caveat));
    boolean certifiable = warnings.isEmpty();
    conditions();
    exactly("", "status", first.ending(), second.ending()).ifPresent(differences::add);
    if (tolerances.acceptability() == Acceptability.EXACT_MATCH) {
      differences.addAll(details());
    } else {
      invariants();
    }
    List<String> uneven = stopped.stream().filter(id -> details(id).isPresent()).toList();
    if (!uneven.isEmpty()) {
      warnings.add(
          "A failure or a cancel stopped %s step(s), such as %s, at other points in the two runs. They and their writes were not compared."
              .formatted(uneven.size(), uneven.get(0)));
    }
    if (differences.size() > MAX_DIFFERENCES) {
      warnings.add(
          "Only the first "
              + MAX_DIFFERENCES
              + " of "
              + differences.size()
              + " differences are listed.");
    }
    Verdict verdict = verdict(certifiable);
    return new Findings(
        verdict,
        differences.stream().limit(MAX_DIFFERENCES).toList(),
        List.copyOf(warnings),
        second.run().effects());
  }

  private Verdict verdict(boolean certifiable) {
    if (tolerances.strictness() == Strictness.OBSERVATIONAL) {
      warnings.add(
          "The first run's strictness is observational, so differences are listed and not judged.");
      return Verdict.NON_CERTIFIABLE;
    } else if (!differences.isEmpty()) {
      return Verdict.UNACCEPTABLE;
    } else if (!certifiable) {
      return Verdict.NON_CERTIFIABLE;
    }
    return warnings.isEmpty() ? Verdict.ACCEPTABLE : Verdict.ACCEPTABLE_WITH_WARNINGS;
  }

  /** What the runs started from. None of it can come from a run's own id or times. */
  private void conditions() {
    exactly("", "inputs", first.run().inputs(), second.run().inputs()).ifPresent(differences::add);
    exactly("", "environment", first.environment(tolerances), second.environment(tolerances))
        .ifPresent(differences::add);
    Map<String, JsonValue> then = first.setup(second).members();
    Map<String, JsonValue> now = second.setup(first).members();
    List<Difference> setup =
        Stream.concat(
                Edit.between(first.plan().manifest(), second.plan().manifest()).stream()
                    .limit(1)
                    .map(edit -> DifferenceValue.compared("", edit.change("manifest"))),
                union(then, now)
                    .flatMap(part -> exactly("", part, then.get(part), now.get(part)).stream()))
            .toList();
    if (tolerances.strictness() == Strictness.BOUNDED) {
      setup.forEach(
          difference -> warnings.add("Strictness bounded allows another setup: " + difference));
    } else {
      differences.addAll(setup);
    }
  }

  /** The first difference of each step, and then of the outputs. */
  private List<Difference> details() {
    return Stream.concat(
            steps.stream().flatMap(id -> details(id).stream()),
            between("", "outputs", first.run().outputs(), second.run().outputs()).stream())
        .toList();
  }

  private Optional<Difference> details(String id) {
    if (first.step(id).isEmpty() || second.step(id).isEmpty()) {
      return ending(id);
    }
    Map<String, JsonValue> then = first.details(first.step(id).orElseThrow());
    Map<String, JsonValue> now = second.details(second.step(id).orElseThrow());
    // A step that was skipped has no input or calls to differ in.
    return ending(id)
        .filter(
            unused ->
                first.step(id).orElseThrow().wasStarted()
                    != second.step(id).orElseThrow().wasStarted())
        .or(
            () ->
                union(then, now)
                    .flatMap(path -> between(id, path, then.get(path), now.get(path)).stream())
                    .findFirst());
  }

  private Optional<Difference> ending(String id) {
    return exactly(
        id,
        "status",
        first.step(id).map(Profile::ending).orElse(null),
        second.step(id).map(Profile::ending).orElse(null));
  }

  private void invariants() {
    boolean samePath = tolerances.acceptability() == Acceptability.INVARIANT_PRESERVING;
    Map<String, JsonObject> then = first.verifications();
    Map<String, JsonObject> now = second.verifications();
    for (String id : steps) {
      if (samePath && id.equals(StepState.withoutAttempt(id))) {
        ending(id).ifPresent(differences::add);
      }
      if (samePath || (then.containsKey(id) && now.containsKey(id))) {
        exactly(id, "verification", then.get(id), now.get(id)).ifPresent(differences::add);
      }
    }
    Map<String, List<CallState>> before = first.writes(steps::contains);
    Map<String, List<CallState>> after = second.writes(steps::contains);
    union(before, after)
        .sorted()
        .forEach(
            tool ->
                writes(
                    tool,
                    before.getOrDefault(tool, List.of()),
                    after.getOrDefault(tool, List.of())));
    claims(first.claims(steps::contains), second.claims(steps::contains));
    List<Difference> tolerated = differences.isEmpty() ? details() : List.of();
    if (!tolerated.isEmpty()) {
      warnings.add(
          "%s allows %s difference(s), the first in %s"
              .formatted(tolerances.acceptability(), tolerated.size(), tolerated.get(0)));
    }
  }

  /**
   * Pairs off the same writes, whichever step made them and when, and shows the rest side by side.
   */
  private void writes(String tool, List<CallState> before, List<CallState> after) {
    List<CallState> then = new ArrayList<>(before);
    List<CallState> now = new ArrayList<>(after);
    pairOff(then, input -> input, now, input -> input);
    pairOff(then, first.incidentals()::mask, now, second.incidentals()::mask);
    for (int i = 0; i < Math.max(then.size(), now.size()); i++) {
      between(
              (i < now.size() ? now : then).get(i).step(),
              JsonPaths.member("writes", tool),
              i < then.size() ? then.get(i).call().input() : null,
              i < now.size() ? now.get(i).call().input() : null)
          .ifPresent(differences::add);
    }
  }

  private static void pairOff(
      List<CallState> left,
      UnaryOperator<JsonValue> leftForm,
      List<CallState> right,
      UnaryOperator<JsonValue> rightForm) {
    Map<JsonValue, Deque<Call>> waiting = new HashMap<>();
    right.forEach(
        write ->
            waiting
                .computeIfAbsent(
                    rightForm.apply(write.call().input()), unused -> new ArrayDeque<>())
                .add(write.call()));
    left.removeIf(
        write ->
            waiting.getOrDefault(leftForm.apply(write.call().input()), new ArrayDeque<>()).poll()
                != null);
    Set<Call> unpaired =
        waiting.values().stream().flatMap(Deque::stream).collect(Collectors.toSet());
    right.removeIf(write -> !unpaired.contains(write.call()));
  }

  private void claims(Claims then, Claims now) {
    Stream.of(
            then.overlap(now, tolerances.minClaimOverlap()),
            then.contradictions(now, tolerances.maxContradictionDelta()))
        .flatMap(Optional::stream)
        .forEach(change -> differences.add(DifferenceValue.compared("", change)));
    if (tolerances.acceptability() == Acceptability.STATISTICALLY_BOUNDED
        && then.isEmpty()
        && now.isEmpty()) {
      warnings.add("Neither run makes a claim, so the bounds on claims checked nothing.");
    }
  }

  private Optional<Difference> between(
      String step, String path, @Nullable JsonValue then, @Nullable JsonValue now) {
    return exactly(
        step,
        path,
        then,
        then == null || now == null
            ? now
            : first.incidentals().align(then, now, second.incidentals(), respaced));
  }

  private static Optional<Difference> exactly(
      String step, String path, @Nullable Object then, @Nullable Object now) {
    return Change.between(
            path, then == null ? null : Json.from(then), now == null ? null : Json.from(now))
        .map(change -> DifferenceValue.compared(step, change));
  }

  private static Stream<String> union(Map<String, ?> left, Map<String, ?> right) {
    return Stream.concat(left.keySet().stream(), right.keySet().stream()).distinct();
  }
}
