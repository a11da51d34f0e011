package dev.writ.core.policy;

import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the source that vouches for a value in one run. Each source is indexed when it is first
 * asked about, and from then on only what is new. Thread-safe.
 */
final class Vouchers {
  static final String USER = "what the user wrote";

  private static final int SHORTEST_PART = 5;

  private final Successes successes;
  private final Map<List<Object>, Set<String>> given = new HashMap<>();
  private final Map<Object, Index> indexes = new HashMap<>();

  /**
   * The successes that gave each value, in order. An echo is dropped when its value is asked about.
   */
  private static final class Index {
    final Map<String, Deque<Successes.Success>> byValue = new HashMap<>();
    final Set<String> checked = new HashSet<>();
    int read;
  }

  Vouchers(Successes successes) {
    this.successes = successes;
  }

  /** For people, the source of the set that had given the value by that position. */
  synchronized Optional<String> of(String value, TrustSet set, Given run, long position) {
    for (ValuePath path : set.given()) {
      JsonObject root = path.root().equals(Rule.CONTEXT) ? run.context : run.inputs;
      if (fixed(run, path, () -> path.in(root).stream().flatMap(one -> Texts.of(one).stream()))
          .contains(value)) {
        return Optional.of(path.toString());
      }
    }
    if (set.lists(value)) {
      return Optional.of("the listed values");
    } else if (set.user()
        && (fixed(
                    run,
                    TrustSet.USER,
                    () -> run.user.texts(run.inputs).flatMap(Vouchers::wholeOrToken))
                .contains(value)
            || first(TrustSet.USER, null, Vouchers::writtenByUser, value, position).isPresent())) {
      return Optional.of(USER);
    }
    return set.results().stream()
        .flatMap(
            source ->
                first(
                    source,
                    source.tool(),
                    success -> vouchedBy(success, source.at()),
                    value,
                    position)
                    .stream())
        .min(Comparator.comparingLong(Successes.Success::position))
        .map(Successes.Success::label);
  }

  private Set<String> fixed(Given run, Object source, Supplier<Stream<String>> values) {
    return given.computeIfAbsent(
        List.of(run, source),
        unused -> values.get().filter(text -> !text.isBlank()).collect(Collectors.toSet()));
  }

  private Optional<Successes.Success> first(
      Object source,
      @Nullable String tool,
      Function<Successes.Success, Stream<String>> values,
      String value,
      long position) {
    Index index = indexes.computeIfAbsent(source, unused -> new Index());
    for (Successes.Success next : successes.after(tool, index.read)) {
      values
          .apply(next)
          .filter(text -> !text.isBlank())
          .distinct()
          .filter(text -> !index.checked.contains(text))
          .forEach(
              text -> index.byValue.computeIfAbsent(text, unused -> new ArrayDeque<>(1)).add(next));
      index.read++;
    }
    Deque<Successes.Success> givers = index.byValue.getOrDefault(value, new ArrayDeque<>(0));
    while (!givers.isEmpty() && !index.checked.contains(value)) {
      if (givers.element().kind() == Successes.Kind.TOOL
          && echoes(givers.element().input(), value)) {
        givers.remove();
      } else {
        index.checked.add(value);
      }
    }
    return Optional.ofNullable(givers.peek()).filter(success -> success.position() <= position);
  }

  private static Stream<String> wholeOrToken(String text) {
    return Stream.concat(Stream.of(text), Texts.tokens(text));
  }

  private static Stream<String> writtenByUser(Successes.Success success) {
    return success.kind() == Successes.Kind.USER
        ? Texts.within(success.input(), false).flatMap(Vouchers::wholeOrToken)
        : Stream.empty();
  }

  private Stream<String> vouchedBy(Successes.Success success, ValuePath at) {
    return success.kind() == Successes.Kind.TOOL
        ? at.in(successes.valueOf(success.output())).stream().flatMap(one -> Texts.of(one).stream())
        : Stream.empty();
  }

  /**
   * A tool that repeats what it was asked, a part of that or several arguments joined, however
   * tidied, has not vouched for it. A short value is part of too much by chance, so it must be a
   * whole word there.
   */
  private static boolean echoes(JsonValue asked, String value) {
    String folded = Texts.folded(value);
    if (isJoined(folded, asked)) {
      return true;
    }
    return folded.length() >= SHORTEST_PART
        ? Texts.within(asked, true).anyMatch(text -> Texts.folded(text).contains(folded))
        : Texts.within(asked, true)
            .flatMap(text -> Stream.concat(wholeOrToken(text), Texts.words(text)))
            .map(Texts::folded)
            .anyMatch(folded::equals);
  }

  /** Whether a text is made of whole arguments, in any order. */
  private static boolean isJoined(String folded, JsonValue asked) {
    Set<String> parts =
        Texts.within(asked, false)
            .map(Texts::folded)
            .filter(part -> !part.isEmpty() && folded.contains(part))
            .collect(Collectors.toSet());
    BitSet reached = new BitSet();
    reached.set(0);
    for (int at = 0; at >= 0 && at < folded.length(); at = reached.nextSetBit(at + 1)) {
      for (String part : parts) {
        if (folded.startsWith(part, at)) {
          reached.set(at + part.length());
        }
      }
    }
    return !folded.isEmpty() && reached.get(folded.length());
  }
}
