package dev.writ.local;

import dev.writ.error.ErrorCode;
import dev.writ.flow.Budget;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.policy.Secret;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolCall;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** {@code process.run}. */
final class RunProcess {
  /** How the JDK and shells report an end by SIGHUP, SIGINT, SIGKILL and SIGTERM. */
  private static final Set<Integer> KILLED = Set.of(129, 130, 137, 143);

  private static final String INPUT =
      """
      {"type": "object", "additionalProperties": false, "required": ["command"],
       "properties": {
         "command": {"type": "array", "minItems": 1, "items": {"type": "string"},
                     "description": "A granted executable and its arguments. Nothing is split or expanded."},
         "cwd": {"type": "string", "minLength": 1,
                 "description": "The folder to run in, relative to the workspace. Default: the workspace."},
         "env": {"type": "object", "additionalProperties": {"type": ["string", "object"]},
                 "description": "The whole environment. Nothing is inherited, not even PATH. A value is a text, or a reference to a declared secret."}}}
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
          .description(
              "Runs a program, with no shell and no input, and waits for it. A non-zero exit fails the call.")
          .returns(Json.parse(OUTPUT))
          .resolver(new ProcessResolver())
          .secrets(with -> List.copyOf(secrets(with).values()))
          // The size is unknown beforehand. One byte stops the call once nothing is left.
          .spends(Budget.PROCESS_OUTPUT, input -> BigDecimal.ONE)
          .simulate(input -> result("", ""));

  private RunProcess() {}

  private static JsonValue run(JsonValue input, ToolCall call)
      throws IOException, InterruptedException {
    String name = input.asObject().get("command").asList().get(0).asText();
    int max = call.maxResultBytes();
    Process process = start(input.asObject(), call);
    Capture output = new Capture(name, process, max);
    try {
      output.untilExit(() -> false);
    } finally {
      call.charge(Budget.PROCESS_OUTPUT, BigDecimal.valueOf(output.size()));
    }
    int code = process.exitValue();
    if (KILLED.contains(code)) {
      throw new IOException(
          "'" + name + "' was killed by signal " + (code - 128) + ", so what it did is unknown.");
    } else if (code != 0) {
      String tail = Tail.of(call.mask(output.stderr()));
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

  /** The variables that are secrets. In a step as written, any part may still be a template. */
  private static Map<String, Secret> secrets(JsonValue with) {
    Map<String, Secret> secrets = new TreeMap<>();
    if (with instanceof JsonObject input
        && input.find("env").orElse(null) instanceof JsonObject env) {
      env.members()
          .forEach(
              (variable, value) -> {
                if (value instanceof JsonObject) {
                  secrets.put(variable, Secret.fromJson(value));
                }
              });
    }
    return secrets;
  }

  private static Process start(JsonObject input, ToolCall call) {
    Map<String, String> env = new HashMap<>();
    secrets(input).forEach((variable, secret) -> env.put(variable, call.secret(secret)));
    input
        .get("env")
        .asObject()
        .members()
        .forEach((variable, value) -> env.computeIfAbsent(variable, plain -> value.asText()));
    return Launch.of(input, call.authority(), call.pinned(), env).start();
  }

  private static JsonValue result(String stdout, String stderr) {
    return Json.object().with("exitCode", 0).with("stdout", stdout).with("stderr", stderr);
  }
}
