package dev.writ.core.policy;

import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Finds where a value that nothing vouches for first appears in one run. It decides nothing, and
 * only informs people. What the run has read is indexed by word, from the first time that it is
 * asked. Thread-safe.
 */
final class Appearances {

  /** A value whose every word is common would otherwise cost a pass over the whole run. */
  private static final int MAX_CANDIDATES = 200;

  private final Successes successes;
  private final Map<String, List<Text>> byWord = new HashMap<>();
  private final Set<JsonValue> instructions = new HashSet<>();
  private final Set<Given> given = new HashSet<>();
  private int read;
  private long firstReply = Long.MAX_VALUE;

  /** Something that the run has read, and the arguments that it was the answer to. */
  private record Text(String label, JsonValue content, JsonValue asked, long position) {}

  Appearances(Successes successes) {
    this.successes = successes;
  }

  synchronized String of(String value, Given run, long position) {
    catchUp(run);
    List<Text> candidates =
        Texts.words(value)
            .map(word -> byWord.getOrDefault(word, List.of()))
            .min(Comparator.comparingInt(List::size))
            .orElse(List.of());
    List<Text> holding =
        candidates.stream()
            .limit(MAX_CANDIDATES)
            .filter(text -> text.position() <= position && contains(text.content(), value))
            .sorted(Comparator.comparingLong(Text::position))
            .toList();
    Optional<Text> first =
        holding.stream().filter(text -> !contains(text.asked(), value)).findFirst();
    if (first.isPresent()) {
      return first.get().label();
    } else if (candidates.size() > MAX_CANDIDATES) {
      return TraceValue.NOWHERE
          + " in the first "
          + MAX_CANDIDATES
          + " results that have its words";
    } else if (!holding.isEmpty()) {
      return TraceValue.NOWHERE
          + " but in "
          + holding.get(0).label()
          + ", which repeats its own arguments";
    }
    return TraceValue.NOWHERE
        + (successes.isObserved() || firstReply <= position
            ? ": the model made it up, or changed what it read"
            : " in what the run has read");
  }

  private static boolean contains(JsonValue content, String value) {
    return Texts.within(content, true).anyMatch(text -> text.contains(value));
  }

  private void catchUp(Given run) {
    if (given.add(run)) {
      run.context
          .members()
          .forEach((name, value) -> add(new Text("context." + name, value, JsonNull.NULL, 0)));
      run.inputs
          .members()
          .forEach((name, value) -> add(new Text("inputs." + name, value, JsonNull.NULL, 0)));
    }
    for (Successes.Success next : successes.after(null, read)) {
      read++;
      switch (next.kind()) {
        case TOOL -> add(new Text(next.label(), next.output(), next.input(), next.position()));
        case USER -> add(new Text(Vouchers.USER, next.input(), JsonNull.NULL, next.position()));
        case MODEL -> {
          firstReply = Math.min(firstReply, next.position());
          JsonValue told =
              next.input() instanceof JsonObject request
                  ? request.find("instructions").orElse(JsonNull.NULL)
                  : JsonNull.NULL;
          if (instructions.add(told)) {
            add(new Text("the agent's instructions", told, JsonNull.NULL, next.position()));
          }
        }
        case OTHER -> add(new Text(next.label(), next.output(), next.input(), next.position()));
      }
    }
  }

  private void add(Text text) {
    Texts.within(text.content(), true)
        .flatMap(Texts::words)
        .distinct()
        .forEach(word -> byWord.computeIfAbsent(word, unused -> new ArrayList<>(1)).add(text));
  }
}
