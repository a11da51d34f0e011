package dev.writ.cli;

import static java.util.Objects.requireNonNull;

import dev.writ.RunRequest;
import dev.writ.Runs;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.flow.Plan;
import dev.writ.json.JsonObject;
import dev.writ.run.RunId;
import dev.writ.run.RunMode;
import dev.writ.run.Tenant;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "run",
    description = "Start a run and take it as far as it goes. Ctrl-C cancels it.")
final class RunCommand implements Subcommand {
  @Parameters(paramLabel = "FLOW", description = "The manifest, in YAML or JSON.")
  @Nullable Path flow;

  @Option(
      names = "--mode",
      paramLabel = "MODE",
      description =
          "live (the default); dry-run, which simulates every effect and shows what policy would decide; or plan, which only checks the manifest and any inputs.")
  RunMode mode = RunMode.LIVE;

  @Option(
      names = "--id",
      paramLabel = "RUN",
      description =
          "The run's id. The same id and inputs find the same run again. Default: a new one.")
  @Nullable RunId id;

  @Option(
      names = "--input",
      paramLabel = "NAME=VALUE",
      description =
          "An input of the flow: the text as it is for a string, and JSON for anything else. Repeat for each input.")
  List<String> inputs = new ArrayList<>();

  @Option(
      names = "--workspace",
      paramLabel = "FOLDER",
      description = "Where relative paths start. Default: the manifest's folder.")
  @Nullable Path workspace;

  @Option(
      names = "--policy",
      paramLabel = "FILE",
      description =
          "The ceiling: its rules apply, and the manifest gets only the grants that it has too. Default: the manifest's grants apply.")
  @Nullable Path policy;

  @Mixin TenantOption owner = new TenantOption();

  @Override
  public Report execute(Host host) {
    Flow manifest = Flow.read(requireNonNull(flow));
    Plan plan = Host.plan(manifest);
    if (mode == RunMode.PLAN) {
      return plan(plan);
    }
    // Everything that can be checked is checked first, so that bad input creates no store.
    RunRequest request = request(manifest).inputs(Inputs.bind(inputs, plan));
    host.ceiling(policy);
    Runs runs = host.openOrCreate(owner.tenant);
    return host.advance(runs, () -> runs.start(request));
  }

  private RunRequest request(Flow manifest) {
    RunRequest request = RunRequest.of(manifest, id == null ? RunId.random() : id).mode(mode);
    if (workspace == null) {
      return request;
    } else if (!Files.isDirectory(workspace)) {
      throw new WritException(
          ErrorCode.NOT_FOUND, "The workspace " + workspace + " is not a folder.");
    }
    return request.workspace(workspace);
  }

  private Report plan(Plan plan) {
    if (id != null || workspace != null || policy != null || !owner.tenant.equals(Tenant.DEFAULT)) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "--mode plan starts no run, so it takes no --id, --workspace, --policy or --tenant. Leave them out, or use --mode dry-run.");
    }
    JsonObject bound = inputs.isEmpty() ? null : Inputs.bind(inputs, plan);
    return new Report(
        Exit.SUCCESS, PlanView.json(plan).with("boundInputs", bound), PlanView.text(plan));
  }
}
