package dev.writ.cli;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.util.List;

/** The entry point of {@code writ.jar}. */
public final class Main {
  private Main() {}

  /** Runs one command and exits with its code. */
  public static void main(String[] args) {
    // Hibernate Validator would otherwise announce itself through java.util.logging.
    System.setProperty("org.jboss.logging.provider", "slf4j");
    // Picocli would look for Groovy, and load converters for types that no option has.
    System.setProperty("picocli.disable.closures", "true");
    System.setProperty("picocli.converters.excludes", "java\\.(sql|time)\\..*");
    List<String> arguments = List.of(args);
    Terminal terminal =
        new Terminal(
            System.in,
            new FileOutputStream(FileDescriptor.out),
            new FileOutputStream(FileDescriptor.err),
            Cli.wantsJson(arguments));
    Interrupt interrupt = new Interrupt();
    Thread hook = new Thread(() -> interrupt.raise(terminal), "writ-interrupt");
    Runtime.getRuntime().addShutdownHook(hook);
    Exit exit = Cli.run(arguments, System.getenv(), terminal, interrupt);
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException shuttingDown) {
      return; // After a signal the JVM is already on its way out, with the signal's own code.
    }
    System.exit(exit.code());
  }
}
