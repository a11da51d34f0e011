package dev.writ.core.state;

import dev.writ.core.plan.StepSpec;
import dev.writ.error.Failure;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonValue;
import dev.writ.run.RunStatus;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** One step of a run. Only the fold changes it. */
public final class StepState {
  final StepSpec spec;
  final int position;
  final List<StepState> needs = new ArrayList<>();
  final List<StepState> dependents = new ArrayList<>();
  final Map<String, EffectState> effects = new LinkedHashMap<>();
  final List<ArtifactValue> artifacts = new ArrayList<>();

  int unfinishedNeeds;

  /** Null until the step begins. */
  @Nullable RunStatus status;

  /** Null unless the step went on to its executor. */
  @Nullable JsonValue input;

  @Nullable JsonValue output;
  @Nullable Failure failure;
  String note = "";
  Taint taint = Taint.NONE;

  /** The waits that it last stopped at. An answer to any of them wakes it. */
  List<String> stoppedAt = List.of();

  StepState(StepSpec spec, int position) {
    this.spec = spec;
    this.position = position;
  }

  public String id() {
    return spec.id();
  }

  public StepSpec spec() {
    return spec;
  }

  public Optional<RunStatus> status() {
    return Optional.ofNullable(status);
  }

  public boolean isFinished() {
    return status != null && status.isFinished();
  }

  public boolean wasEntered() {
    return input != null;
  }

  public JsonValue input() {
    return input == null ? JsonNull.NULL : input;
  }

  public Optional<JsonValue> output() {
    return Optional.ofNullable(output);
  }

  public Optional<Failure> failure() {
    return Optional.ofNullable(failure);
  }

  public List<String> stoppedAt() {
    return stoppedAt;
  }

  public Optional<String> note() {
    return Fields.unlessEmpty(note);
  }

  public boolean simulated() {
    return taint != Taint.NONE;
  }

  /** Its effects by key, in the order in which it asked for them. */
  public Map<String, EffectState> effects() {
    return Collections.unmodifiableMap(effects);
  }

  /** The digests of its own latest artifact, or else of the nearest ones among its ancestors. */
  List<String> nearestArtifacts() {
    Set<String> found = new TreeSet<>();
    Set<StepState> seen = new HashSet<>();
    Deque<StepState> queue = new ArrayDeque<>(List.of(this));
    while (!queue.isEmpty()) {
      StepState step = queue.remove();
      if (step.artifacts.isEmpty()) {
        step.needs.stream().filter(seen::add).forEach(queue::add);
      } else {
        step.artifacts.stream()
            .skip(step == this ? artifacts.size() - 1 : 0)
            .forEach(artifact -> found.add(artifact.digest()));
      }
    }
    return List.copyOf(found);
  }
}
