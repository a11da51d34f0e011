package dev.writ.core.host;

import dev.writ.RunRequest;
import dev.writ.Schedule;
import dev.writ.core.event.Actor;
import dev.writ.core.plan.StepSpec;
import dev.writ.core.runtime.Engine;
import dev.writ.core.runtime.RunKey;
import dev.writ.core.store.OwnRuns;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Keeps how far one schedule has come. Thread-safe.
 *
 * <p>Each decision is a run of the schedule's tenant, numbered from 1, whose input is the position
 * that it leaves. An id can be started only once, so of the nodes that decide about one time, one
 * wins and the others read its decision. Only the newest record is needed, and a purge may take the
 * rest. Their tombstones keep the numbers free of gaps, so the newest is found by bisection.
 */
final class ScheduleLog {
  private static final Flow RECORD =
      Flow.builder(OwnRuns.SCHEDULE)
          .input("decision", JsonObject.EMPTY)
          .input("position", JsonObject.EMPTY)
          .step("decision", StepSpec.VALUE, step -> step.with("${{ inputs.decision }}"))
          .build();

  private final Engine engine;
  private final Schedule schedule;

  /** Any position that was ever read will do, since a search only begins there. */
  private volatile Position known = new Position(0, "", 0, Instant.EPOCH, null, null);

  /**
   * What a record holds. Before the first, the number is 0 and the definition is empty.
   *
   * @param definition the expression and zone of the node that wrote it
   * @param generation the store's generation, which a restore raises
   * @param since no time up to this one is due under that definition
   * @param last the latest due time that was run or skipped
   * @param lastRun the latest that was not skipped. Its run is started after the record is stored.
   */
  record Position(
      long number,
      String definition,
      long generation,
      Instant since,
      @Nullable Instant last,
      @Nullable Instant lastRun) {

    private static Position fromJson(long number, JsonObject json) {
      return new Position(
          number,
          json.get("definition").asText(),
          json.get("generation").asNumber().longValueExact(),
          Instant.parse(json.get("since").asText()),
          json.find("last").map(time -> Instant.parse(time.asText())).orElse(null),
          json.find("lastRun").map(time -> Instant.parse(time.asText())).orElse(null));
    }

    private JsonObject toJson() {
      JsonObject json =
          Json.object()
              .with("definition", definition)
              .with("generation", generation)
              .with("since", since.toString());
      json = last == null ? json : json.with("last", last.toString());
      return lastRun == null ? json : json.with("lastRun", lastRun.toString());
    }

    Position withoutRun() {
      return new Position(number, definition, generation, since, last, null);
    }
  }

  ScheduleLog(Engine engine, Schedule schedule) {
    this.engine = engine;
    this.schedule = schedule;
  }

  /** The position as the store has it. That takes one read if nothing has changed. */
  Position newest() {
    Position position = known;
    long number = newestFrom(position.number());
    while (number != position.number()) {
      try {
        JsonObject inputs = engine.read(key(number)).state().setup().given();
        position = Position.fromJson(number, inputs.get("position").asObject());
        known = position;
      } catch (WritException e) {
        // Another node may have added a record since the search, and a purge taken this one.
        if (!e.code().equals(ErrorCode.PURGED) || !exists(number + 1)) {
          throw e;
        }
        number = newestFrom(number);
      }
    }
    return position;
  }

  private long newestFrom(long existing) {
    long number = existing;
    long stride = 1;
    for (; exists(number + stride); stride *= 2) {
      number += stride;
    }
    for (stride /= 2; stride > 0; stride /= 2) {
      number += exists(number + stride) ? stride : 0;
    }
    return number;
  }

  private boolean exists(long number) {
    try {
      return !engine.read(key(number)).links().isEmpty();
    } catch (WritException e) {
      if (e.code().equals(ErrorCode.PURGED) || e.code().equals(ErrorCode.STORE_CORRUPT)) {
        return true;
      }
      throw e;
    }
  }

  /** Stores the record, unless another node's has taken its number. Read the log to learn which. */
  void append(Position position, String decision, Actor by) {
    RunKey key = key(position.number());
    RunRequest request =
        RunRequest.of(RECORD, key.id())
            .inputs(Map.of("decision", decision, "position", position.toJson()));
    ListChange.record(engine, key.tenant(), request, position.generation(), by);
  }

  private RunKey key(long number) {
    return new RunKey(schedule.tenant(), OwnRuns.scheduleRecord(schedule.name(), number));
  }
}
