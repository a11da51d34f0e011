package dev.writ.core.policy;

import dev.writ.core.expr.Expression;
import dev.writ.core.json.JsonValues;
import dev.writ.error.WritException;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What lifts a history rule: a successful call to a tool, with the same arguments, that satisfies a
 * condition.
 */
record Unless(String after, List<String> same, @Nullable Expression where) {

  static Unless fromJson(JsonObject json) {
    return new Unless(
        json.get("after").asText(), JsonValues.texts(json, "same"), Rule.expression(json, "where"));
  }

  /** Empty if the rule is lifted. Otherwise it says what would lift it. */
  Optional<String> obstacle(JsonValue input, RuleScope scope) {
    Successes seen = scope.run().successes();
    long position = scope.run().position();
    int earlier = seen.newest(after, same, input, position);
    if (earlier < 0) {
      return Optional.of(
          "There has been no such call. Call %s%s first.".formatted(after, sameArguments()));
    } else if (outdatedBy()
        .anyMatch(tool -> seen.newest(tool, List.of(), input, position) > earlier)) {
      return Optional.of(
          "A child run may have made a newer such call. Call %s%s again first."
              .formatted(after, sameArguments()));
    }
    String newest =
        "The newest such call does not satisfy that condition, and only one that does lifts the rule.";
    try {
      return where == null || where.test(scope.about(input, seen.at(earlier)))
          ? Optional.empty()
          : Optional.of(newest);
    } catch (WritException e) {
      return Optional.of(newest + " " + e.getMessage());
    }
  }

  /** The tools whose calls it depends on. */
  Stream<String> toolsRead() {
    return Stream.concat(Stream.of(after), outdatedBy());
  }

  /** Only the newest call may satisfy the condition, and a run does not see its children's. */
  private Stream<String> outdatedBy() {
    return where == null ? Stream.empty() : Successes.CHILD_CALLS.stream();
  }

  private String sameArguments() {
    return same.isEmpty() ? "" : " with the same " + String.join(" and ", same);
  }

  @Override
  public String toString() {
    return "unless after a call to "
        + after
        + sameArguments()
        + (where == null ? "" : " where " + where.text());
  }
}
