package dev.writ.core.state;

import dev.writ.core.event.ArtifactValue;
import dev.writ.core.event.Simulated;
import dev.writ.core.expr.Scope;
import dev.writ.core.plan.StepSpec;
import dev.writ.error.Failure;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.RunStatus;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * One node in a run's tree of steps. Only the fold changes it.
 *
 * <p>A step that repeats, uses a sub-flow or retries has children, and only leaves execute. A
 * node's id is its path: {@code ship[2]/book~3} is the third attempt of step {@code book} in the
 * sub-flow that {@code ship} uses for the item at index 2.
 */
public final class StepState {
  public static final Comparator<StepState> PLAN_ORDER =
      (first, second) -> Arrays.compare(first.order, second.order);

  /** Keeps a fan-out that follows another from recording every pair of their artifacts. */
  private static final int MAX_PARENTS = 32;

  /** Which part of a manifest's step a node stands for. */
  enum Level {
    WHOLE,
    PASS,
    ATTEMPT
  }

  /** What a node does. */
  public enum Role {
    EACH,
    LOOP,
    FLOW,
    RETRY,
    LEAF
  }

  private final StepSpec spec;
  final Level level;
  private final Frame frame;
  final Group group;

  /** A pass's {@code item}, {@code index} and {@code previous}. */
  final JsonObject variables;

  final List<StepState> needs = new ArrayList<>();
  final List<StepState> dependents = new ArrayList<>();
  final Map<String, CallState> calls = new LinkedHashMap<>();

  /** Its own, and those of the steps inside it. */
  final List<ArtifactValue> artifacts = new ArrayList<>();

  private final String id;
  private final int[] order;

  int unfinishedNeeds;
  @Nullable Group children;

  /** Null until the step begins. */
  @Nullable RunStatus status;

  @Nullable JsonValue input;
  @Nullable JsonValue output;
  @Nullable Failure failure;
  String note = "";
  Simulated simulated = Simulated.NONE;
  boolean started;
  boolean halted;
  boolean reused;

  /** The back-off before an attempt. */
  Duration pause = Duration.ZERO;

  /** The waits that it last stopped at. An answer to any of them wakes it. */
  List<String> stoppedAt = List.of();

  /** Makes the next member of a group. */
  StepState(String id, StepSpec spec, Level level, Frame frame, Group group, JsonObject variables) {
    this.id = id;
    this.spec = spec;
    this.level = level;
    this.frame = frame;
    this.group = group;
    this.variables = variables;
    int[] outer = group.owner == null ? new int[0] : group.owner.order;
    this.order = Arrays.copyOf(outer, outer.length + 1);
    this.order[outer.length] = group.members.size();
  }

  public Role role() {
    if (level == Level.WHOLE && (spec.each() != null || spec.loop() != null)) {
      return spec.each() != null ? Role.EACH : Role.LOOP;
    }
    return spec.flow() != null
        ? Role.FLOW
        : level != Level.ATTEMPT && spec.retry() != null ? Role.RETRY : Role.LEAF;
  }

  /** The id of the step that an id is, or is an attempt of. */
  public static String withoutAttempt(String id) {
    return id.indexOf('~') < 0 ? id : id.replaceFirst("~\\d+$", "");
  }

  public String id() {
    return id;
  }

  public StepSpec spec() {
    return spec;
  }

  public Frame frame() {
    return frame;
  }

  public List<StepState> needs() {
    return Collections.unmodifiableList(needs);
  }

  /** The steps that end together with it, itself included. */
  public List<StepState> siblings() {
    return group.members();
  }

  /** The pass before this one, if this is a later pass of a loop. */
  public Optional<StepState> previousPass() {
    int index = order[order.length - 1];
    return index > 0 && group.owner != null && group.owner.role() == Role.LOOP
        ? Optional.of(group.members.get(index - 1))
        : Optional.empty();
  }

  /** Present once it has begun, unless it is a leaf. */
  public Optional<Group> children() {
    return Optional.ofNullable(children);
  }

  /** Whether it stands for the whole of a manifest's step, and not for one pass or attempt. */
  public boolean isWhole() {
    return level == Level.WHOLE;
  }

  public boolean isNeeded() {
    return !dependents.isEmpty();
  }

  public Simulated simulation() {
    return simulated;
  }

  /** Empty for a loop that has no initial value. */
  public Optional<JsonValue> givenInput() {
    return Optional.ofNullable(input);
  }

  public Optional<StepState> owner() {
    return Optional.ofNullable(group.owner);
  }

  public boolean isLeaf() {
    return role() == Role.LEAF;
  }

  /** Whether its children have all finished, so that it must now repeat or end. */
  public boolean isIdle() {
    return !isFinished() && children != null && children.unfinished == 0;
  }

  public boolean isAttempt() {
    return level == Level.ATTEMPT;
  }

  /**
   * Whether it is one use of a tool or of code, over all attempts: what is reused and compensated.
   */
  public boolean isUnit() {
    return role() == Role.RETRY || (isLeaf() && !isAttempt());
  }

  /** A retried step's attempts so far, or else this step alone. */
  public List<StepState> attempts() {
    return role() == Role.RETRY && children != null
        ? Collections.unmodifiableList(children.members)
        : List.of(this);
  }

  public Optional<RunStatus> status() {
    return Optional.ofNullable(status);
  }

  public boolean isFinished() {
    return status != null && status.isFinished();
  }

  /** Whether it went on to an executor or to children, and was not decided on the spot. */
  public boolean wasStarted() {
    return started;
  }

  /** Whether it was skipped because something else had failed. */
  public boolean wasHalted() {
    return halted;
  }

  public boolean wasReused() {
    return reused;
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

  public Optional<String> note() {
    return Optional.of(note).filter(text -> !text.isEmpty());
  }

  public boolean simulated() {
    return simulated != Simulated.NONE;
  }

  public Duration pause() {
    return pause;
  }

  public List<String> stoppedAt() {
    return stoppedAt;
  }

  public List<ArtifactValue> artifacts() {
    return Collections.unmodifiableList(artifacts);
  }

  /** Its calls by key, in the order in which it asked for them. */
  public Map<String, CallState> calls() {
    return Collections.unmodifiableMap(calls);
  }

  /** What its templates can read, with more variables. */
  public Scope scope(JsonObject more) {
    Map<String, JsonValue> all = new HashMap<>(variables.members());
    all.putAll(more.members());
    return frame.with(JsonObject.of(all));
  }

  /**
   * Whether a failure, in its own group or one around it, keeps it from going on. Clean-up goes on.
   */
  public boolean isHalted() {
    if (level == Level.WHOLE && spec.join() == StepSpec.Join.ALWAYS) {
      return false;
    }
    return group.halted || (group.owner != null && group.owner.isHalted());
  }

  /** The digests of its own latest artifact, or else of the nearest ones among its ancestors. */
  public List<String> nearestArtifacts() {
    if (!artifacts.isEmpty()) {
      return List.of(artifacts.get(artifacts.size() - 1).digest());
    }
    Set<String> found = new TreeSet<>();
    Set<StepState> seen = new HashSet<>();
    for (Deque<StepState> queue = new ArrayDeque<>(upstream());
        !queue.isEmpty() && found.size() < MAX_PARENTS; ) {
      StepState step = queue.remove();
      step.artifacts.stream()
          .limit(MAX_PARENTS - found.size())
          .forEach(artifact -> found.add(artifact.digest()));
      step.upstream().stream()
          .filter(need -> step.artifacts.isEmpty() && seen.add(need))
          .forEach(queue::add);
    }
    return List.copyOf(found);
  }

  private List<StepState> upstream() {
    return needs.isEmpty() && group.owner != null ? group.owner.upstream() : needs;
  }
}
