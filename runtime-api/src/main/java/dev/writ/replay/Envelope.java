package dev.writ.replay;

import dev.writ.Runs;
import dev.writ.annotation.ImplementedByWrit;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.flow.Limits;
import dev.writ.internal.Core;
import dev.writ.policy.Policy;
import dev.writ.run.Run;
import dev.writ.tool.Component;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * A run exported as one {@code .writ} file. Having one means that it was verified: its hash chain
 * is whole up to the stated head, and its signature, if it has one, fits every line. It names
 * artifacts by digest, and holds their bytes only after {@link #withArtifacts}. Immutable.
 *
 * <p>The chain shows damage and careless edits. <b>Only {@link #requireSigner} shows who wrote the
 * file, and that nobody rebuilt it</b>: anybody can remove a signature, or sign with another key.
 */
@ImplementedByWrit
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

  /** Like {@link #read(Path, Limits)}, from a stream, which is read to its end and left open. */
  static Envelope read(InputStream in, Limits limits) {
    return Core.get(Core.Runtimes.class).readEnvelope(in, limits);
  }

  /** The run as of the head, or a session's newest. Awaiting it returns it as it is. */
  Run run();

  /** That run, or all the runs of a session, oldest first. A replay goes through each of them. */
  List<Run> runs();

  /** The hash of the last event. Keep it elsewhere, and a rebuilt chain shows too. */
  String head();

  /**
   * The key that signed it, as {@code sha256:} and the hash of its DER form. Nothing says that it
   * is a key to trust.
   */
  Optional<String> signer();

  /**
   * Returns this envelope if one of these keys signed it.
   *
   * @param trustedKeys the PEM text of one or more Ed25519 public keys, as {@code openssl pkey
   *     -pubout} writes it
   * @throws WritException {@code invalid_envelope} if it is unsigned or another key signed it, or
   *     {@code invalid_input} if the text is not such keys
   */
  Envelope requireSigner(String trustedKeys);

  /**
   * An envelope that also holds the artifacts which its runs stored or were given, up to 256 MiB in
   * all. An evaluation needs them to show a model the runs' pictures and documents.
   *
   * @param store the runtime, or its view for the runs' tenant
   * @throws WritException {@code limit_exceeded}, or as {@link Runs#artifact} does for one that a
   *     run stored
   */
  Envelope withArtifacts(Runs store);

  /**
   * Opens an artifact that it holds.
   *
   * @throws WritException {@code not_found}
   */
  InputStream artifact(String digest);

  /** Writes this envelope, without a signature. The file is replaced atomically. */
  void export(Path file);

  /**
   * Writes this envelope with a signature over every line, in place of any that it has. The file is
   * replaced atomically.
   *
   * @param privateKey the PEM text of an Ed25519 key, as {@code openssl genpkey -algorithm ed25519}
   *     writes it
   * @throws WritException {@code invalid_input} if it is not
   */
  void exportSigned(Path file, String privateKey);

  /**
   * Why a host with these components would block the run, if it is unfinished. Each unfinished
   * step's code is entered as far as its recorded calls go. No tool's code is called.
   */
  Optional<Failure> checkResume(Component... components);

  /**
   * An envelope whose replays apply today's ceiling in place of the recorded one. Its rules, trust
   * and limits judge each recorded call again. Other grants are a difference, and so is a ceiling
   * where the run had none. Any other change is a warning. It exports as this one does.
   */
  Envelope under(Policy ceiling);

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

  /**
   * Judges another run, such as a fresh live one, under the tolerances that <b>this</b> run
   * declared in its manifest's {@code replay}. It runs nothing. Run ids, times and the order in
   * which parallel steps finished are no differences.
   *
   * <p>Nor are actors, resent calls, versions, the wording of errors, or a provider's call ids and
   * token counts. A value that was computed from a run's id or time, such as a hash, is a
   * difference. If a failure or a cancel stopped a step in either run, that step and its writes are
   * left out, with a warning if they differ. A write is a call that changed the world or may have.
   *
   * <p>Two claims are one if their statements differ only in case, spacing or a final full stop.
   * {@code minClaimOverlap} bounds the claims that both runs make, divided by those that either
   * makes. {@code maxContradictionDelta} bounds how many of the second run's claims are negated by
   * a claim of either run, minus how many of the first run's are negated by its own.
   */
  Replay compare(Run second);
}
