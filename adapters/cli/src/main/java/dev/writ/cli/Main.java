package dev.writ.cli;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.lang.reflect.Proxy;
import java.util.List;

/** The entry point of {@code writ.jar}. */
public final class Main {
  private Main() {}

  /** Runs one command and exits with its code. */
  public static void main(String[] args) {
    List<String> arguments = List.of(args);
    if (HookClient.isHook(arguments)) {
      HookClient.run(arguments);
      return;
    }
    configureLibraries();
    Terminal terminal =
        new Terminal(
            System.in,
            new FileOutputStream(FileDescriptor.out),
            new FileOutputStream(FileDescriptor.err),
            Cli.wantsJson(arguments));
    Interrupt interrupt = new Interrupt();
    Thread hook = new Thread(() -> interrupt.raise(terminal), "writ-interrupt");
    Runtime.getRuntime().addShutdownHook(hook);
    noticeCtrlC(interrupt);
    Exit exit = Cli.run(arguments, System.getenv(), terminal, interrupt);
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException shuttingDown) {
      return; // After a signal the JVM is already on its way out, with the signal's own code.
    }
    System.exit(exit.code());
  }

  static void configureLibraries() {
    // Hibernate Validator would otherwise announce itself through java.util.logging.
    System.setProperty("org.jboss.logging.provider", "slf4j");
    // Picocli would look for Groovy, and load converters for types that no option has.
    System.setProperty("picocli.disable.closures", "true");
    System.setProperty("picocli.converters.excludes", "java\\.(sql|time)\\..*");
  }

  /**
   * A shutdown hook is not told its signal. The JDK keeps {@code sun.misc.Signal} for this purpose,
   * and it is called by reflection because the compiler's warning about it cannot be suppressed.
   */
  private static void noticeCtrlC(Interrupt interrupt) {
    Runnable onCtrlC =
        () -> {
          interrupt.pressCtrlC();
          System.exit(Exit.CANCELLED.code());
        };
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handler = Class.forName("sun.misc.SignalHandler");
      signal
          .getMethod("handle", signal, handler)
          .invoke(
              null,
              signal.getConstructor(String.class).newInstance("INT"),
              Proxy.newProxyInstance(
                  Main.class.getClassLoader(),
                  new Class<?>[] {handler},
                  (proxy, method, arguments) -> {
                    onCtrlC.run();
                    return null;
                  }));
    } catch (ReflectiveOperationException expected) {
      // Under -Xrs, or without the module jdk.unsupported, Ctrl-C leaves the run to be resumed.
    }
  }
}
