package dev.writ.server;

import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.run.Effect;
import dev.writ.run.Event;
import dev.writ.run.Run;
import dev.writ.run.RunStatus;
import dev.writ.run.StepRun;
import dev.writ.server.internal.RunJson;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The routes that show one run a part and a page at a time, so that its size does not matter. */
final class Parts {
  static final long PAGE_BYTES = 4 << 20;

  private Parts() {}

  /** The run's document, with the length of each list in place of the list. */
  static void overview(Exchange exchange) throws IOException {
    Run run = exchange.run();
    List<Event> events = run.events();
    exchange.reply(
        RunJson.of(run, false)
            .with("waiting", null)
            .with("held", run.isHeld())
            .with("planDigest", run.planDigest())
            .with("inputs", run.inputs())
            .with("budget", run.budget().limits())
            .with("started", events.get(0).time().toString())
            .with("updated", events.get(events.size() - 1).time().toString())
            .with(
                "progress",
                run.steps().stream()
                    .collect(
                        Collectors.groupingBy(
                            step -> step.status().toString(), Collectors.counting())))
            .with(
                "counts",
                Map.of(
                    "waits",
                    run.waits().size(),
                    "steps",
                    run.steps().size(),
                    "effects",
                    run.effects().size(),
                    "events",
                    events.size(),
                    "conversations",
                    Conversations.lastTurns(run).size(),
                    "answers",
                    run.answers().size(),
                    "verifications",
                    run.verifications().size(),
                    "artifacts",
                    run.artifacts().size())));
  }

  static void steps(Exchange exchange) throws IOException {
    List<RunStatus> statuses = exchange.query().choices("status", List.of(RunStatus.values()));
    page(
        exchange,
        within(exchange, Run::steps, StepRun::id).stream()
            .filter(step -> statuses.isEmpty() || statuses.contains(step.status()))
            .toList(),
        RunJson::step);
  }

  static void effects(Exchange exchange) throws IOException {
    page(exchange, within(exchange, Run::effects, Effect::step), RunJson::effect);
  }

  static void events(Exchange exchange) throws IOException {
    page(exchange, within(exchange, Run::events, event -> event.step().orElse("")), RunJson::event);
  }

  static void verifications(Exchange exchange) throws IOException {
    page(exchange, exchange.run().verifications(), RunJson::verification);
  }

  static void artifacts(Exchange exchange) throws IOException {
    page(exchange, exchange.run().artifacts(), RunJson::artifact);
  }

  /** Those of the step that the query names, and of its passes, attempts and inner steps. */
  private static <T> List<T> within(
      Exchange exchange, Function<Run, List<T>> part, Function<T, String> stepOf) {
    Run run = exchange.run();
    List<T> all = part.apply(run);
    return exchange
        .query()
        .text("step")
        .map(StepPaths.of(run)::inside)
        .map(inside -> all.stream().filter(item -> inside.test(stepOf.apply(item))).toList())
        .orElse(all);
  }

  static <T> void page(Exchange exchange, List<T> all, Function<T, JsonObject> writer)
      throws IOException {
    page(exchange, all, 0, writer);
  }

  /**
   * Replies with one page. It ends early once it has 4 MiB, so a client goes on from {@code next}.
   */
  static <T> void page(
      Exchange exchange, List<T> all, int usualOffset, Function<T, JsonObject> writer)
      throws IOException {
    int offset = exchange.query().number("offset", 0, 999_999_999).orElse(usualOffset);
    int limit = limit(exchange);
    List<JsonObject> items = new ArrayList<>();
    long bytes = 0;
    for (int i = offset; i < all.size() && items.size() < limit && bytes < PAGE_BYTES; i++) {
      JsonObject item = writer.apply(all.get(i));
      items.add(item);
      bytes += item.byteSize();
    }
    int next = offset + items.size();
    exchange.reply(
        Json.object()
            .with("items", items)
            .with("offset", offset)
            .with("total", all.size())
            .with("next", next < all.size() ? next : null));
  }

  static int limit(Exchange exchange) {
    return exchange.query().number("limit", 1, 1000).orElse(100);
  }
}
