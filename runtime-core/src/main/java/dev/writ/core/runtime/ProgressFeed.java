package dev.writ.core.runtime;

import dev.writ.core.event.RunSetup;
import dev.writ.core.secret.MaskedText;
import dev.writ.core.secret.RunSecrets;
import dev.writ.core.state.CallState;
import dev.writ.run.Effect;
import dev.writ.run.Progress;
import dev.writ.run.RunId;
import dev.writ.run.Tenant;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The text that one dispatch streams. It is masked across chunks and goes to listeners and feeds at
 * once. The journal gets an excerpt each time the text has grown fourfold, and one if the call does
 * not succeed.
 */
final class ProgressFeed {
  private static final Logger LOG = LoggerFactory.getLogger(ProgressFeed.class);
  private static final int EXCERPT = 500;

  private final MaskedText masked;
  private final Consumer<String> live;
  private final Optional<TextWriter.Outlet> outlet;
  private final BiConsumer<Long, String> durable;

  private String tail = "";
  private long length;
  private long recorded;

  private record ProgressValue(Tenant tenant, RunId run, Effect effect, String text)
      implements Progress {}

  ProgressFeed(
      RunSetup run,
      CallState effect,
      RunSecrets runSecrets,
      List<Consumer<Progress>> listeners,
      Optional<TextWriter.Outlet> outlet,
      BiConsumer<Long, String> durable) {
    this.outlet = outlet;
    this.masked = new MaskedText(runSecrets::masker);
    this.durable = durable;
    this.live =
        text ->
            listeners.forEach(
                listener ->
                    tell(listener, new ProgressValue(run.tenant(), run.id(), effect, text)));
  }

  synchronized void add(String more) {
    emit(masked.add(more));
    if (length >= Math.max(EXCERPT, 4 * recorded)) {
      record();
    }
  }

  /** Text that is still held after a cut-off may be half a secret, and is dropped. */
  synchronized void end(boolean succeeded) {
    if (succeeded) {
      emit(masked.end(""));
    } else if (length > recorded) {
      record();
    }
    outlet.ifPresent(TextWriter.Outlet::end);
  }

  private void emit(String text) {
    if (!text.isEmpty()) {
      length += text.length();
      tail = (tail + text).substring(Math.max(0, tail.length() + text.length() - EXCERPT));
      outlet.ifPresent(feeds -> feeds.add(text));
      live.accept(text);
    }
  }

  private void record() {
    recorded = length;
    durable.accept(length, tail);
  }

  private static void tell(Consumer<Progress> listener, Progress progress) {
    try {
      listener.accept(progress);
    } catch (RuntimeException | Error e) {
      LOG.warn("A progress listener failed in run {}", progress.run(), e);
    }
  }
}
