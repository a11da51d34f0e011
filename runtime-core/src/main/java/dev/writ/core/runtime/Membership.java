package dev.writ.core.runtime;

import dev.writ.core.decide.OtherWriters;
import dev.writ.core.store.OwnRuns;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.spi.Dispatcher;
import dev.writ.spi.Nodes;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This runtime among the others that share its store: what it tells them, and what it knows of
 * them. A store with no {@link Nodes} has none.
 */
final class Membership {
  private static final Logger LOG = LoggerFactory.getLogger(Membership.class);
  private static final Duration LEASE_WITHOUT_DISPATCHER = Duration.ofSeconds(6);
  private static final int RENEWALS_PER_LEASE = 4;
  private static final String SUBSCRIPTIONS = "subscriptions";
  private static final Duration POLL = Duration.ofMillis(100);

  /** Recorded times are rounded, and a clock that follows the store's can be set back a little. */
  private static final Duration CLOCK_MARGIN = Duration.ofSeconds(1);

  private final Engine engine;
  private final @Nullable Nodes nodes;
  private final String name;
  private final Duration lease;
  private long renewals;
  private boolean left;

  /** Whether this runtime joined a host that executes, and neither has a dispatcher. */
  private volatile boolean isOnlooker;

  /**
   * What a runtime says of itself.
   *
   * @param executes whether it takes up runs that nobody told it to
   * @param writesSince on its own clock: every write that it intended before this has ended
   */
  private record Node(
      boolean hasDispatcher,
      boolean executes,
      Set<String> code,
      Instant writesSince,
      long renewals) {
    JsonObject toJson() {
      return Json.object()
          .with(Nodes.HAS_DISPATCHER, hasDispatcher)
          .with("executes", executes)
          .with("code", List.copyOf(code))
          .with("writesSince", writesSince.toString())
          .with("renewals", renewals);
    }

    static Node fromJson(JsonObject json) {
      return new Node(
          json.get(Nodes.HAS_DISPATCHER).asBoolean(),
          json.get("executes").asBoolean(),
          json.get("code").asList().stream().map(JsonValue::asText).collect(Collectors.toSet()),
          Instant.parse(json.get("writesSince").asText()),
          json.get("renewals").asLong());
    }
  }

  /**
   * A silent node's lease runs out before its turns are taken over, so that it is no obstacle to
   * whoever reconciles its writes.
   */
  Membership(Engine engine, @Nullable Dispatcher dispatcher) {
    this.engine = engine;
    this.nodes = engine.store().nodes().orElse(null);
    this.name = engine.process().name().runtime();
    this.lease =
        dispatcher == null
            ? LEASE_WITHOUT_DISPATCHER
            : dispatcher.sweepInterval().multipliedBy(2).dividedBy(3);
  }

  /** Refuses to join runtimes that would take each other's writes for lost. */
  void join() {
    if (nodes == null) {
      return;
    }
    renew();
    renewLater();
    if (anyLives(this::rivals)) {
      throw new WritException(
          ErrorCode.STORE_LOCKED,
          engine.cluster().isPresent()
              ? "A runtime with no dispatcher is using this store, and would take this node's writes for lost. Stop it, or give it a dispatcher."
              : "Other runtimes are using this store, and one with no dispatcher would take their writes for lost. Give every runtime on the store a dispatcher.");
    }
    isOnlooker =
        engine.cluster().isEmpty() && !engine.settings().autoResume() && !executors().isEmpty();
  }

  /**
   * Refuses to change a run beside a host that has no dispatcher. That host would not hear of the
   * change, and each would take the other's writes for lost. It does look for pauses.
   */
  void checkMayChange(RunKey run) {
    if (isOnlooker && !OwnRuns.isPause(run.id()) && !run.tenant().equals(OwnRuns.TENANT)) {
      if (anyLives(this::executors)) {
        throw new WritException(
            ErrorCode.STORE_LOCKED,
            "A host with no dispatcher is executing this store's runs, so run "
                + run
                + " was not changed. Ask that host, as the command line does with --url, or stop it.");
      }
      isOnlooker = false;
    }
  }

  /**
   * A runtime that was killed still has its lease for a while. Only a renewal shows that it lives.
   */
  private static boolean anyLives(Supplier<Map<String, Node>> runtimes) {
    Map<String, Node> first = runtimes.get();
    for (Map<String, Node> now = first; !now.isEmpty(); now = runtimes.get()) {
      if (!first.entrySet().containsAll(now.entrySet())) {
        return true;
      }
      try {
        TimeUnit.NANOSECONDS.sleep(POLL.toNanos());
      } catch (InterruptedException e) {
        throw RunLock.interrupted(e);
      }
    }
    return false;
  }

  private Map<String, Node> executors() {
    Map<String, Node> others = others();
    others.values().removeIf(other -> !other.executes());
    return others;
  }

  private Map<String, Node> rivals() {
    boolean executes = engine.settings().autoResume();
    Map<String, Node> others = others();
    others
        .values()
        .removeIf(
            other ->
                engine.cluster().isPresent()
                    ? other.hasDispatcher() || !other.executes()
                    : !other.hasDispatcher() && !(executes && other.executes()));
    return others;
  }

  synchronized void renew() {
    if (nodes != null && !left) {
      Instant now = engine.settings().now();
      Instant since = engine.oldestWrite().filter(now::isAfter).orElse(now).minus(CLOCK_MARGIN);
      nodes.renew(
          name,
          lease,
          new Node(
                  engine.cluster().isPresent(),
                  engine.settings().autoResume(),
                  engine.settings().catalog().code(),
                  since,
                  ++renewals)
              .toJson()
              .with(SUBSCRIPTIONS, engine.subscribers().description()));
    }
  }

  /** A renewal has a thread of its own, since those for chores may all be waiting for the store. */
  private void renewLater() {
    engine
        .workers()
        .soonAfter(
            lease.dividedBy(RENEWALS_PER_LEASE),
            () -> {
              try {
                renew();
              } catch (RuntimeException e) {
                LOG.warn("Could not tell the other nodes that this one lives: {}", e.getMessage());
              } finally {
                renewLater();
              }
            });
  }

  synchronized void leave() {
    left = true;
    try {
      Optional.ofNullable(nodes).ifPresent(shared -> shared.leave(name));
    } catch (RuntimeException e) {
      LOG.warn(
          "Could not tell the other nodes that this one has closed. They find out within {}: {}",
          lease,
          e.getMessage());
    }
  }

  private Map<String, Node> others() {
    Map<String, Node> others = new HashMap<>();
    if (nodes != null) {
      nodes.live().forEach((node, description) -> others.put(node, Node.fromJson(description)));
    }
    others.remove(name);
    return others;
  }

  /** What each other live node says of its subscriptions, by its name. */
  Map<String, JsonObject> subscriptionsOfOthers() {
    Map<String, JsonObject> others = new HashMap<>();
    if (nodes != null) {
      nodes
          .live()
          .forEach(
              (node, said) ->
                  said.find(SUBSCRIPTIONS).ifPresent(its -> others.put(node, its.asObject())));
    }
    others.remove(name);
    return others;
  }

  OtherWriters otherWriters() {
    Map<String, Instant> since = new HashMap<>();
    others().forEach((node, other) -> since.put(node, other.writesSince()));
    ThisProcess.runtimesWithSurvivors().forEach(runtime -> since.put(runtime, Instant.MIN));
    return new OtherWriters(since, nodes == null && engine.cluster().isEmpty());
  }

  /**
   * Whether another node that takes turns may have the code that this one lacks. A tool can serve a
   * run that pinned an earlier form of it, so any form that this node does not have counts.
   */
  boolean mayBeServedElsewhere(List<String> lacking) {
    Set<String> own = engine.settings().catalog().code();
    return others().values().stream()
        .filter(Node::executes)
        .map(
            other ->
                other.code().stream()
                    .filter(entry -> !own.contains(entry))
                    .map(Membership::nameIn)
                    .collect(Collectors.toSet()))
        .anyMatch(names -> lacking.stream().map(Membership::nameIn).allMatch(names::contains));
  }

  private static String nameIn(String entry) {
    return entry.substring(0, entry.indexOf('@'));
  }
}
