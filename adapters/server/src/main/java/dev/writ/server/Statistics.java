package dev.writ.server;

import dev.writ.Runs;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.run.RunIndex;
import dev.writ.run.RunMode;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.run.RunSummary;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The route that adds up a tenant's runs by the day on which they started. It reads their
 * summaries, and no history. Dry runs are left out, since they spend nothing and wait for nobody.
 */
final class Statistics {
  private static final int PAGE = 10_000;

  /** A day is given whole or not at all, and none is begun once this many runs have been added. */
  private static final int MAX_RUNS = 250_000;

  private final Map<String, BigDecimal> spent = new TreeMap<>();
  private long runs;
  private long failed;
  private long answered;
  private Duration waited = Duration.ZERO;

  private Statistics() {}

  static void serve(Exchange exchange) throws IOException {
    ZoneId zone = zone(exchange.query());
    int days = exchange.query().number("days", 1, 92).orElse(14);
    RunQuery selected = Listings.selection(exchange.query()).limit(PAGE);
    LocalDate today = LocalDate.now(zone);
    Deque<JsonObject> found = new ArrayDeque<>();
    for (long read = 0; found.size() < days && read < MAX_RUNS; ) {
      LocalDate date = today.minusDays(found.size());
      Statistics day = new Statistics();
      read +=
          day.addAll(
              exchange.runs(),
              selected
                  .startedSince(date.atStartOfDay(zone).toInstant())
                  .startedBefore(date.plusDays(1).atStartOfDay(zone).toInstant()));
      found.addFirst(day.toJson().with("date", date.toString()));
    }
    exchange.reply(Json.object().with("days", List.copyOf(found)));
  }

  private static ZoneId zone(Fields query) {
    try {
      return ZoneId.of(query.text("zone").orElse("UTC"));
    } catch (DateTimeException e) {
      throw query.invalid("zone", "must be a time zone, such as Europe/Berlin.");
    }
  }

  /** Returns how many summaries it read. */
  private long addAll(Runs all, RunQuery query) {
    long read = 0;
    for (List<RunSummary> page = all.list(query);
        !page.isEmpty();
        page = page.size() < PAGE ? List.of() : all.list(query.after(page.get(PAGE - 1)))) {
      page.forEach(this::add);
      read += page.size();
    }
    return read;
  }

  private void add(RunSummary run) {
    RunIndex index = run.index().orElse(RunIndex.EMPTY);
    if (!index.mode().equals(Optional.of(RunMode.DRY_RUN))) {
      runs++;
      failed += run.status() == RunStatus.FAILED ? 1 : 0;
      answered += index.answered();
      waited = waited.plus(index.waited());
      index.spent().forEach((counter, amount) -> spent.merge(counter, amount, BigDecimal::add));
    }
  }

  private JsonObject toJson() {
    return Json.object()
        .with("runs", runs)
        .with("failed", failed)
        .with("spent", spent)
        .with("answered", answered)
        .with("waitedSeconds", waited.toSeconds());
  }
}
