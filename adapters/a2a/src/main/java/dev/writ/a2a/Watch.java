package dev.writ.a2a;

import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.tool.ToolCall;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Follows a task for a bounded time, until it ends or asks something.
 *
 * <p>A stream replays no missed event, so it serves only as a bell and as progress. What the task
 * holds always comes from {@code GetTask}, and a stream that breaks merely turns into polling.
 */
final class Watch {
  private static final long FIRST_POLL_MILLIS = 100;
  private static final long LAST_POLL_MILLIS = 5000;

  private final Session session;
  private final ToolCall call;
  private final String task;
  private final @Nullable String answered;

  /** The question that was answered last is no news: a task may show it for a while afterwards. */
  Watch(Session session, ToolCall call, String task, @Nullable String answered) {
    this.session = session;
    this.call = call;
    this.task = task;
    this.answered = answered;
  }

  JsonObject follow(Duration limit) throws IOException, InterruptedException {
    Card card = session.card();
    long end = System.nanoTime() + limit.toNanos();
    JsonValue current = get(card);
    if (card.streaming() && !isNews(current)) {
      listen(card, end);
      current = get(card);
    }
    for (long pause = FIRST_POLL_MILLIS;
        !isNews(current) && end - System.nanoTime() > 0;
        pause = Math.min(2 * pause, LAST_POLL_MILLIS)) {
      TimeUnit.NANOSECONDS.sleep(
          Math.min(TimeUnit.MILLISECONDS.toNanos(pause), end - System.nanoTime()));
      current = get(card);
    }
    // Questions with no id or time all look alike. One that outlasts a whole watch is taken as new.
    return isNews(current) || "".equals(answered)
        ? Snapshot.ofTask(current, call)
        : Snapshot.working(task);
  }

  private JsonValue get(Card card) throws IOException, InterruptedException {
    JsonValue found =
        session.call(
            card,
            "GetTask",
            Json.object().with("id", task).with("historyLength", 0),
            call.maxResultBytes());
    if (!Wire.text(found, "id").equals(task)) {
      throw new WritException(A2a.INCOMPATIBLE, "It is not the task that was asked for.");
    }
    return found;
  }

  private boolean isNews(JsonValue holder) {
    JsonObject status = Wire.object(holder, "status");
    String state = Snapshot.state(status);
    return Snapshot.asks(state)
        ? !Snapshot.question(status).equals(answered)
        : !state.equals(Snapshot.WORKING);
  }

  private void listen(Card card, long end) throws InterruptedException {
    Duration time = Duration.ofNanos(Math.max(0, end - System.nanoTime())).plusMillis(1);
    try {
      session.subscribe(card, task, call.maxResultBytes(), time, this::rings);
    } catch (IOException | WritException expected) {
      // The time is up, or else polling takes over and reports whatever is wrong with the agent.
    }
  }

  private boolean rings(JsonValue event) {
    String text = Snapshot.text(Wire.object(Wire.object(event, "artifactUpdate"), "artifact"));
    if (!text.isEmpty()) {
      call.progress(text);
    }
    return isNews(Wire.object(event, "task")) || isNews(Wire.object(event, "statusUpdate"));
  }
}
