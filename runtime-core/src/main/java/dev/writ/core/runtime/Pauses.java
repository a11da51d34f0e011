package dev.writ.core.runtime;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.writ.core.event.Actor;
import dev.writ.core.policy.Selector;
import dev.writ.core.store.NumberedRuns;
import dev.writ.core.store.OwnRuns;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.run.Pause;
import dev.writ.run.Tenant;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Reads which rules are paused, from each tenant's {@link NumberedRuns}. Thread-safe. */
public final class Pauses {

  /** How long a runtime goes by what it last read, unless it makes a change itself. */
  static final Duration TRUSTED_FOR = Duration.ofSeconds(1);

  private static final int TENANTS_KEPT = 10_000;

  private final Engine engine;
  private final Cache<Tenant, Reading> known =
      Caffeine.newBuilder().executor(Runnable::run).maximumSize(TENANTS_KEPT).build();

  /** One pause, as the input of such a run lists it. */
  public record PauseValue(String rule, String actor, String reason, Instant since)
      implements Pause, Json.Convertible {
    private static PauseValue fromJson(JsonObject json) {
      return new PauseValue(
          json.get("rule").asText(),
          json.get("actor").asText(),
          json.get("reason").asText(),
          Instant.parse(json.get("since").asText()));
    }

    @Override
    public JsonObject toJson() {
      return Json.object()
          .with("rule", rule)
          .with("actor", actor)
          .with("reason", reason)
          .with("since", since.toString());
    }
  }

  /**
   * A tenant's pauses after that many changes.
   *
   * @param selectors the rule of each, and what is said of a call that it holds
   */
  public record Reading(
      long changes, List<PauseValue> pauses, Map<Selector, String> selectors, Deadline trusted) {}

  Pauses(Engine engine) {
    this.engine = engine;
  }

  /** As the store had them a moment ago. */
  Reading lately(Tenant tenant) {
    Reading last = known.getIfPresent(tenant);
    return last != null && last.trusted().nanosLeft() > 0 ? last : now(tenant);
  }

  /** As the store has them. */
  public Reading now(Tenant tenant) {
    Deadline trusted = Deadline.after(TRUSTED_FOR);
    Reading last = known.getIfPresent(tenant);
    long changes = last == null ? 0 : last.changes();
    List<PauseValue> pauses = last == null ? List.of() : last.pauses();
    Optional<NumberedRuns.Version> newest =
        OwnRuns.pauses(tenant)
            .after(changes, id -> engine.read(new RunKey(tenant, id)))
            .reduce((older, newer) -> newer);
    if (newest.isPresent()) {
      changes = newest.get().number();
      pauses =
          newest.get().items().stream()
              .map(pause -> PauseValue.fromJson(pause.asObject()))
              .toList();
    }
    Map<Selector, String> selectors = new LinkedHashMap<>();
    for (PauseValue pause : pauses) {
      selectors.put(
          Selector.parse(pause.rule()).orElseThrow(),
          new Actor(pause.actor(), pause.reason()).did("the pause of " + pause.rule()));
    }
    Reading read = new Reading(changes, pauses, selectors, trusted);
    return known
        .asMap()
        .merge(tenant, read, (old, fresh) -> old.changes() > fresh.changes() ? old : fresh);
  }

  /** Returns once no node goes by what it read before this call. */
  public void awaitOtherNodes() {
    if (engine.cluster().isPresent() || engine.store().nodes().isPresent()) {
      try {
        TimeUnit.NANOSECONDS.sleep(TRUSTED_FOR.toNanos());
      } catch (InterruptedException e) {
        throw RunLock.interrupted(e);
      }
    }
  }
}
