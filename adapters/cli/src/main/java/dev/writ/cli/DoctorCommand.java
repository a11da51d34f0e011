package dev.writ.cli;

import static java.util.Objects.requireNonNull;

import dev.writ.Check;
import dev.writ.RunRequest;
import dev.writ.error.Failure;
import dev.writ.flow.Flow;
import dev.writ.flow.Plan;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.RunId;
import dev.writ.server.internal.RunJson;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "doctor",
    description = {
      "Check the secrets, hosts, executables and prices that a flow needs. Needs no store.",
      "",
      "It reads secrets and looks hosts up, and exits with the code of the first failure. Without --call it connects only to fetch the schemas of remote tools. With --call, each reply is limited to 16 tokens above any thinkingBudget, and the rules judge the request with --context.",
      "",
      "With --json it prints flow, checks (subject, ok, note, error) and the first error."
    })
final class DoctorCommand implements Subcommand {
  @Parameters(paramLabel = "FLOW", description = "The manifest, in YAML or JSON.")
  @Nullable Path flow;

  @Mixin PackOptions packs = new PackOptions();

  @Option(
      names = "--call",
      description =
          "If every check passes, send each model one tiny request, which its provider may bill.")
  boolean call;

  @Mixin ContextOption context = new ContextOption();
  @Mixin StartOptions start = new StartOptions();

  /** One line of the report. The note says what a success proved. */
  private record Finding(String subject, Optional<Failure> failure, String note) {
    Finding(Check check) {
      this(check.subject(), check.failure(), "");
    }

    List<String> row() {
      return List.of(
          failure.isEmpty() ? "ok" : "FAILED",
          subject,
          failure.map(Failure::toString).orElse(note));
    }

    JsonValue json() {
      return Json.object()
          .with("subject", subject)
          .with("ok", failure.isEmpty())
          .with("note", note.isEmpty() ? null : note)
          .with("error", failure.map(RunJson::failure).orElse(null));
    }
  }

  @Override
  public Report execute(Host host) {
    Flow manifest = packs.read(requireNonNull(flow), start.policy);
    Plan plan = Host.plan(manifest);
    // Like the inputs, a context is not needed to check a flow. The rules need it to judge a call.
    JsonObject given =
        context.isUsed() || (call && !plan.models().isEmpty())
            ? context.checked(plan)
            : JsonObject.EMPTY;
    RunRequest request = start.apply(host, RunRequest.of(manifest, RunId.random()).context(given));
    List<Finding> findings =
        new ArrayList<>(host.check(request).stream().map(Finding::new).toList());
    boolean calling = call && firstFailure(findings).isEmpty();
    if (calling) {
      Path workspace = request.workspace().orElse(flow.toAbsolutePath().resolveSibling("."));
      plan.models()
          .forEach(
              (name, id) ->
                  findings.add(
                      new Finding(
                          "call model:" + name,
                          new Probe(manifest, name).send(host, workspace, given),
                          Rows.model(id))));
    }
    Optional<Failure> failure = firstFailure(findings);
    long failed = findings.stream().filter(finding -> finding.failure().isPresent()).count();
    Page page =
        new Page()
            .line(
                plan.name()
                    + ": "
                    + Page.count(findings.size(), "check")
                    + ", "
                    + failed
                    + " failed."
                    + (calling || plan.models().isEmpty() ? "" : " No model was called."))
            .table("  ", findings.stream().map(Finding::row).toList());
    JsonObject json =
        Json.object()
            .with("flow", plan.name())
            .with("checks", findings.stream().map(Finding::json).toList())
            .with("error", failure.map(RunJson::failure).orElse(null));
    return new Report(failure.map(Failure::code).map(Exit::of).orElse(Exit.SUCCESS), json, page);
  }

  private static Optional<Failure> firstFailure(List<Finding> findings) {
    return findings.stream().flatMap(finding -> finding.failure().stream()).findFirst();
  }
}
