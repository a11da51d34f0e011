package dev.writ.cli;

import static java.util.Objects.requireNonNullElse;

import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The process that a harness starts for each event. It hands the payload to the {@link
 * HookResident}, which it starts if need be, and prints the answer. It runs before every tool call,
 * so until something fails it loads no library and no other part of Writ.
 *
 * <p>A harness goes ahead if its hook crashes or times out. So every failure ends in the exit code
 * 2, which all of them take for a refusal, and does so before their timeout.
 */
final class HookClient {
  static final Duration PATIENCE = Duration.ofSeconds(45);

  private static final int REFUSE = 2;
  private static final Duration PAUSE = Duration.ofMillis(10);

  private final List<String> args;
  private volatile byte[] payload = {};

  private HookClient(List<String> args) {
    this.args = args;
  }

  /** Decided without the parser, which takes longer to load than a hook may take in all. */
  static boolean isHook(List<String> args) {
    return args.contains("guard")
        && option(args, "--harness") != null
        && Collections.disjoint(args, List.of("--print-settings", "--help", "-h"));
  }

  /** Answers one event, and ends the process. */
  static void run(List<String> args) {
    HookClient client = new HookClient(args);
    Thread worker = new Thread(client::ask, "writ-hook");
    worker.start();
    try {
      worker.join(PATIENCE.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    client.refuse("No answer came within " + PATIENCE.toSeconds() + " seconds.");
  }

  private void ask() {
    try {
      payload = System.in.readNBytes(HookSocket.MAX_PAYLOAD + 1);
      if (payload.length > HookSocket.MAX_PAYLOAD) {
        throw new IOException("The payload has more than 32 MiB.");
      }
      try (SocketChannel resident = reach(HookSocket.of(store()))) {
        DataOutputStream out =
            new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(resident)));
        out.write(HookSocket.HOOK);
        new HookSocket.Request(System.getProperty("user.dir"), args, System.getenv()).write(out);
        HookSocket.writeBytes(out, payload);
        DataInputStream in = new DataInputStream(Channels.newInputStream(resident));
        boolean answered = in.readBoolean();
        String text = new String(HookSocket.readBytes(in), StandardCharsets.UTF_8);
        if (answered) {
          end(System.out, text, 0);
        }
        refuse(text);
      }
    } catch (IOException | RuntimeException | LinkageError | VirtualMachineError e) {
      refuse(requireNonNullElse(e.getMessage(), "Its resident process ended before it answered."));
    }
  }

  private String store() {
    String named = option(args, "--url");
    named = named == null ? option(args, "--store") : named;
    return named == null ? System.getenv().getOrDefault("WRIT_STORE", "") : named;
  }

  private static @Nullable String option(List<String> args, String name) {
    for (int i = 0; i < args.size(); i++) {
      if (args.get(i).equals(name)) {
        return i + 1 < args.size() ? args.get(i + 1) : "";
      } else if (args.get(i).startsWith(name.concat("="))) {
        return args.get(i).substring(name.length() + 1);
      }
    }
    return null;
  }

  /** Hooks that run at once take turns at a lock, so only the first of them starts a resident. */
  private static SocketChannel reach(HookSocket socket) throws IOException {
    socket.secure();
    SocketChannel resident = socket.connect();
    if (resident != null) {
      return resident;
    }
    try (FileChannel turn =
        FileChannel.open(
            socket.file(".lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
      turn.lock();
      Process started = null;
      while ((resident = socket.connect()) == null) {
        if (started == null) {
          started = start(socket);
        } else if (!started.isAlive()) {
          throw new IOException(
              "Its resident process did not start. See " + socket.file(".log") + ".");
        }
        LockSupport.parkNanos(PAUSE.toNanos());
      }
      return resident;
    }
  }

  private static Process start(HookSocket socket) throws IOException {
    List<String> command = new ArrayList<>();
    // In a session of its own, the resident outlasts a signal to the hook's process group.
    if (Files.isExecutable(Path.of("/usr/bin/setsid"))) {
      command.add("/usr/bin/setsid");
    }
    command.addAll(java());
    command.addAll(
        List.of(
            "--enable-native-access=ALL-UNNAMED",
            "-Djava.io.tmpdir=" + socket.folder().getParent(),
            "-cp",
            classPath(),
            HookResident.class.getName(),
            socket.folder().toString(),
            socket.name()));
    ProcessBuilder builder = new ProcessBuilder(command).directory(socket.folder().toFile());
    builder.environment().keySet().removeAll(HookSocket.VARIABLES);
    return builder.redirectErrorStream(true).redirectOutput(socket.file(".log").toFile()).start();
  }

  /** This JVM's launcher, with the options under which it starts soonest. */
  static List<String> java() {
    return List.of(
        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
        "-XX:TieredStopAtLevel=1",
        "-XX:+UseSerialGC");
  }

  static String classPath() {
    return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
        .map(entry -> Path.of(entry).toAbsolutePath().normalize().toString())
        .collect(Collectors.joining(File.pathSeparator));
  }

  /** Has another process's resident close this store until its next hook. False if none runs. */
  static boolean release(Path store) {
    try {
      HookSocket socket = HookSocket.of(store.toString());
      if (Files.readString(socket.file(".pid"))
          .equals(Long.toString(ProcessHandle.current().pid()))) {
        return false;
      }
      socket.secure();
      try (SocketChannel resident = socket.connect()) {
        return resident != null
            && resident.write(ByteBuffer.wrap(new byte[] {HookSocket.RELEASE})) == 1
            && resident.read(ByteBuffer.allocate(1)) == 1;
      }
    } catch (IOException none) {
      return false;
    }
  }

  private void refuse(String why) {
    String reason = "Writ's guard failed, so it refuses. Tell the user. " + why.strip();
    if (stopsAgain()) {
      // Refusing a stop sends the agent back, and with a broken guard that would never end.
      end(System.out, Harness.halt(reason).toString(), 0);
    }
    end(System.err, reason, REFUSE);
  }

  private boolean stopsAgain() {
    try {
      return HookPayload.of(payload).stopsAgain();
    } catch (RuntimeException | LinkageError | VirtualMachineError unreadable) {
      return false;
    }
  }

  /** Never returns, so of an answer and a timeout only the first is printed. */
  private synchronized void end(PrintStream stream, String text, int code) {
    stream.writeBytes(text.concat("\n").getBytes(StandardCharsets.UTF_8));
    stream.flush();
    Runtime.getRuntime().halt(code);
  }
}
