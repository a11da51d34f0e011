package dev.writ.core.runtime;

import dev.writ.core.event.RunSetup;
import dev.writ.core.secret.Masker;
import dev.writ.core.tool.Thrown;
import java.util.Map;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/** Logging around the host's code: it names the run and the step, and shows no secret. */
final class LogContext {
  private static final Logger LOG = LoggerFactory.getLogger(LogContext.class);

  private LogContext() {}

  /** Logs an unexpected exception. Its stack trace goes as text, since that can be masked. */
  static void thrown(RunSetup run, String code, Throwable thrown, Masker masker) {
    LOG.warn(
        "{} threw in run {}: {}",
        code,
        run.id(),
        masker.mask(Thrown.trace(thrown)).stripTrailing());
  }

  static <T> T within(RunSetup run, String step, Supplier<T> code) {
    if (step.equals(MDC.get("writ.step")) && run.id().value().equals(MDC.get("writ.run"))) {
      return code.get(); // This is a call on its step's thread.
    }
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
