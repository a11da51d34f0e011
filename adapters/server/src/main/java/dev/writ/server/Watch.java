package dev.writ.server;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.run.Event;
import dev.writ.run.Feed;
import dev.writ.run.Run;
import dev.writ.run.RunStatus;
import dev.writ.run.Wait;
import dev.writ.server.internal.RunJson;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;

/**
 * The routes that hold a connection while a run goes on: long polls and event streams. They await
 * and follow the run, which works wherever it executes and needs no listener from the host.
 */
final class Watch {
  private static final Duration PAUSE = Duration.ofMillis(200);
  private static final Duration HEARTBEAT = Duration.ofSeconds(2);

  /** A client then connects again, and its token is checked again. */
  private static final Duration LONGEST_STREAM = Duration.ofMinutes(5);

  private final Semaphore places;
  private final int placesOfOne;
  private final Map<List<Object>, Integer> byCaller = new ConcurrentHashMap<>();
  private final CountDownLatch closing;

  Watch(int places, CountDownLatch closing) {
    this.places = new Semaphore(places);
    this.placesOfOne = Math.max(1, places / 4);
    this.closing = closing;
  }

  /** Replies with 202 if it was asked to wait, and the run is still going. */
  void run(Exchange exchange) throws IOException, InterruptedException {
    boolean detailed = exchange.query().choice("detail", List.of(true, false)).orElse(false);
    Optional<Integer> seconds = exchange.query().number("wait", 1, 60);
    Run run = exchange.run();
    if (seconds.isEmpty() || run.status().isFinished()) {
      exchange.reply(RunJson.of(run, detailed));
      return;
    }
    hold(
        exchange,
        held -> {
          Optional<Run> settled = Optional.empty();
          for (int i = 0; i < seconds.get() && settled.isEmpty() && closing.getCount() > 0; i++) {
            settled = awaitASecond(run);
          }
          held.reply(
              settled.isPresent() ? 200 : 202, RunJson.of(settled.orElseGet(held::run), detailed));
        });
  }

  private static Optional<Run> awaitASecond(Run run) {
    try {
      return Optional.of(run.await(Duration.ofSeconds(1))).filter(now -> !isNapping(now));
    } catch (WritException e) {
      if (e.code().equals(ErrorCode.TIMEOUT)) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /**
   * Awaiting waits for a timer or a limit that is due within 30 seconds, but returns the run as it
   * is if its own time is up first.
   */
  private static boolean isNapping(Run run) {
    return run.status() == RunStatus.WAITING
        && run.waits().stream()
            .filter(
                wait -> wait.kind().equals(Wait.Kind.TIMER) || wait.kind().equals(Wait.Kind.LIMIT))
            .flatMap(wait -> wait.expires().stream())
            .map(due -> Duration.between(Instant.now(), due).toSeconds())
            .anyMatch(left -> left > -5 && left < 30);
  }

  /**
   * An event's id is its sequence, or the feed's cursor for a client that asks for text. A finished
   * run with nothing new is a 204, on which a browser stops reconnecting.
   */
  void stream(Exchange exchange) throws IOException, InterruptedException {
    boolean withText = exchange.query().choice("text", List.of(true, false)).orElse(false);
    String after = exchange.query().text("after").orElse("0");
    Feed feed =
        exchange.runs().follow(exchange.id(), exchange.header("Last-Event-ID").orElse(after));
    if (feed.hasEnded()) {
      exchange.replyNothing();
    } else {
      hold(exchange, held -> follow(held, feed, withText));
    }
  }

  private void follow(Exchange exchange, Feed feed, boolean withText) throws IOException {
    exchange.replyHeaders().put("X-Accel-Buffering", "no");
    Writer out =
        new BufferedWriter(
            new OutputStreamWriter(exchange.stream("text/event-stream"), StandardCharsets.UTF_8));
    out.write("retry: 1000\n\n");
    out.flush();
    long began = System.nanoTime();
    long beat = began;
    do {
      for (Feed.Update update : feed.next(PAUSE)) {
        out.write(message(update, withText));
      }
      if (System.nanoTime() - beat > HEARTBEAT.toNanos()) {
        out.write(":\n\n"); // Only a write shows that the client has gone.
        beat = System.nanoTime();
      }
      out.flush();
    } while (!feed.hasEnded()
        && System.nanoTime() - began < LONGEST_STREAM.toNanos()
        && closing.getCount() > 0);
  }

  private static String message(Feed.Update update, boolean withText) {
    if (update.event().isPresent()) {
      Event event = update.event().get();
      return "id: "
          + (withText ? update.cursor() : update.cursor().replaceFirst("\\..*", ""))
          + "\ndata: "
          + RunJson.event(event)
          + "\n\n";
    }
    return update
        .text()
        .filter(unused -> withText)
        .map(text -> "event: text\nid: " + update.cursor() + "\ndata: " + toJson(text) + "\n\n")
        .orElse("");
  }

  private static JsonObject toJson(Feed.Text text) {
    return Json.object()
        .with("intent", text.intent().sequence())
        .with("step", text.intent().step().orElse(null))
        .with("effect", text.intent().data().get("effect"))
        .with("offset", text.offset())
        .with("text", text.text());
  }

  private void hold(Exchange exchange, Route.Action action)
      throws IOException, InterruptedException {
    List<Object> caller = List.of(exchange.caller().tenant(), exchange.actor());
    try {
      if (byCaller.merge(caller, 1, Integer::sum) > placesOfOne || !places.tryAcquire()) {
        throw new WritException(
            Problems.RATE_LIMITED,
            "Too many event streams and long polls are open. Try again shortly.");
      }
      try {
        action.serve(exchange);
      } finally {
        places.release();
      }
    } finally {
      byCaller.computeIfPresent(caller, (unused, count) -> count == 1 ? null : count - 1);
    }
  }
}
