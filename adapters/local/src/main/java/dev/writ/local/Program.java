package dev.writ.local;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.policy.Authority;
import dev.writ.tool.Resolver;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/**
 * A command that a tool starts and then talks to, such as a server on standard input and output. It
 * is granted, pinned and started as {@code process.run}'s commands are, so <b>it is no sandbox</b>.
 * Immutable.
 */
public final class Program {
  private static final ProcessResolver RESOLVER = new ProcessResolver();

  private final JsonObject input;

  private Program(JsonObject input) {
    this.input = input;
  }

  /** An executable that {@code policy.commands} must grant, and its arguments. */
  public static Program of(List<String> command) {
    if (command.isEmpty() || command.get(0).isBlank()) {
      throw new WritException(ErrorCode.INVALID_INPUT, "A command must begin with an executable.");
    }
    return new Program(Json.object().with("command", command));
  }

  /** Sets the folder to run in. The default is the workspace; outside it, it must be readable. */
  public Program cwd(String folder) {
    return new Program(input.with("cwd", folder));
  }

  /**
   * Fixes the executable for a run. Return this from the tool's {@link Resolver#pin}.
   *
   * @throws WritException if the command is not granted or not installed
   */
  public JsonValue pin(Authority authority) throws IOException {
    JsonValue pinned = RESOLVER.pin(authority);
    check(authority, pinned);
    return pinned;
  }

  /**
   * Checks that the command is still granted, and still the executable that was pinned. Call this
   * from the tool's {@link Resolver#resolve}.
   *
   * @throws WritException {@code denied} otherwise
   */
  public void check(Authority authority, JsonValue pinned) {
    Launch.of(RESOLVER.resolve(input, authority, pinned), authority, pinned, Map.of());
  }

  /**
   * {@linkplain #check Checks} and starts the program. The caller must close it.
   *
   * @param env the whole environment: nothing is inherited, not even {@code PATH}
   * @param maxLineBytes the longest line that the program may write
   * @throws ToolException if nothing was started
   */
  public ChildProcess start(
      Authority authority, JsonValue pinned, Map<String, String> env, int maxLineBytes) {
    if (maxLineBytes < 1) {
      throw Refusals.of(ErrorCode.INVALID_USE, "maxLineBytes must be positive.");
    }
    JsonValue resolved;
    try {
      resolved = RESOLVER.resolve(input.with("env", env), authority, pinned);
    } catch (WritException e) {
      throw Refusals.of(e.failure().code(), e.failure().message());
    }
    return new ChildProcess(Launch.of(resolved, authority, pinned, env).start(), maxLineBytes);
  }
}
