package dev.writ.cli;

import dev.writ.Derivation;
import dev.writ.json.JsonObject;
import dev.writ.run.Artifact;
import dev.writ.run.Effect;
import dev.writ.run.Run;
import dev.writ.run.RunMode;
import dev.writ.run.RunStatus;
import dev.writ.run.StepRun;
import dev.writ.run.Trace;
import dev.writ.server.internal.RunJson;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A run as a person reads it: where it stands, and what to type next. */
final class RunText {
  private RunText() {}

  static Page of(Run run, boolean detailed, Hints hints) {
    Page page = new Page();
    String kind = run.mode() == RunMode.DRY_RUN ? "Dry run " : "Run ";
    page.line(kind + run.id() + " of " + run.flow() + ": " + status(run, hints));
    run.failure().ifPresent(failure -> page.lines("  ", failure.toString()));
    page.section("Related runs", related(run));
    page.section("Context", values(run.context(), List.of()));
    if (detailed) {
      page.section("Inputs", values(run.inputs(), List.of()))
          .section("Steps", run.steps().stream().map(RunText::step).toList())
          .section("Effects", run.effects().stream().flatMap(RunText::effect).toList())
          .section(
              "Verification",
              run.verifications().stream()
                  .map(
                      decision ->
                          List.of(
                              decision.step(),
                              decision.phase().toString(),
                              decision.consequence(),
                              decision.vote().toString()))
                  .toList())
          .section("Artifacts", run.artifacts().stream().map(RunText::artifact).toList());
    }
    page.section("Outputs", values(run.outputs(), run.simulatedOutputs()));
    Map<String, String> models = run.models();
    page.section("Models", Rows.models(models));
    if (detailed || !models.isEmpty()) {
      page.section("Spent", Rows.amounts(run.spent(), run.estimated()));
    }
    if (detailed || run.status().isFinished()) {
      page.section("Not certifiable", run.caveats().stream().map(List::of).toList());
    }
    run.waits()
        .forEach(wait -> page.section(WaitText.heading(wait), WaitText.rows(run, wait, hints)));
    next(run, hints).ifPresent(next -> page.line("").line(next));
    return page;
  }

  private static Optional<String> next(Run run, Hints hints) {
    if (run.mode() == RunMode.OBSERVE) {
      return Optional.empty();
    } else if (RunJson.isIdle(run)) {
      return Optional.of("The session waits for its next message.");
    } else if (!run.status().isFinished() && isServed(run, hints)) {
      return Optional.of(
          "The host goes on with it. To wait for that: " + hints.advance("resume", run.id()));
    } else if (!run.status().isFinished()) {
      return Optional.of(
          (run.waits().isEmpty() ? "Next: " : "Then: ") + hints.advance("resume", run.id()));
    } else if (run.status() != RunStatus.FAILED
        || run.supersededBy().isPresent()
        || run.session().isPresent()) {
      return Optional.empty();
    }
    String again =
        run.derivation()
            .filter(Derivation.Kind.COMPENSATE.toString()::equals)
            .map(verb -> hints.advance(verb, run.source().orElseThrow()))
            .orElse(hints.advance("retry", run.id()));
    return Optional.of((run.waits().isEmpty() ? "To try again: " : "Then, to try again: ") + again);
  }

  private static boolean isServed(Run run, Hints hints) {
    return hints.url() != null
        && run.mode() != RunMode.OBSERVE
        && run.status() != RunStatus.BLOCKED;
  }

  private static List<List<String>> related(Run run) {
    List<List<String>> rows = new ArrayList<>();
    run.source()
        .ifPresent(
            id -> rows.add(List.of("source", id + " (" + run.derivation().orElseThrow() + ")")));
    run.successors().forEach(id -> rows.add(List.of("successor", id.value())));
    run.session().ifPresent(id -> rows.add(List.of("session", id.value())));
    run.parent().ifPresent(id -> rows.add(List.of("parent", id.value())));
    run.children().forEach(id -> rows.add(List.of("child", id.value())));
    return rows;
  }

  /** No command leaves a run executing, so without a running host "running" would mislead. */
  private static String status(Run run, Hints hints) {
    Optional<String> next = RunJson.continuedIn(run);
    if (next.isPresent()) {
      return "continued in " + next.get();
    } else if (RunJson.isIdle(run)) {
      return "idle";
    } else if (isServed(run, hints)) {
      return run.status().toString();
    }
    boolean ready = run.status() == RunStatus.RUNNING || run.status() == RunStatus.WAITING;
    return ready && run.waits().isEmpty()
        ? (run.mode() == RunMode.OBSERVE ? "being observed" : "ready to resume")
        : run.status().toString();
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
    String status =
        step.status()
            + (step.reused() ? " (reused)" : "")
            + (step.attempts() > 1 ? " (" + step.attempts() + " attempts)" : "")
            + (step.simulated() ? " (simulated)" : "");
    return List.of(step.id(), status, note);
  }

  private static Stream<List<String>> effect(Effect effect) {
    List<String> row =
        List.of(
            effect.step(),
            effect.tool(),
            effect.decision(),
            outcome(effect) + (effect.amended() ? " (amended)" : ""),
            Page.value(effect.input()));
    Stream<String> why =
        Stream.concat(
            effect.rule().stream(),
            effect.traces().stream().filter(trace -> !trace.trusted()).map(Trace::toString));
    return Stream.concat(Stream.of(row), why.map(line -> List.of("", "", line)));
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
}
