package dev.writ.local;

import dev.writ.error.ErrorCode;
import dev.writ.flow.Budget;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolCall;
import dev.writ.tool.ToolDescription;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.math.BigDecimal;

/** {@code process.run}, on the host or in a container. */
final class RunProcess {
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

  private static final String DESCRIPTION =
      "Runs a program, with no shell and no input, and waits for it. A non-zero exit fails the call.";

  static final Tool<JsonValue> TOOL = tool("process.run", new ProcessResolver());

  private RunProcess() {}

  private static Tool<JsonValue> tool(String name, Place place) {
    return Tool.of(
            name, EffectKind.ONCE, Json.parse(INPUT), (input, call) -> run(place, input, call))
        .description(DESCRIPTION)
        .returns(Json.parse(OUTPUT))
        .resolver(place)
        .secrets(Variables::secrets)
        // The size is unknown beforehand. One byte stops the call once nothing is left.
        .spends(Budget.PROCESS_OUTPUT, input -> BigDecimal.ONE)
        .simulate(input -> result("", ""));
  }

  static Tool<JsonValue> isolated(String name, Isolation isolation) {
    Container container = isolation.container();
    String description =
        DESCRIPTION
            + " Each call has a new container with no network, which starts in /workspace, has a scratch /tmp"
            + container.mounts.summary()
            + " and sees no other file of the host.";
    return tool(name, isolation)
        .description(description)
        .version(container.summary())
        .actions(container.actions().toArray(String[]::new))
        .timeout(container.timeout)
        .discovery(isolation.rehearsal(ToolDescription.of(name, description, Json.parse(INPUT))));
  }

  private static JsonValue run(Place place, JsonValue input, ToolCall call)
      throws IOException, InterruptedException {
    try (Place.Running running = place.start(input, call, Variables.values(input, call))) {
      String name = input.asObject().get("command").asList().get(0).asText();
      return finish(name, running, place.outputBytes(call), call);
    }
  }

  private static JsonValue finish(String name, Place.Running running, int max, ToolCall call)
      throws IOException, InterruptedException {
    Capture output = new Capture(name, running.process(), max);
    try {
      output.untilExit(() -> false);
    } finally {
      call.charge(Budget.PROCESS_OUTPUT, BigDecimal.valueOf(output.size()));
    }
    String tail = Tail.of(call.mask(output.stderr()));
    int code = running.exitCode(name, tail);
    if (code != 0) {
      throw ToolException.failed(
          "'" + name + "' exited with code " + code + (tail.isEmpty() ? "." : ":\n" + tail));
    }
    String stdout =
        output
            .stdout()
            .orElseThrow(
                () ->
                    ToolException.failed(
                            "'"
                                + name
                                + "' exited with code 0, but its output is not valid UTF-8. Convert it, as with iconv, or have it write to a file.")
                        .withCode(ErrorCode.INVALID_OUTPUT));
    JsonValue result = result(stdout, output.stderr());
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

  private static JsonValue result(String stdout, String stderr) {
    return Json.object().with("exitCode", 0).with("stdout", stdout).with("stderr", stderr);
  }
}
