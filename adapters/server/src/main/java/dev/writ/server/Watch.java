package dev.writ.server;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.run.Event;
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
import java.util.concurrent.TimeUnit;

/**
 * The routes that hold a connection while a run goes on: long polls and event streams. They ask the
 * runtime again and again, which works wherever the run executes and needs no listener from the
 * host.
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
   * An event's id is its sequence. A finished run with nothing new is a 204, on which a browser
   * stops reconnecting.
   */
  void stream(Exchange exchange) throws IOException, InterruptedException {
    int after =
        new Fields(
                "header",
                Json.object().with("Last-Event-ID", exchange.header("Last-Event-ID").orElse(null)))
            .number("Last-Event-ID", 0, 999_999_999)
            .or(() -> exchange.query().number("after", 0, 999_999_999))
            .orElse(0);
    Run run = exchange.run();
    if (run.status().isFinished() && after >= run.events().size()) {
      exchange.replyNothing();
    } else {
      hold(exchange, held -> follow(held, run, after));
    }
  }

  private void follow(Exchange exchange, Run first, int after)
      throws IOException, InterruptedException {
    exchange.replyHeaders().put("X-Accel-Buffering", "no");
    Writer out =
        new BufferedWriter(
            new OutputStreamWriter(exchange.stream("text/event-stream"), StandardCharsets.UTF_8));
    out.write("retry: 1000\n\n");
    long began = System.nanoTime();
    long beat = began;
    long cost = 0;
    int sent = after;
    for (Run run = first; ; ) {
      List<Event> events = run.events();
      for (; sent < events.size(); sent++) {
        out.write(
            "id: "
                + events.get(sent).sequence()
                + "\ndata: "
                + RunJson.event(events.get(sent))
                + "\n\n");
      }
      if (System.nanoTime() - beat > HEARTBEAT.toNanos()) {
        out.write(":\n\n"); // Only a write shows that the client has gone.
        beat = System.nanoTime();
      }
      out.flush();
      // A run that is costly to read is read less often, so a stream takes at most a tenth of a
      // core.
      if (run.status().isFinished()
          || System.nanoTime() - began > LONGEST_STREAM.toNanos()
          || closing.await(Math.max(PAUSE.toNanos(), 9 * cost), TimeUnit.NANOSECONDS)) {
        return;
      }
      long asked = System.nanoTime();
      run = exchange.run();
      cost = System.nanoTime() - asked;
    }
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
