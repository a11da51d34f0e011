package dev.writ.local;

import dev.writ.error.ErrorCode;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolCall;
import dev.writ.tool.ToolException;
import java.io.File;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** {@code process.run}. */
final class RunProcess {
  private static final int STDERR_TAIL_BYTES = 2000;

  /** How the JDK and shells report an end by SIGHUP, SIGINT, SIGKILL and SIGTERM. */
  private static final Set<Integer> KILLED = Set.of(129, 130, 137, 143);

  private static final String INPUT =
      """
      {"type": "object", "additionalProperties": false, "required": ["command"],
       "description": "Runs a program, with no shell and no input, and waits for it. A non-zero exit fails the call.",
       "properties": {
         "command": {"type": "array", "minItems": 1, "items": {"type": "string"},
                     "description": "A granted executable and its arguments. Nothing is split or expanded."},
         "cwd": {"type": "string", "minLength": 1,
                 "description": "The folder to run in, relative to the workspace. Default: the workspace."},
         "env": {"type": "object", "additionalProperties": {"type": "string"},
                 "description": "The whole environment. Nothing is inherited, not even PATH."}}}
      """;
  private static final String OUTPUT =
      """
      {"type": "object", "additionalProperties": false,
       "required": ["exitCode", "stdout", "stderr"],
       "properties": {
         "exitCode": {"type": "integer", "description": "The exit code."},
         "stdout": {"type": "string", "description": "Standard output, read as UTF-8."},
         "stderr": {"type": "string", "description": "Standard error, read as UTF-8."}}}
      """;

  static final Tool<JsonValue> TOOL =
      Tool.of("process.run", EffectKind.ONCE, Json.parse(INPUT), RunProcess::run)
          .returns(Json.parse(OUTPUT))
          .resolver(new ProcessResolver())
          .simulate(input -> result("", ""));

  private RunProcess() {}

  private static JsonValue run(JsonValue input, ToolCall call)
      throws IOException, InterruptedException {
    String name = input.asObject().get("command").asList().get(0).asText();
    int max = call.maxResultBytes();
    Process process = start(name, input.asObject(), call);
    Capture output = Capture.untilExit(name, process, max);
    int code = process.exitValue();
    if (KILLED.contains(code)) {
      throw new IOException(
          "'" + name + "' was killed by signal " + (code - 128) + ", so what it did is unknown.");
    } else if (code != 0) {
      String tail = output.stderrTail(STDERR_TAIL_BYTES).strip();
      throw ToolException.failed(
          "'" + name + "' exited with code " + code + (tail.isEmpty() ? "." : ":\n" + tail));
    }
    JsonValue result = result(output.stdout(), output.stderr());
    if (result.byteSize() > max) {
      throw ToolException.failed(
              "'"
                  + name
                  + "' exited with code 0, but its output has more than the "
                  + max
                  + " bytes that a result may have as JSON. Have it write to a file.")
          .withCode(ErrorCode.LIMIT_EXCEEDED);
    }
    return result;
  }

  private static Process start(String name, JsonObject input, ToolCall call) {
    List<String> command = new ArrayList<>();
    input.get("command").asList().forEach(argument -> command.add(passable(argument.asText())));
    command.set(
        0, ProcessResolver.commands(call.authority(), call.pinned()).locate(name).toString());
    String cwd = input.get("cwd").asText();
    Path folder = Workspace.of(call).locate(cwd);
    if (!Files.isDirectory(folder)) {
      throw Refusals.of(
          ErrorCode.NOT_FOUND,
          "Cannot start '" + name + "': its cwd '" + cwd + "' is not a folder.");
    }
    ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
    try {
      Map<String, String> env = builder.environment();
      env.clear();
      input
          .get("env")
          .asObject()
          .members()
          .forEach((key, value) -> env.put(passable(key), passable(value.asText())));
      return builder.start();
    } catch (IOException | IllegalArgumentException e) {
      throw ToolException.notApplied("Cannot start '" + name + "': " + e.getMessage());
    }
  }

  /** The JDK would pass '?' for a character that the locale lacks, which is another argument. */
  private static String passable(String text) {
    Charset charset =
        Runtime.version().feature() < 18
            ? Charset.defaultCharset()
            : Charset.forName(System.getProperty("native.encoding"));
    if (File.separatorChar == '/' && !charset.newEncoder().canEncode(text)) {
      throw Refusals.of(
          ErrorCode.INVALID_INPUT,
          "An argument or variable has characters that the host's encoding, "
              + charset
              + ", cannot pass to a process. Use valid text and a UTF-8 locale, such as LC_ALL=C.UTF-8.");
    }
    return text;
  }

  private static JsonValue result(String stdout, String stderr) {
    return Json.object().with("exitCode", 0).with("stdout", stdout).with("stderr", stderr);
  }
}
