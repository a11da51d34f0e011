package dev.writ.core.replay;

import static dev.writ.core.json.JsonValues.mapItems;
import static dev.writ.core.json.JsonValues.mapMembers;
import static dev.writ.core.replay.DifferenceValue.compared;
import static dev.writ.core.replay.ReplayValue.MAX_LISTED;

import dev.writ.core.event.CallId;
import dev.writ.core.json.Change;
import dev.writ.core.json.JsonPaths;
import dev.writ.core.plan.Tolerances;
import dev.writ.core.plan.Tolerances.Acceptability;
import dev.writ.core.plan.Tolerances.Strictness;
import dev.writ.core.state.CallState;
import dev.writ.core.state.StepState;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import dev.writ.replay.Difference;
import dev.writ.replay.Replay;
import dev.writ.replay.Verdict;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Judges a second run under the tolerances that the first declared. It runs nothing. */
final class Comparison {
  private final ComparedRun first;
  private final ComparedRun second;
  private final Tolerances tolerances;
  private final BiPredicate<String, String> sameText;

  /** The steps that something else stopped. How far they got depends on timing. */
  private final Set<String> stopped = new TreeSet<>();

  /** The other steps of either run. */
  private final Set<String> steps = new LinkedHashSet<>();

  private final List<Difference> differences = new ArrayList<>();
  private final List<String> warnings = new ArrayList<>();

  Comparison(ComparedRun first, ComparedRun second) {
    this.first = first;
    this.second = second;
    this.tolerances = first.plan().tolerances();
    this.sameText = Whitespace.sameMessage(first.plan(), second.plan());
    Stream.concat(first.steps().stream(), second.steps().stream())
        .map(StepState::id)
        .forEach(
            id ->
                (first.stopped(id, second) || second.stopped(id, first) ? stopped : steps).add(id));
  }

  Replay judge() {
    first.run().caveats().forEach(caveat -> warnings.add("The first run: " + caveat));
    second.run().caveats().forEach(caveat -> warnings.add("The second run: " + caveat));
    boolean certifiable = warnings.isEmpty();
    conditions();
    require("", "status", first.ending(), second.ending());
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
    if (differences.size() > MAX_LISTED) {
      warnings.add(
          "Only the first %s of %s differences are listed."
              .formatted(MAX_LISTED, differences.size()));
      differences.subList(MAX_LISTED, differences.size()).clear();
    }
    Verdict verdict = ReplayValue.verdict(differences, certifiable, warnings);
    if (tolerances.strictness() == Strictness.OBSERVATIONAL) {
      warnings.add(
          "The first run's strictness is observational, so differences are listed and not judged.");
      verdict = Verdict.NON_CERTIFIABLE;
    }
    return new ReplayValue(verdict, differences, warnings, second.run().effects());
  }

  /** What the runs started from. None of it can come from a run's own id or times. */
  private void conditions() {
    require("", "inputs", first.run().inputs(), second.run().inputs());
    require("", "context", first.run().context(), second.run().context());
    require("", "environment", first.environment(tolerances), second.environment(tolerances));
    List<Change> setup = new ArrayList<>();
    ManifestDiff.between(first.plan().manifest(), second.plan().manifest()).stream()
        .limit(1)
        .forEach(edit -> setup.add(edit.change("manifest")));
    Map<String, JsonValue> then = first.setup(second).members();
    Map<String, JsonValue> now = second.setup(first).members();
    for (String part : union(then, now)) {
      Change.between(part, then.get(part), now.get(part)).ifPresent(setup::add);
    }
    for (Change change : setup) {
      if (tolerances.strictness() == Strictness.BOUNDED) {
        warnings.add("Strictness bounded allows another setup: " + compared("", change));
      } else {
        differences.add(compared("", change));
      }
    }
  }

  /** The first difference of each step, and then of the outputs. */
  private List<Difference> details() {
    List<Difference> found = new ArrayList<>();
    steps.forEach(id -> details(id).ifPresent(found::add));
    loosely("", "outputs", first.run().outputs(), second.run().outputs()).ifPresent(found::add);
    return found;
  }

  private Optional<Difference> details(String id) {
    StepState before = first.step(id).orElse(null);
    StepState after = second.step(id).orElse(null);
    Optional<Difference> ending = exactly(id, "status", first.ending(id), second.ending(id));
    // A step that was skipped has no input or calls to differ in.
    if (before == null
        || after == null
        || (ending.isPresent() && before.wasStarted() != after.wasStarted())) {
      return ending;
    }
    Map<String, JsonValue> then = first.details(before);
    Map<String, JsonValue> now = second.details(after);
    return union(then, now).stream()
        .flatMap(path -> loosely(id, path, then.get(path), now.get(path)).stream())
        .findFirst();
  }

  private void invariants() {
    boolean samePath = tolerances.acceptability() == Acceptability.INVARIANT_PRESERVING;
    Map<String, JsonObject> then = first.verifications();
    Map<String, JsonObject> now = second.verifications();
    for (String id : steps) {
      if (samePath && id.equals(StepState.withoutAttempt(id))) {
        require(id, "status", first.ending(id), second.ending(id));
      }
      if (samePath || (then.containsKey(id) && now.containsKey(id))) {
        require(id, "verification", then.get(id), now.get(id));
      }
    }
    Map<String, List<CallState>> before = first.writes(steps);
    Map<String, List<CallState>> after = second.writes(steps);
    for (String tool : new TreeSet<>(union(before, after))) {
      writes(tool, before.getOrDefault(tool, List.of()), after.getOrDefault(tool, List.of()));
    }
    claims(first.claims(steps), second.claims(steps));
    List<Difference> tolerated = differences.isEmpty() ? details() : List.of();
    if (!tolerated.isEmpty()) {
      warnings.add(
          "%s allows %s difference(s), the first in %s"
              .formatted(tolerances.acceptability(), tolerated.size(), tolerated.get(0)));
    }
  }

  /** Pairs the same writes, whichever step made them and when, and shows the rest side by side. */
  private void writes(String tool, List<CallState> before, List<CallState> after) {
    List<CallState> then = new ArrayList<>(before);
    List<CallState> now = new ArrayList<>(after);
    removePairs(then, input -> input, now, input -> input);
    removePairs(then, first.ownText()::mask, now, second.ownText()::mask);
    for (int i = 0; i < Math.max(then.size(), now.size()); i++) {
      JsonValue was = i < then.size() ? then.get(i).call().input() : null;
      JsonValue is = i < now.size() ? now.get(i).call().input() : null;
      String step = (i < now.size() ? now : then).get(i).step();
      loosely(step, JsonPaths.member("writes", tool), was, is).ifPresent(differences::add);
    }
  }

  private static void removePairs(
      List<CallState> left,
      UnaryOperator<JsonValue> leftForm,
      List<CallState> right,
      UnaryOperator<JsonValue> rightForm) {
    Map<JsonValue, Deque<CallId>> unpaired = new HashMap<>();
    for (CallState write : right) {
      JsonValue input = rightForm.apply(write.call().input());
      unpaired.computeIfAbsent(input, unused -> new ArrayDeque<>()).add(write.id());
    }
    Set<CallId> paired = new HashSet<>();
    left.removeIf(
        write -> {
          Deque<CallId> same = unpaired.get(leftForm.apply(write.call().input()));
          return same != null && !same.isEmpty() && paired.add(same.remove());
        });
    right.removeIf(write -> paired.contains(write.id()));
  }

  private void claims(Claims then, Claims now) {
    Consumer<Change> refuse = change -> differences.add(compared("", change));
    then.overlap(now, tolerances.minClaimOverlap()).ifPresent(refuse);
    then.contradictions(now, tolerances.maxContradictionDelta()).ifPresent(refuse);
    boolean bounded = tolerances.acceptability() == Acceptability.STATISTICALLY_BOUNDED;
    if (bounded && then.isEmpty() && now.isEmpty()) {
      warnings.add("Neither run makes a claim, so the bounds on claims checked nothing.");
    }
  }

  /**
   * A difference in more than each run's own ids and times, and the white space of quoted rules.
   */
  private Optional<Difference> loosely(
      String step, String path, @Nullable JsonValue then, @Nullable JsonValue now) {
    return exactly(step, path, then, now == null ? null : align(then, now));
  }

  /**
   * The second run's value, with the first run's text wherever the two mean the same. Masking both
   * values would not do: a run's id may also be an ordinary word that both hold.
   */
  private JsonValue align(@Nullable JsonValue then, JsonValue now) {
    if (now.equals(then)) {
      return now;
    } else if (then instanceof JsonObject left) {
      return mapMembers(now, (name, member) -> align(left.members().get(name), member));
    } else if (then instanceof JsonArray left) {
      Iterator<JsonValue> items = left.items().iterator();
      return mapItems(now, item -> align(items.hasNext() ? items.next() : null, item));
    } else if (then instanceof JsonString left && now instanceof JsonString right) {
      String masked = first.ownText().mask(left.value());
      return sameText.test(masked, second.ownText().mask(right.value())) ? left : right;
    }
    return now;
  }

  private void require(String step, String path, @Nullable Object then, @Nullable Object now) {
    exactly(step, path, then, now).ifPresent(differences::add);
  }

  private static Optional<Difference> exactly(
      String step, String path, @Nullable Object then, @Nullable Object now) {
    return DifferenceValue.change(path, then, now).map(change -> compared(step, change));
  }

  private static List<String> union(Map<String, ?> left, Map<String, ?> right) {
    return Stream.concat(left.keySet().stream(), right.keySet().stream()).distinct().toList();
  }
}
