package dev.writ.run;

import dev.writ.json.Json;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonValue;
import org.jspecify.annotations.Nullable;

/** What really became of a write in doubt, as found by a person or by the tool's look-up hook. */
public final class Reconciliation {
  private final String outcome;
  private final JsonValue result;

  private Reconciliation(String outcome, JsonValue result) {
    this.outcome = outcome;
    this.result = result;
  }

  /** It happened. The step goes on with this result, which must fit the tool's output schema. */
  public static Reconciliation applied(@Nullable Object result) {
    return new Reconciliation("applied", Json.from(result));
  }

  /** It did not happen and no longer can. <b>An unfinished run sends it again.</b> */
  public static Reconciliation notApplied() {
    return new Reconciliation("not_applied", JsonNull.NULL);
  }

  /** It happened and has been undone. The call fails with {@code compensated}. */
  public static Reconciliation compensated() {
    return new Reconciliation("compensated", JsonNull.NULL);
  }

  /** {@code applied}, {@code not_applied} or {@code compensated}. */
  public String outcome() {
    return outcome;
  }

  /** The result of an applied write; otherwise JSON's {@code null}. */
  public JsonValue result() {
    return result;
  }
}
