package dev.writ.server;

import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.model.Message;
import dev.writ.run.Effect;
import dev.writ.run.Run;
import dev.writ.run.StepRun;
import dev.writ.verify.Claim;
import dev.writ.verify.Evidence;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The claims in a run's outputs, each citation beside the evidence that it names. This judges
 * nothing: the verifications do.
 */
final class Claims {
  private final Map<String, List<JsonObject>> evidence = new HashMap<>();

  private record Made(String step, Claim claim) {}

  /**
   * What a step that called a model shows as evidence is left out, since the model may have written
   * it.
   */
  private Claims(Run run) {
    StepPaths paths = StepPaths.of(run);
    Set<String> modelled = new HashSet<>();
    collect(run.inputs(), "the run's inputs");
    for (Effect call : run.effects()) {
      if (Conversations.isModel(call)) {
        modelled.add(paths.outermost(call.step()));
      } else if (!call.tool().startsWith("writ.")) {
        call.output().ifPresent(output -> collect(output, "tool " + call.tool()));
      }
    }
    for (StepRun step : run.steps()) {
      if (!modelled.contains(paths.outermost(step.id()))) {
        step.output().ifPresent(output -> collect(output, "step " + step.id()));
      }
    }
  }

  private void collect(JsonValue value, String origin) {
    for (Evidence passage : Evidence.in(value)) {
      evidence
          .computeIfAbsent(passage.id(), unused -> new ArrayList<>())
          .add(
              Json.object()
                  .with("source", passage.source())
                  .with("text", passage.text())
                  .with("hash", passage.hash())
                  .with("origin", origin));
    }
  }

  static void serve(Exchange exchange) throws IOException {
    Run run = exchange.run();
    Map<Claim, Made> made = new LinkedHashMap<>();
    for (StepRun step : run.steps()) {
      step.output()
          .ifPresent(
              output ->
                  claimsIn(output)
                      .forEach(claim -> made.putIfAbsent(claim, new Made(step.id(), claim))));
    }
    // A step that failed verification has no output, and its claims are the ones to look at.
    for (Effect call : run.effects()) {
      answerOf(call)
          .ifPresent(
              answer ->
                  claimsIn(answer)
                      .forEach(claim -> made.putIfAbsent(claim, new Made(call.step(), claim))));
    }
    Parts.page(exchange, List.copyOf(made.values()), new Claims(run)::json);
  }

  private static Optional<JsonValue> answerOf(Effect call) {
    try {
      return Conversations.isModel(call)
          ? call.output()
              .map(reply -> Json.parse(Message.fromJson(reply.asObject().get("message")).text()))
          : call.output();
    } catch (WritException prose) {
      return Optional.empty();
    }
  }

  private static List<Claim> claimsIn(JsonValue output) {
    try {
      return Claim.in(output);
    } catch (WritException malformed) {
      return List.of(); // The step's verification says what is wrong with them.
    }
  }

  private JsonObject json(Made made) {
    return made.claim()
        .toJson()
        .with("step", made.step())
        .with("citations", made.claim().citations().stream().map(this::json).toList());
  }

  private JsonObject json(Claim.Citation citation) {
    return Json.object()
        .with("evidence", citation.evidence())
        .with("quote", citation.quote())
        .with(
            "passage",
            evidence.getOrDefault(citation.evidence(), List.of()).stream()
                .filter(
                    passage ->
                        citation.hash().map(passage.get("hash").asText()::equals).orElse(true))
                .findFirst()
                .orElse(null));
  }
}
