package dev.writ.mcp;

import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.local.ChildProcess;
import dev.writ.tool.Access;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** A process's standard input and output. One thread reads, so that calls can overlap. */
final class StdioChannel implements Channel {
  private final ChildProcess child;
  private final Thread reader;

  /** Each request in flight by its id. It is completed with nothing when the channel ends. */
  private final Map<JsonValue, CompletableFuture<Optional<JsonObject>>> pending =
      new ConcurrentHashMap<>();

  private volatile @Nullable String ending;

  private StdioChannel(ChildProcess child) {
    this.child = child;
    this.reader = new Thread(this::read, "writ-mcp-" + child.pid());
  }

  static StdioChannel over(ChildProcess child) {
    StdioChannel channel = new StdioChannel(child);
    channel.reader.setDaemon(true);
    channel.reader.start();
    return channel;
  }

  @Override
  public JsonObject request(
      JsonObject message, Map<String, String> headers, Duration limit, Access access)
      throws IOException, InterruptedException {
    var response = new CompletableFuture<Optional<JsonObject>>();
    pending.put(message.get("id"), response);
    try {
      post(message, limit, access);
      return Rpc.result(
          response
              .get(limit.toMillis(), TimeUnit.MILLISECONDS)
              .orElseThrow(() -> new IOException(ending + errors(access))));
    } catch (TimeoutException | ExecutionException e) {
      throw new IOException("It did not answer in " + limit.toMillis() + " ms." + errors(access));
    } finally {
      pending.remove(message.get("id"));
    }
  }

  @Override
  public void post(JsonObject message, Duration limit, Access access)
      throws IOException, InterruptedException {
    if (hasEnded()) {
      throw Rejection.notSent(ending + errors(access));
    }
    try {
      child.writeLine(message.toString(), limit);
    } catch (TimeoutException e) {
      throw new IOException("It did not read a message in " + limit.toMillis() + " ms.", e);
    } catch (IOException e) {
      close(); // Its exit code and its last words say more than the pipe does.
      throw new IOException("It stopped reading. " + ending + errors(access), e);
    }
  }

  @Override
  public boolean hasEnded() {
    return ending != null;
  }

  private String errors(Access access) {
    String tail = child.errorTail(access::mask).strip();
    return tail.isEmpty() ? "" : " Its standard error ends:\n" + tail;
  }

  private void read() {
    String why = "";
    try {
      for (Optional<String> line = nextLine(); line.isPresent(); line = nextLine()) {
        receive(line.get());
      }
    } catch (IOException e) {
      why = e.getMessage() + " ";
    } catch (InterruptedException closing) {
      why = "It was stopped. ";
    } finally {
      child.close();
      OptionalInt code = child.exitCode();
      ending = why + "It exited" + (code.isPresent() ? " with code " + code.getAsInt() : "") + ".";
      pending.values().forEach(response -> response.complete(Optional.empty()));
    }
  }

  private Optional<String> nextLine() throws IOException, InterruptedException {
    while (true) {
      try {
        return child.readLine(Duration.ofHours(1));
      } catch (TimeoutException expected) {
        // An idle server has nothing to say.
      }
    }
  }

  /** Many servers print a banner. But a broken message may be a reply that somebody waits for. */
  private void receive(String line) throws IOException, InterruptedException {
    Optional<JsonObject> message = Rpc.parse(line);
    if (message.isEmpty() && line.startsWith("{") && line.contains("\"jsonrpc\"")) {
      throw new IOException("It wrote a message that is not valid JSON.");
    }
    message.flatMap(Rpc::answers).map(pending::get).ifPresent(waiter -> waiter.complete(message));
    Optional<JsonObject> reply = message.flatMap(Rpc::replyTo);
    if (reply.isPresent()) {
      try {
        child.writeLine(reply.get().toString(), COURTESY);
      } catch (IOException | TimeoutException expected) {
        // What it has written may still hold answers.
      }
    }
  }

  @Override
  public void close() {
    child.close();
    if (!hasEnded()) {
      reader.interrupt();
    }
    try {
      reader.join(Duration.ofSeconds(10).toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
