package dev.writ.core.step;

import static java.util.Objects.requireNonNull;

import dev.writ.core.decide.Standing;
import dev.writ.core.event.Intrinsics;
import dev.writ.core.policy.Limit;
import dev.writ.core.policy.LimitUse;
import dev.writ.core.policy.PolicyValue;
import dev.writ.core.policy.Ruling;
import dev.writ.core.policy.Selector;
import dev.writ.core.state.CallState;
import dev.writ.core.state.Reservations;
import dev.writ.core.state.RunState;
import dev.writ.error.WritException;
import dev.writ.json.JsonValue;
import dev.writ.run.Tenant;
import dev.writ.spi.Meter;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What one call needs of the limits that span runs. It is made under the run's lock, and then
 * {@linkplain #read reads} the store without it.
 */
public final class LimitCheck {
  private static final Instant NEVER = Instant.parse("9999-01-01T00:00:00Z");

  private final EffectivePolicy rules;
  private final Subject call;
  private final Map<Limit, LimitUse> needs = new LinkedHashMap<>();
  private Ruling unreadable = Ruling.ALLOWED;
  private List<Meter> keys = List.of();
  private long asOf;
  private @Nullable Instant place;

  /**
   * A call as limits and pauses see it.
   *
   * @param reserved what it reserves of each counter of a budget
   */
  public record Subject(
      String tool, List<String> actions, JsonValue input, Map<String, BigDecimal> reserved) {

    /** Whether it is no call, but what the host of an observed run says that its models spent. */
    boolean isSpending() {
      return tool.equals(Intrinsics.USAGE);
    }
  }

  /** The meters of a store, as {@link dev.writ.spi.Journal} describes them. */
  public interface Meters {

    /** Of a store that is not asked. */
    Meters NONE =
        new Meters() {
          @Override
          public Meter.Reading measure(Meter meter, Instant after) {
            return Meter.Reading.EMPTY;
          }

          @Override
          public Optional<Instant> reaches(Meter meter, Instant after, BigDecimal amount) {
            return Optional.empty();
          }
        };

    Meter.Reading measure(Meter meter, Instant after);

    Optional<Instant> reaches(Meter meter, Instant after, BigDecimal amount);

    /** What counts against a limit at that time. */
    default BigDecimal used(Tenant tenant, LimitUse use, Instant now) {
      Meter meter = new Meter(tenant, use.limit(), use.key());
      return use.within() == null
          ? measure(meter, NEVER).total()
          : measure(meter, now.minus(use.within())).recent();
    }

    /** The queue of a limit. What is recent in it is at that place or behind it. */
    default Meter.Reading queue(Tenant tenant, LimitUse use, @Nullable Instant place) {
      return measure(
          new Meter(tenant, use.queue(), use.key()), place == null ? NEVER : place.minusMillis(1));
    }
  }

  /** Works out the amounts and keys, with no regard to what the run has done. */
  public LimitCheck(EffectivePolicy rules, Subject call) {
    this.rules = rules;
    this.call = call;
    for (Limit limit : rules.limits()) {
      try {
        if (call.isSpending()
            ? limit.selectsSpending()
            : limit.selects(rules.policies(), call.tool(), call.actions(), call.input())) {
          limit
              .use(call.input(), call.reserved(), rules.scopeOf(limit))
              .ifPresent(use -> needs.put(limit, use));
        }
      } catch (WritException e) {
        unreadable = unreadable.and(Ruling.deny(limit + " (" + e.getMessage() + ")"));
      }
    }
    List<LimitUse> all = List.copyOf(needs.values());
    // The store counts a call once for limits of one name, at the largest of their amounts.
    needs.replaceAll(
        (limit, use) ->
            use.needing(
                all.stream()
                    .filter(use::sharesMeterWith)
                    .map(LimitUse::amount)
                    .reduce(use.amount(), BigDecimal::max),
                false));
  }

  /**
   * Takes in what the run itself has reserved.
   *
   * @param known the call, unless it has yet to be recorded
   */
  public LimitCheck in(RunState state, @Nullable CallState known, Instant now) {
    Reservations own = state.reservations();
    asOf = own.lastChange();
    keys = known == null ? List.of() : own.keys().neededBy(known);
    place = known == null ? null : own.place(known.id()).orElse(null);
    needs.replaceAll(
        (limit, use) ->
            use.needing(use.amount(), known != null && own.holds(known, use, now))
                .finding(own.unshared(use), BigDecimal.ZERO));
    return this;
  }

  /** What the call takes of each limit. */
  public Map<Limit, LimitUse> needs() {
    return Collections.unmodifiableMap(needs);
  }

  public boolean readsMeters() {
    return !needs.isEmpty() || !keys.isEmpty();
  }

  /** Where the call stands, given the rules that are paused and what is said of each. */
  public Standing read(Meters meters, Map<Selector, String> paused, Instant now) {
    if (!readsMeters()) {
      return new Standing(
          pause(paused), unreadable, Map.of(), false, asOf, place == null ? now : place, null);
    }
    Tenant tenant = rules.run().tenant();
    Map<Limit, LimitUse> found = new LinkedHashMap<>();
    Instant last = now;
    for (Map.Entry<Limit, LimitUse> need : needs.entrySet()) {
      LimitUse use = need.getValue();
      // The queue comes first. A call that leaves it meanwhile is then counted twice, and not
      // missed.
      Meter.Reading queue =
          use.over() == Limit.Over.WAIT ? meters.queue(tenant, use, place) : Meter.Reading.EMPTY;
      last =
          queue.total().signum() == 0 || queue.latest().isBefore(last)
              ? last
              : queue.latest().plusMillis(1);
      found.put(
          need.getKey(),
          use.finding(
              use.used().add(meters.used(tenant, use, now)),
              queue.total().subtract(queue.recent())));
    }
    List<Optional<Instant>> rooms =
        found.values().stream().filter(LimitUse::waits).map(use -> room(meters, use, now)).toList();
    Instant room =
        rooms.contains(Optional.<Instant>empty())
            ? null
            : rooms.stream().flatMap(Optional::stream).max(Comparator.naturalOrder()).orElse(null);
    boolean keyTaken =
        keys.stream().anyMatch(key -> meters.measure(key, NEVER).total().signum() > 0);
    return new Standing(
        pause(paused), unreadable, found, keyTaken, asOf, place == null ? last : place, room);
  }

  private String pause(Map<Selector, String> paused) {
    return paused.isEmpty()
        ? ""
        : paused.entrySet().stream()
            .filter(
                pause ->
                    !call.isSpending()
                        && PolicyValue.maySelect(
                            pause.getKey(),
                            rules.policies(),
                            call.tool(),
                            call.actions(),
                            call.input()))
            .map(Map.Entry::getValue)
            .findFirst()
            .orElse("");
  }

  /**
   * When enough will have left the window, if nothing is given back. Each whole limit's worth that
   * waits before the call takes one more window.
   */
  private Optional<Instant> room(Meters meters, LimitUse use, Instant now) {
    Duration window = requireNonNull(use.within());
    BigDecimal windows =
        use.ahead()
            .add(use.amount())
            .divide(use.max(), 0, RoundingMode.CEILING)
            .subtract(BigDecimal.ONE);
    BigDecimal toLeave = use.excess().subtract(windows.multiply(use.max()));
    Meter meter = new Meter(rules.run().tenant(), use.limit(), use.key());
    Optional<Instant> first =
        toLeave.signum() <= 0
            ? Optional.of(now)
            : meters.reaches(meter, now.minus(window), toLeave).map(time -> time.plus(window));
    BigDecimal millis =
        windows
            .multiply(BigDecimal.valueOf(window.toMillis()))
            .min(BigDecimal.valueOf(Duration.between(now, NEVER).toMillis()));
    return first.map(time -> time.plusMillis(millis.longValue()));
  }
}
