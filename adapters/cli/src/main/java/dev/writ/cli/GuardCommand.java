package dev.writ.cli;

import dev.writ.Observation;
import dev.writ.ObserveRequest;
import dev.writ.Runs;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.policy.Contract;
import dev.writ.run.Effect;
import dev.writ.run.RunId;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "guard",
    description =
        "Judge another harness's calls: read JSON Lines, and answer each line with one that holds a decision.")
final class GuardCommand implements Subcommand {
  private static final List<String> EVENTS = List.of("call", "result", "evidence", "done");

  @Option(
      names = "--contract",
      paramLabel = "FILE",
      description =
          "The task's contract. A run keeps its first one. Without it the guard only advises.")
  @Nullable Path contract;

  @Option(
      names = "--id",
      paramLabel = "RUN",
      description = "Commands with the same id share their evidence. Default: a new one.")
  @Nullable RunId id;

  @Option(
      names = "--workspace",
      paramLabel = "FOLDER",
      description = "What the contract's scope is relative to. Default: the current folder.")
  Path workspace = Path.of("");

  @Option(
      names = "--policy",
      paramLabel = "FILE",
      description =
          "Rules that apply besides the contract, and additions to the table of commands.")
  @Nullable Path policy;

  @Mixin GuardOptions guard = new GuardOptions();
  @Mixin TenantOption owner = new TenantOption();

  @Override
  public Report execute(Host host) {
    Contract terms = contract == null ? null : Contract.read(contract);
    ObserveRequest request = ObserveRequest.named("guard").workspace(workspace);
    request = terms == null ? request : request.contract(terms);
    host.ceiling(policy);
    Runs runs = host.quietly().openOrCreate(owner.tenant);
    RunId run = id == null ? RunId.random() : id;
    Observation task = runs.observe(guard.isShadow() ? request.shadowGuard() : request, run);
    if (terms != null && !task.contract().equals(Optional.of(terms.fingerprint()))) {
      host.terminal()
          .progress(
              "Run "
                  + run
                  + " keeps the contract that it began with, which is not this one. Use another id for another task.");
    }
    host.stopAtOnce();
    Exit exit = Exit.SUCCESS;
    for (String line = host.terminal().nextLine();
        line != null;
        line = host.terminal().nextLine()) {
      JsonObject event = JsonObject.EMPTY;
      try {
        event = Json.parse(line).asObject();
        host.terminal().answer(answer(event, task, runs, run));
      } catch (WritException e) {
        exit = Exit.of(e.code());
        // A harness that looks only at the decision must not go ahead.
        boolean done = event.find("event").equals(Optional.of(Json.from("done")));
        host.terminal()
            .answer(
                Json.object()
                    .with("decision", done ? "incomplete" : "deny")
                    .with("error", RunJson.failure(e.failure())));
      }
    }
    return Report.silent(exit);
  }

  private static JsonObject answer(JsonObject event, Observation task, Runs runs, RunId run) {
    String id =
        event
            .find("id")
            .map(value -> value instanceof JsonString text ? text.value() : value.toString())
            .orElse("");
    switch (event.get("event").asText()) {
      case "call" -> {
        Effect call =
            task.call(id, event.get("tool").asText(), event.find("input").orElse(JsonObject.EMPTY));
        boolean reminds = call.decision().equals("allow") && !call.reminders().isEmpty();
        return Json.object()
            .with("decision", reminds ? "remind" : call.decision())
            .with("rule", call.rule().orElse(null))
            .with("reminders", call.reminders().isEmpty() ? null : call.reminders())
            .with("shadow", call.shadow().orElse(null));
      }
      case "done" -> {
        Observation.Completion completion = task.done();
        return Json.object()
            .with("decision", completion.isComplete() ? "complete" : "incomplete")
            .with("missing", List.copyOf(completion.missing().keySet()))
            .with("advice", List.copyOf(completion.missing().values()))
            .with("evidence", completion.evidence());
      }
      case "result" -> {
        if (event.members().get("error") instanceof JsonString error) {
          task.failure(id, error.value());
        } else {
          task.result(id, event.with("event", null).with("id", null));
        }
      }
      case "evidence" ->
          runs.attest(
              run,
              event.get("kind").asText(),
              event.find("details").orElse(JsonObject.EMPTY),
              Host.user());
      default ->
          throw new WritException(
              ErrorCode.INVALID_INPUT,
              "Unknown event "
                  + Page.value(event.get("event"))
                  + ". Expected one of "
                  + EVENTS
                  + ".");
    }
    return Json.object().with("decision", "recorded");
  }
}
