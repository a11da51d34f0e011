package dev.writ.core.runtime;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.writ.Delivery;
import dev.writ.Runs;
import dev.writ.Subscription;
import dev.writ.core.journal.Link;
import dev.writ.core.tool.Thrown;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.policy.Authority;
import dev.writ.policy.Secret;
import dev.writ.run.Event;
import dev.writ.run.Tenant;
import dev.writ.spi.Entry;
import dev.writ.spi.Position;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives a subscriber what one run owes it, in order, and tells the store what it has taken.
 * Thread-safe, but a run must be delivered by one thread at a time.
 *
 * <p>The store is told of many deliveries at once, a moment later. Until then they are remembered
 * here, so only a crash or a change of node repeats one.
 */
final class DeliveryRunner {
  private static final Logger LOG = LoggerFactory.getLogger(DeliveryRunner.class);
  private static final Duration ACKNOWLEDGE_AFTER = Duration.ofMillis(200);
  private static final long CHARACTERS_KEPT = 16 << 20;

  /** A run with fewer events than this is simply read again. */
  private static final int LONG_RUN = 32;

  private final Engine engine;
  private final Subscription subscription;
  private final Set<String> types;
  private final SubscriberGrants grants;
  private final Function<Tenant, Runs> tenants;
  private final Map<RunKey, Long> unacknowledged = new ConcurrentHashMap<>();
  private final AtomicBoolean willAcknowledge = new AtomicBoolean();
  private final Set<Interruptible> calls = ConcurrentHashMap.newKeySet();
  private final Cache<RunKey, Bookmark> bookmarks =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumWeight(CHARACTERS_KEPT)
          .<RunKey, Bookmark>weigher(
              (run, mark) -> (int) Math.min(mark.reader().characters(), Integer.MAX_VALUE))
          .expireAfterWrite(Duration.ofMinutes(10))
          .build();

  /** A run that owes nothing up to that sequence. */
  private record Bookmark(EventReader reader, long settled) {}

  /**
   * Why an event was not delivered.
   *
   * @param sequence the event's, or 0 if the run could not be read
   * @param attempts how many this runtime has made at it
   * @param retryAfter how long the receiver asked not to be called
   */
  record Refusal(long sequence, int attempts, String reason, Duration retryAfter) {
    static final Refusal NONE = new Refusal(0, 0, "", Duration.ZERO);

    int nextAttempt(long at) {
      return at == sequence ? attempts + 1 : 1;
    }
  }

  private record DeliveryValue(
      String id, Event event, int attempt, Runs runs, SubscriberGrants grants) implements Delivery {
    @Override
    public Authority authority() {
      return grants;
    }

    @Override
    public String secret(Secret reference) {
      return grants.secret(reference);
    }

    @Override
    public String toString() {
      return event + ", attempt " + attempt;
    }
  }

  DeliveryRunner(
      Engine engine, Subscription subscription, Set<String> types, Function<Tenant, Runs> tenants) {
    this.engine = engine;
    this.subscription = subscription;
    this.types = types;
    this.grants = SubscriberGrants.of(subscription, engine.settings());
    this.tenants = tenants;
  }

  /** Lets the subscriber refuse its grants. */
  void check() {
    try {
      subscription.subscriber().check(grants);
    } catch (RuntimeException e) {
      // The cause is left out, since its message may hold a secret.
      throw new WritException(
          e instanceof WritException known ? known.code() : ErrorCode.INVALID_USE,
          "Subscription %s cannot deliver. %s%s"
              .formatted(
                  subscription.name(),
                  e instanceof WritException known
                      ? grants.secrets().masker().mask(known.failure().message())
                      : grants.describe(e),
                  e instanceof WritException known && known.code().equals(ErrorCode.DENIED)
                      ? " A subscription gets its grants from Subscription.policy."
                      : ""));
    }
  }

  /**
   * Delivers until the run owes nothing more, an event is refused or the condition fails.
   *
   * @param before how the last try at this run ended
   * @param asked the types that any live node asks for
   */
  Optional<Refusal> deliver(
      RunKey run, Refusal before, Supplier<Set<String>> asked, BooleanSupplier goOn) {
    Bookmark kept = bookmarks.asMap().remove(run);
    EventReader reader = kept == null ? new EventReader(engine, run) : kept.reader();
    // This comes before the read, which may or may not see an acknowledgement that is under way.
    long settled =
        Math.max(kept == null ? 0 : kept.settled(), unacknowledged.getOrDefault(run, 0L));
    List<Entry> entries;
    try {
      entries = reader.readAfter(settled);
    } catch (WritException e) {
      return Optional.of(
              new Refusal(
                  0,
                  before.nextAttempt(0),
                  "The run could not be read. " + e.getMessage(),
                  Duration.ZERO))
          .filter(unused -> !e.code().equals(ErrorCode.PURGED));
    }
    Optional<Refusal> refusal = Optional.empty();
    for (Entry entry : entries) {
      if (entry.owedTo().contains(subscription.name())) {
        if (!goOn.getAsBoolean()) {
          break;
        }
        refusal =
            offer(reader.link(entry.sequence()), before.nextAttempt(entry.sequence()), asked.get());
        if (refusal.isPresent()) {
          break;
        }
        settle(run, entry.sequence());
      }
      settled = entry.sequence();
    }
    if (entries.isEmpty()) {
      settle(
          run,
          settled); // The store may have lost an acknowledgement, and would list the run for ever.
    }
    if (reader.links().size() >= LONG_RUN) {
      bookmarks.put(run, new Bookmark(reader, settled));
    }
    return refusal;
  }

  /** After a deploy, an event can be owed that this subscriber does not ask for. */
  private Optional<Refusal> offer(Link link, int attempt, Set<String> asked) {
    Event event = link.event();
    if (!types.contains(event.type())) {
      return Optional.of(
              new Refusal(
                  event.sequence(),
                  attempt,
                  "Only another node's subscriber asks for " + event.type() + ".",
                  Duration.ZERO))
          .filter(unused -> asked.contains(event.type()));
    }
    String id = "evt_" + link.hash().substring(link.hash().length() - 32);
    Delivery delivery =
        new DeliveryValue(id, event, attempt, tenants.apply(event.tenant()), grants);
    Interruptible call = new Interruptible();
    calls.add(call);
    try {
      return call.run(
              () -> receive(delivery, call),
              engine.workers().after(subscription.timeout(), call::interrupt))
          .orElseGet(
              () ->
                  Optional.of(
                      new Refusal(
                          event.sequence(), attempt, "It was interrupted.", Duration.ZERO)));
    } finally {
      calls.remove(call);
    }
  }

  private Optional<Refusal> receive(Delivery delivery, Interruptible call) {
    try {
      subscription.subscriber().receive(delivery);
      return Optional.empty();
    } catch (Exception | Error e) {
      String reason =
          call.wasInterrupted()
              ? "The subscriber ran out of time, and was interrupted."
              : "The subscriber threw " + grants.describe(e);
      return Optional.of(
          new Refusal(
              delivery.event().sequence(), delivery.attempt(), reason, Thrown.retryAfter(e)));
    }
  }

  private void settle(RunKey run, long sequence) {
    unacknowledged.merge(run, sequence, Math::max);
    acknowledgeSoon();
  }

  private void acknowledgeSoon() {
    if (willAcknowledge.compareAndSet(false, true)) {
      engine.workers().later(ACKNOWLEDGE_AFTER, this::acknowledgeInBackground);
    }
  }

  private void acknowledgeInBackground() {
    try {
      acknowledge();
    } catch (WritException e) {
      LOG.debug(
          "Could not record the deliveries to {} yet: {}", subscription.name(), e.getMessage());
    } finally {
      willAcknowledge.set(false);
      if (!unacknowledged.isEmpty()) {
        acknowledgeSoon();
      }
    }
  }

  /** Returns once the store knows of every delivery so far. */
  void acknowledge() {
    Map<RunKey, Long> made = Map.copyOf(unacknowledged);
    if (!made.isEmpty()) {
      List<Position> positions =
          made.entrySet().stream()
              .map(run -> new Position(run.getKey().tenant(), run.getKey().id(), run.getValue()))
              .toList();
      engine.call(
          journal -> {
            journal.acknowledge(subscription.name(), positions);
            return positions;
          });
      made.forEach(unacknowledged::remove);
    }
  }

  void interrupt() {
    calls.forEach(Interruptible::interrupt);
  }
}
