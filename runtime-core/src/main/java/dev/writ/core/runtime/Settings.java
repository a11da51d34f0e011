package dev.writ.core.runtime;

import dev.writ.core.policy.PolicyValue;
import dev.writ.core.step.Gate;
import dev.writ.core.tool.Catalog;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.flow.Limits;
import dev.writ.run.Event;
import dev.writ.run.Progress;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What the host chose when it built the runtime, and the generation of its store. */
public record Settings(
    Gate.Host host,
    @Nullable PolicyValue ceiling,
    List<Consumer<Event>> listeners,
    List<Consumer<Progress>> progressListeners,
    Duration closeTimeout,
    boolean autoResume,
    boolean allowsUnsafe,
    long generation) {
  public static final Failure UNSAFE =
      new Failure(
          ErrorCode.INVALID_USE,
          "This host does not allow the mode unsafe. Allow it with Writ.Builder.allowUnsafe.");

  public Catalog catalog() {
    return host.catalog();
  }

  public Limits limits() {
    return host.limits();
  }

  public Instant now() {
    return host.clock().instant();
  }
}
