package dev.writ.testkit;

import dev.writ.flow.Flow;
import dev.writ.policy.Policy;
import dev.writ.replay.Envelope;
import dev.writ.run.Run;
import dev.writ.tool.Component;

/** A verified envelope, ready to be replayed. Nothing has been asserted yet. */
public final class RecordedRun {
  private final Envelope envelope;

  RecordedRun(Envelope envelope) {
    this.envelope = envelope;
  }

  /**
   * Holds the envelope to a signature, as {@link Envelope#requireSigner} does.
   *
   * @param trustedKeys the PEM text of one or more public keys
   */
  public RecordedRun signedBy(String trustedKeys) {
    return new RecordedRun(envelope.requireSigner(trustedKeys));
  }

  /** Replays under today's ceiling instead of the recorded one, as {@link Envelope#under} does. */
  public RecordedRun under(Policy ceiling) {
    return new RecordedRun(envelope.under(ceiling));
  }

  /** Replays the recorded manifest with these steps and tools, as {@link Envelope#replay} does. */
  public ReplayAssert against(Component... components) {
    return new ReplayAssert(envelope.replay(components));
  }

  /** Like {@link #against(Component...)}, on today's manifest instead of the recorded one. */
  public ReplayAssert against(Flow flow, Component... components) {
    return new ReplayAssert(envelope.replay(flow, components));
  }

  /** Judges another run under the recording's tolerances, as {@link Envelope#compare} does. */
  public ReplayAssert comparedWith(Run second) {
    return new ReplayAssert(envelope.compare(second));
  }
}
