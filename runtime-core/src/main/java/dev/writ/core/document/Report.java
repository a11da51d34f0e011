package dev.writ.core.document;

import dev.writ.error.ErrorCode;
import dev.writ.error.Problem;
import dev.writ.error.WritException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/** The problems found in one pass over a document and those that it includes. */
final class Report {
  /** Keeps the message readable, and the search for near names short. */
  static final int MAX_PROBLEMS = 100;

  private final String source;
  private final Set<Problem> problems;
  private ErrorCode code;
  private long count;

  Report(String source, ErrorCode code, List<Problem> known) {
    this.source = source;
    this.code = code;
    this.problems = new LinkedHashSet<>(known);
  }

  boolean isFull() {
    return problems.size() > MAX_PROBLEMS;
  }

  /** How often something was reported, including repeats and what did not fit. */
  long count() {
    return count;
  }

  void add(String file, Place place, Supplier<String> path, Supplier<String> message) {
    count++;
    if (!isFull()) {
      problems.add(place.problem(file, path.get(), message.get()));
    }
  }

  void add(Problem problem) {
    count++;
    if (!isFull()) {
      problems.add(problem);
    }
  }

  void limitExceeded() {
    code = ErrorCode.LIMIT_EXCEEDED;
  }

  void throwIfAny() {
    if (problems.isEmpty()) {
      return;
    }
    List<Problem> shown = new ArrayList<>(problems);
    shown.sort(
        Comparator.comparing((Problem problem) -> !problem.source().equals(source))
            .thenComparing(Problem::source)
            .thenComparingInt(Problem::line)
            .thenComparingInt(Problem::column));
    if (isFull()) {
      shown.set(
          MAX_PROBLEMS,
          Place.NONE.problem(source, "", "There are more problems. Fix these first."));
    }
    throw new WritException(code, shown);
  }
}
