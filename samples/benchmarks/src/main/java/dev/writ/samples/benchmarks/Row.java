package dev.writ.samples.benchmarks;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One figure, with the range in which it meets its target.
 *
 * @param usual whether it is measured when no row is named
 */
record Row(String name, String unit, Suite suite, double least, double most, boolean usual) {
  private static final double ANY = Double.POSITIVE_INFINITY;
  private static final String RATE = "times DBOS's steps a second";
  private static final String GROWTH = "times as long for ten times the steps";

  private static final String PAST = "times as long for 100 times the past";
  private static final String WAITS = "times as long for 100 times the waiting runs";
  private static final String WORK = "times the processor for ten times the work";

  static final List<Row> ALL =
      List.of(
          new Row("embedded-1", RATE, Suite.STEPS, 3, ANY, true),
          new Row("embedded-64", RATE, Suite.STEPS, 4, ANY, true),
          new Row("embedded-p99", "times DBOS's p99 latency", Suite.STEPS, 0, 1, true),
          new Row("postgres-1", RATE, Suite.STEPS, 1, ANY, true),
          new Row("postgres-64", RATE, Suite.STEPS, 2, ANY, true),
          new Row("agent-64", RATE, Suite.STEPS, 3, ANY, true),
          new Row("floor", "bare syncs' time for one durable step", Suite.STEPS, 0, ANY, true),
          new Row("cluster-1", RATE, Suite.STEPS, 0, ANY, false),
          new Row("cluster-64", RATE, Suite.STEPS, 0, ANY, false),
          new Row("cluster2-64", RATE, Suite.STEPS, 0, ANY, false),
          new Row("cluster3-64", RATE, Suite.STEPS, 0, ANY, false),
          new Row("replay", "of the live run's time", Suite.REPLAY, 0, 0.5, true),
          new Row("history", "times the bytes for ten times the turns", Suite.HISTORY, 0, 12, true),
          new Row("open", "times as long for ten times the events", Suite.OPEN, 0, 2, true),
          new Row("waiting", "MB of heap", Suite.WAITING, 0, 256, true),
          new Row("restart", "MB of heap", Suite.WAITING, 0, 256, false),
          new Row("plan", "times a bare JVM's start", Suite.PLAN, 0, 25, true),
          new Row("scale-reads", GROWTH, Suite.SCALE, 0, 12, false),
          new Row("scale-foreach", GROWTH, Suite.SCALE, 0, 12, false),
          new Row("scale-writes", GROWTH, Suite.SCALE, 0, 12, false),
          new Row("growth-agent", WORK, Suite.GROWTH, 0, 12, false),
          new Row("growth-step", WORK, Suite.GROWTH, 0, 12, false),
          new Row("growth-trust", WORK, Suite.GROWTH, 0, 12, false),
          new Row("growth-slow-agent", WORK, Suite.GROWTH, 0, ANY, false),
          new Row("growth-slow-step", WORK, Suite.GROWTH, 0, ANY, false),
          new Row("cold-read", WORK, Suite.COLD, 0, 12, false),
          new Row(
              "cold-beside",
              "times the processor beside ten times the data",
              Suite.COLD,
              0,
              2,
              false),
          new Row("cold-start", WORK, Suite.COLD, 0, 12, false),
          new Row("cold-timer", "ms from opening to a due timer", Suite.COLD, 0, 2000, false),
          new Row("memory-text", "ms", Suite.MEMORY, 0, 20, false),
          new Row("memory-vector", "ms", Suite.MEMORY, 0, 20, false),
          new Row("memory-hybrid", "ms", Suite.MEMORY, 0, 20, false),
          new Row("memory-tenth", "ms", Suite.MEMORY, 0, 20, false),
          new Row("memory-half", "ms", Suite.MEMORY, 0, 20, false),
          new Row("memory-run", "ms", Suite.MEMORY, 0, 20, false),
          new Row("memory-recall", "percent of the true top ten", Suite.MEMORY, 0, ANY, false),
          new Row("console-list", "ms", Suite.CONSOLE, 0, ANY, false),
          new Row("console-first", "ms", Suite.CONSOLE, 0, ANY, false),
          new Row("console-run", "ms", Suite.CONSOLE, 0, ANY, false),
          new Row("console-inbox-duckdb", WAITS, Suite.CONSOLE, 0, 2, false),
          new Row("console-search-duckdb", WAITS, Suite.CONSOLE, 0, 2, false),
          new Row("console-inbox-postgres", WAITS, Suite.CONSOLE, 0, 2, false),
          new Row("console-search-postgres", WAITS, Suite.CONSOLE, 0, 2, false),
          new Row("meters-duckdb-hot", PAST, Suite.METERS, 0, 2, false),
          new Row("meters-duckdb-many", PAST, Suite.METERS, 0, 2, false),
          new Row("meters-postgres-hot", PAST, Suite.METERS, 0, 2, false),
          new Row("meters-postgres-many", PAST, Suite.METERS, 0, 2, false),
          new Row("hook", "times a bare JVM's start", Suite.HOOK, 0, 5, false),
          new Row("guard", "microseconds a decision", Suite.GUARD, 0, ANY, false));

  /** Takes names with commas between them. {@code memory} stands for every {@code memory-} row. */
  static List<Row> named(String names) {
    if (names.isBlank()) {
      return ALL.stream().filter(Row::usual).toList();
    }
    List<String> wanted = Stream.of(names.split(",", -1)).map(String::strip).toList();
    for (String name : wanted) {
      if (ALL.stream().noneMatch(row -> row.answersTo(name))) {
        throw new IllegalArgumentException(
            "No row is named '" + name + "'. There are " + names(ALL) + ".");
      }
    }
    return ALL.stream().filter(row -> wanted.stream().anyMatch(row::answersTo)).toList();
  }

  static String names(List<Row> rows) {
    return rows.stream().map(Row::name).collect(Collectors.joining(","));
  }

  private boolean answersTo(String wanted) {
    return name.equals(wanted) || name.startsWith(wanted + "-");
  }

  /** The target and whether this figure meets it, or nothing if there is no target. */
  String verdict(double measured) {
    if (least == 0 && most == ANY) {
      return "";
    }
    return (least <= measured && measured <= most ? "met: " : "MISSED: ")
        + (most == ANY ? "at least " + Sample.figure(least) : "at most " + Sample.figure(most));
  }
}
