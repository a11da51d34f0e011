package dev.writ.spring;

import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import org.springframework.context.SmartLifecycle;

/**
 * Closes the runtime after the web server has drained, and while what its tools use still works.
 */
final class WritShutdown implements SmartLifecycle {
  /** Higher phases stop first, and the web server's are within 2,048 of the default. */
  private static final int PHASE = DEFAULT_PHASE - 4096;

  private final Writ writ;
  private volatile boolean running = true;

  WritShutdown(Writ writ) {
    this.writ = writ;
  }

  @Override
  public void start() {
    throw new WritException(
        ErrorCode.CLOSED,
        "A Writ that was stopped cannot start again. Refresh a new application context.");
  }

  @Override
  public void stop() {
    running = false;
    writ.close();
  }

  @Override
  public boolean isRunning() {
    return running;
  }

  /** Spring 7 pauses the contexts that tests have cached, and expects to start them again. */
  @Override
  public boolean isPauseable() {
    return false;
  }

  @Override
  public int getPhase() {
    return PHASE;
  }
}
