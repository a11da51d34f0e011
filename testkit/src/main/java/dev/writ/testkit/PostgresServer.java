package dev.writ.testkit;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A real PostgreSQL for tests and benchmarks: the one that is installed on this machine, on a free
 * loopback port, with a random password and its data in a temporary folder. It stops when it is
 * closed or this JVM ends. It needs a POSIX shell, and the JDBC driver that {@code writ-postgres}
 * brings. Thread-safe.
 */
public final class PostgresServer implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  /** PostgreSQL refuses to run as root. */
  private static final String STAND_IN = "nobody";

  /** The shell waits for its input to end, which it does however this JVM does. */
  private static final String SCRIPT =
      """
      bin=$1 port=$2
      "$bin/initdb" -D data -U writ --pwfile=password -A scram-sha-256 -E UTF8 --no-locale --no-sync || exit
      trap '"$bin/pg_ctl" -D data -m immediate stop' EXIT
      "$bin/pg_ctl" -D data -t 120 -o "-p $port -h 127.0.0.1 -k '' -N 200" start || exit
      echo ready >&3
      read -r _
      """;

  private final Path folder;
  private final int port;
  private final String password = UUID.randomUUID().toString();
  private final AtomicInteger databases = new AtomicInteger();
  private final Process shell;

  private PostgresServer(Path programs) throws IOException {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    folder = Files.createTempDirectory("writ-postgres");
    Files.writeString(folder.resolve("password"), password);
    List<String> command = new ArrayList<>();
    if ("root".equals(System.getProperty("user.name"))) {
      var owner =
          folder.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName(STAND_IN);
      Files.setOwner(folder, owner);
      Files.setOwner(folder.resolve("password"), owner);
      command.addAll(List.of("runuser", "-u", STAND_IN, "--"));
    }
    command.addAll(
        List.of(
            "sh",
            "-c",
            "exec 3>&1 >log 2>&1\n" + SCRIPT,
            "sh",
            programs.toString(),
            String.valueOf(port)));
    shell =
        new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true).start();
  }

  /**
   * Starts the latest of Debian's servers in {@code /usr/lib/postgresql}, or else the one on the
   * path.
   *
   * @throws WritException {@code store_failed} if there is none, or it does not start
   */
  public static PostgresServer start() {
    try {
      PostgresServer server = new PostgresServer(programs());
      String said = server.shell.inputReader().readLine();
      if (!"ready".equals(said)) {
        try (server) {
          throw failed(said == null ? Files.readString(server.folder.resolve("log")) : said, null);
        }
      }
      return server;
    } catch (IOException e) {
      throw failed(e.toString(), e);
    }
  }

  private static Path programs() {
    Stream<Path> debian =
        Stream.of(Objects.requireNonNullElse(new File("/usr/lib/postgresql").list(), new String[0]))
            .filter(version -> version.matches("\\d{1,4}"))
            .sorted(Comparator.<String, Integer>comparing(Integer::valueOf).reversed())
            .map(version -> Path.of("/usr/lib/postgresql", version, "bin"));
    Stream<Path> path =
        Pattern.compile(File.pathSeparator)
            .splitAsStream(System.getenv().getOrDefault("PATH", ""))
            .map(Path::of);
    return Stream.concat(debian, path)
        .filter(bin -> Files.isExecutable(bin.resolve("initdb")))
        .map(Path::toAbsolutePath)
        .findFirst()
        .orElseThrow(
            () ->
                failed(
                    "initdb is not on the path. Install the server, as with `apt-get install postgresql`.",
                    null));
  }

  private static WritException failed(String reason, @Nullable Exception cause) {
    return new WritException(
        ErrorCode.STORE_FAILED, "The PostgreSQL server for tests failed: " + reason, cause);
  }

  /** Creates an empty database, and returns its JDBC URL with the user and the password in it. */
  public String newDatabase() {
    String name = "writ" + databases.incrementAndGet();
    try (Connection connection = DriverManager.getConnection(url("postgres"));
        Statement statement = connection.createStatement()) {
      statement.execute("CREATE DATABASE " + name + " TEMPLATE template0");
      return url(name);
    } catch (SQLException e) {
      throw failed(String.valueOf(e.getMessage()), e);
    }
  }

  private String url(String database) {
    return "jdbc:postgresql://127.0.0.1:"
        + port
        + "/"
        + database
        + "?user=writ&password="
        + password;
  }

  /** Stops the server and deletes its data. Closing twice is harmless. */
  @Override
  public synchronized void close() {
    try {
      shell.getOutputStream().close();
      if (!shell.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
        throw failed("it did not stop. Its data is in " + folder, null);
      } else if (Files.exists(folder)) {
        try (Stream<Path> files = Files.walk(folder)) {
          for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
            Files.delete(file);
          }
        }
      }
    } catch (IOException e) {
      throw failed(e.toString(), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
