package dev.writ.core.document;

import dev.writ.core.json.JsonPaths;
import dev.writ.core.json.Violation;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonBoolean;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonNumber;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * A value being checked, which knows where it is. Asking it for what it does not hold reports a
 * problem and gives an empty answer, so a reader carries on and finds the other problems too.
 */
public final class Field {
  private static final int MAX_LISTED = 32;

  private final Report report;
  private final String source;
  private final Node node;
  private final Supplier<String> path;

  Field(Report report, String source, Node node, Supplier<String> path) {
    this.report = report;
    this.source = source;
    this.node = node;
    this.path = path;
  }

  public JsonValue value() {
    return node.value();
  }

  /** A member, if this is a mapping that has it. Reports nothing. */
  public Optional<Field> find(String name) {
    return value() instanceof JsonObject object
        ? object.find(name).map(present -> child(name, node.member(name).node()))
        : Optional.empty();
  }

  /** What a reader makes of a member, if this is a mapping that has it. */
  public <T> Optional<T> find(String name, Function<Field, Optional<T>> reader) {
    return find(name).flatMap(reader);
  }

  public boolean has(String name) {
    return find(name).isPresent();
  }

  /** A member that should be a mapping, and is an empty one if it is absent. */
  public Field section(String name) {
    return get(name, JsonObject.EMPTY);
  }

  /** A member to report on. If it is absent, the report names this mapping's place. */
  public Field at(String name) {
    return get(name, JsonNull.NULL);
  }

  /** A member, or its default in this mapping's place. */
  public Field get(String name, JsonValue absent) {
    return find(name).orElseGet(() -> child(name, Node.of(absent, node.place(), null)));
  }

  /** A member that a mapping must have. */
  public Optional<Field> require(String name) {
    Optional<Field> member = find(name);
    if (member.isEmpty() && value() instanceof JsonObject) {
      report("Missing the required key '" + name + "'.");
    }
    return member;
  }

  /** The key of a member, to report on. */
  public Field key(String name) {
    return child(name, Node.of(new JsonString(name), node.member(name).key(), name));
  }

  /** The members of a mapping, by name. */
  public Map<String, Field> members() {
    Map<String, Field> members = new LinkedHashMap<>();
    if (value() instanceof JsonObject object) {
      object.members().keySet().forEach(n -> members.put(n, child(n, node.member(n).node())));
    } else {
      expected("a mapping");
    }
    return members;
  }

  /** Checks that this is a mapping with no other keys. */
  public void allow(Collection<String> keys) {
    for (String name : members().keySet()) {
      if (!keys.contains(name)) {
        key(name).unknown("key", name, keys);
      }
    }
  }

  public void allow(String... keys) {
    allow(List.of(keys));
  }

  /** Reports a member, if this is a mapping that has it. */
  public void reportOn(String name, String message) {
    find(name).ifPresent(member -> member.report(message));
  }

  /** The items of a list. */
  public List<Field> items() {
    if (!(value() instanceof JsonArray array)) {
      expected("a list");
      return List.of();
    }
    return IntStream.range(0, array.items().size())
        .mapToObj(i -> new Field(report, source, node.item(i), () -> JsonPaths.item(path.get(), i)))
        .toList();
  }

  /** The items of the list under a key; none if the key is absent. */
  public List<Field> items(String name) {
    return find(name).map(Field::items).orElse(List.of());
  }

  /** What a reader makes of each item under a key, without those that it refuses. */
  public <T> List<T> items(String name, Function<Field, Optional<T>> reader) {
    return items(name).stream().flatMap(item -> reader.apply(item).stream()).toList();
  }

  /** The text of a string. Nothing else is turned into text, which could change it. */
  public Optional<String> text() {
    if (value() instanceof JsonString string) {
      return Optional.of(string.value());
    }
    boolean scalar = value().depth() == 0 && !written().isEmpty();
    report("Expected text, found " + found() + (scalar ? ". If it is text, quote it." : "."));
    return Optional.empty();
  }

  /** The value of a boolean. */
  public Optional<Boolean> flag() {
    return value() instanceof JsonBoolean flag
        ? Optional.of(flag.value())
        : expected("true or false");
  }

  /** A whole number within bounds. */
  public Optional<Integer> whole(int least, int most) {
    if (value() instanceof JsonNumber number
        && number.value().scale() == 0
        && number.value().compareTo(BigDecimal.valueOf(least)) >= 0
        && number.value().compareTo(BigDecimal.valueOf(most)) <= 0) {
      return Optional.of(number.value().intValue());
    }
    return expected("a whole number from " + least + " to " + most);
  }

  /** Text of a certain form, which the second argument describes. */
  public Optional<String> text(Pattern form, String description) {
    Optional<String> text = text();
    return text.isEmpty() || form.matcher(text.get()).matches() ? text : expected(description);
  }

  /** Text that is one of the valid names of its kind. */
  public Optional<String> oneOf(String kind, Set<String> valid) {
    Optional<String> name = text();
    name.filter(n -> !valid.contains(n)).ifPresent(n -> unknown(kind, n, valid));
    return name.filter(valid::contains);
  }

  /** The constant whose {@linkplain Names#word word} this is. */
  public <E extends Enum<E>> Optional<E> choice(String kind, Collection<E> choices) {
    Map<String, E> byWord = new HashMap<>();
    choices.forEach(choice -> byWord.put(Names.word(choice), choice));
    return oneOf(kind, byWord.keySet()).map(byWord::get);
  }

  /** What is made from this value. The message of a {@link WritException} is reported here. */
  public <T> Optional<T> attempt(Supplier<T> maker) {
    try {
      return Optional.of(maker.get());
    } catch (WritException e) {
      report(e.failure().message());
      return Optional.empty();
    }
  }

  /** Runs a check, and tells whether it reported nothing. */
  public boolean passes(Runnable check) {
    long before = report.count();
    check.run();
    return report.count() == before;
  }

  /** What a parser makes of the text. A {@link WritException} from it is reported here. */
  public <T> Optional<T> parse(Function<String, T> parser) {
    try {
      return text().map(parser);
    } catch (WritException e) {
      report(e);
      return Optional.empty();
    }
  }

  /** Another document, whose problems are reported with this one's, each in its own place. */
  public Field include(Document other) {
    return other.within(report);
  }

  /** Reports an error's problems where they are or, if it has none, its message here. */
  public void report(WritException error) {
    if (error.code().equals(ErrorCode.LIMIT_EXCEEDED)) {
      report.limitExceeded();
    }
    if (error.problems().isEmpty()) {
      report(error.failure().message());
    }
    error.problems().forEach(report::add);
  }

  public void report(String message) {
    report(() -> message);
  }

  /** Reports a message that is costly to write, and is not written once the report is full. */
  public void report(Supplier<String> message) {
    report.add(source, node.place(), path, message);
  }

  /** Reports each violation at the part of this value that it names. */
  public void report(String prefix, List<Violation> violations) {
    for (Violation violation : violations) {
      if (!report.isFull()) {
        locate("", violation.path()).report(prefix + violation.message() + ".");
      }
    }
  }

  /** Reports that a limit is exceeded, which becomes the code of the whole report. */
  public void exceeds(String message) {
    report.limitExceeded();
    report(message);
  }

  /** Reports that this is not what was expected, and gives a reader's empty answer. */
  public <T> Optional<T> expected(String what) {
    report(() -> "Expected " + what + ", found " + found() + ".");
    return Optional.empty();
  }

  /** Reports a name that is not among the valid ones, with the nearest or else all of them. */
  public void unknown(String kind, String name, Collection<String> valid) {
    unknown(kind, name, () -> valid);
  }

  /** The same, for names that are costly to collect. */
  public void unknown(String kind, String name, Supplier<Collection<String>> valid) {
    report(() -> "Unknown " + kind + " '" + Names.brief(name) + "'." + choices(name, valid.get()));
  }

  private static String choices(String name, Collection<String> valid) {
    String hint = Names.hint(name, valid);
    if (!hint.isEmpty() || valid.size() > MAX_LISTED) {
      return hint;
    }
    return valid.isEmpty()
        ? " None is declared."
        : " Expected one of: " + String.join(", ", new TreeSet<>(valid)) + ".";
  }

  private Field locate(String here, String target) {
    Map<String, Field> parts = new HashMap<>();
    if (value() instanceof JsonObject) {
      members().forEach((name, member) -> parts.put(JsonPaths.member(here, name), member));
    } else if (value() instanceof JsonArray) {
      items().forEach(item -> parts.put(JsonPaths.item(here, parts.size()), item));
    }
    for (Map.Entry<String, Field> part : parts.entrySet()) {
      String next = part.getKey();
      if (target.equals(next) || target.startsWith(next + ".") || target.startsWith(next + "[")) {
        return part.getValue().locate(next, target);
      }
    }
    return this;
  }

  private Field child(String name, Node child) {
    return new Field(report, source, child, () -> JsonPaths.member(path.get(), Names.brief(name)));
  }

  private String written() {
    return Names.brief(node.written() == null ? value().toString() : node.written());
  }

  private String found() {
    return switch (value().type()) {
      case "object" -> "a mapping";
      case "array" -> value().asList().isEmpty() ? "an empty list" : "a list";
      case "string" -> "'" + Names.brief(value().asText()) + "'";
      case "null" -> written().isEmpty() ? "nothing" : written();
      default -> "the " + value().type() + " " + written();
    };
  }
}
