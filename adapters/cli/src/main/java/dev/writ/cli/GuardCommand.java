package dev.writ.cli;

import dev.writ.Observation;
import dev.writ.ObserveRequest;
import dev.writ.Runs;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.policy.Contract;
import dev.writ.policy.Policy;
import dev.writ.run.RunId;
import dev.writ.server.internal.GuardLines;
import dev.writ.server.internal.RunJson;
import dev.writ.spi.TextFile;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "guard",
    description =
        "Judge another harness's calls: read JSON Lines, and answer each line with one that holds a decision.")
final class GuardCommand implements Subcommand {
  /**
   * An observed run: the fingerprint of the contract that it began with, and the answer to each
   * line.
   */
  record Task(Optional<String> contract, UnaryOperator<JsonObject> answer) {}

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

  @Mixin ContextOption context = new ContextOption();
  @Mixin GuardOptions guard = new GuardOptions();
  @Mixin TenantOption owner = new TenantOption();

  @Override
  public Report execute(Host host) {
    Contract terms = contract == null ? null : Contract.read(contract);
    ObserveRequest request =
        ObserveRequest.named("guard").workspace(workspace).context(context.asText());
    request = terms == null ? request : request.contract(terms);

    RunId run = id == null ? RunId.random() : id;
    Task task = begin(host, guard.isShadow() ? request.shadowGuard() : request, run);
    if (terms != null && !task.contract().equals(Optional.of(terms.fingerprint()))) {
      host.terminal()
          .progress(
              "Run "
                  + run
                  + " keeps the contract that it began with, which is not this one. Use another id for another task.");
    }
    host.stopAtOnce();
    Exit exit = Exit.SUCCESS;
    for (byte[] line = host.terminal().nextLine();
        line != null;
        line = host.terminal().nextLine()) {
      JsonObject event = JsonObject.EMPTY;
      try {
        String text = TextFile.decode("The line", line, ErrorCode.INVALID_INPUT).strip();
        if (!text.isEmpty()) {
          event = Json.parse(text).asObject();
          host.terminal().answer(task.answer().apply(event));
        }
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

  private Task begin(Host host, ObserveRequest request, RunId run) {
    if (host.isRemote()) {
      return host.remote(owner.tenant)
          .guard(policy == null ? request : request.policy(Policy.read(policy)), run);
    }
    host.ceiling(policy);
    Runs runs = host.quietly().openOrCreate(owner.tenant);
    Observation task = runs.observe(request, run);
    return new Task(task.contract(), new GuardLines(runs, run, task, Host.user())::answer);
  }
}
