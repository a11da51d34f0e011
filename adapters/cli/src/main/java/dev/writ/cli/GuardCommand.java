package dev.writ.cli;

import static java.util.Objects.requireNonNull;

import dev.writ.Observation;
import dev.writ.ObserveRequest;
import dev.writ.Runs;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.policy.Contract;
import dev.writ.policy.Policy;
import dev.writ.run.RunId;
import dev.writ.server.internal.GuardLines;
import dev.writ.server.internal.RunJson;
import dev.writ.spi.TextFile;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "guard",
    description =
        "Judge another harness's calls: read JSON Lines, and answer each line with one that holds a decision.")
final class GuardCommand implements Subcommand {
  /**
   * An observed run: the fingerprint of the contract that it began with, and the answer to each
   * line.
   */
  record Task(Optional<String> contract, UnaryOperator<JsonObject> answer) {
    /** A warning, if the request has another contract than the run. */
    Optional<String> otherContract(ObserveRequest request, RunId run) {
      return request
          .settings()
          .find("contract")
          .map(JsonValue::digest)
          .filter(given -> !contract.equals(Optional.of(given)))
          .map(
              given ->
                  "Run "
                      + run
                      + " keeps the contract that it began with, which is not this one. Use another id for another task.");
    }
  }

  private static final int DEFAULT_IDLE_SECONDS = 900;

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

  /**
   * With this, {@link Main} hands the command line to {@link HookClient} unless it asks for
   * settings.
   */
  @Option(
      names = "--harness",
      paramLabel = "NAME",
      description =
          "Be the hook of claude, codex or gemini: read one payload, and answer in that harness's form. The run's id is the session's.")
  @Nullable Harness harness;

  @Option(
      names = "--print-settings",
      description = "Print the settings that make the harness run this command as its hook.")
  boolean printSettings;

  @Option(
      names = "--idle",
      paramLabel = "SECONDS",
      description =
          "How long the hook's resident process waits for another call before it ends. Default: 900.")
  @Nullable Integer idle;

  @ParentCommand @Nullable Cli parent;

  @Mixin ContextOption context = new ContextOption();
  @Mixin GuardOptions guard = new GuardOptions();
  @Mixin TenantOption owner = new TenantOption();

  @Override
  public Report execute(Host host) {
    if (harness != null && printSettings) {
      return settings(harness, host);
    } else if (harness != null || printSettings || idle != null) {
      throw new WritException(
          ErrorCode.INVALID_USE, "--print-settings and --idle go only with --harness.");
    }
    ObserveRequest request = request(Path.of(""));
    if (host.isRemote() && policy != null) {
      request = request.policy(Policy.read(policy));
    } else {
      host.ceiling(policy);
    }
    RunId run = id == null ? RunId.random() : id;
    Task task = begin(host.quietly().openOrCreate(owner.tenant), request, run);
    task.otherContract(request, run).ifPresent(host.terminal()::progress);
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

  private ObserveRequest request(Path directory) {
    ObserveRequest request =
        ObserveRequest.named("guard")
            .workspace(directory.resolve(workspace))
            .context(context.asText());
    request = contract == null ? request : request.contract(Contract.read(contract));
    return guard.isShadow() ? request.shadowGuard() : request;
  }

  /**
   * The terms of a hook. A harness can be given tools that do anything, so while a contract is
   * enforced, one that no table describes needs approval.
   */
  ObserveRequest hookRequest(Path directory) {
    JsonObject rules = policy == null ? JsonObject.EMPTY : Policy.read(policy).toJson();
    if (contract != null && !guard.isShadow()) {
      List<JsonValue> asks =
          new ArrayList<>(rules.find("ask").map(JsonValue::asList).orElse(List.of()));
      asks.add(Json.object().with("action", "unknown").with("when", HookSession.NO_COMMAND));
      rules = rules.with("ask", asks);
    }
    return request(directory).policy(Policy.parse(rules.toString()));
  }

  Duration idle() {
    if (idle != null && idle < 1) {
      throw new WritException(ErrorCode.INVALID_USE, "--idle must be at least 1 second.");
    }
    return Duration.ofSeconds(idle == null ? DEFAULT_IDLE_SECONDS : idle);
  }

  static Task begin(Runs runs, ObserveRequest request, RunId run) {
    if (runs instanceof RemoteRuns remote) {
      return remote.guard(request, run);
    }
    Observation task = runs.observe(request, run);
    return new Task(task.contract(), new GuardLines(runs, run, task, Host.user())::answer);
  }

  /** The hook runs in whichever folder the agent has reached, so its paths are absolute. */
  private Report settings(Harness chosen, Host host) {
    hookRequest(Path.of(""));
    Map<String, @Nullable Object> options = new LinkedHashMap<>();
    options.put("--harness", chosen.name().toLowerCase(Locale.ROOT));
    if (host.isRemote()) {
      options.put("--url", requireNonNull(parent).url);
    } else {
      // A database's URL may hold a password, so the hook must get it from WRIT_STORE.
      options.put("--store", host.storage().folder().orElse(null));
    }
    options.put("--workspace", workspace);
    options.put("--contract", contract);
    options.put("--policy", policy);
    options.put("--id", id);
    options.put("--tenant", owner.tenant.equals(new TenantOption().tenant) ? null : owner.tenant);
    options.put("--guard-mode", guard.isShadow() ? "shadow" : null);
    options.put("--idle", idle == null ? null : idle().toSeconds());
    List<String> args = new ArrayList<>(List.of("guard"));
    options.forEach(
        (name, value) -> {
          if (value != null) {
            args.add(
                name
                    + "="
                    + (value instanceof Path path ? path.toAbsolutePath().normalize() : value));
          }
        });
    context.values.forEach(value -> args.add("--context=" + value));
    JsonObject settings = HookSettings.of(chosen, args);
    if (contract != null) {
      HookSettings.unenforced(Contract.read(contract)).forEach(host.terminal()::progress);
    }
    host.terminal()
        .progress(
            "Put these hooks in "
                + chosen.settingsFile()
                + ", in the project or your home folder.");
    return new Report(Exit.SUCCESS, settings, new Page().line(settings.toString()));
  }
}
