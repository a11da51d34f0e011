package dev.writ.cli;

import dev.writ.flow.Budget;
import dev.writ.run.Approver;
import dev.writ.run.Run;
import dev.writ.run.Wait;
import dev.writ.server.internal.RunJson;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** A wait as a person reads it: what it is about, and what to type or when it ends. */
final class WaitText {
  private WaitText() {}

  static String heading(Wait wait) {
    return "Step "
        + wait.step()
        + switch (wait.kind().name()) {
          case "in_doubt" -> " has a write in doubt";
          case "signal", "timer" -> " waits for a " + wait.kind();
          case "child" -> " waits for a child run";
          case "limit" -> " waits for room in a limit";
          case "pause" -> " waits for a pause to end";
          default -> " waits for " + wait.kind();
        };
  }

  static List<List<String>> rows(Run run, Wait wait, Hints hints) {
    Optional<String> child = RunJson.child(wait);
    if (child.isPresent()) {
      return List.of(List.of("See it", hints.command("show", child.get())));
    }
    boolean timer = wait.kind().equals(Wait.Kind.TIMER);
    boolean signal = wait.kind().equals(Wait.Kind.SIGNAL);
    List<List<String>> rows = new ArrayList<>();
    wait.effect()
        .filter(call -> !timer && !signal)
        .ifPresent(call -> rows.add(List.of("Call", call.tool() + " " + Page.value(call.input()))));
    rows.addAll(reasons(wait));
    wait.answerSchema()
        .filter(unused -> wait.kind().equals(Wait.Kind.SIGNAL))
        .ifPresent(schema -> rows.add(List.of("Schema", Page.value(schema))));
    wait.expires().ifPresent(time -> rows.add(List.of(timeLabel(wait), time.toString())));
    if (signal) {
      rows.add(List.of("Answer it", hints.command("signal", wait.id(), "--answer", "JSON")));
    } else if (wait.kind().equals(Wait.Kind.APPROVAL)) {
      rows.addAll(approval(wait, hints));
    } else if (wait.kind().equals(Wait.Kind.PAUSE)) {
      rows.add(List.of("See the pauses", hints.command("pauses")));
    } else if (wait.kind().equals(Wait.Kind.IN_DOUBT)) {
      boolean process = wait.effect().filter(call -> call.tool().equals("process.run")).isPresent();
      String result = process ? "{\"exitCode\":0,\"stdout\":\"\",\"stderr\":\"\"}" : "JSON";
      rows.add(
          List.of(
              "If it happened",
              hints.command("reconcile", wait.id(), "applied", "--result", result)));
      rows.add(List.of("If it did not", hints.command("reconcile", wait.id(), "not-applied")));
    }
    wait.counter()
        .map(counter -> counter + (counter.equals(Budget.TIME) ? "=DURATION" : "=TOTAL"))
        .ifPresent(
            limit ->
                rows.add(List.of("Raise it", hints.command("raise", run.id().value(), limit))));
    return rows;
  }

  /**
   * Several rules may each give a reason. Every line gets the label, so none can pass for another
   * row.
   */
  private static List<List<String>> reasons(Wait wait) {
    return switch (wait.kind().name()) {
      case "signal" -> List.of(List.of("Question", wait.reason()));
      case "approval", "limit" ->
          Stream.of(wait.reason().split("\n", -1)).map(line -> List.of("Why", line)).toList();
      default -> List.of(List.of("Why", wait.reason()));
    };
  }

  private static String timeLabel(Wait wait) {
    return switch (wait.kind().name()) {
      case "timer" -> "Ends";
      case "limit" -> "Room expected";
      default -> "Expires";
    };
  }

  private static List<List<String>> approval(Wait wait, Hints hints) {
    List<List<String>> rows = new ArrayList<>();
    wait.approvedBy().forEach(person -> rows.add(List.of("Agreed so far", person(person))));
    wait.needed().forEach(more -> rows.add(List.of("Still needs", needed(more))));
    // The role is for the reader to claim, and a running host takes it from the token.
    boolean byRole =
        hints.url() == null && wait.needed().stream().anyMatch(more -> !more.roles().isEmpty());
    Function<String, String> command =
        verb ->
            byRole
                ? hints.command(verb, wait.id(), "--role", "ROLE")
                : hints.command(verb, wait.id());
    rows.add(List.of("Allow it", command.apply("approve")));
    rows.add(List.of("Refuse it", command.apply("deny")));
    return rows;
  }

  private static String person(Approver person) {
    return person.name()
        + (person.roles().isEmpty() ? "" : " (" + String.join(", ", person.roles()) + ")");
  }

  private static String needed(Wait.Needed more) {
    return (more.people() == 1 ? "1 person" : more.people() + " people")
        + (more.roles().isEmpty() ? "" : " with the role " + String.join(" or ", more.roles()))
        + (more.notBy().isEmpty() ? "" : ", other than " + String.join(" and ", more.notBy()));
  }
}
