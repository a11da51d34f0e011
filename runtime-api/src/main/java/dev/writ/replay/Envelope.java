package dev.writ.replay;

import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.flow.Limits;
import dev.writ.internal.Core;
import dev.writ.run.Run;
import dev.writ.tool.Component;
import java.nio.file.Path;

/**
 * A run exported as one {@code .writ} file. Having one means that it was verified: its hash chain
 * is whole up to the stated head. It names artifacts by digest and does not hold their bytes.
 * Immutable.
 *
 * <p>The chain shows damage and careless edits. It is not signed, so it does not show who wrote the
 * file, or that nobody rebuilt the whole of it.
 */
public interface Envelope {
  /**
   * Reads and verifies a file. It runs nothing and needs no store.
   *
   * @throws WritException {@code invalid_envelope}, naming the line, or {@code not_found}
   */
  static Envelope read(Path file) {
    return read(file, Limits.defaults());
  }

  /** Like {@link #read(Path)}, for a run that was recorded under higher limits. */
  static Envelope read(Path file, Limits limits) {
    return Core.get(Core.Runtimes.class).readEnvelope(file, limits);
  }

  /** The run as of the head. Awaiting it returns it as it is. */
  Run run();

  /** The hash of the last event. Keep it elsewhere, and a rebuilt chain shows too. */
  String head();

  /**
   * Runs the recorded manifest again, with the host's step code and with every effect served from
   * this envelope. No tool's code is called.
   *
   * @param components every Java step that the run used, and the tools whose signatures and {@code
   *     askWhen} conditions should be compared
   * @throws WritException {@code tool_missing} if a Java step is not among them
   */
  Replay replay(Component... components);

  /** Like {@link #replay(Component...)}, on today's manifest instead of the recorded one. */
  Replay replay(Flow flow, Component... components);
}
