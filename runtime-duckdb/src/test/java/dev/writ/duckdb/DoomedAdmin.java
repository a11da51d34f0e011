package dev.writ.duckdb;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.admin.Admin;
import dev.writ.admin.Encryption;
import dev.writ.admin.Retention;
import dev.writ.spi.ArtifactStore;
import dev.writ.spi.Journal;
import dev.writ.spi.Store;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A process that does a chore on each of several stores, holds each at its own point, and is
 * killed.
 */
final class DoomedAdmin {
  private DoomedAdmin() {}

  /**
   * Each case is {@code CHORE-METHOD-N}: a store's folder, and the call to the store that never
   * returns.
   */
  static void kill(Path folder, List<String> cases) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "--enable-native-access=ALL-UNNAMED",
                "-Djava.io.tmpdir=" + Files.createTempDirectory(folder, "tmp"),
                "-cp",
                System.getProperty("java.class.path"),
                DoomedAdmin.class.getName(),
                folder.toString()));
    command.addAll(cases);
    Process process =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    try {
      assertThat(process.inputReader().lines().limit(cases.size()))
          .containsExactlyInAnyOrderElementsOf(cases);
    } finally {
      process.destroyForcibly().onExit().join();
    }
  }

  static void perform(String name, Store store, Path folder) {
    switch (name.substring(0, name.indexOf('-'))) {
      case "encrypt" -> Encryption.enable(store, Notes.KEY);
      case "rotate" -> Encryption.rotate(store, Notes.KEY, Notes.NEXT);
      case "collect" -> Admin.of(store).collect(Duration.ZERO);
      case "purge" -> Admin.of(store).purge(Retention.finishedBefore(Instant.MAX));
      case "backup" -> DuckDbStore.copy(store, folder.resolve("copy of " + name));
      case "move" -> DuckDbStore.move(store, folder.resolve("copy of " + name));
      default -> store.journal().compact();
    }
  }

  public static void main(String[] args) throws IOException {
    Path folder = Path.of(args[0]);
    for (String name : List.of(args).subList(1, args.length)) {
      new Thread(
              () -> {
                try {
                  Store store = DuckDbStore.open(folder.resolve(name));
                  perform(name, holding(Store.class, store, name, new AtomicInteger()), folder);
                  System.out.println(name.startsWith("compact") ? name : "never held: " + name);
                  while (name.startsWith("compact")) {
                    store.journal().compact(); // The kill falls wherever it may.
                  }
                } catch (RuntimeException e) {
                  System.out.println(e);
                }
              })
          .start();
    }
    System.in.read(); // Ends only if the test's JVM has died.
    Runtime.getRuntime().halt(1);
  }

  private static <T> T holding(Class<T> type, T real, String name, AtomicInteger calls) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, args) -> {
              if (name.contains("-" + method.getName() + "-")
                  && name.endsWith("-" + calls.incrementAndGet())) {
                if (method.getName().equals("put")) {
                  args[1] = new SequenceInputStream((InputStream) args[1], stalling(name));
                } else {
                  hold(name);
                }
              }
              try {
                Object result = method.invoke(real, args);
                if (result instanceof Journal journal) {
                  return holding(Journal.class, journal, name, calls);
                }
                return result instanceof ArtifactStore artifacts
                    ? holding(ArtifactStore.class, artifacts, name, calls)
                    : result;
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            }));
  }

  private static InputStream stalling(String name) {
    return new ByteArrayInputStream(new byte[0]) {
      @Override
      public synchronized int read(byte[] buffer, int offset, int length) {
        hold(name);
        return -1;
      }
    };
  }

  private static void hold(String name) {
    System.out.println(name);
    new Semaphore(0).acquireUninterruptibly();
  }
}
