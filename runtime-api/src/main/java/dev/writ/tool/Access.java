package dev.writ.tool;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.json.JsonValue;
import dev.writ.policy.Authority;
import dev.writ.policy.Secret;
import dev.writ.run.ContextHolder;
import dev.writ.run.RunId;
import dev.writ.run.Tenant;

/** What a run lets one tool use. Thread-safe. */
@ImplementedByWrit
public interface Access extends ContextHolder {
  /** The tenant that owns the run. */
  Tenant tenant();

  /** The run. */
  RunId run();

  /** The run's workspace and grants. */
  Authority authority();

  /** What the tool's {@link Resolver#pin} returned when the run started. */
  JsonValue pinned();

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
}
