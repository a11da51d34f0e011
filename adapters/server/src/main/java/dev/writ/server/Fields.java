package dev.writ.server;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Budget;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A body's members or a query's parameters, read with errors that name the one at fault.
 *
 * @param noun what one of them is called
 */
record Fields(String noun, JsonObject json) {
  static final Fields NONE = new Fields("member", JsonObject.EMPTY);

  Fields only(Set<String> known) {
    for (String name : json.members().keySet()) {
      if (!known.contains(name)) {
        throw invalid(
            name.substring(0, Math.min(name.length(), 80)),
            "is not known here. "
                + (known.isEmpty()
                    ? "There are none."
                    : "These are: " + String.join(", ", new TreeSet<>(known)) + "."));
      }
    }
    return this;
  }

  <T> Optional<T> read(String name, Function<JsonValue, T> reader) {
    try {
      return json.find(name).map(reader);
    } catch (WritException e) {
      throw e.problems().isEmpty() ? invalid(name, "is wrong. " + e.getMessage()) : e;
    }
  }

  <T> T require(String name, Function<JsonValue, T> reader) {
    return read(name, reader).orElseThrow(() -> invalid(name, "is missing."));
  }

  Optional<String> text(String name) {
    return read(name, JsonValue::asText);
  }

  boolean flag(String name) {
    return read(name, JsonValue::asBoolean).orElse(false);
  }

  /** A parameter's whole number. */
  Optional<Integer> number(String name, int least, int most) {
    return text(name)
        .map(
            text -> {
              if (!text.matches("\\d{1,9}")
                  || Integer.parseInt(text) < least
                  || Integer.parseInt(text) > most) {
                throw invalid(name, "must be a whole number from " + least + " to " + most + ".");
              }
              return Integer.parseInt(text);
            });
  }

  Optional<Instant> time(String name) {
    try {
      return text(name).map(Instant::parse);
    } catch (DateTimeParseException e) {
      throw invalid(name, "must be a time such as 2030-01-31T09:00:00Z.");
    }
  }

  /** One of these values, by what its {@code toString} gives. */
  <T> Optional<T> choice(String name, List<T> values) {
    return text(name).map(text -> choose(name, text, values));
  }

  /** Any of these values, with commas between them. */
  <T> List<T> choices(String name, List<T> values) {
    return text(name).stream()
        .flatMap(text -> Stream.of(text.split(",", -1)))
        .map(text -> choose(name, text, values))
        .toList();
  }

  private <T> T choose(String name, String text, List<T> values) {
    return values.stream()
        .filter(value -> value.toString().equals(text))
        .findAny()
        .orElseThrow(() -> invalid(name, "must be one of " + values + "."));
  }

  /** Totals by counter. */
  Optional<Budget> budget(String name) {
    return read(
        name,
        limits -> {
          Budget budget = Budget.unlimited();
          for (Map.Entry<String, JsonValue> limit : limits.asObject().members().entrySet()) {
            budget = budget.limit(limit.getKey(), limit.getValue().asNumber());
          }
          return budget;
        });
  }

  WritException invalid(String name, String fault) {
    return new WritException(ErrorCode.INVALID_INPUT, "The " + noun + " '" + name + "' " + fault);
  }
}
