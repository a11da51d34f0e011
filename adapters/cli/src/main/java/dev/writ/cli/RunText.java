package dev.writ.cli;

import dev.writ.flow.Budget;
import dev.writ.json.JsonObject;
import dev.writ.run.Artifact;
import dev.writ.run.Effect;
import dev.writ.run.Run;
import dev.writ.run.RunMode;
import dev.writ.run.RunStatus;
import dev.writ.run.StepRun;
import dev.writ.run.Wait;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A run as a person reads it: where it stands, and what to type next. */
final class RunText {
  private RunText() {}

  static Page of(Run run, boolean detailed, Hints hints) {
    Page page = new Page();
    String kind = run.mode() == RunMode.DRY_RUN ? "Dry run " : "Run ";
    page.line(kind + run.id() + " of " + run.flow() + ": " + status(run));
    run.failure().ifPresent(failure -> page.lines("  ", failure.toString()));
    if (detailed) {
      page.section("Inputs", values(run.inputs(), List.of()))
          .section("Steps", run.steps().stream().map(RunText::step).toList())
          .section("Effects", run.effects().stream().flatMap(RunText::effect).toList())
          .section("Artifacts", run.artifacts().stream().map(RunText::artifact).toList());
    }
    page.section("Outputs", values(run.outputs(), run.simulatedOutputs()));
    Map<String, String> models = History.models(run);
    page.section("Models", Rows.models(models));
    if (detailed || !models.isEmpty()) {
      page.section("Spent", Rows.amounts(run.spent(), run.estimated()));
    }
    if (detailed || run.status().isFinished()) {
      page.section("Not certifiable", run.caveats().stream().map(List::of).toList());
    }
    run.waits().forEach(wait -> page.section(heading(wait), waiting(run, wait, hints)));
    if (!run.status().isFinished()) {
      String resume = hints.resume(run.id());
      page.line("").line((run.waits().isEmpty() ? "Next: " : "Then: ") + resume);
    }
    return page;
  }

  /** No command leaves a run executing, so "running" would mislead. */
  private static String status(Run run) {
    boolean ready = run.status() == RunStatus.RUNNING || run.status() == RunStatus.WAITING;
    return ready && run.waits().isEmpty() ? "ready to resume" : run.status().toString();
  }

  private static List<List<String>> values(JsonObject values, List<String> simulated) {
    List<List<String>> rows = new ArrayList<>();
    values
        .members()
        .forEach(
            (name, value) ->
                rows.add(
                    List.of(
                        name,
                        Page.value(value) + (simulated.contains(name) ? "  (simulated)" : ""))));
    return rows;
  }

  private static List<String> step(StepRun step) {
    String note = step.failure().map(failure -> failure.code().code()).or(step::note).orElse("");
    return List.of(step.id(), step.status() + (step.simulated() ? " (simulated)" : ""), note);
  }

  private static Stream<List<String>> effect(Effect effect) {
    List<String> row =
        List.of(
            effect.step(),
            effect.tool(),
            effect.decision(),
            outcome(effect),
            Page.value(effect.input()));
    return Stream.concat(Stream.of(row), effect.rule().map(rule -> List.of("", "", rule)).stream());
  }

  private static String outcome(Effect effect) {
    if (effect.failure().isPresent()) {
      return effect.failure().get().code().code();
    } else if (effect.output().isPresent()) {
      return effect.simulated() ? "simulated" : "done";
    }
    return effect.dispatches() == 0 ? "not sent" : "unknown";
  }

  private static List<String> artifact(Artifact artifact) {
    return List.of(artifact.name(), artifact.size() + " bytes", artifact.digest());
  }

  private static String heading(Wait wait) {
    return "Step "
        + wait.step()
        + (wait.kind().equals(Wait.Kind.IN_DOUBT)
            ? " has a write in doubt"
            : " waits for " + wait.kind());
  }

  private static List<List<String>> waiting(Run run, Wait wait, Hints hints) {
    List<List<String>> rows = new ArrayList<>();
    wait.effect()
        .ifPresent(call -> rows.add(List.of("Call", call.tool() + " " + Page.value(call.input()))));
    rows.add(List.of("Why", wait.reason()));
    wait.expires().ifPresent(time -> rows.add(List.of("Expires", time.toString())));
    if (wait.kind().equals(Wait.Kind.APPROVAL)) {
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
    History.counter(run, wait)
        .map(counter -> counter + (counter.equals(Budget.TIME) ? "=DURATION" : "=TOTAL"))
        .ifPresent(
            limit ->
                rows.add(List.of("Raise it", hints.command("raise", run.id().value(), limit))));
    return rows;
  }
}
