package dev.writ.core.engine;

import dev.writ.core.gate.Request;
import dev.writ.core.gate.Unwind;
import dev.writ.core.state.Ending;
import dev.writ.core.tool.Thrown;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Settles the calls that a step makes together, on as many threads as the flow's concurrency
 * allows.
 */
final class Batch {
  private final RunDriver driver;
  private final StepEntry entry;
  private final Function<Request, Optional<List<String>>> settle;
  private final Queue<List<Request>> queue = new ConcurrentLinkedQueue<>();
  private final Set<String> waits = Collections.synchronizedSet(new TreeSet<>());
  private final AtomicReference<@Nullable Unwind> unwound = new AtomicReference<>();
  private int helpers;

  /** The function settles one call, and returns the waits that hold it up if it could not. */
  Batch(RunDriver driver, StepEntry entry, Function<Request, Optional<List<String>>> settle) {
    this.driver = driver;
    this.entry = entry;
    this.settle = settle;
  }

  /** Returns the waits that hold calls up. Calls that share a business key go one after another. */
  List<String> settle(List<Request> requests) {
    int lanes =
        entry.read(
            state -> {
              Map<Object, List<Request>> groups = new LinkedHashMap<>();
              for (Request request : requests) {
                String key = state.effect(request.call()).clearance().businessKey();
                groups
                    .computeIfAbsent(
                        key.isEmpty() ? request.call().key() : List.of(request.call().tool(), key),
                        unused -> new ArrayList<>())
                    .add(request);
              }
              queue.addAll(groups.values());
              helpers =
                  Math.max(0, Math.min(groups.size(), state.setup().plan().concurrency()) - 1);
              return helpers;
            });
    for (int i = 0; i < lanes; i++) {
      driver.engine().workers().run(this::help);
    }
    work();
    if (lanes > 0) {
      entry.await(state -> helpers == 0);
    }
    Unwind unwind = unwound.get();
    if (unwind != null) {
      throw unwind;
    }
    return List.copyOf(waits);
  }

  private void help() {
    try {
      work();
    } finally {
      driver.inBackground(() -> helpers--);
    }
  }

  private void work() {
    try {
      for (List<Request> group = queue.poll(); group != null; group = queue.poll()) {
        for (Request request : group) {
          Optional<List<String>> heldUpBy = settle.apply(request);
          if (heldUpBy.isPresent()) {
            waits.addAll(heldUpBy.get());
            break;
          }
        }
      }
    } catch (Unwind unwind) {
      unwound.compareAndSet(null, unwind);
    } catch (RuntimeException | Error e) {
      // Intents may be open, so the step can neither fail nor go on. Blocking keeps the run
      // resumable.
      Failure why =
          Thrown.hostError(e)
              .map(
                  error ->
                      driver
                          .locked(driver::vault)
                          .masker()
                          .mask(Thrown.hostFailure("step " + entry.step(), error)))
              .orElseGet(
                  () ->
                      new Failure(
                          ErrorCode.INTERNAL,
                          "A call of step "
                              + entry.step()
                              + " could not be settled: "
                              + e.getClass().getName()
                              + ". Resume the run to try again."));
      unwound.compareAndSet(null, new Unwind(new Ending.Diverged(why)));
    }
  }
}
