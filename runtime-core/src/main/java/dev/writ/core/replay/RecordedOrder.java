package dev.writ.core.replay;

import dev.writ.core.json.Change;
import dev.writ.core.plan.Signature;
import dev.writ.core.state.CallState;
import dev.writ.core.state.RunState;
import dev.writ.core.state.StepState;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.run.RunStatus;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Finds where today's needs forbid the order in which a recording's steps ran. That matters if one
 * of the two steps wrote, because the other could then have met a different world.
 */
final class RecordedOrder {
  private final Recording recording;
  private final Set<String> writers = new HashSet<>();

  /** By step, the one that ended last in the recording among those that it follows today. */
  private final Map<String, String> lastBefore = new HashMap<>();

  /** The same, among those that wrote. */
  private final Map<String, String> lastWriterBefore = new HashMap<>();

  private RecordedOrder(Recording recording) {
    this.recording = recording;
    RunState recorded = recording.state();
    for (CallState effect : recorded.calls().all()) {
      Signature tool = recorded.setup().plan().signatures().get(effect.tool());
      if (effect.isWrite() && (tool == null || !tool.isModel())) {
        StepState step = recorded.step(effect.call().step());
        while (step != null && writers.add(step.id())) {
          step = step.owner().orElse(null);
        }
      }
    }
  }

  /** The replay began each step after those that it needs, so one pass follows every chain. */
  static void judge(Recording recording, RunState replayed, Changes changes) {
    RecordedOrder order = new RecordedOrder(recording);
    replayed.steps().begun().forEach(step -> order.check(step, changes));
  }

  private void check(StepState step, Changes changes) {
    String id = step.id();
    String flow = id.substring(0, id.lastIndexOf('/') + 1);
    if (!id.equals(flow + step.spec().id())) {
      return; // A pass or an attempt is ordered by the step around it.
    }
    for (String name : step.spec().needs()) {
      String need = flow + name;
      keepLater(lastBefore, id, lastBefore.get(need));
      keepLater(lastWriterBefore, id, lastWriterBefore.get(need));
      keepLater(lastBefore, id, ran(need) ? need : null);
      keepLater(lastWriterBefore, id, writers.contains(need) ? need : null);
    }
    String other = (writers.contains(id) ? lastBefore : lastWriterBefore).get(id);

    if (other != null && ran(id) && recording.began(id) < recording.ended(other)) {
      JsonValue then = Json.from("It began before " + other + " had ended.");
      changes.refuse(id, new Change("needs", then, Json.from("It waits for " + other + ".")));
    }
  }

  private boolean ran(String id) {
    Optional<RunStatus> status = recording.state().steps().find(id).flatMap(StepState::status);
    return status.orElse(RunStatus.SKIPPED) != RunStatus.SKIPPED;
  }

  private void keepLater(Map<String, String> latest, String id, @Nullable String candidate) {

    if (candidate != null) {
      latest.merge(id, candidate, BinaryOperator.maxBy(Comparator.comparingLong(recording::ended)));
    }
  }
}
