package dev.writ.error;

import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The base of every exception that Writ throws: for misuse, bad input and broken infrastructure. A
 * run that fails is a result and throws nothing.
 */
public class WritException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The stable code. */
  private final ErrorCode code;

  private final transient @Nullable List<Problem> problems;

  /** An error whose message says what happened and what to do. */
  public WritException(ErrorCode code, String message) {
    this(code, message, null);
  }

  /** An error with an underlying cause. */
  public WritException(ErrorCode code, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.code = code;
    this.problems = null;
  }

  /** An error in a document. The message lists the problems, one on each line. */
  public WritException(ErrorCode code, List<Problem> problems) {
    super(problems.stream().map(Problem::toString).collect(Collectors.joining("\n")));
    this.code = code;
    this.problems = List.copyOf(problems);
  }

  /** What went wrong. */
  public ErrorCode code() {
    return code;
  }

  /** Every fault found in a document; empty for other errors. */
  public List<Problem> problems() {
    return problems == null ? List.of() : problems;
  }

  /** The code and the message as a value. */
  public Failure failure() {
    return new Failure(code, String.valueOf(getMessage()));
  }
}
