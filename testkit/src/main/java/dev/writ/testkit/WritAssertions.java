package dev.writ.testkit;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.eval.EvalReport;
import dev.writ.flow.Exposure;
import dev.writ.flow.Limits;
import dev.writ.replay.Envelope;
import dev.writ.run.Run;
import dev.writ.spi.Store;
import java.io.IOException;
import java.io.InputStream;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.Path;

/**
 * Where assertions on runs, replays, evaluations, exposures and stores begin.
 *
 * <pre>{@code
 * assertThatReplay("ticket-4711.writ").against(support).isAcceptable().called("refund", 1);
 * }</pre>
 */
public final class WritAssertions {
  private WritAssertions() {}

  /**
   * Reads and verifies an envelope.
   *
   * @throws WritException {@code invalid_envelope} or {@code not_found}
   */
  public static RecordedRun assertThatReplay(Path envelope) {
    return new RecordedRun(Envelope.read(envelope));
  }

  /** Like {@link #assertThatReplay(Path)}, for a class path resource or else a file. */
  public static RecordedRun assertThatReplay(String resource) {
    URL url = Thread.currentThread().getContextClassLoader().getResource(resource);
    if (url == null) {
      return assertThatReplay(Path.of(resource));
    }
    try {
      return url.getProtocol().equals("file")
          ? assertThatReplay(Path.of(url.toURI()))
          : unpack(url);
    } catch (IOException | URISyntaxException e) {
      throw new WritException(ErrorCode.INVALID_ENVELOPE, "Could not read " + url + ": " + e, e);
    }
  }

  private static RecordedRun unpack(URL url) throws IOException {
    try (InputStream in = url.openStream()) {
      return new RecordedRun(Envelope.read(in, Limits.defaults()));
    }
  }

  /** Like {@link #assertThatReplay(Path)}, for a run that has not been exported. */
  public static RecordedRun assertThatReplay(Run run) {
    return new RecordedRun(Envelopes.of(run, Limits.defaults()));
  }

  /** Assertions on a run as it stands. Await it first. */
  public static RunAssert assertThatRun(Run run) {
    return new RunAssert(run);
  }

  /** Thresholds for an evaluation's report. */
  public static EvalAssert assertThatEval(EvalReport report) {
    return new EvalAssert(report);
  }

  /** Assertions on what outside text could make a flow do. */
  public static ExposureAssert assertThatExposure(Exposure exposure) {
    return new ExposureAssert(exposure);
  }

  /** Assertions on a store's unfinished runs. */
  public static StoreAssert assertThatStore(Store store) {
    return assertThatStore(store, Limits.defaults());
  }

  /** Like {@link #assertThatStore(Store)}, for a host with other limits. */
  public static StoreAssert assertThatStore(Store store, Limits limits) {
    return new StoreAssert(store, limits);
  }
}
