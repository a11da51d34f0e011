package dev.writ.server;

import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.Effect;
import dev.writ.run.Event;
import dev.writ.run.Run;
import dev.writ.run.RunStatus;
import dev.writ.run.StepRun;
import dev.writ.run.Wait;
import dev.writ.server.internal.RunJson;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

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
                    "waits", run.waits().size(),
                    "steps", run.steps().size(),
                    "effects", run.effects().size(),
                    "events", events.size(),
                    "conversations", lastTurns(run).size(),
                    "verifications", run.verifications().size(),
                    "artifacts", run.artifacts().size())));
  }

  static void waits(Exchange exchange) throws IOException {
    Run run = exchange.run();
    page(exchange, run.waits(), wait -> waiting(run, wait));
  }

  /** A wait, with what else a person needs to answer it. */
  static JsonObject waiting(Run run, Wait wait) {
    Optional<Effect> sent = wait.effect().filter(call -> wait.kind().equals(Wait.Kind.IN_DOUBT));
    return RunJson.waiting(wait)
        .with("idempotencyKey", sent.map(Effect::idempotencyKey).orElse(null))
        .with("dispatches", sent.map(Effect::dispatches).orElse(null))
        .with("spent", wait.counter().map(run.spent()::get).orElse(null))
        .with("limit", wait.counter().map(run.budget().limits()::get).orElse(null));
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

  static void conversations(Exchange exchange) throws IOException {
    page(exchange, lastTurns(exchange.run()), Parts::conversation);
  }

  static boolean isModel(Effect call) {
    return call.tool().startsWith("model:")
        && call.input() instanceof JsonObject request
        && request.members().get("messages") instanceof JsonArray;
  }

  /**
   * A request holds the turns before it. A step's agents and judges are told apart by their
   * instructions. A session's own conversation goes on from one of its turns to the next.
   */
  private static List<Effect> lastTurns(Run run) {
    StepPaths paths = StepPaths.of(run);
    Map<List<Object>, Effect> last = new LinkedHashMap<>();
    for (Effect call : run.effects()) {
      if (isModel(call)) {
        JsonObject request = call.input().asObject();
        String step =
            request.find("session").isPresent() ? paths.withinTurn(call.step()) : call.step();
        last.put(List.of(step, request.find("instructions")), call);
      }
    }
    return List.copyOf(last.values());
  }

  private static JsonObject conversation(Effect turn) {
    JsonObject request = turn.input().asObject();
    Stream<JsonValue> reply =
        turn.output().stream()
            .flatMap(
                output ->
                    output instanceof JsonObject object
                        ? object.find("message").stream()
                        : Stream.empty());
    return Json.object()
        .with("step", turn.step())
        .with("model", turn.tool())
        .with("instructions", request.find("instructions").orElse(null))
        .with("omittedReplies", request.find("omittedReplies").orElse(null))
        .with(
            "messages",
            Stream.concat(request.get("messages").asList().stream(), reply)
                .map(
                    message ->
                        message instanceof JsonObject object
                            ? object.with("raw", null).with("format", null)
                            : message)
                .toList())
        .with("error", turn.failure().map(RunJson::failure).orElse(null));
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
