package dev.writ.core.host;

import static dev.writ.core.document.Errors.misuse;

import dev.writ.Runs;
import dev.writ.Subscription;
import dev.writ.core.document.Names;
import dev.writ.core.event.Actor;
import dev.writ.core.event.EventCodec;
import dev.writ.core.runtime.DeliveryFailure;
import dev.writ.core.runtime.Engine;
import dev.writ.core.runtime.Subscribers;
import dev.writ.core.store.OwnRuns;
import dev.writ.core.store.StoredSubscriptions;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.policy.Policy;
import dev.writ.run.Tenant;
import dev.writ.spi.Owed;
import dev.writ.spi.Position;
import dev.writ.spi.Store;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks the host's subscriptions, puts them into the store, reports on them and removes them. */
record Subscribing(Engine engine) implements Subscribers.Host {
  private static final Logger LOG = LoggerFactory.getLogger(Subscribing.class);

  /** Each change lists them all, and each commit is held to them all. */
  private static final int MAX_SUBSCRIPTIONS = 100;

  private static final int RUNS_PER_REMOVAL = 5_000;

  private record StatusValue(
      String name,
      List<String> types,
      List<Owed> debts,
      Instant now,
      boolean isServed,
      Optional<DeliveryFailure> latest)
      implements Subscription.Status {
    @Override
    public long owed() {
      return debts.stream().mapToLong(Owed::entries).sum();
    }

    @Override
    public Duration lag() {
      return debts.isEmpty() || debts.get(0).since().isAfter(now)
          ? Duration.ZERO
          : Duration.between(debts.get(0).since(), now);
    }

    @Override
    public Optional<String> failure() {
      return latest.map(DeliveryFailure::text);
    }

    @Override
    public Subscription.Status of(Tenant tenant) {
      return new StatusValue(
          name,
          types,
          debts.stream().filter(run -> run.tenant().equals(tenant)).toList(),
          now,
          isServed,
          latest.filter(failure -> failure.tenant().equals(tenant)));
    }

    @Override
    public String toString() {
      return name + " is owed " + owed();
    }
  }

  /** What each subscription asks for, by its name. It refuses whatever could not work. */
  static Map<String, Set<String>> check(List<Subscription> subscriptions, @Nullable Store store) {
    Map<String, Set<String>> types = new HashMap<>();
    for (Subscription subscription : subscriptions) {
      String name = subscription.name();
      if (store == null || !store.journal().keepsIndex()) {
        throw misuse(
            "Subscription %s needs a store whose journal keeps the index, as all of Writ's do. Give the builder one.",
            name);
      } else if (types.put(name, typesOf(subscription)) != null) {
        throw misuse(
            "Two subscriptions are named %s. Rename one, or give one of them all the types.", name);
      }
      subscription.policy().ifPresent(policy -> checkOnlyGrants(name, policy));
    }
    return types;
  }

  private static Set<String> typesOf(Subscription subscription) {
    List<String> known = EventCodec.types();
    Set<String> types = new HashSet<>();
    for (String written : subscription.types()) {
      boolean isFamily = written.equals("*") || written.endsWith(".*");
      List<String> found =
          known.stream()
              .filter(
                  type ->
                      isFamily
                          ? type.startsWith(written.substring(0, written.length() - 1))
                          : type.equals(written))
              .toList();
      if (found.isEmpty()) {
        List<String> families =
            known.stream()
                .map(type -> type.replaceFirst("\\..*", ".*"))
                .distinct()
                .sorted()
                .toList();
        String hint = Names.hint(written, isFamily ? families : known);
        throw misuse(
            "Subscription %s asks for '%s', and no event has that type.%s",
            subscription.name(),
            Names.brief(written),
            hint.isEmpty() ? " The families are " + String.join(", ", families) + "." : hint);
      }
      types.addAll(found);
    }
    return types;
  }

  private static void checkOnlyGrants(String name, Policy policy) {
    Set<String> others = new TreeSet<>(policy.toJson().members().keySet());
    policy.grants().forEach(grant -> others.remove(grant.name().replaceFirst("\\..*", "")));
    if (!others.isEmpty()) {
      throw misuse(
          "The policy of subscription %s has %s, which judge calls and no delivery. Leave only its grants.",
          name, others);
    }
  }

  /** Closes the engine if a subscription cannot start. */
  void start(List<Subscription> subscriptions, Map<String, Set<String>> types) {
    try {
      if (!subscriptions.isEmpty()) {
        engine.subscribers().start(subscriptions, types, this);
      }
    } catch (RuntimeException e) {
      engine.close();
      throw e;
    }
    if (engine.store().isExclusive() && engine.settings().autoResume()) {
      engine.subscribers().list().known().types().keySet().stream()
          .filter(name -> !types.containsKey(name))
          .forEach(
              name ->
                  LOG.warn(
                      "The store has the subscription {}, and this runtime does not. Its events pile up, and keep their runs from a purge, until it is added again or removed with Writ.unsubscribe.",
                      name));
    }
  }

  @Override
  public Runs runs(Tenant tenant) {
    return new TenantRuns(tenant, engine);
  }

  @Override
  public void change(StoredSubscriptions before, Map<String, Set<String>> after) {
    if (after.size() > MAX_SUBSCRIPTIONS) {
      throw new WritException(
          ErrorCode.LIMIT_EXCEEDED,
          "A store can have "
              + MAX_SUBSCRIPTIONS
              + " subscriptions. Remove one with Writ.unsubscribe, or let one subscriber serve several receivers.");
    }
    String changed =
        after.keySet().stream()
            .filter(name -> !Objects.equals(after.get(name), before.types().get(name)))
            .sorted()
            .collect(Collectors.joining(", "));
    change(
        before,
        after,
        "subscribe " + changed,
        new Actor("writ", "The runtimes' subscriptions have changed."));
  }

  private void change(
      StoredSubscriptions before, Map<String, Set<String>> after, String what, Actor by) {
    new ListChange(
            OwnRuns.SUBSCRIPTIONS,
            before.changes() + 1,
            what,
            StoredSubscriptions.toJson(after),
            by)
        .attempt(engine);
  }

  List<Subscription.Status> statuses() {
    Map<String, Set<String>> stored = new TreeMap<>(engine.subscribers().list().now().types());
    Set<String> served = stored.isEmpty() ? Set.of() : engine.subscribers().served();
    return stored.entrySet().stream()
        .map(one -> status(one.getKey(), one.getValue(), served.contains(one.getKey())))
        .toList();
  }

  private Subscription.Status status(String name, Set<String> types, boolean isServed) {
    return new StatusValue(
        name,
        types.stream().sorted().toList(),
        engine.subscribers().owed(name),
        engine.settings().now(),
        isServed,
        engine.subscribers().failure(name));
  }

  /** What is owed goes last, when no node adds to it any more. */
  long remove(String name, Actor by) {
    Subscribers subscribers = engine.subscribers();
    StoredSubscriptions stored = subscribers.list().now();
    if (!stored.everAsked().containsKey(name)) {
      throw new WritException(
          ErrorCode.NOT_FOUND,
          "This store has never had a subscription named '%s'.%s"
              .formatted(Names.brief(name), Names.hint(name, stored.types().keySet())));
    } else if (subscribers.served().contains(name)) {
      throw misuse(
          "A live runtime has the subscription %s. Take it out of every node's builder, and then remove it.",
          name);
    }
    for (; stored.types().containsKey(name); stored = subscribers.list().now()) {
      Map<String, Set<String>> after = new HashMap<>(stored.types());
      after.remove(name);
      change(stored, after, "unsubscribe " + name, by);
    }
    subscribers.awaitOtherNodes();
    List<Owed> owed = subscribers.owed(name);
    for (int at = 0; at < owed.size(); at += RUNS_PER_REMOVAL) {
      engine
          .store()
          .journal()
          .acknowledge(
              name,
              owed.subList(at, Math.min(at + RUNS_PER_REMOVAL, owed.size())).stream()
                  .map(run -> new Position(run.tenant(), run.run(), Long.MAX_VALUE))
                  .toList());
    }
    return owed.stream().mapToLong(Owed::entries).sum();
  }
}
