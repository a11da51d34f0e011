package dev.writ.local;

import static java.util.Objects.requireNonNull;

import dev.writ.tool.ToolException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One container, from its creation to its removal.
 *
 * <p>A container outlives the engine's client and this JVM, so neither can be trusted to end it. A
 * small shell does: it is started first, waits for its input to close, and then removes the
 * container. {@link #close} closes that input, and so does the death of the JVM.
 */
final class Contained implements Place.Running {
  private static final String REMOVER =
      """
      trap '' HUP INT TERM
      exec >/dev/null 2>&1
      read -r _
      for attempt in 1 2 3; do "$@" && exit; sleep 1; done
      exit 1
      """;

  private final Engine engine;
  private final String id = "writ-" + UUID.randomUUID();
  private final Process remover;
  private @Nullable Process client;

  Contained(Engine engine) {
    this.engine = engine;
    this.remover = engine.startUnder(REMOVER, List.of("rm", "--force", "--volumes", id));
  }

  /** Creates the container, and returns what the engine made of it. */
  Engine.Report create(List<String> arguments, String variables)
      throws IOException, InterruptedException {
    List<String> create =
        new ArrayList<>(
            List.of("create", "--name=" + id, "--interactive", "--env-file=/dev/stdin"));
    create.addAll(arguments);
    engine.run(create, variables);
    return engine.inspect(id);
  }

  void start() {
    client = engine.start(List.of("start", "--attach", "--interactive", id));
  }

  @Override
  public Process process() {
    return requireNonNull(client, "The container has not been started");
  }

  /** The client's own code cannot tell its failure from the command's, so the engine is asked. */
  @Override
  public int exitCode(String name, String errors) throws IOException, InterruptedException {
    int code = process().exitValue();
    Engine.Report state = new Engine.Report(engine.inspect(id).at("State"));
    if (state.is("Status", "created") && code != 0 && code < 128) {
      throw ToolException.notApplied("Cannot start '" + name + "' in its container:\n" + errors);
    } else if (!state.is("Running", false)
        || state.is("Status", "created")
        || !state.is("ExitCode", code)) {
      throw new IOException(
          "'%s' lost its container and exited with code %s, so what '%s' did is unknown."
              .formatted(engine.name(), code, name));
    } else if (code == 137) {
      throw new IOException(
          "'%s' was killed by signal 9, as at the container's memory limit, so what it did is unknown."
              .formatted(name));
    }
    return Place.Running.super.exitCode(name, errors);
  }

  /** Removes the container, running or not, and waits for that even on an interrupted thread. */
  @Override
  public void close() {
    boolean removed = false;
    try {
      remover.getOutputStream().close();
      removed =
          remover
              .onExit()
              .thenApply(done -> done.exitValue() == 0)
              .completeOnTimeout(false, 1, TimeUnit.MINUTES)
              .join();
    } catch (IOException expected) {
      // Reported below.
    }
    if (!removed) {
      System.getLogger(Contained.class.getName())
          .log(
              System.Logger.Level.WARNING,
              "The container {0} may be left. Remove it with `{1} rm --force {0}`.",
              id,
              engine.name());
    }
  }
}
