package dev.writ.core.engine;

import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;

/** What Writ logs while this is open, as a log file would have it. Nothing goes to the console. */
final class LogCapture extends Handler {
  private static final Logger WRIT = Logger.getLogger("dev.writ");
  private final StringBuffer text = new StringBuffer();

  LogCapture() {
    WRIT.setUseParentHandlers(false);
    WRIT.addHandler(this);
  }

  String text() {
    return text.toString();
  }

  @Override
  public void publish(LogRecord record) {
    text.append(new SimpleFormatter().format(record));
  }

  @Override
  public void flush() {}

  @Override
  public void close() {
    WRIT.removeHandler(this);
  }
}
