package dev.writ.core.host;

import static java.util.Objects.requireNonNull;

import dev.writ.Schedule;
import dev.writ.Subscription;
import dev.writ.Writ;
import dev.writ.core.agent.Declarations;
import dev.writ.core.cron.Timetable;
import dev.writ.core.plan.PolicyNames;
import dev.writ.core.policy.PolicyValue;
import dev.writ.core.runtime.Engine;
import dev.writ.core.runtime.Plans;
import dev.writ.core.runtime.Settings;
import dev.writ.core.step.Gate;
import dev.writ.core.tool.ToolValue;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Limits;
import dev.writ.policy.Policy;
import dev.writ.run.Event;
import dev.writ.run.Progress;
import dev.writ.spi.Dispatcher;
import dev.writ.spi.Nodes;
import dev.writ.spi.Store;
import dev.writ.spi.Transaction;
import dev.writ.tool.Component;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Collects a runtime's settings. */
public final class WritBuilder implements Writ.Builder {
  private final List<Component> components = new ArrayList<>();
  private final List<Schedule> schedules = new ArrayList<>();
  private final List<Consumer<Event>> listeners = new ArrayList<>();
  private final List<Consumer<Progress>> progressListeners = new ArrayList<>();
  private final List<Subscription> subscriptions = new ArrayList<>();
  private @Nullable Store store;
  private @Nullable Dispatcher dispatcher;
  private @Nullable PolicyValue ceiling;
  private @Nullable Clock clock;
  private Limits limits = Limits.defaults();
  private Duration closeTimeout = Duration.ofSeconds(10);
  private boolean autoResume = true;
  private boolean allowsUnsafe;
  private UnaryOperator<ToolValue<?>> interceptor = UnaryOperator.identity();
  private Supplier<Optional<Transaction>> transactions = Optional::empty;

  /** Has the runtime use each tool only as this function changes it. */
  public WritBuilder intercepting(UnaryOperator<ToolValue<?>> change) {
    interceptor = change;
    return this;
  }

  @Override
  public Writ.Builder store(Store value) {
    store = requireNonNull(value, "store");
    return this;
  }

  @Override
  public Writ.Builder dispatcher(Dispatcher value) {
    dispatcher = requireNonNull(value, "dispatcher");
    return this;
  }

  @Override
  public Writ.Builder register(Component... values) {
    components.addAll(List.of(values));
    return this;
  }

  @Override
  public Writ.Builder schedule(Schedule... values) {
    schedules.addAll(List.of(values));
    return this;
  }

  @Override
  public Writ.Builder policy(Policy value) {
    ceiling = PolicyValue.fromJson(value.toJson());
    return this;
  }

  @Override
  public Writ.Builder listener(Consumer<Event> value) {
    listeners.add(requireNonNull(value, "listener"));
    return this;
  }

  @Override
  public Writ.Builder subscription(Subscription value) {
    subscriptions.add(requireNonNull(value, "subscription"));
    return this;
  }

  @Override
  public Writ.Builder progressListener(Consumer<Progress> value) {
    progressListeners.add(requireNonNull(value, "listener"));
    return this;
  }

  @Override
  public Writ.Builder clock(Clock value) {
    clock = requireNonNull(value, "clock");
    return this;
  }

  @Override
  public Writ.Builder transactions(Supplier<Optional<Transaction>> current) {
    transactions = requireNonNull(current, "current");
    return this;
  }

  @Override
  public Writ.Builder limits(Limits value) {
    limits = requireNonNull(value, "limits");
    return this;
  }

  @Override
  public Writ.Builder closeTimeout(Duration value) {
    if (value.isNegative()) {
      throw new WritException(
          ErrorCode.INVALID_USE, "The close timeout cannot be negative, and is " + value + ".");
    }
    closeTimeout = value;
    return this;
  }

  @Override
  public Writ.Builder autoResume(boolean value) {
    autoResume = value;
    return this;
  }

  @Override
  public Writ.Builder allowUnsafe() {
    allowsUnsafe = true;
    return this;
  }

  @Override
  public Writ build() {
    try {
      if (dispatcher != null && store == null) {
        throw new WritException(
            ErrorCode.INVALID_USE,
            "A dispatcher needs the store that its nodes share. Give the builder that too.");
      } else if (!schedules.isEmpty() && store == null) {
        throw new WritException(
            ErrorCode.INVALID_USE, "A schedule needs a store for its runs. Give the builder one.");
      }
      Settings settings =
          new Settings(
              new Gate.Host(
                  Declarations.catalog(components).intercepting(interceptor),
                  limits,
                  clock != null
                      ? clock
                      : Optional.ofNullable(store)
                          .flatMap(Store::nodes)
                          .map(Nodes::clock)
                          .orElseGet(Clock::systemUTC)),
              ceiling,
              List.copyOf(listeners),
              List.copyOf(progressListeners),
              closeTimeout,
              autoResume,
              allowsUnsafe,
              store == null ? 0 : store.generation());
      if (ceiling != null) {
        PolicyNames.checkCeiling(ceiling, settings.catalog().signatures());
      }
      Plans plans = new Plans(settings);
      Map<Schedule, Timetable> timetables = ScheduleCheck.timetables(schedules, plans, settings);
      Map<String, Set<String>> asked = Subscribing.check(subscriptions, store);
      Engine engine =
          store == null
              ? null
              : Engine.start(settings, plans, store, dispatcher, new HostStarter());
      if (engine != null) {
        new Subscribing(engine).start(subscriptions, asked);
      }
      return new WritValue(settings, plans, Transactions.found(transactions), timetables, engine);
    } catch (RuntimeException e) {
      // Nobody else would: the store is usually opened in the same expression.
      if (dispatcher != null) {
        dispatcher.close();
      }
      if (store != null) {
        store.close();
      }
      throw e;
    }
  }
}
