package dev.writ.core.host;

import dev.writ.core.event.Mail;
import dev.writ.core.runtime.Awaiting;
import dev.writ.core.runtime.Engine;
import dev.writ.core.runtime.RunKey;
import dev.writ.core.state.CallState;
import dev.writ.run.Run;
import dev.writ.run.Wait;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One caller's wait for a run to come to rest, with the children that it awaits and the rest of its
 * session.
 */
final class Rest {
  private final Engine engine;
  private final @Nullable Duration timeout;
  private final long began = System.nanoTime();
  private boolean hasWaited;

  Rest(Engine engine, @Nullable Duration timeout) {
    this.engine = engine;
    this.timeout = timeout;
  }

  Run of(RunKey first) {
    for (RunKey key = first; ; ) {
      RunValue run = alone(key);
      if (run.isContinued()) {
        key = new RunKey(key.tenant(), new Addressee(engine, key, null).newest().id());
        continue;
      }
      Optional<RunKey> ended =
          run.waits().stream()
              .filter(wait -> wait.kind().equals(Wait.Kind.CHILD))
              .map(
                  wait ->
                      new RunKey(
                          first.tenant(),
                          Mail.childNamed(((CallState) wait.effect().orElseThrow()).awaitedName())))
              .filter(child -> of(child).status().isFinished())
              .findFirst();
      if (ended.isEmpty()) {
        return run;
      }
      // The child's own report may still be on its way, from another node.
      engine.with(
          ended.get(),
          loop -> {
            Children.tellParent(loop);
            return loop;
          });
    }
  }

  private RunValue alone(RunKey key) {
    Duration left =
        timeout == null || !hasWaited
            ? timeout
            : Collections.max(
                List.of(Duration.ZERO, timeout.minusNanos(System.nanoTime() - began)));
    hasWaited = true;
    return (RunValue)
        engine.with(
            key, loop -> new Awaiting<>(loop, left, TenantRuns.viewsOf(engine, key)).await());
  }
}
