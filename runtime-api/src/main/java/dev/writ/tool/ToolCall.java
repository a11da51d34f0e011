package dev.writ.tool;

import dev.writ.admin.Sealer;
import dev.writ.annotation.ImplementedByWrit;
import dev.writ.json.JsonValue;
import dev.writ.run.Attachment;
import java.io.InputStream;
import java.math.BigDecimal;
import java.util.Optional;

/** One call, as the tool's code sees it. Thread-safe. */
@ImplementedByWrit
public interface ToolCall extends Access {
  /** The tool as the run pinned it, which is what its {@link Discovery} found if it has one. */
  ToolDescription description();

  /** The step that makes the call. */
  String step();

  /**
   * 32 hexadecimal digits that are the same on every dispatch of this call and differ for others.
   */
  String idempotencyKey();

  /**
   * Has the tool's conditions and the run's rules judge other arguments for this tool before the
   * code acts on them, such as the address that a redirect leads to. An approval covers only the
   * call's own arguments, so a rule that asks refuses here.
   *
   * @throws ToolException {@code denied}, as not applied, unless the rules allow the arguments
   */
  void authorise(Object input);

  /** The most that the result may measure, as {@link JsonValue#byteSize}. */
  int maxResultBytes();

  /**
   * Stores bytes as an artifact of this call, and returns their digest. The artifact joins the run
   * when the call succeeds. The stream is read to its end and not closed.
   */
  String artifact(String name, InputStream content);

  /**
   * Stores a file as {@link #artifact} does. If the result holds the attachment, and that is a
   * picture or a PDF file, an agent's model is shown it.
   */
  Attachment attach(String name, String mediaType, InputStream content);

  /**
   * Opens an artifact that a call of this run has stored, or that the run was given: as an input
   * other than {@code prompt}, or as a member named {@code artifact} in an input, a message or a
   * signal. The caller closes the stream.
   *
   * @throws ToolException {@code not_found}, as not applied, for any other
   */
  InputStream openArtifact(String digest);

  /**
   * The keys of the run's store, if that is encrypted. Seal with them whatever the tool keeps on
   * disk for later runs, such as a cache.
   */
  Optional<Sealer> sealer();

  /** Streams more text to the host's progress listeners. The journal keeps only a few excerpts. */
  void progress(String text);

  /** Charges this amount of a counter for the dispatch, in place of what was reserved. */
  void charge(String counter, BigDecimal amount);

  /** Like {@link #charge}, for an amount that is a guess. The run says so. */
  void estimate(String counter, BigDecimal amount);
}
