package dev.writ.cli;

import static java.util.Objects.requireNonNull;

import dev.writ.Writ;
import dev.writ.flow.Exposure;
import dev.writ.flow.Flow;
import dev.writ.flow.Plan;
import dev.writ.json.JsonObject;
import dev.writ.server.internal.PlanJson;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "plan",
    description = {
      "Check a manifest and show what it would do. Needs no store.",
      "",
      "The worst case counts as if every branch were taken, every repetition reached its bound and every attempt were needed. 'may ask' names the steps that can ask for approval, and a ceiling may add more. 'not counted' names those whose tool calls only a budget limits.",
      "",
      "In Mermaid a route is a diamond, a sub-flow is a subgraph, and a dotted edge leads to a step's inverse.",
      "",
      "With --json, worstCase has steps, toolCalls, modelCalls, approvals, asking and unbounded. A step has notes, and may have cases, otherwise, inverse and steps."
    })
final class PlanCommand implements Subcommand {
  enum Format {
    TEXT,
    JSON,
    MERMAID
  }

  @Parameters(paramLabel = "FLOW", description = "The manifest, in YAML or JSON.")
  @Nullable Path flow;

  @Mixin PackOptions packs = new PackOptions();

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description =
          "text (the default), json or mermaid. With --json, text and mermaid become a member of the document.")
  @Nullable Format format;

  @Option(
      names = "--policy",
      paramLabel = "FILE",
      description = "The ceiling, whose rules and limits the exposure takes into account.")
  @Nullable Path policy;

  @Override
  public Report execute(Host host) {
    Flow manifest = packs.read(requireNonNull(flow), policy);
    try (Writ planner = Host.planner(policy)) {
      return report(planner.plan(manifest), planner.exposure(manifest));
    }
  }

  private Report report(Plan plan, Exposure exposure) {
    Page page = format == Format.MERMAID ? Flowchart.of(plan) : PlanView.text(plan, exposure);
    JsonObject json =
        PlanJson.of(plan, exposure)
            .with("text", format == Format.TEXT ? page.toString() : null)
            .with("mermaid", format == Format.MERMAID ? page.toString() : null);
    return new Report(Exit.SUCCESS, json, page);
  }
}
