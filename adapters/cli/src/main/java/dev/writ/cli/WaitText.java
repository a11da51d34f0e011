package dev.writ.cli;

import dev.writ.flow.Budget;
import dev.writ.run.Run;
import dev.writ.run.Wait;
import dev.writ.server.internal.RunJson;
import java.util.ArrayList;
import java.util.List;

/** A wait as a person reads it: what it is about, and what to type or when it ends. */
final class WaitText {
  private WaitText() {}

  static String heading(Wait wait) {
    return "Step "
        + wait.step()
        + switch (wait.kind().name()) {
          case "in_doubt" -> " has a write in doubt";
          case "signal", "timer" -> " waits for a " + wait.kind();
          default -> " waits for " + wait.kind();
        };
  }

  static List<List<String>> rows(Run run, Wait wait, Hints hints) {
    boolean timer = wait.kind().equals(Wait.Kind.TIMER);
    boolean signal = wait.kind().equals(Wait.Kind.SIGNAL);
    List<List<String>> rows = new ArrayList<>();
    wait.effect()
        .filter(call -> !timer && !signal)
        .ifPresent(call -> rows.add(List.of("Call", call.tool() + " " + Page.value(call.input()))));
    rows.add(List.of(signal ? "Question" : "Why", wait.reason()));
    RunJson.answerSchema(wait).ifPresent(schema -> rows.add(List.of("Schema", Page.value(schema))));
    wait.expires()
        .ifPresent(time -> rows.add(List.of(timer ? "Ends" : "Expires", time.toString())));
    if (signal) {
      rows.add(List.of("Answer it", hints.command("signal", wait.id(), "--answer", "JSON")));
    } else if (wait.kind().equals(Wait.Kind.APPROVAL)) {
      rows.add(List.of("Allow it", hints.command("approve", wait.id())));
      rows.add(List.of("Refuse it", hints.command("deny", wait.id())));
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
}
