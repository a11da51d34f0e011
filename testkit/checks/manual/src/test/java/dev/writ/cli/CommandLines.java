package dev.writ.cli;

import java.io.InputStream;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import picocli.CommandLine;

/** Lends the command line, which publishes only its {@code main}, to the manual's tests. */
public final class CommandLines {
  private CommandLines() {}

  /** The parser that {@code writ.jar} uses. */
  public static CommandLine parser() throws ReflectiveOperationException {
    Method parser = Cli.class.getDeclaredMethod("parser");
    parser.setAccessible(true);
    return (CommandLine) parser.invoke(new Cli());
  }

  /** Runs a command in this JVM, with no environment, and returns its exit code. */
  public static int run(List<String> arguments, InputStream input) {
    Terminal terminal = new Terminal(input, System.out, System.out, false);
    return Cli.run(arguments, Map.of(), terminal, new Interrupt()).code();
  }
}
