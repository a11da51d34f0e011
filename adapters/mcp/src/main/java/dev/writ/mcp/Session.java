package dev.writ.mcp;

import static java.util.Objects.requireNonNull;

import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.RunId;
import dev.writ.tool.Access;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** A conversation with one server, which hides the server's era. Thread-safe. */
final class Session {
  private static final int MAX_PAGES = 100;

  /** Some legacy servers do not answer a method that they do not know. */
  private static final Duration PROBE = Duration.ofSeconds(5);

  /** The engine ends a call, by its timeout. */
  private static final Duration UNLIMITED = Duration.ofDays(3650);

  private final Server server;
  private final Map<String, String> credentials;
  private final AtomicLong ids = new AtomicLong();
  private final ReentrantLock opening = new ReentrantLock();
  private volatile @Nullable Channel channel;
  private volatile boolean open;
  private volatile boolean modern;
  private volatile @Nullable Listing forStart;
  private boolean closed;

  /** What the server listed as a run was starting, less the tools that have been pinned from it. */
  private record Listing(RunId run, Map<String, JsonObject> unclaimed) {}

  Session(Server server, Map<String, String> credentials) {
    this.server = server;
    this.credentials = credentials;
  }

  boolean isOpen() {
    return open;
  }

  /** Connects, unless that has been done. */
  void open(Access access) throws IOException, InterruptedException {
    opening.lockInterruptibly();
    try {
      if (!open) {
        connect(access);
        greet(access);
        open = true;
      }
    } finally {
      opening.unlock();
    }
  }

  private synchronized void connect(Access access) throws IOException {
    if (closed) {
      throw Rejection.notSent("Its connection was closed.");
    } else if (channel != null) {
      channel.close();
    }
    channel = server.endpoint().open(access, credentials);
  }

  private void greet(Access access) throws IOException, InterruptedException {
    Duration limit = server.connectTimeout();
    if (server.legacy()) {
      initialize(access);
      return;
    }
    List<JsonValue> versions;
    try {
      versions = discover(limit.compareTo(PROBE) < 0 ? limit : PROBE, access);
    } catch (InterruptedIOException e) {
      throw e;
    } catch (IOException silent) {
      if (channel().hasEnded()) {
        connect(access); // Some legacy servers exit if anything comes before initialize.
      }
      try {
        initialize(access);
      } catch (Rejection refusal) {
        // It may be a modern server that was slow to start.
        if (!Handshake.isModern(discover(limit, access))) {
          throw refusal;
        }
      }
      return;
    }
    if (!Handshake.isModern(versions)) {
      initialize(access);
    }
  }

  /** The versions that the server names. An error that names none is a legacy server's. */
  private List<JsonValue> discover(Duration limit, Access access)
      throws IOException, InterruptedException {
    speak(Handshake.MODERN);
    try {
      return Rpc.list(
          ask(Handshake.DISCOVER, JsonObject.EMPTY, limit, access), "supportedVersions");
    } catch (Rejection e) {
      return e.is(Rejection.UNSUPPORTED_VERSION) ? Rpc.list(e.data(), "supported") : List.of();
    }
  }

  private void initialize(Access access) throws IOException, InterruptedException {
    Duration limit = server.connectTimeout();
    speak("");
    speak(Handshake.agreed(ask(Handshake.INITIALIZE, Handshake.LEGACY_OFFER, limit, access)));
    channel().post(Rpc.notification(Handshake.INITIALIZED, JsonObject.EMPTY), limit, access);
  }

  private void speak(String version) {
    modern = version.equals(Handshake.MODERN);
    channel().speak(version);
  }

  /** The server's tools by name, from as many pages as it takes to find this one, or from all. */
  Map<String, JsonObject> list(Optional<String> until, Access access)
      throws IOException, InterruptedException {
    Map<String, JsonObject> tools = new TreeMap<>();
    JsonObject params = JsonObject.EMPTY;
    long bytes = 0;
    for (int pages = 0; pages < MAX_PAGES && bytes <= Rpc.MAX_MESSAGE_BYTES; pages++) {
      JsonObject page = ask("tools/list", params, server.connectTimeout(), access);
      bytes += page.byteSize();
      for (JsonValue item : Rpc.list(page, "tools")) {
        if (item instanceof JsonObject tool) {
          Rpc.text(tool, "name").ifPresent(name -> tools.putIfAbsent(name, tool));
        }
      }
      Optional<String> cursor = Rpc.text(page, "nextCursor"); // The empty text is a cursor too.
      if (cursor.isEmpty() || until.filter(tools::containsKey).isPresent()) {
        return tools;
      }
      params = params.with("cursor", cursor.get());
    }
    throw new IOException(
        "Its list of tools has more than %s pages or %s bytes."
            .formatted(MAX_PAGES, Rpc.MAX_MESSAGE_BYTES));
  }

  /** Like {@link #list}, for a run that is starting, whose tools all come from one listing. */
  Map<String, JsonObject> listForStart(String tool, Access access)
      throws IOException, InterruptedException {
    Listing last = forStart;
    Map<String, JsonObject> tools =
        last != null && last.run().equals(access.run()) && last.unclaimed().containsKey(tool)
            ? last.unclaimed()
            : list(Optional.empty(), access);
    Map<String, JsonObject> unclaimed = new TreeMap<>(tools);
    unclaimed.remove(tool);
    forStart = new Listing(access.run(), unclaimed);
    return tools;
  }

  /** Whether requests repeat their tool's name and some arguments in headers. */
  boolean mirrorsInHeaders() {
    return modern && channel instanceof HttpChannel;
  }

  /** Sends {@code tools/call} once. If the wait is interrupted, the server is told to stop. */
  JsonObject call(JsonObject params, Map<String, String> headers, Access access)
      throws IOException, InterruptedException {
    long id = ids.incrementAndGet();
    try {
      return request(id, "tools/call", params, headers, UNLIMITED, access);
    } catch (InterruptedException | InterruptedIOException e) {
      if (!mirrorsInHeaders()) { // There, closing the stream has said it.
        cancel(id, access);
      }
      throw e;
    }
  }

  private void cancel(long id, Access access) {
    boolean interrupted = Thread.interrupted();
    try {
      JsonObject params = Json.object().with("requestId", id);
      channel().post(Rpc.notification("notifications/cancelled", params), Channel.COURTESY, access);
    } catch (IOException | WritException expected) {
      // The call's outcome is unknown either way.
    } catch (InterruptedException e) {
      interrupted = true;
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private JsonObject ask(String method, JsonObject params, Duration limit, Access access)
      throws IOException, InterruptedException {
    return request(ids.incrementAndGet(), method, params, Map.of(), limit, access);
  }

  private JsonObject request(
      long id,
      String method,
      JsonObject params,
      Map<String, String> headers,
      Duration limit,
      Access access)
      throws IOException, InterruptedException {
    Map<String, String> all = new HashMap<>(headers);
    if (modern) {
      all.put("Mcp-Method", method);
    }
    JsonObject whole = modern ? params.with("_meta", Handshake.MODERN_META) : params;
    return channel().request(Rpc.request(id, method, whole), all, limit, access);
  }

  private Channel channel() {
    return requireNonNull(channel);
  }

  /** Ends it for good, also in the middle of the handshake or of calls. */
  synchronized void close() {
    if (!closed && channel != null) {
      channel.close();
    }
    closed = true;
  }
}
