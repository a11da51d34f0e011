package dev.writ.tool;

import dev.writ.json.JsonValue;
import dev.writ.policy.Authority;
import dev.writ.policy.Secret;
import dev.writ.run.RunId;
import dev.writ.run.Tenant;
import java.io.InputStream;
import java.math.BigDecimal;

/** One call, as the tool's code sees it. Thread-safe. */
public interface ToolCall {
  /** The tenant that owns the run. */
  Tenant tenant();

  /** The run that makes the call. */
  RunId run();

  /** The step that makes the call. */
  String step();

  /**
   * 32 hexadecimal digits that are the same on every dispatch of this call and differ for others.
   */
  String idempotencyKey();

  /** The run's workspace and grants. */
  Authority authority();

  /** What the tool's {@link Resolver#pin} returned when the run started. */
  JsonValue pinned();

  /** The most that the result may measure, as {@link JsonValue#byteSize}. */
  int maxResultBytes();

  /**
   * Stores bytes as an artifact of this call, and returns their digest. The artifact joins the run
   * when the call succeeds. The stream is read to its end and not closed.
   */
  String artifact(String name, InputStream content);

  /**
   * A secret's value now. It is masked in the result, in errors and in progress.
   *
   * @throws ToolException if the secret is missing, not granted, or not one of the tool's
   *     {@linkplain Tool#secrets(Secret...) secrets}
   */
  String secret(Secret reference);

  /**
   * The text with the run's secrets masked. Results are masked anyway; do it yourself before
   * cutting text.
   */
  String mask(String text);

  /** Streams more text to the host's progress listeners. The journal keeps only a few excerpts. */
  void progress(String text);

  /** Charges this amount of a counter for the dispatch, in place of what was reserved. */
  void charge(String counter, BigDecimal amount);

  /** Like {@link #charge}, for an amount that is a guess. The run says so. */
  void estimate(String counter, BigDecimal amount);
}
