package dev.writ;

import static java.util.Objects.requireNonNull;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.JsonString;
import dev.writ.policy.Policy;
import dev.writ.run.Tenant;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Asks for the events of some types, from the runs of every tenant. Each is delivered at least once
 * and in order within its run, whichever process recorded it. Immutable: each setting returns a
 * copy.
 *
 * <p>The store keeps the name and the types, so events go on being owed while no runtime has the
 * subscription. {@link Writ#unsubscribe} ends that.
 *
 * <p>Eight runs are delivered at once. The store learns of a settled event within a quarter of a
 * second. A repeat can come after later events of its run, but no event is skipped. After 32
 * failures in a row, each further one idles its thread for up to a second.
 *
 * <p>Of the live nodes that have the subscriber, the one that asks for the most types delivers, and
 * of those the oldest, even if it resumes no runs. Another takes over within a second of its close,
 * or when its lease has run out. The delivering node asks a shared store for other nodes' events
 * four times a second. Building a runtime that changes the list of subscriptions waits a second if
 * other nodes are live. Each change is a run of the flow {@code writ.subscriptions} in the reserved
 * tenant {@code writ.own}.
 */
public final class Subscription {
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9_.-]{0,63}");
  private static final Timing DEFAULTS =
      new Timing(Duration.ofSeconds(30), Duration.ofSeconds(1), Duration.ofMinutes(10));

  private final String name;
  private final List<String> types;
  private final Subscriber subscriber;
  private final @Nullable Policy policy;
  private final Timing timing;

  private record Timing(Duration timeout, Duration firstBackOff, Duration longestBackOff) {}

  private Subscription(
      String name,
      List<String> types,
      Subscriber subscriber,
      @Nullable Policy policy,
      Timing timing) {
    this.name = name;
    this.types = types;
    this.subscriber = subscriber;
    this.policy = policy;
    this.timing = timing;
  }

  /**
   * A subscription with the default settings.
   *
   * @param name by which the store knows it: up to 64 letters, digits and {@code _ . -}
   * @param types each the type of an event, a family such as {@code approval.*}, or {@code *}. A
   *     runtime refuses one that no event has.
   */
  public static Subscription of(String name, List<String> types, Subscriber subscriber) {
    if (!NAME.matcher(name).matches()) {
      throw invalid(
          "A subscription's name has 1 to 64 ASCII letters, digits and _ . -, and starts with a letter or digit. Found "
              + new JsonString(name.substring(0, Math.min(name.length(), 80)))
              + ".");
    } else if (types.isEmpty()) {
      throw invalid(
          "Subscription " + name + " asks for no events. Name a type, such as approval.requested.");
    }
    return new Subscription(
        name, List.copyOf(types), requireNonNull(subscriber, "subscriber"), null, DEFAULTS);
  }

  /** A subscription to one type or family. */
  public static Subscription of(String name, String type, Subscriber subscriber) {
    return of(name, List.of(type), subscriber);
  }

  /** Its name. */
  public String name() {
    return name;
  }

  /** The types that it asks for, as they were given. */
  public List<String> types() {
    return types;
  }

  /** Its code. */
  public Subscriber subscriber() {
    return subscriber;
  }

  /**
   * Grants the subscriber hosts and secrets, as a manifest's policy does for a run. It gets only
   * those that the ceiling has too. Without this it has the ceiling's grants, or none if there is
   * no ceiling. A runtime refuses a policy with rules, since a delivery is no call.
   */
  public Subscription policy(Policy grants) {
    return new Subscription(name, types, subscriber, requireNonNull(grants, "policy"), timing);
  }

  /** Its own grants, if it was given any. */
  public Optional<Policy> policy() {
    return Optional.ofNullable(policy);
  }

  /** Sets after how long the subscriber is interrupted. The default is 30 seconds. */
  public Subscription timeout(Duration timeout) {
    checkRange("timeout", timeout);
    return with(new Timing(timeout, firstBackOff(), longestBackOff()));
  }

  /** How long one attempt may take. */
  public Duration timeout() {
    return timing.timeout();
  }

  /**
   * Sets the pause after an event's first failure, which doubles with each further one up to the
   * longest. The defaults are one second and ten minutes.
   */
  public Subscription backOff(Duration first, Duration longest) {
    checkRange("first back-off", first);
    checkRange("longest back-off", longest);
    if (first.compareTo(longest) > 0) {
      throw invalid(
          "The first back-off of subscription %s, %s, is longer than its longest, %s."
              .formatted(name, first, longest));
    }
    return with(new Timing(timeout(), first, longest));
  }

  /** The pause after an event's first failure. */
  public Duration firstBackOff() {
    return timing.firstBackOff();
  }

  /** The longest pause between two attempts. */
  public Duration longestBackOff() {
    return timing.longestBackOff();
  }

  private Subscription with(Timing other) {
    return new Subscription(name, types, subscriber, policy, other);
  }

  private void checkRange(String what, Duration time) {
    if (time.compareTo(Duration.ofMillis(1)) < 0 || time.compareTo(Duration.ofDays(1)) > 0) {
      throw invalid(
          "The %s of subscription %s must be from a millisecond to a day, and is %s."
              .formatted(what, name, time));
    }
  }

  private static WritException invalid(String message) {
    return new WritException(ErrorCode.INVALID_USE, message);
  }

  @Override
  public String toString() {
    return name + " " + types;
  }

  /** A subscription as its store has it at one moment. Immutable. */
  @ImplementedByWrit
  public interface Status {
    /** Its name. */
    String name();

    /** Each type that it asks for, in alphabetical order. */
    List<String> types();

    /** How many events it is owed. */
    long owed();

    /** The age of the oldest event that it is owed, or zero. */
    Duration lag();

    /** Whether this runtime or another live node has its subscriber. */
    boolean isServed();

    /** The latest failure, with its run, if this runtime is waiting to deliver an event again. */
    Optional<String> failure();

    /** The same, with only what this tenant's runs owe it. Another's failure is left out. */
    Status of(Tenant tenant);
  }
}
