package dev.writ.core.engine;

import dev.writ.core.state.RunSetup;
import java.util.Map;
import java.util.function.Supplier;
import org.slf4j.MDC;

/** Names the run and the step in whatever the host's code logs. */
final class LogContext {
  private LogContext() {}

  static <T> T within(RunSetup run, String step, Supplier<T> code) {
    Map<String, String> names =
        Map.of("writ.tenant", run.tenant().name(), "writ.run", run.id().value(), "writ.step", step);
    names.forEach(MDC::put);
    try {
      return code.get();
    } finally {
      names.keySet().forEach(MDC::remove);
    }
  }
}
