package dev.writ.cli;

import static java.util.Objects.requireNonNull;

import dev.writ.Check;
import dev.writ.RunRequest;
import dev.writ.Runs;
import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.flow.Exposure;
import dev.writ.flow.Flow;
import dev.writ.flow.Plan;
import dev.writ.json.JsonObject;
import dev.writ.run.RunId;
import dev.writ.run.RunMode;
import dev.writ.run.Tenant;
import dev.writ.server.internal.PlanJson;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "run",
    description = {
      "Start a run and take it as far as it goes. Ctrl-C cancels it.",
      "",
      "With --json, a run whose failure started a compensation has that run as compensation."
    })
final class RunCommand implements Subcommand {
  @Parameters(
      paramLabel = "FLOW",
      description =
          "The manifest, in YAML or JSON. With --url it must be one that the host serves, and its name will do.")
  @Nullable Path flow;

  @Mixin PackOptions packs = new PackOptions();

  @Option(
      names = "--mode",
      paramLabel = "MODE",
      description =
          "live (the default); dry-run, which simulates every effect and shows what policy would decide; unsafe, in which failed verification and limits on determinism are only recorded; or plan, which only checks the manifest and any inputs.")
  RunMode mode = RunMode.LIVE;

  @Option(
      names = "--id",
      paramLabel = "RUN",
      description =
          "The run's id. The same id, inputs and context find the same run again. Default: a new one.")
  @Nullable RunId id;

  @Option(
      names = "--input",
      paramLabel = "NAME=VALUE",
      description =
          "An input of the flow: the text as it is for a string, and JSON for anything else. Repeat for each input.")
  List<String> inputs = new ArrayList<>();

  @Option(
      names = "--continue",
      paramLabel = "RUN",
      description =
          "Give the flow's input 'messages' the conversation of this run, which must have succeeded.")
  @Nullable RunId earlier;

  @Mixin ContextOption context = new ContextOption();
  @Mixin DecisionOptions starter = new DecisionOptions();
  @Mixin GuardOptions guard = new GuardOptions();
  @Mixin StartOptions start = new StartOptions();
  @Mixin TenantOption owner = new TenantOption();

  @Override
  public Report execute(Host host) {
    if (host.isRemote() && mode != RunMode.PLAN) {
      return remotely(host);
    }
    Flow manifest = packs.read(requireNonNull(flow), start.policy, executes());
    if (mode == RunMode.PLAN) {
      try (Writ planner = Host.planner(null)) {
        return plan(planner.plan(manifest), planner.exposure(manifest));
      }
    }
    Plan plan = Host.plan(manifest);
    // Everything that can be checked is checked first, so that bad input creates no store.
    RunRequest request = request(host, manifest).inputs(given(plan)).context(context.checked(plan));
    refuseUnlessPassed(host.check(request));
    Runs runs = earlier == null ? host.openOrCreate(owner.tenant) : owner.open(host);
    return start(host, runs, request);
  }

  private boolean executes() {
    return mode != RunMode.PLAN && mode != RunMode.DRY_RUN;
  }

  /** The host has the flow's tools, so it alone can plan the flow and check the request. */
  private Report remotely(Host host) {
    Flow named = host.flow(requireNonNull(flow), packs, null, executes());
    RunRequest request = request(host, named);
    RemoteRuns runs = host.remote(owner.tenant);
    return start(
        host,
        runs,
        request
            .inputs(Inputs.read(inputs, runs.inputsOf(named)))
            .context(context.read(runs.contextOf(named))));
  }

  private RunRequest request(Host host, Flow manifest) {
    RunRequest enforced =
        start.apply(host, RunRequest.of(manifest, id == null ? RunId.random() : id).mode(mode));
    return guard.isShadow() ? enforced.shadowGuard() : enforced;
  }

  private Report start(Host host, Runs runs, RunRequest request) {
    RunRequest whole = earlier == null ? request : request.continuing(runs.run(earlier));
    return host.advance(runs, () -> runs.start(whole, starter.actor, starter.reason));
  }

  private JsonObject given(Plan plan) {
    if (earlier == null) {
      return Inputs.checked(inputs, plan);
    } else if (!plan.inputs().containsKey("messages")) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "--continue sets the input 'messages', which this flow lacks. Declare it as {type: array, default: []}, and pass it to the agent's step.");
    }
    // The conversation is in the store, which is not open yet.
    return Inputs.checked(Stream.concat(inputs.stream(), Stream.of("messages=[]")).toList(), plan);
  }

  private static void refuseUnlessPassed(List<Check> checks) {
    List<Failure> failures =
        checks.stream().flatMap(check -> check.failure().stream()).distinct().toList();
    if (!failures.isEmpty()) {
      throw new WritException(
          failures.get(0).code(),
          failures.stream().map(Failure::message).collect(Collectors.joining("\n")));
    }
  }

  private Report plan(Plan plan, Exposure exposure) {
    if (id != null
        || earlier != null
        || start.isUsed()
        || starter.isUsed()
        || guard.isShadow()
        || !owner.tenant.equals(Tenant.DEFAULT)) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "--mode plan starts no run, so it takes no --id, --continue, --actor, --reason, --workspace, --policy, --prices, --guard-mode, --allow-deprecated or --tenant. Leave them out, or use --mode dry-run.");
    }
    if (context.isUsed()) {
      context.checked(plan);
    }
    JsonObject bound = inputs.isEmpty() ? null : plan.bind(Inputs.read(inputs, plan.inputs()));
    return new Report(
        Exit.SUCCESS,
        PlanJson.of(plan, exposure).with("boundInputs", bound),
        PlanView.text(plan, exposure));
  }
}
