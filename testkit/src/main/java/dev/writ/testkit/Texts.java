package dev.writ.testkit;

import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.Effect;
import dev.writ.run.Run;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What failure messages share. */
final class Texts {
  private static final int MAX_LINES = 20;
  private static final int MAX_VALUE = 400;

  private Texts() {}

  /** Each place where two values differ, on lines of its own; empty if there is none. */
  static String differences(String path, @Nullable JsonValue expected, @Nullable JsonValue found) {
    return lines(places(path, expected, found));
  }

  private static Stream<String> places(
      String path, @Nullable JsonValue expected, @Nullable JsonValue found) {
    if (Objects.equals(expected, found)) {
      return Stream.empty();
    } else if (expected instanceof JsonObject left && found instanceof JsonObject right) {
      return Stream.concat(left.members().keySet().stream(), right.members().keySet().stream())
          .distinct()
          .sorted()
          .flatMap(
              name ->
                  places(path + "." + name, left.members().get(name), right.members().get(name)));
    } else if (expected instanceof JsonArray left && found instanceof JsonArray right) {
      return IntStream.range(0, Math.max(left.items().size(), right.items().size()))
          .boxed()
          .flatMap(i -> places(path + "[" + i + "]", item(left, i), item(right, i)));
    }
    return Stream.of(
        "At " + path + "\n  expected: " + brief(expected) + "\n  found:    " + brief(found));
  }

  private static @Nullable JsonValue item(JsonArray array, int index) {
    return index < array.items().size() ? array.items().get(index) : null;
  }

  private static String brief(@Nullable JsonValue value) {
    String text = value == null ? "nothing" : value.toString();
    return text.length() > MAX_VALUE ? text.substring(0, MAX_VALUE) + "…" : text;
  }

  /** Each text after a line break, up to a limit. */
  static String lines(Stream<String> texts) {
    List<String> all = texts.toList();
    return all.stream().limit(MAX_LINES).map(text -> "\n" + text).collect(Collectors.joining())
        + (all.size() > MAX_LINES ? "\nAnd " + (all.size() - MAX_LINES) + " more." : "");
  }

  /** Where a run stands, and why. */
  static String describe(Run run) {
    return "Run "
        + run.id()
        + ": "
        + run.status()
        + run.failure().map(why -> " (" + why + ")").orElse("")
        + lines(run.turns().stream().map(turn -> "Turn " + turn.messageId() + ": " + turn.status()))
        + lines(
            run.waits().stream()
                .map(
                    wait ->
                        "Wait: " + wait.kind() + " in step " + wait.step() + ": " + wait.reason()))
        + lines(run.caveats().stream().map(caveat -> "Caveat: " + caveat));
  }

  /**
   * The calls that reached a tool. One that was denied, refused or simulated is none, and one that
   * was sent again is one.
   */
  static List<Effect> sent(List<Effect> effects, String tool) {
    return effects.stream()
        .filter(call -> call.dispatches() > 0 && call.tool().equals(tool))
        .toList();
  }

  /** What is expected of calls that are counted. */
  static String toCall(List<Effect> effects, String tool, int times) {
    return "to call %s %s time(s), not %s; it called %s"
        .formatted(
            tool,
            times,
            sent(effects, tool).size(),
            effects.stream()
                .filter(call -> call.dispatches() > 0)
                .map(Effect::tool)
                .distinct()
                .sorted()
                .toList());
  }
}
