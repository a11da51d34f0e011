package dev.writ.core.guard;

import dev.writ.core.document.Names;
import dev.writ.core.shell.Tags;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Something that happened in a task. Positions are of one sequence, such as the journal's. */
public sealed interface Receipt {
  /** The end of a call that may still be running. No test passes until such a write has ended. */
  long OPEN = Long.MAX_VALUE;

  long start();

  long end();

  /**
   * A call to a tool.
   *
   * @param writes whether the tool's kind of effect is a write
   * @param dispatched false if it was refused, and so did nothing
   * @param result null if it failed, or its outcome is not known
   * @param end where it ended or was given up, or {@link #OPEN}
   */
  record Call(
      String tool,
      List<String> actions,
      boolean writes,
      JsonValue input,
      boolean dispatched,
      @Nullable JsonValue result,
      long start,
      long end)
      implements Receipt {}

  /**
   * The host's word for something that no call shows.
   *
   * @param details such as {@code repository} and {@code tag}; {@code passed: false} reports a
   *     failure
   */
  record Attestation(String kind, JsonObject details, long position) implements Receipt {
    /** Refuses a kind that is not one of the eight, with {@code invalid_input}. */
    public Attestation {
      if (!Tags.EVIDENCE.contains(kind)) {
        throw new WritException(
            ErrorCode.INVALID_INPUT,
            "Unknown kind of evidence '%s'. Expected one of %s."
                .formatted(Names.brief(kind), Tags.EVIDENCE));
      }
    }

    boolean passed() {
      return !Json.from(false).equals(details.members().get("passed"));
    }

    Proof proof() {
      return new Proof(kind, false, position, details);
    }

    @Override
    public long start() {
      return position;
    }

    @Override
    public long end() {
      return position;
    }
  }
}
