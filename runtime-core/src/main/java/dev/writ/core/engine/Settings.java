package dev.writ.core.engine;

import dev.writ.core.gate.Gate;
import dev.writ.core.policy.PolicyValue;
import dev.writ.core.tool.Catalog;
import dev.writ.flow.Limits;
import dev.writ.run.Event;
import dev.writ.run.Progress;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What the host chose when it built the runtime. */
record Settings(
    Gate.Host host,
    @Nullable PolicyValue ceiling,
    List<Consumer<Event>> listeners,
    List<Consumer<Progress>> progressListeners,
    Duration closeTimeout,
    boolean autoResume,
    boolean allowsUnsafe) {
  Catalog catalog() {
    return host.catalog();
  }

  Limits limits() {
    return host.limits();
  }

  Instant now() {
    return host.clock().instant();
  }
}
