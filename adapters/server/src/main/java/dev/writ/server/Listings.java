package dev.writ.server;

import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunIndex;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.run.RunSummary;
import dev.writ.run.Wait;
import dev.writ.server.internal.RunJson;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The routes that page through a tenant's runs. A page starts from a cursor, so a late one costs no
 * more than the first.
 */
final class Listings {
  private static final List<RunStatus> STATUSES =
      List.copyOf(EnumSet.complementOf(EnumSet.of(RunStatus.SKIPPED)));
  private static final Pattern CURSOR = Pattern.compile("(\\d{1,14})\\.(.+)");
  private static final Pattern FINGERPRINT = Pattern.compile("sha256:[0-9a-f]{64}");
  private static final int WAITS_OF_A_RUN = 20;

  /** How many summaries one page of the inbox looks at. Idle sessions can outnumber all else. */
  private static final int SUMMARIES_OF_A_PAGE = 2000;

  /** Nobody answers these for one run. They end by themselves, or for all runs at once. */
  private static final Set<Wait.Kind> UNANSWERED =
      Set.of(Wait.Kind.TIMER, Wait.Kind.LIMIT, Wait.Kind.PAUSE, Wait.Kind.CHILD);

  private Listings() {}

  private record Page(List<RunSummary> runs, boolean more) {
    JsonObject toJson(List<JsonObject> items) {
      RunSummary last = more ? runs.get(runs.size() - 1) : null;
      return Json.object()
          .with("runs", items)
          .with("more", more)
          .with("next", last == null ? null : RunJson.cursor(last));
    }
  }

  static void runs(Exchange exchange) throws IOException {
    Fields filter = exchange.query();
    RunQuery query = byStatus(filter, STATUSES);
    query = filter.text("flow").map(query::flow).orElse(query);
    query = filter.time("since").map(query::startedSince).orElse(query);
    query = filter.time("before").map(query::startedBefore).orElse(query);
    query = query.context(fingerprints(filter));
    Page page = find(exchange, query, filter.number("limit", 1, 1000).orElse(100));
    exchange.reply(page.toJson(page.runs().stream().map(RunJson::summary).toList()));
  }

  /** A client may send a value's fingerprint in its place, which keeps the value out of the URL. */
  private static Set<String> fingerprints(Fields filter) {
    Set<String> all = new HashSet<>();
    filter
        .read("context", text -> Json.parse(text.asText()).asObject())
        .orElse(JsonObject.EMPTY)
        .members()
        .forEach((name, value) -> all.add(RunIndex.fingerprint(name, value)));
    filter.text("fingerprints").ifPresent(text -> all.addAll(List.of(text.split(",", -1))));
    if (!all.stream().allMatch(FINGERPRINT.asMatchPredicate())) {
      throw filter.invalid("fingerprints", "must be SHA-256 digests, with commas between them.");
    }
    return all;
  }

  /**
   * A run is read unless its index shows that it needs no person. Those that turn out to need none
   * are left out of their page.
   */
  static void inbox(Exchange exchange) throws IOException {
    RunQuery query =
        byStatus(
            exchange.query(), STATUSES.stream().filter(status -> !status.isFinished()).toList());
    int limit = exchange.query().number("limit", 1, 200).orElse(50);
    Page page = find(exchange, query, SUMMARIES_OF_A_PAGE);
    List<JsonObject> items = new ArrayList<>();
    int seen = 0;
    int read = 0;
    for (long bytes = 0;
        seen < page.runs().size() && read < limit && bytes < Parts.PAGE_BYTES;
        seen++) {
      RunSummary summary = page.runs().get(seen);
      if (!waitsForNobody(summary)) {
        read++;
        Optional<JsonObject> item = needs(exchange, summary);
        item.ifPresent(items::add);
        bytes += item.map(JsonObject::byteSize).orElse(0L);
      }
    }
    exchange.reply(
        new Page(page.runs().subList(0, seen), page.more() || seen < page.runs().size())
            .toJson(items));
  }

  private static boolean waitsForNobody(RunSummary summary) {
    return summary.status() == RunStatus.WAITING
        && summary
            .index()
            .filter(index -> UNANSWERED.containsAll(index.waits().keySet()))
            .isPresent();
  }

  private static Optional<JsonObject> needs(Exchange exchange, RunSummary summary) {
    JsonObject item = RunJson.summary(summary);
    Run run;
    try {
      run = exchange.run(summary.id());
    } catch (WritException e) {
      // One damaged run must not hide the others, and it needs a person too.
      return Optional.of(
          item.with("waiting", List.of())
              .with("waits", 0)
              .with("error", RunJson.failure(e.failure())));
    }
    List<Wait> waits =
        run.waits().stream().filter(wait -> !UNANSWERED.contains(wait.kind())).toList();
    Optional<Failure> blocked = run.failure().filter(why -> run.status() == RunStatus.BLOCKED);
    return waits.isEmpty() && blocked.isEmpty()
        ? Optional.empty()
        : Optional.of(
            item.with("status", run.status().toString())
                .with(
                    "waiting",
                    waits.stream()
                        .limit(WAITS_OF_A_RUN)
                        .map(wait -> Parts.waiting(run, wait))
                        .toList())
                .with("waits", waits.size())
                .with("error", blocked.map(RunJson::failure).orElse(null)));
  }

  private static RunQuery byStatus(Fields filter, List<RunStatus> usual) {
    List<RunStatus> chosen = filter.choices("status", STATUSES);
    List<RunStatus> statuses = chosen.isEmpty() ? usual : chosen;
    return RunQuery.all().status(statuses.get(0), statuses.toArray(RunStatus[]::new));
  }

  private static Page find(Exchange exchange, RunQuery query, int limit) {
    RunQuery paged =
        exchange
            .query()
            .text("after")
            .map(cursor -> query.after(place(exchange, cursor)))
            .orElse(query);
    List<RunSummary> found = exchange.runs().list(paged.limit(limit + 1));
    return new Page(found.subList(0, Math.min(limit, found.size())), found.size() > limit);
  }

  /** Runs are ordered by their start, tenant and id, so those are all that a cursor holds. */
  private static RunSummary place(Exchange exchange, String cursor) {
    Matcher parts = CURSOR.matcher(cursor);
    if (!parts.matches()) {
      throw exchange.query().invalid("after", "must be the 'next' of an earlier page.");
    }
    Instant started = Instant.ofEpochMilli(Long.parseLong(parts.group(1)));
    return RunSummary.of(
        exchange.caller().tenant(),
        RunId.of(parts.group(2)),
        "",
        RunStatus.RUNNING,
        started,
        started);
  }
}
