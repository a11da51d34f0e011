package dev.writ.server;

import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.run.Run;
import dev.writ.run.RunIndex;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.run.RunSummary;
import dev.writ.run.Wait;
import dev.writ.server.internal.RunJson;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The route that lists what needs a person: the runs with a wait to answer, the longest wait first,
 * and then the other blocked runs, newest first. The store's index finds and counts them, so only
 * the runs of the page are read.
 */
final class Inbox {
  private static final List<Wait.Kind> KINDS =
      List.of(Wait.Kind.APPROVAL, Wait.Kind.SIGNAL, Wait.Kind.IN_DOUBT, Wait.Kind.BUDGET);

  /** A block is no wait, but it is chosen in the same way. */
  private static final Wait.Kind BLOCKED = new Wait.Kind("blocked");

  /** What a cursor begins with once the pages have come to the blocked runs. */
  private static final String AMONG_BLOCKED = "b";

  private static final int WAITS_OF_A_RUN = 20;

  private final Exchange exchange;
  private final Optional<String> role;
  private final List<Wait.Kind> kinds;
  private final Optional<RunQuery> waiting;
  private final Optional<RunQuery> blocked;

  private Inbox(Exchange exchange) {
    Fields filter = exchange.query();
    List<Wait.Kind> chosen =
        filter.choices("kind", Stream.concat(KINDS.stream(), Stream.of(BLOCKED)).toList());
    RunQuery selected = Listings.selection(filter);
    this.exchange = exchange;
    this.role = filter.text("role");
    this.kinds =
        KINDS.stream()
            .filter(kind -> chosen.isEmpty() || chosen.contains(kind))
            .filter(kind -> role.isEmpty() || kind.equals(Wait.Kind.APPROVAL))
            .toList();
    this.waiting =
        kinds.stream()
            .findFirst()
            .map(
                first ->
                    role.map(selected::role)
                        .orElse(selected)
                        .waitingFor(first, kinds.toArray(Wait.Kind[]::new)));
    boolean withBlocked =
        (chosen.isEmpty() || chosen.contains(BLOCKED))
            && role.isEmpty()
            && selected.statuses().contains(RunStatus.BLOCKED);
    this.blocked = withBlocked ? Optional.of(selected.status(RunStatus.BLOCKED)) : Optional.empty();
  }

  static void serve(Exchange exchange) throws IOException {
    exchange.reply(new Inbox(exchange).page(exchange.query().number("limit", 1, 200).orElse(50)));
  }

  private JsonObject page(int limit) {
    Optional<String> after = exchange.query().text("after");
    Optional<String> afterBlocked =
        after
            .filter(cursor -> cursor.startsWith(AMONG_BLOCKED))
            .map(cursor -> cursor.substring(AMONG_BLOCKED.length()));
    List<RunSummary> found =
        new ArrayList<>(afterBlocked.isPresent() ? List.of() : find(waiting, after, limit + 1));
    int withWaits = found.size();
    long blockedRuns = blocked.map(exchange.runs()::count).orElse(0L);
    if (blockedRuns > 0 && withWaits <= limit) {
      found.addAll(find(blocked, afterBlocked, limit + 1 - withWaits));
    }
    List<JsonObject> items = new ArrayList<>();
    int seen = 0;
    for (long bytes = 0; seen < Math.min(found.size(), limit) && bytes < Parts.PAGE_BYTES; seen++) {
      RunSummary run = found.get(seen);
      boolean cameEarlier =
          seen >= withWaits && waiting.filter(query -> query.matches(run)).isPresent();
      Optional<JsonObject> item = cameEarlier ? Optional.empty() : needs(run);
      item.ifPresent(items::add);
      bytes += item.map(JsonObject::byteSize).orElse(0L);
    }
    boolean more = seen < found.size();
    return Json.object()
        .with("runs", items)
        .with("total", total(blockedRuns))
        .with("more", more)
        .with("next", more ? cursor(found.get(seen - 1), seen <= withWaits) : null);
  }

  private long total(long blockedRuns) {
    long both =
        blockedRuns == 0
            ? 0
            : waiting
                .map(query -> exchange.runs().count(query.status(RunStatus.BLOCKED)))
                .orElse(0L);
    return waiting.map(exchange.runs()::count).orElse(0L) + blockedRuns - both;
  }

  private List<RunSummary> find(Optional<RunQuery> query, Optional<String> after, int limit) {
    Optional<RunSummary> last =
        after.map(cursor -> Listings.place(exchange, exchange.query(), cursor));
    return query
        .map(all -> exchange.runs().list(last.map(all::after).orElse(all).limit(limit)))
        .orElse(List.of());
  }

  private static String cursor(RunSummary last, boolean hasWaits) {
    return hasWaits
        ? last.index().flatMap(RunIndex::waitingSince).orElseThrow().toEpochMilli()
            + "."
            + last.id()
        : AMONG_BLOCKED + RunJson.cursor(last);
  }

  /** Empty if the run has been answered since it was found. */
  private Optional<JsonObject> needs(RunSummary summary) {
    JsonObject item = Listings.summary(summary);
    try {
      Run run = exchange.run(summary.id());
      List<Wait> waits = run.waits().stream().filter(this::isChosen).toList();
      Optional<Failure> block = run.failure().filter(why -> run.status() == RunStatus.BLOCKED);
      return waits.isEmpty() && block.isEmpty()
          ? Optional.empty()
          : Optional.of(
              item.with("status", run.status().toString())
                  .with(
                      "waiting",
                      waits.stream()
                          .limit(WAITS_OF_A_RUN)
                          .map(wait -> Waits.describe(exchange, run, wait))
                          .toList())
                  .with("waits", waits.size())
                  .with("error", block.map(RunJson::failure).orElse(null)));
    } catch (WritException e) {
      // One damaged run must not hide the others, and it needs a person too.
      return Optional.of(
          item.with("waiting", List.of())
              .with("waits", 0)
              .with("error", RunJson.failure(e.failure())));
    }
  }

  private boolean isChosen(Wait wait) {
    return kinds.contains(wait.kind())
        && role.map(name -> wait.needed().stream().anyMatch(more -> more.roles().contains(name)))
            .orElse(true);
  }
}
