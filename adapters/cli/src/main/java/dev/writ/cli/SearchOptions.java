package dev.writ.cli;

import dev.writ.Runs;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.run.RunSummary;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Shared by the commands that select runs. */
final class SearchOptions {
  private static final int PAGE = 1000;

  @Option(
      names = "--status",
      paramLabel = "STATUS",
      split = ",",
      description = "Only these: running, waiting, blocked, succeeded, failed or cancelled.")
  List<RunStatus> statuses = new ArrayList<>();

  @Option(
      names = "--flow",
      paramLabel = "NAME",
      description = "Only runs of the flow with this name.")
  @Nullable String flow;

  @Option(
      names = "--since",
      paramLabel = "TIME",
      description =
          "Only runs that started then or later: a date or an instant in UTC, or an age such as 30d.")
  @Nullable Instant since;

  @Option(
      names = "--before",
      paramLabel = "TIME",
      description = "Only runs that started before then.")
  @Nullable Instant before;

  @Mixin ContextOption context = new ContextOption();

  boolean isUsed() {
    return !statuses.isEmpty()
        || flow != null
        || since != null
        || before != null
        || context.isUsed();
  }

  RunQuery query() {
    RunQuery query =
        statuses.isEmpty()
            ? RunQuery.all()
            : RunQuery.all().status(statuses.get(0), statuses.toArray(RunStatus[]::new));
    query = flow == null ? query : query.flow(flow);
    query = since == null ? query : query.startedSince(since);
    for (Map.Entry<String, JsonValue> value : context.asText().members().entrySet()) {
      query = query.context(value.getKey(), value.getValue());
    }
    return before == null ? query : query.startedBefore(before);
  }

  /** Goes through every selected run, a page at a time. */
  void forEach(Runs runs, Consumer<RunId> action) {
    RunQuery query = query().limit(PAGE);
    for (List<RunSummary> page = runs.list(query);
        !page.isEmpty();
        page = runs.list(query.after(page.get(page.size() - 1)))) {
      page.forEach(run -> action.accept(run.id()));
    }
  }

  static Instant time(String text) {
    try {
      return text.matches("\\d{4}-.*")
          ? Instant.parse(text.contains("T") ? text : text + "T00:00:00Z")
          : Instant.now()
              .minus(
                  text.matches("\\d{1,5}d")
                      ? Duration.ofDays(Long.parseLong(text.replace("d", "")))
                      : Json.from(text).asDuration());
    } catch (DateTimeParseException | WritException e) {
      throw new WritException(
          ErrorCode.INVALID_INPUT,
          "expected a time such as 2030-01-31, 2030-01-31T09:00:00Z or 30d, found '" + text + "'.",
          e);
    }
  }
}
