package dev.writ.core.engine;

import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Writes random manifests. Every call's input is a tag that is unique in its run, and ends in a
 * word that tells the simulated tools and people how to treat it.
 */
final class RandomFlows {
  private final Random random;
  private final Map<String, Object> flows = new HashMap<>();

  private RandomFlows(Random random) {
    this.random = random;
  }

  static Flow next(Random random, int toolCalls) {
    RandomFlows writer = new RandomFlows(random);
    JsonObject root =
        writer
            .flow(2)
            .with("writ", 1)
            .with("name", "random")
            .with("concurrency", 1 + random.nextInt(4))
            .with("budget", Map.of("toolCalls", toolCalls));
    return Flow.parse(root.with("flows", writer.flows).toString());
  }

  private JsonObject flow(int depth) {
    List<JsonObject> steps = new ArrayList<>();
    Map<String, Object> outputs = new HashMap<>();
    for (int i = 0, count = 2 + random.nextInt(depth * 2 + 1); i < count; i++) {
      String id = "s" + i;
      List<String> needs =
          IntStream.range(0, i)
              .filter(earlier -> random.nextInt(3) == 0)
              .mapToObj(earlier -> "s" + earlier)
              .toList();
      JsonObject step =
          body(id, depth)
              .with("id", id)
              .with("needs", needs)
              .with("join", needs.isEmpty() ? null : pick("all", "any", "always"))
              .with("onFailure", pick("continue", "continue", "stop"));
      if (random.nextInt(6) == 0) {
        steps.add(
            Json.object()
                .with("id", "r" + i)
                .with(
                    "route",
                    Map.of(
                        "on",
                        pick("'a'", "'b'"),
                        "cases",
                        Map.of("a", List.of(id)),
                        "default",
                        List.of())));
        step = step.with("needs", Stream.concat(needs.stream(), Stream.of("r" + i)).toList());
      }
      steps.add(
          needs.isEmpty() || random.nextInt(5) > 0
              ? step
              : step.with("when", "steps." + needs.get(0) + ".status == 'succeeded'"));
      outputs.put(
          id, List.of("${{ steps." + id + ".status }}", "${{ steps." + id + ".output ?? null }}"));
    }
    return Json.object()
        .with("version", "1.0.0")
        .with("inputs", Map.of("tag", Map.of("type", "string", "default", "")))
        .with("steps", steps)
        .with("outputs", outputs);
  }

  private JsonObject body(String id, int depth) {
    JsonObject step =
        switch (random.nextInt(6)) {
          case 0 ->
              Json.object()
                  .with(
                      "foreach",
                      Map.of(
                          "items",
                          IntStream.range(0, random.nextInt(4)).boxed().toList(),
                          "maxItems",
                          3));
          case 1 ->
              Json.object()
                  .with("loop", Map.of("while", "index < " + (1 + random.nextInt(3)), "max", 2));
          default -> Json.object();
        };
    String tag = "${{ inputs.tag }}/" + id + (step.members().isEmpty() ? "" : "[${{ index }}]");
    if (depth > 0 && random.nextInt(5) == 0) {
      JsonObject inner = flow(depth - 1);
      String name = "f" + flows.size();
      flows.put(name, inner);
      return step.with("uses", "flow:" + name).with("with", Map.of("tag", tag));
    }
    String uses = pick("once", "once", "once", "keyed", "read", "code", "value", "sleep");
    String fate =
        pick("ok", "ok", "ok", "ok", "approved", "approved", "refused", "fails", "lost", "flaky");
    if (uses.equals("sleep")) {
      return step.with("uses", uses).with("with", Map.of("for", "1ms"));
    }
    // Crashes can use up the three dispatches of a read, which then fails unless it has another
    // attempt.
    boolean retries =
        !uses.equals("value")
            && (fate.equals("flaky") || uses.equals("read") || random.nextInt(4) == 0);
    return step.with("uses", uses)
        .with("with", tag + " " + fate)
        .with("retry", retries ? Map.of("attempts", 3, "backoff", "1ms") : null);
  }

  private String pick(String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
