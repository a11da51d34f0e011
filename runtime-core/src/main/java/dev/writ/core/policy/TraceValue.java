package dev.writ.core.policy;

import dev.writ.run.Trace;
import java.util.List;
import java.util.stream.Collectors;

/** One check of one value. */
public record TraceValue(String argument, String value, String set, boolean trusted, String origin)
    implements Trace {
  static final String NOWHERE = "nowhere";

  @Override
  public String toString() {
    return trusted
        ? "%s %s is in '%s', from %s.".formatted(argument, value, set, origin)
        : "%s %s is not in '%s'. It %s %s."
            .formatted(
                argument,
                value,
                set,
                origin.startsWith(NOWHERE) ? "appears" : "first appears in",
                origin);
  }

  /** A line for each of those that is not trusted, each after a line break. */
  public static String untrusted(List<TraceValue> traces) {
    return traces.stream()
        .filter(trace -> !trace.trusted())
        .map(trace -> "\n" + trace)
        .collect(Collectors.joining());
  }
}
