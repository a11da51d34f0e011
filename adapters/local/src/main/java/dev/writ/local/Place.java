package dev.writ.local;

import dev.writ.json.JsonValue;
import dev.writ.tool.Access;
import dev.writ.tool.Resolver;
import dev.writ.tool.ToolCall;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.util.Map;
import java.util.Set;

/**
 * Where commands run: on the host or in a container. It is fixed when a tool is made, so no input
 * can choose it. As a resolver it takes {@code process.run}'s input.
 */
interface Place extends Resolver<JsonValue> {
  /**
   * Starts a resolved command.
   *
   * @param env its variables, with the values of secrets
   * @throws ToolException if it did not start
   */
  Running start(JsonValue input, Access access, Map<String, String> env)
      throws InterruptedException;

  /** The most output that one command may have here. */
  default int outputBytes(ToolCall call) {
    return call.maxResultBytes();
  }

  /** A command that has been started. Close it once its process has ended or been killed. */
  @FunctionalInterface
  interface Running extends AutoCloseable {
    /** How the JDK and shells report an end by SIGHUP, SIGINT, SIGKILL and SIGTERM. */
    Set<Integer> KILLED = Set.of(129, 130, 137, 143);

    /** The process that has the command's input and output. */
    Process process();

    /**
     * The command's exit code, once the process has exited.
     *
     * @param errors the masked tail of standard error
     * @throws IOException if the command did not end by itself, or it is unknown how it ended
     */
    default int exitCode(String name, String errors) throws IOException, InterruptedException {
      int code = process().exitValue();
      if (KILLED.contains(code)) {
        throw new IOException(
            "'" + name + "' was killed by signal " + (code - 128) + ", so what it did is unknown.");
      }
      return code;
    }

    @Override
    default void close() {}
  }
}
