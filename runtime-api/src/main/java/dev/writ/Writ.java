package dev.writ;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.flow.Exposure;
import dev.writ.flow.Flow;
import dev.writ.flow.Limits;
import dev.writ.flow.Plan;
import dev.writ.internal.Core;
import dev.writ.model.Agent;
import dev.writ.policy.Policy;
import dev.writ.run.Event;
import dev.writ.run.Progress;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.spi.Dispatcher;
import dev.writ.spi.Store;
import dev.writ.spi.Transaction;
import dev.writ.tool.Component;
import dev.writ.tool.NeededVersion;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * A runtime: it runs flows under policy and journals them in a store. Build one for the life of the
 * application. Thread-safe. Its own {@link Runs} methods act for the default tenant.
 */
@ImplementedByWrit
public interface Writ extends Runs, AutoCloseable {
  /** A builder with no store, tools or ceiling. */
  static Builder builder() {
    return Core.get(Core.Runtimes.class).builder();
  }

  /**
   * Compiles a flow against the registered tools. It needs no store and has no effect.
   *
   * @throws WritException {@code invalid_manifest}, with every problem
   */
  Plan plan(Flow flow);

  /**
   * What outside text could make a flow do under this host's ceiling. It needs no store, and calls
   * nothing.
   *
   * @throws WritException as {@link #plan} does
   */
  Exposure exposure(Flow flow);

  /** The {@linkplain Builder#policy ceiling}, if the host has set one. */
  Optional<Policy> ceiling();

  /** The exposure of an agent alone. */
  default Exposure exposure(Agent agent) {
    return exposure(agent.flow().build());
  }

  /**
   * Checks what starting this request would, other than its inputs: secrets, prices, executables
   * and hosts. It needs no store, and dispatches nothing.
   */
  List<Check> check(RunRequest request);

  /**
   * The versions that unfinished runs of all tenants still need, by name and version. A {@linkplain
   * Component#previous previous} version that is not listed can be removed. It goes through the
   * store's index, and reads one run for each entry that is not registered exactly as it was
   * pinned. A run that has no index yet is read too, and left out if it is damaged.
   */
  List<NeededVersion> neededVersions();

  /** Every subscription that the store has, by name, with how far it is behind. */
  List<Subscription.Status> subscriptions();

  /**
   * Removes a subscription from the store, together with what it is owed. Removing it again is
   * harmless.
   *
   * @return how many events it was still owed
   * @throws WritException {@code invalid_use} while this runtime or another live node has it, or
   *     {@code not_found} if the store has never had it
   */
  long unsubscribe(String name, String actor, String reason);

  /** The runs of another tenant. */
  Runs tenant(Tenant tenant);

  /**
   * Waits until every run that was running, due, blocked or in doubt when this runtime was built
   * has been looked at: resumed, found still waiting, or marked as blocked. Other waiting runs are
   * read only if they have no index.
   *
   * @return the runs that could not be read. They are logged too, and tried again unless damaged.
   */
  Map<RunSummary, Failure> awaitRecovery();

  /** Where each {@linkplain Builder#schedule schedule} stands in the store, in the order given. */
  List<ScheduleStatus> schedules();

  /**
   * Has every schedule deal with the times that are due now, as it would within a second, and
   * returns where they then stand. A test calls this after it has moved the clock. It does not wait
   * for the runs, and a start that fails is in the status.
   */
  List<ScheduleStatus> awaitSchedules();

  /**
   * Stops the runtime and closes its store. <b>This is not a cancel</b>: every unfinished run can
   * be resumed. Calls in flight have the {@linkplain Builder#closeTimeout close timeout} to finish,
   * and are then interrupted. No thread is left, unless the host's code ignores the interrupt.
   */
  @Override
  void close();

  /** Builds a runtime. Not thread-safe. */
  @ImplementedByWrit
  interface Builder {
    /** Sets the store, which the runtime then owns and closes. Without one it can only plan. */
    Builder store(Store store);

    /**
     * Makes this runtime one node of several that share its store. It then executes a run only when
     * the dispatcher chooses it, and any node can start, answer, cancel or await any run. The
     * runtime owns the dispatcher and closes it. Without one, runs advance on this runtime's own
     * threads.
     */
    Builder dispatcher(Dispatcher dispatcher);

    /**
     * Adds tools, steps, agents, providers and the like. Two different ones with one name are an
     * error, unless one is registered as {@linkplain Component#previous previous}.
     */
    Builder register(Component... components);

    /**
     * Adds schedules. Building refuses one with a bad expression, flow or input. Give every node
     * the same ones. A runtime without {@link #autoResume} reports them, and starts nothing.
     */
    Builder schedule(Schedule... schedules);

    /**
     * Sets the ceiling: its rules apply to every run, and a manifest gets only those of its grants
     * that the ceiling has too. Without one, a manifest's grants apply as they are.
     */
    Builder policy(Policy ceiling);

    /**
     * Adds a listener. It gets each event once that is durable, in order within a run, and never
     * gets events from before a restart. It runs on threads of its own, several at once for
     * different runs, and holds up no run. It may answer a wait. An exception from it is logged.
     *
     * <p>A listener that is 10,000 events behind gets the later ones from the journal. One that is
     * 100,000 runs behind misses events, and an error is logged. Awaiting a run returns when the
     * listeners have heard its events, unless one is more than five seconds behind.
     */
    Builder listener(Consumer<Event> listener);

    /**
     * Adds a durable subscription. It is owed the events that any writer of the store records after
     * {@link #build} has returned. Of the nodes that have it, one delivers.
     */
    Builder subscription(Subscription subscription);

    /**
     * Adds a listener for text that calls stream. It runs on the call's thread, and slows the call.
     */
    Builder progressListener(Consumer<Progress> listener);

    /**
     * Sets the source of recorded times and of expiry. The default is the clock of a store that
     * nodes share, and otherwise the system's.
     */
    Builder clock(Clock clock);

    /**
     * Says how to find the calling thread's transaction. A start, a message or a named signal
     * inside one then takes effect only if it commits. The Spring starter sets this.
     */
    Builder transactions(Supplier<Optional<Transaction>> current);

    /** Replaces the {@linkplain Limits#defaults default limits}. */
    Builder limits(Limits limits);

    /** Sets how long closing waits for calls in flight. The default is ten seconds. */
    Builder closeTimeout(Duration timeout);

    /**
     * Sets whether the runtime resumes unfinished runs when it is built, and continues a run as
     * soon as its wait is answered. The default is true. With false, as on the command line, it
     * advances only the runs that it is told to start, resume or cancel. With false and a
     * {@linkplain #dispatcher dispatcher} it executes nothing, and hands every run to other nodes.
     */
    Builder autoResume(boolean enabled);

    /**
     * Lets runs be started, resumed and derived in the mode {@code unsafe}, which is otherwise
     * refused.
     */
    Builder allowUnsafe();

    /** The runtime. Recovery begins in the background. */
    Writ build();
  }
}
