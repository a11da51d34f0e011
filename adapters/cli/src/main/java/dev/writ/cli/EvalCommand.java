package dev.writ.cli;

import static java.util.Objects.requireNonNull;

import dev.writ.Runs;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.eval.Eval;
import dev.writ.eval.EvalReport;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.model.Prices;
import dev.writ.policy.Policy;
import dev.writ.run.RunId;
import dev.writ.spi.AtomicFile;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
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
    name = "eval",
    description =
        "Run a changed flow on recordings, and report what it does otherwise. Calls its models, and no other tool.")
final class EvalCommand implements Subcommand {
  @Parameters(index = "0", paramLabel = "FLOW", description = "The changed manifest.")
  @Nullable Path manifest;

  @Parameters(
      index = "1..*",
      paramLabel = "ENVELOPE",
      description = "Envelopes, or folders of them.")
  List<Path> envelopes = new ArrayList<>();

  @Option(
      names = "--transcripts",
      paramLabel = "FILE",
      description = "Conversations as OpenAI chat messages.")
  List<Path> transcripts = new ArrayList<>();

  @Option(
      names = "--run",
      paramLabel = "RUN",
      description = "A stored run or session. The filters select further ones.")
  List<RunId> ids = new ArrayList<>();

  @Option(
      names = "--stand-in",
      paramLabel = "TOOL=JSON",
      description = "The result of the tool's calls that the recording cannot answer.")
  List<String> standIns = new ArrayList<>();

  @Option(
      names = "--unaffected",
      paramLabel = "TOOL",
      description = "A read whose results no write changes.")
  List<String> unaffected = new ArrayList<>();

  @Option(
      names = "--judge",
      paramLabel = "FLOW",
      description = "A manifest that judges each trial.")
  List<Path> judges = new ArrayList<>();

  @Option(
      names = "--repeats",
      paramLabel = "N",
      description = "Trials for each recording. Default: 1.")
  int repeats = 1;

  @Option(
      names = "--max-cost",
      paramLabel = "MONEY",
      description = "The most that all model calls may cost.")
  @Nullable BigDecimal maxCost;

  @Option(
      names = "--timeout",
      paramLabel = "DURATION",
      description = "The bound on each trial. Default: 10m.")
  @Nullable String timeout;

  @Option(
      names = "--min-same",
      paramLabel = "SHARE",
      description = "Exit with 4 if a smaller share of the trials is the same. Default: 1.")
  double minSame = 1;

  @Option(
      names = "--resume",
      paramLabel = "FILE",
      description = "Keep each trial there, and take over those that it has.")
  @Nullable Path resume;

  @Option(
      names = "--html",
      paramLabel = "FILE",
      description = "Write the report there as one page.")
  @Nullable Path html;

  @Option(names = "--policy", paramLabel = "FILE", description = "The ceiling of the trials.")
  @Nullable Path policy;

  @Option(
      names = "--workspace",
      paramLabel = "FOLDER",
      description = "The trials' workspace. Default: the manifest's folder.")
  @Nullable Path workspace;

  @Mixin PricesOption prices = new PricesOption();
  @Mixin PackOptions packs = new PackOptions();
  @Mixin SearchOptions search = new SearchOptions();
  @Mixin TenantOption owner = new TenantOption();

  @Override
  public Report execute(Host host) {
    if (!(minSame >= 0 && minSame <= 1)) {
      throw new WritException(
          ErrorCode.INVALID_INPUT, "--min-same is a share from 0 to 1, such as 0.95.");
    }
    Eval eval =
        Eval.of(packs.read(requireNonNull(manifest), policy), Host.TOOLS, host.environment())
            .envelopes(envelopes.toArray(Path[]::new))
            .unaffectedByWrites(unaffected.toArray(String[]::new))
            .repeats(repeats)
            .progress(
                (trial, done, total) ->
                    host.terminal().progress("[" + done + "/" + total + "] " + trial));
    transcripts.forEach(eval::transcripts);
    standIns.forEach(standIn -> addStandIn(eval, standIn));
    judges.forEach(judge -> eval.judge(packs.read(judge, policy)));
    Optional.ofNullable(prices.file).map(Prices::read).ifPresent(eval::register);
    Optional.ofNullable(policy).map(Policy::read).ifPresent(eval::policy);
    Optional.ofNullable(timeout).map(text -> Json.from(text).asDuration()).ifPresent(eval::timeout);
    Optional.ofNullable(maxCost).ifPresent(eval::budget);
    Optional.ofNullable(resume).ifPresent(eval::resumeFrom);
    Optional.ofNullable(workspace).ifPresent(eval::workspace);
    Optional.ofNullable(html).ifPresent(EvalCommand::checkWritable);
    if (!ids.isEmpty() || search.isUsed()) {
      Runs runs = owner.open(host);
      List<RunId> all = new ArrayList<>(ids);
      if (search.isUsed()) {
        search.forEach(runs, all::add);
      }
      eval.runs(runs, all);
      // The store is only read, and each trial that has ended is already in the file to resume
      // from.
      host.stopAtOnce();
    }
    EvalReport report = eval.run();
    Page text = new Page().lines("", report.toString());
    if (html != null) {
      write(html, report.toHtml());
      text.line("The whole report is in " + html + ".");
    }
    return new Report(
        report.same().share() >= minSame ? Exit.SUCCESS : Exit.FAILED, report.toJson(), text);
  }

  private static void addStandIn(Eval eval, String argument) {
    String[] parts = argument.split("=", 2);
    if (parts.length < 2) {
      throw new WritException(
          ErrorCode.INVALID_INPUT, "--stand-in takes TOOL=JSON, not '" + argument + "'.");
    }
    JsonValue result = Inputs.json("The stand-in of " + parts[0], parts[1]);
    eval.standIn(parts[0], input -> result);
  }

  /** A mistake in the path must show before the models have been paid. */
  private static void checkWritable(Path file) {
    Path folder = file.toAbsolutePath().getParent();
    if (folder == null
        || Files.isDirectory(file)
        || !Files.isDirectory(folder)
        || !Files.isWritable(folder)) {
      throw new WritException(
          ErrorCode.INVALID_INPUT,
          "--html needs a file in a folder that can be written, not " + file + ".");
    }
  }

  private static void write(Path file, String page) {
    try {
      AtomicFile.replace(file, out -> out.write(page.getBytes(StandardCharsets.UTF_8)));
    } catch (IOException e) {
      throw new WritException(
          ErrorCode.INVALID_INPUT, "The page " + file + " cannot be written: " + e.getMessage(), e);
    }
  }
}
