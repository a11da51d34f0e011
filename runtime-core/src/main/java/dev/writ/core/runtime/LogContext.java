package dev.writ.core.runtime;

import dev.writ.core.event.RunSetup;
import dev.writ.core.secret.Masker;
import dev.writ.core.tool.Thrown;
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

  /** Names the run and the step, until the {@link Interruptible} that this is called in ends. */
  static <T> T within(RunSetup run, String step, Supplier<T> code) {
    MDC.put("writ.tenant", run.tenant().name());
    MDC.put("writ.run", run.id().value());
    MDC.put("writ.step", step);
    return code.get();
  }
}
