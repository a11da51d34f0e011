package dev.writ.core.runtime;

import static java.util.Objects.requireNonNull;

import dev.writ.Runs;
import dev.writ.Subscriber;
import dev.writ.Subscription;
import dev.writ.core.store.StoredSubscriptions;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.run.RunMode;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.spi.Entry;
import dev.writ.spi.Owed;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This runtime's subscriptions, among those of the other nodes. Thread-safe.
 *
 * <p>Each node says in its lease what its subscriptions ask for, and all of them choose the same
 * node to deliver each: the one that asks for the most types, and of those the oldest. The store
 * asks for whatever any live node does, so the two halves of a deploy take nothing from each other.
 */
public final class Subscribers {
  private static final Logger LOG = LoggerFactory.getLogger(Subscribers.class);
  private static final Duration ELECTION_INTERVAL = Duration.ofMillis(500);

  /** A node that has not looked at the others for this long stops delivering. */
  private static final Duration TERM = Duration.ofSeconds(2);

  private final Engine engine;
  private final SubscriptionList list;
  private final Map<String, DeliveryQueue> queues = new ConcurrentHashMap<>();
  private final List<Subscriber> toRelease = new CopyOnWriteArrayList<>();
  private volatile Map<String, Set<String>> own = Map.of();
  private boolean stopped;

  /** What only the host's side of the engine can do. */
  public interface Host {
    Runs runs(Tenant tenant);

    /** Stores the list that follows this one, unless another change has got in first. */
    void change(StoredSubscriptions before, Map<String, Set<String>> after);
  }

  private record Node(String name, Instant started, Map<String, Set<String>> asks) {}

  Subscribers(Engine engine) {
    this.engine = engine;
    this.list = new SubscriptionList(engine);
  }

  public SubscriptionList list() {
    return list;
  }

  /**
   * Begins to deliver, and returns once every writer of the store marks the events.
   *
   * @param types by each subscription's name, with families spelt out
   */
  public void start(List<Subscription> subscriptions, Map<String, Set<String>> types, Host host) {
    subscriptions.stream().map(Subscription::subscriber).distinct().forEach(toRelease::add);
    for (Subscription subscription : subscriptions) {
      DeliveryRunner runner =
          new DeliveryRunner(
              engine, subscription, requireNonNull(types.get(subscription.name())), host::runs);
      runner.check();
      DeliveryQueue queue = new DeliveryQueue(engine, subscription, runner);
      queue.owed(); // A journal that cannot list deliveries is refused here.
      queues.put(subscription.name(), queue);
    }
    own = types;
    engine.membership().renew();
    boolean changed = false;
    while (!agree(list.now(), host)) {
      changed = true;
    }
    if (changed) {
      awaitOtherNodes();
    }
    elect();
    queues.values().forEach(DeliveryQueue::start);
    if (engine.store().nodes().isPresent()) {
      electLater(host);
    }
  }

  /** Returns once no node goes by a list that it read before this call. */
  public void awaitOtherNodes() {
    if (engine.store().nodes().isEmpty() || nodes().size() > 1) {
      engine.standings().pauses().awaitOtherNodes();
    }
  }

  /**
   * Returns whether the store asks for what the live nodes do, and otherwise tries to change it.
   * The nodes are read after the list, and a node changes the list only after it has renewed its
   * lease. So this cannot undo what a node that has just joined asks for.
   */
  private boolean agree(StoredSubscriptions stored, Host host) {
    Map<String, Set<String>> wanted = asked(nodes());
    wanted.keySet().retainAll(own.keySet());
    stored.types().forEach(wanted::putIfAbsent);
    if (wanted.equals(stored.types())) {
      return true;
    }
    host.change(stored, wanted);
    return false;
  }

  private static Map<String, Set<String>> asked(List<Node> nodes) {
    return StoredSubscriptions.union(nodes.stream().map(Node::asks));
  }

  private void elect() {
    Deadline term = Deadline.after(engine.store().nodes().isPresent() ? TERM : null);
    List<Node> nodes = nodes();
    String self = engine.process().name().runtime();
    synchronized (this) {
      for (Map.Entry<String, Set<String>> asked : asked(nodes).entrySet()) {
        DeliveryQueue queue = stopped ? null : queues.get(asked.getKey());
        if (queue != null && chosen(nodes, asked.getKey()).equals(self)) {
          queue.deliverUntil(term, asked.getValue());
        } else if (queue != null) {
          queue.standBy();
        }
      }
    }
  }

  private static String chosen(List<Node> nodes, String subscription) {
    return Collections.min(
            nodes,
            Comparator.comparingInt(
                    (Node node) -> -node.asks().getOrDefault(subscription, Set.of()).size())
                .thenComparing(Node::started)
                .thenComparing(Node::name))
        .name();
  }

  /** This has a thread of its own, since deliveries stop if it is late. */
  private void electLater(Host host) {
    engine
        .workers()
        .soonAfter(
            ELECTION_INTERVAL,
            () -> {
              try {
                elect();
                agree(list.lately(), host);
              } catch (WritException e) {
                LOG.debug("Could not find out which node delivers: {}", e.getMessage());
              } finally {
                electLater(host);
              }
            });
  }

  /** What this node's lease says about its subscriptions. */
  JsonObject description() {
    return Json.object()
        .with("started", engine.started().toString())
        .with("asks", StoredSubscriptions.toJson(own));
  }

  private List<Node> nodes() {
    List<Node> nodes = new ArrayList<>();
    nodes.add(new Node(engine.process().name().runtime(), engine.started(), own));
    engine
        .membership()
        .subscriptionsOfOthers()
        .forEach(
            (name, said) ->
                nodes.add(
                    new Node(
                        name,
                        Instant.parse(said.get("started").asText()),
                        StoredSubscriptions.fromJson(said.get("asks").asList()))));
    return nodes;
  }

  /** The subscriptions that this runtime or another live node has. */
  public Set<String> served() {
    return asked(nodes()).keySet();
  }

  /**
   * Has the entries appended, each marked with who is owed it. The queues hear of them even after a
   * failure, since the append may still have happened.
   */
  <T> T appending(
      RunSummary run, RunMode mode, List<Entry> entries, Function<List<Entry>, T> append) {
    List<Entry> marked = list.mark(run, mode, entries);
    try {
      return append.apply(marked);
    } finally {
      queues.forEach(
          (name, queue) -> {
            if (marked.stream().anyMatch(entry -> entry.owedTo().contains(name))) {
              queue.appended(RunKey.of(run));
            }
          });
    }
  }

  public List<Owed> owed(String name) {
    DeliveryQueue queue = queues.get(name);
    return queue == null ? engine.call(journal -> journal.owed(name)) : queue.owed();
  }

  public Optional<DeliveryFailure> failure(String name) {
    return Optional.ofNullable(queues.get(name)).flatMap(DeliveryQueue::failure);
  }

  /** Lets deliveries that are under way end. A subscriber that closes the runtime does not wait. */
  void stop() {
    synchronized (this) {
      stopped = true;
    }
    Deadline deadline =
        Deadline.after(
            engine.workers().isOwnThread() ? Duration.ZERO : engine.settings().closeTimeout());
    queues.values().forEach(DeliveryQueue::beginClosing);
    queues.values().forEach(queue -> queue.stop(deadline));
  }

  void release() {
    for (Subscriber subscriber : toRelease) {
      try {
        subscriber.release();
      } catch (RuntimeException e) {
        LOG.warn("A subscriber failed to release what it holds, with {}", e.getClass().getName());
      }
    }
  }
}
