package dev.writ.cli;

import dev.writ.Derivation;
import dev.writ.json.JsonValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Option;

/** Shared by the commands that can give a derived run other inputs than its source had. */
final class ChangedInputsOption {
  @Option(
      names = "--input",
      paramLabel = "NAME=VALUE",
      description =
          "Replaces an input of the source: the text as it is for a string, and JSON for anything else. Repeat for each input.")
  List<String> inputs = new ArrayList<>();

  Derivation apply(Derivation request, Map<String, JsonValue> schemas) {
    return request.inputs(Inputs.read(inputs, schemas));
  }
}
