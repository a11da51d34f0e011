package dev.writ.cli;

import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.policy.Contract;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What makes a harness run the guard, in the form of its settings file. */
final class HookSettings {
  /** Longer than the hook's own patience, since a harness goes ahead after a timeout. */
  private static final Duration TIMEOUT = HookClient.PATIENCE.multipliedBy(2);

  private HookSettings() {}

  /**
   * The settings for this jar and this Java.
   *
   * @param args those of the hook, with absolute paths
   */
  static JsonObject of(Harness harness, List<String> args) {
    List<String> words = new ArrayList<>(HookClient.java());
    words.addAll(List.of("-cp", HookClient.classPath(), Main.class.getName()));
    words.addAll(args);
    // The shell turns a JVM that cannot start into a refusal too.
    String line =
        words.stream().map(HookSettings::quoted).collect(Collectors.joining(" ")) + " || exit 2";
    JsonObject hook =
        Json.object()
            .with("type", "command")
            .with("command", line)
            .with("timeout", harness.timeout(TIMEOUT));
    JsonObject events = JsonObject.EMPTY;
    for (String event : harness.events()) {
      events = events.with(event, List.of(Json.object().with("hooks", List.of(hook))));
    }
    return Json.object().with("hooks", events);
  }

  /** A warning for each entry that reads as a restriction but is prose, such as a bare command. */
  static List<String> unenforced(Contract contract) {
    JsonObject terms = contract.toJson();
    return Stream.of(
            entries(terms, "must_and_must_not", "must_not"),
            entries(terms, "authorization", "forbidden"),
            entries(terms, "authorization", "requires_user"))
        .flatMap(List::stream)
        .filter(
            entry ->
                Stream.of("action:", "tool:", "command-prefix:")
                    .noneMatch(entry.asText()::startsWith))
        .map(
            entry ->
                "The contract's "
                    + entry
                    + " is prose, and stops nothing. A rule is action:TAG, tool:GLOB or command-prefix:TEXT.")
        .toList();
  }

  private static List<JsonValue> entries(JsonObject contract, String group, String list) {
    return contract
        .find(group)
        .flatMap(lists -> lists.asObject().find(list))
        .map(JsonValue::asList)
        .orElse(List.of());
  }

  /** Gemini CLI replaces some variables even between quotes, so a dollar sign is quoted apart. */
  private static String quoted(String word) {
    return word.matches("[\\w/.:=+@,-]++")
        ? word
        : "'" + word.replace("'", "'\\''").replace("$", "$''") + "'";
  }
}
