package dev.writ.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.writ.ObserveRequest;
import dev.writ.Runs;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.JsonObject;
import dev.writ.run.RunId;
import dev.writ.run.Tenant;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.StandardProtocolFamily;
import java.nio.channels.Channels;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The process that keeps a store open for hooks, so that none of them pays for loading Writ. Its
 * one thread answers them in the order in which they connect, and it ends when none has come for a
 * while.
 */
final class HookResident {
  /** How long a hook waits for another command to finish with the store. */
  private static final Duration LOCK_PATIENCE = Duration.ofSeconds(20);

  private static final Duration PAUSE = Duration.ofMillis(100);

  /** All that decides which runs a hook reaches. */
  private record Place(
      @Nullable String store, @Nullable String url, Map<String, String> env, Tenant tenant) {}

  private record Open(Place place, Host host, Runs runs) {}

  private final Map<RunId, HookSession> sessions = new HashMap<>();
  private Duration idle = HookClient.PATIENCE;
  private @Nullable Open open;

  private HookResident() {}

  /** Takes the folder and the name of its {@link HookSocket}. */
  public static void main(String[] args) throws IOException {
    Main.configureLibraries();
    new HookResident().listen(new HookSocket(Path.of(args[0]), args[1]));
    System.exit(0);
  }

  private void listen(HookSocket socket) throws IOException {
    Files.deleteIfExists(socket.address().getPath());
    Files.writeString(socket.file(".pid"), Long.toString(ProcessHandle.current().pid()));
    try (ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
        Selector selector = Selector.open()) {
      server
          .bind(socket.address(), 512)
          .configureBlocking(false)
          .register(selector, SelectionKey.OP_ACCEPT);
      while (selector.select(idle.toMillis()) > 0) {
        selector.selectedKeys().clear();
        try (SocketChannel client = server.accept()) {
          if (client != null) {
            serve(client);
          }
        } catch (IOException gone) {
          // The hook was killed, or has given up and refused.
        }
      }
      // A successor starts only once the socket is gone, so it finds the store free.
      release();
      Files.deleteIfExists(socket.file(".pid"));
      Files.deleteIfExists(socket.address().getPath());
    }
  }

  private void serve(SocketChannel client) throws IOException {
    DataInputStream in =
        new DataInputStream(new BufferedInputStream(Channels.newInputStream(client)));
    DataOutputStream out =
        new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(client)));
    out.write(HookSocket.READY);
    out.flush();
    if (in.readByte() == HookSocket.RELEASE) {
      release();
      out.writeBoolean(true);
      out.flush();
      return;
    }
    HookSocket.Request request = HookSocket.Request.read(in);
    byte[] payload = HookSocket.readBytes(in);
    Report report =
        Cli.reporting(
            () -> new Report(Exit.SUCCESS, answer(request, HookPayload.of(payload)), new Page()));
    if (report.exit() == Exit.STORE || report.exit() == Exit.FAULT) {
      release();
    }
    out.writeBoolean(!report.isError());
    String text = (report.isError() ? report.text() : report.json()).toString();
    HookSocket.writeBytes(out, text.getBytes(StandardCharsets.UTF_8));
  }

  private JsonObject answer(HookSocket.Request request, HookPayload payload) {
    Path directory = Path.of(request.directory());
    Cli cli = new Cli();
    GuardCommand command = cli.parseGuard(request.args(), directory);
    idle = command.idle();
    ObserveRequest terms =
        command
            .hookRequest(directory)
            .workspace(payload.spelling(directory.resolve(command.workspace)));
    RunId run = command.id == null ? payload.session() : command.id;

    String store = requireNonNullElse(cli.store, request.env().getOrDefault("WRIT_STORE", ""));
    store =
        store.isBlank() || Storage.isUrl(store)
            ? store
            : directory.resolve(store).normalize().toString();
    Runs runs = runs(new Place(store, cli.url, request.env(), command.owner.tenant));
    GuardCommand.Task task = GuardCommand.begin(runs, terms, run);
    Harness harness = requireNonNull(command.harness);
    JsonObject answer =
        sessions
            .computeIfAbsent(run, unused -> new HookSession())
            .answer(harness, payload, task.answer()::apply);
    boolean tellsUser = harness.isStop(payload.event()) && answer.find("systemMessage").isEmpty();
    return tellsUser
        ? answer.with("systemMessage", task.otherContract(terms, run).orElse(null))
        : answer;
  }

  private Runs runs(Place place) {
    long deadline = System.nanoTime() + LOCK_PATIENCE.toNanos();
    while (open == null || !open.place().equals(place)) {
      release();
      OutputStream nowhere = OutputStream.nullOutputStream();
      Terminal silent = new Terminal(InputStream.nullInputStream(), nowhere, nowhere, false);
      Host host = new Host(place.store(), place.url(), place.env(), silent, new Interrupt());
      try {
        open = new Open(place, host, host.quietly().openOrCreate(place.tenant()));
      } catch (WritException e) {
        host.close();
        if (!e.code().equals(ErrorCode.STORE_LOCKED) || System.nanoTime() - deadline > 0) {
          throw e;
        }
        LockSupport.parkNanos(PAUSE.toNanos());
      }
    }
    return open.runs();
  }

  private void release() {
    Open closing = open;
    open = null;
    try {
      if (closing != null) {
        closing.host().close();
      }
    } catch (WritException e) {
      // Each report was durable when it was answered, and the next opening shows a lasting fault.
      System.err.println("The store did not close cleanly: " + e.getMessage());
    }
  }
}
