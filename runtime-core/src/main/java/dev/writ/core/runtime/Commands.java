package dev.writ.core.runtime;

import dev.writ.core.decide.Activity;
import dev.writ.core.decide.Command;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/**
 * The decider's commands for one run, from when they are given until they are carried out. Used
 * under the run's lock.
 */
final class Commands {
  private final RunLoop loop;
  private final RunningSteps steps;
  private final CallRunner calls;
  private final List<Command> queued = new ArrayList<>();

  /** The follow-ups that wait for the commit of the ending which they act on. */
  private final Set<Command.FollowUp> unsent = EnumSet.noneOf(Command.FollowUp.class);

  Commands(RunLoop loop) {
    this.loop = loop;
    this.steps = new RunningSteps(loop);
    this.calls = new CallRunner(loop);
  }

  /** Queues a command behind the next commit, unless it needs none. */
  void add(Command command) {
    if (command instanceof Command.Interrupt interrupt) {
      interrupt(interrupt.work());
    } else if (command instanceof Command.FollowUp what) {
      unsent.add(what);
      queued.add(what);
    } else {
      queued.add(command);
    }
  }

  boolean isEmpty() {
    return queued.isEmpty();
  }

  boolean needCommit() {
    for (Command command : queued) {
      if (command instanceof Command.Send send && send.commitFirst()) {
        return true;
      }
    }
    return !unsent.isEmpty();
  }

  List<Command> take() {
    List<Command> ready = List.copyOf(queued);
    queued.clear();
    return ready;
  }

  /** Drops the commands whose events the store may not have. The decider gives them again. */
  void forgetUnsent() {
    queued.clear();
    unsent.forEach(what -> loop.activity.ended(what, true));
    unsent.clear();
    loop.activity.forgetUnsent();
  }

  void carryOut(Command command) {
    if (command instanceof Command.Enter enter) {
      steps.enter(enter.entry());
    } else if (command instanceof Command.StopSoon stop) {
      steps.stopSoon(stop.entry(), stop.why());
    } else if (command instanceof Command.Send send) {
      calls.send(send.flight());
    } else if (command instanceof Command.LookUp lookUp) {
      calls.lookUp(lookUp.question());
    } else if (command instanceof Command.FollowUp what && unsent.remove(what)) {
      loop.engine.workers().runHook(loop.key.tenant(), () -> followUp(what));
    } else if (command instanceof Command.BackOff pause) {
      loop.engine
          .workers()
          .later(
              pause.delay(),
              () -> loop.submit(pause.entry(), decider -> decider.backedOff(pause.call())));
    }
  }

  /** Runs without the lock, since admitting a run calls the host's code. */
  private void followUp(Command.FollowUp what) {
    try {
      loop.engine.starter().followUp(loop, what);
    } catch (RuntimeException | Error e) {
      loop.inBackground(
          () -> {
            loop.activity.ended(what, true);
            if (!loop.engine.isClosing()) {
              loop.setBack(loop.asError(e));
              // If it knew this failure, its retry may be over, having found the follow-up begun.
              if (loop.committer.isLoaded() && loop.isDriving()) {
                loop.advance();
              }
            }
          });
      return;
    }
    loop.inBackground(
        () -> {
          loop.activity.ended(what, false);
          loop.advance();
        });
  }

  private void interrupt(Activity.Work work) {
    if (work instanceof Activity.Entry entry) {
      steps.interrupt(entry);
    } else {
      calls.interrupt(work);
    }
  }

  /**
   * Drops everything that is on a thread. The calls whose intents may be in the journal go on,
   * unless the runtime is closing.
   */
  void abandon(boolean closing) {
    loop.activity.abandon(closing).forEach(this::interrupt);
    steps.dismissLingering();
  }

  RunningSteps steps() {
    return steps;
  }
}
