package dev.writ.server;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.run.RunId;
import dev.writ.run.RunIndex;
import dev.writ.run.RunMode;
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
  private static final int RESUMED_AT_ONCE = 100;

  private Listings() {}

  static void runs(Exchange exchange) throws IOException {
    Fields filter = exchange.query();
    RunQuery query = selection(filter).context(fingerprints(filter));
    query = filter.time("since").map(query::startedSince).orElse(query);
    query = filter.time("before").map(query::startedBefore).orElse(query);
    query = filter.text("id").map(query::idStartsWith).orElse(query);
    query = filter.text("parent").map(RunId::of).map(query::parent).orElse(query);
    query =
        switch (filter.choice("only", List.of("sessions", "restored")).orElse("")) {
          case "sessions" -> query.sessions();
          case "restored" -> query.restored();
          default -> query;
        };
    boolean counts = filter.choice("count", List.of(true, false)).orElse(false);
    int limit = filter.number("limit", 1, 1000).orElse(100);
    List<RunSummary> found = find(exchange, filter, query, limit + 1);
    exchange.reply(
        onward(found, limit)
            .with("runs", found.stream().limit(limit).map(Listings::summary).toList())
            .with("total", counts ? exchange.runs().count(query) : null));
  }

  /**
   * Resumes one page of the blocked runs. One that cannot be resumed holds up none of the others.
   */
  static void resume(Exchange exchange) throws IOException {
    Fields body = exchange.body();
    List<RunSummary> found =
        find(exchange, body, selection(body).status(RunStatus.BLOCKED), RESUMED_AT_ONCE + 1);
    List<JsonObject> outcomes = new ArrayList<>();
    for (RunSummary run : found.subList(0, Math.min(found.size(), RESUMED_AT_ONCE))) {
      JsonObject outcome = Json.object().with("run", run.id().value());
      try {
        exchange.runs().resume(run.id(), exchange.actor(), Actions.reason(exchange));
        outcomes.add(outcome);
      } catch (WritException e) {
        outcomes.add(outcome.with("error", RunJson.failure(e.failure())));
      }
    }
    exchange.reply(onward(found, RESUMED_AT_ONCE).with("runs", outcomes));
  }

  /** The runs of the statuses, the flow and the cause of a block that the fields name. */
  static RunQuery selection(Fields filter) {
    List<RunStatus> chosen = filter.choices("status", STATUSES);
    List<RunStatus> statuses = chosen.isEmpty() ? STATUSES : chosen;
    RunQuery query = RunQuery.all().status(statuses.get(0), statuses.toArray(RunStatus[]::new));
    query = filter.text("flow").map(query::flow).orElse(query);
    return filter
        .read("blockedBy", code -> new ErrorCode(code.asText()))
        .map(query::blockedBy)
        .orElse(query);
  }

  /** A run's summary, with what its index adds. */
  static JsonObject summary(RunSummary run) {
    Optional<RunIndex> index = run.index();
    return RunJson.summary(run)
        .with("mode", index.flatMap(RunIndex::mode).map(RunMode::toString).orElse(null))
        .with(
            "session",
            index
                .filter(RunIndex::isSession)
                .map(known -> known.parent().orElse(run.id()).value())
                .orElse(null))
        .with(
            "waitingFor",
            index
                .map(
                    known -> known.waits().keySet().stream().map(Wait.Kind::name).sorted().toList())
                .orElse(null))
        .with("wake", index.flatMap(RunIndex::wake).map(Instant::toString).orElse(null))
        .with("blockedBy", index.flatMap(RunIndex::blockedBy).map(ErrorCode::code).orElse(null));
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

  private static JsonObject onward(List<RunSummary> found, int limit) {
    boolean more = found.size() > limit;
    return Json.object()
        .with("more", more)
        .with("next", more ? RunJson.cursor(found.get(limit - 1)) : null);
  }

  private static List<RunSummary> find(
      Exchange exchange, Fields fields, RunQuery query, int limit) {
    return exchange
        .runs()
        .list(
            fields
                .text("after")
                .map(cursor -> query.after(place(exchange, fields, cursor)))
                .orElse(query)
                .limit(limit));
  }

  /**
   * Runs are ordered by a time, their tenant and their id, so those are all that a cursor holds.
   */
  static RunSummary place(Exchange exchange, Fields fields, String cursor) {
    Matcher parts = CURSOR.matcher(cursor);
    if (!parts.matches()) {
      throw fields.invalid("after", "must be the 'next' of an earlier page.");
    }
    Instant time = Instant.ofEpochMilli(Long.parseLong(parts.group(1)));
    return RunSummary.of(
            exchange.caller().tenant(), RunId.of(parts.group(2)), "", RunStatus.RUNNING, time, time)
        .index(RunIndex.EMPTY.waitingFor(Wait.Kind.APPROVAL, time));
  }
}
