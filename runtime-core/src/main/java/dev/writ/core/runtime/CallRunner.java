package dev.writ.core.runtime;

import static java.util.Objects.requireNonNull;

import dev.writ.core.decide.Activity;
import dev.writ.core.decide.Activity.Flight;
import dev.writ.core.decide.Activity.Question;
import dev.writ.core.decide.Decider;
import dev.writ.core.decide.Ending;
import dev.writ.core.decide.HookAnswer;
import dev.writ.core.decide.Report;
import dev.writ.core.state.CallState;
import dev.writ.core.state.Dispatch;
import dev.writ.core.tool.Thrown;
import dev.writ.core.tool.ToolValue;
import dev.writ.tool.ToolException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.function.Consumer;

/**
 * Calls one run's tools and look-up hooks, and is the only class that does. A call runs on its
 * step's thread if the step {@linkplain RunningStep#lend lends} that, and otherwise on a thread of
 * its own. Used under the run's lock.
 */
final class CallRunner {
  private final RunLoop loop;
  private final Map<Activity.Work, Interruptible> threads = new ConcurrentHashMap<>();

  CallRunner(RunLoop loop) {
    this.loop = loop;
  }

  void send(Flight flight) {
    if (!loop.activity.isCurrent(flight)) {
      return;
    }
    loop.activity.sent(flight);
    ToolValue<?> tool = tool(flight.call());
    ToolCallValue call =
        new ToolCallValue(
            loop,
            flight.call(),
            loop.engine.feeds().text().outlet(loop.key, loop.history(), flight.call().id()),
            (length, tail) ->
                loop.submit(flight, decider -> decider.streamed(flight, length, tail)));
    long generation = loop.state().generations().known();
    Interruptible thread = start(flight, !flight.isAwaited());
    Runnable dispatch =
        () -> {
          Report report =
              thread
                  .run(
                      () ->
                          loop.engine
                              .workers()
                              .onBehalfOf(generation, () -> call.dispatch(tool, thread)),
                      timeOut(
                          tool,
                          flight,
                          decider -> {
                            decider.timedOut(flight, tool.limit());
                            loop.commands
                                .steps()
                                .entryInside(flight)
                                .ifPresent(entry -> decider.ended(entry, new Ending.Abandoned()));
                          }))
                  .orElse(new Report.NotSent());
          threads.remove(flight);
          loop.inBackground(
              () -> {
                loop.commands.steps().returned(flight);
                loop.activity.land(flight, report);
                loop.decide(flight, decider -> decider.landed(flight));
              });
        };
    if (!loop.commands.steps().lend(flight, dispatch)) {
      loop.engine.workers().runNow(dispatch);
    }
  }

  void lookUp(Question question) {
    if (!loop.activity.isCurrent(question)) {
      return;
    }
    ToolValue<?> tool = tool(question.call());
    ToolCallValue call =
        new ToolCallValue(loop, question.call(), Optional.empty(), (length, tail) -> {});
    Interruptible thread = start(question, false);
    loop.engine
        .workers()
        .runHook(
            loop.key.tenant(),
            () ->
                thread
                    .run(
                        () -> ask(question, call, tool),
                        timeOut(
                            tool,
                            question,
                            decider -> decider.lookedUp(question, false, HookAnswer.TIMED_OUT)))
                    .ifPresent(answer -> loop.submit(question, answer)));
  }

  private Consumer<Decider> ask(Question question, ToolCallValue call, ToolValue<?> tool) {
    // This is found out before the hook looks: a dispatch that ends later could apply behind its
    // back.
    boolean ended =
        !question.wasRunning()
            && question.call().sent().stream()
                .filter(Dispatch::isUnresolved)
                .allMatch(
                    dispatch ->
                        dispatch.fate() == Dispatch.Fate.ENDED
                            || loop.engine.process().hasEnded(dispatch.process()));
    try {
      HookAnswer answer = answerOf(call, tool);
      return decider -> decider.lookedUp(question, ended, answer);
    } catch (RuntimeException | Error e) {
      HookAnswer answer = new HookAnswer(null, "threw an exception that cannot be read.", false);
      return decider -> decider.lookedUp(question, ended, answer);
    }
  }

  private static HookAnswer answerOf(ToolCallValue call, ToolValue<?> tool) {
    try {
      return HookAnswer.of(call.lookUp(tool).orElse(null));
    } catch (Throwable e) {
      call.log("The look-up hook of " + tool.name(), e);
      boolean unavailable = e instanceof ToolException known && known.retryAfter().isPresent();
      return new HookAnswer(null, "threw " + call.describe(e), unavailable || Thrown.isOutage(e));
    }
  }

  private ToolValue<?> tool(CallState call) {
    return requireNonNull(loop.catalog().tool(call.tool()));
  }

  private Interruptible start(Activity.Work work, boolean interrupted) {
    Interruptible thread = new Interruptible();
    if (interrupted) {
      thread.interrupt();
    }
    threads.put(work, thread);
    return thread;
  }

  private Future<?> timeOut(ToolValue<?> tool, Activity.Work work, Consumer<Decider> input) {
    return loop.engine.workers().after(tool.limit(), () -> expire(work, input));
  }

  /** A call in flight outlives a failure of the store, so its timeout must too. */
  private void expire(Activity.Work work, Consumer<Decider> input) {
    if (StoreBackoff.isOutage(loop.inBackground(() -> loop.decide(work, input)))
        && threads.containsKey(work)) {
      loop.engine.workers().later(StoreBackoff.RETRY, () -> expire(work, input));
    }
  }

  void interrupt(Activity.Work work) {
    Optional.ofNullable(threads.remove(work)).ifPresent(Interruptible::interrupt);
  }
}
