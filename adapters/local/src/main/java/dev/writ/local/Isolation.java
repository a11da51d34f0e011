package dev.writ.local;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.policy.Authority;
import dev.writ.policy.Grant;
import dev.writ.tool.Access;
import dev.writ.tool.Discovery;
import dev.writ.tool.ToolCall;
import dev.writ.tool.ToolDescription;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * Runs each command in a container of its own.
 *
 * @param byHost whether the host chose the container. Then {@code policy.commands} must grant the
 *     command. If a manifest chose it, the engine is what runs on the host, and needs the grant.
 */
record Isolation(Container container, boolean byHost) implements Place {
  private static final Pattern VARIABLE = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");

  /** What a pipe takes without a reader, so that writing the variables cannot block. */
  private static final int MAX_ENV_BYTES = 1 << 14;

  @Override
  public JsonValue pin(Authority authority) throws IOException {
    JsonObject pinned =
        Workspace.pin(authority, Grant.FILES_READ)
            .with("writing", Workspace.pin(authority, Grant.FILES_WRITE));
    pinned =
        byHost
            ? pinned.with("engine", hostsEngine().toJson())
            : pinned.with(
                "commands", Commands.pin(authority, new Workspace(authority, pinned).folder()));
    authorise(authority, pinned);
    return pinned;
  }

  private Executable hostsEngine() {
    return Executable.find(container.engine, Path.of("").toAbsolutePath())
        .orElseThrow(() -> unavailable("there is no such executable. Install it."));
  }

  private Path engine(Authority authority, JsonValue pinned) {
    if (!byHost) {
      Commands commands = ProcessResolver.commands(authority, pinned);
      return commands.locate(commands.authorise(container.engine));
    }
    Executable engine = Executable.fromJson(pinned.asObject().get("engine"));
    if (!engine.isUnchanged()) {
      throw unavailable("it is no longer the executable that it was when the run started.");
    }
    return engine.path();
  }

  private void authorise(Authority authority, JsonValue pinned) {
    engine(authority, pinned);
    container.mounts.authorise(new Workspace(authority, pinned), writing(authority, pinned));
  }

  private static Workspace writing(Authority authority, JsonValue pinned) {
    return new Workspace(authority, pinned.asObject().get("writing"));
  }

  @Override
  public JsonValue resolve(JsonValue input, Authority authority, JsonValue pinned) {
    authorise(authority, pinned);
    JsonObject given = input.asObject();
    String name = given.get("command").asList().get(0).asText();
    if (byHost && !authority.allows(Grant.COMMANDS, name::equals)) {
      throw new WritException(
          ErrorCode.DENIED,
          "The command '%s' is not granted. Add it, spelled the same, to policy.commands in the manifest and in the ceiling, if there is one."
              .formatted(name));
    }
    String cwd = Mounts.relative(given.find("cwd").map(JsonValue::asText).orElse("."));
    JsonObject env = Variables.authorise(given);
    if (byHost) {
      refuseDetour(name, cwd, env);
    }
    return given.with("cwd", cwd).with("env", env);
  }

  /** The container finds the program, so a call must not change where a granted name leads. */
  private static void refuseDetour(String name, String cwd, JsonObject env) {
    boolean bare = !name.contains("/");
    if (bare ? env.find("PATH").isPresent() : !name.startsWith("/") && !cwd.equals(".")) {
      throw new WritException(
          ErrorCode.DENIED,
          "With %s, '%s' could be another program than the one that is granted. Grant and call it by its absolute path in the container."
              .formatted(bare ? "PATH in env" : "a cwd", name));
    }
  }

  @Override
  public int outputBytes(ToolCall call) {
    return Math.min(container.outputBytes, call.maxResultBytes());
  }

  /**
   * Refuses a run before its first step if the engine cannot isolate this tool. It creates a
   * container, checks it and removes it, without starting it.
   */
  Discovery rehearsal(ToolDescription tool) {
    return access -> {
      create(access, user -> List.of(), List.of("true"), "").close();
      return tool;
    };
  }

  @Override
  public Running start(JsonValue input, Access access, Map<String, String> env)
      throws InterruptedException {
    Authority authority = access.authority();
    Function<User, List<String>> files =
        user -> {
          List<String> options =
              container.mounts.options(
                  new Workspace(authority, access.pinned()),
                  writing(authority, access.pinned()),
                  user);
          options.add("--workdir=" + Mounts.inside(input.asObject().get("cwd").asText()));
          return options;
        };
    Contained contained =
        create(access, files, new Settings(input.asObject()).texts("command"), envFile(env));
    try {
      contained.start();
      return contained;
    } catch (RuntimeException e) {
      contained.close();
      throw e;
    }
  }

  private Contained create(
      Access access, Function<User, List<String>> files, List<String> command, String variables)
      throws InterruptedException {
    Engine engine =
        new Engine(container.engine, engine(access.authority(), access.pinned()), access::mask);
    Contained unfinished = null;
    try {
      Enforcement enforcement = new Enforcement(container, engine.info());
      User user = User.current();
      List<String> arguments = enforcement.options(user);
      arguments.addAll(files.apply(user));
      // With no entry point the command is all that runs. No word after the image is an option.
      arguments.addAll(
          List.of("--label=dev.writ.run=" + access.run(), "--entrypoint=", container.image));
      arguments.addAll(command);
      Contained contained = new Contained(engine);
      unfinished = contained;
      enforcement.verify(contained.create(arguments, variables));
      unfinished = null;
      return contained;
    } catch (IOException e) {
      throw unavailable(String.valueOf(e.getMessage()));
    } finally {
      if (unfinished != null) {
        unfinished.close();
      }
    }
  }

  /** Variables reach the engine through a pipe, so that no list of processes shows a secret. */
  private static String envFile(Map<String, String> env) {
    StringBuilder file = new StringBuilder();
    env.forEach(
        (name, value) -> {
          if (!VARIABLE.matcher(name).matches()
              || value.chars().anyMatch(c -> c == '\n' || c == '\r' || c == 0)) {
            throw Refusals.of(
                ErrorCode.INVALID_INPUT,
                "A container cannot take the variable '%s'. Its name may have letters, digits and '_', and its value no line break or NUL."
                    .formatted(name));
          }
          file.append(name).append('=').append(value).append('\n');
        });
    if (file.toString().getBytes(StandardCharsets.UTF_8).length > MAX_ENV_BYTES) {
      throw Refusals.of(
          ErrorCode.LIMIT_EXCEEDED,
          "A container's variables may have " + MAX_ENV_BYTES + " bytes. Mount a file instead.");
    }
    return file.toString();
  }

  private ToolException unavailable(String reason) {
    return Refusals.of(
        Engine.UNAVAILABLE,
        "Nothing was run, because '" + container.engine + "' cannot isolate it: " + reason);
  }
}
