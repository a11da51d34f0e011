package dev.writ.core.eval;

import static dev.writ.core.document.Errors.misuse;
import static java.util.Objects.requireNonNull;

import dev.writ.Runs;
import dev.writ.core.plan.PlanValue;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.eval.Eval;
import dev.writ.eval.EvalReport;
import dev.writ.eval.Judge;
import dev.writ.flow.Flow;
import dev.writ.flow.Limits;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.model.Agent;
import dev.writ.model.Model;
import dev.writ.policy.Policy;
import dev.writ.run.RunId;
import dev.writ.tool.Component;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Collects an evaluation's settings, and runs its trials within its budget. */
public final class EvalValue implements Eval {
  private final Flow flow;
  private final List<Component> components = new ArrayList<>();
  private final List<Function<Limits, List<Source>>> sources = new ArrayList<>();
  private final List<BiConsumer<Judges, Candidate>> judges = new ArrayList<>();
  private final Map<String, Tool.Action<JsonValue>> standIns = new HashMap<>();
  private final Set<String> unaffected = new HashSet<>();
  private Limits limits = Limits.defaults();
  private Duration timeout = Duration.ofMinutes(10);
  private Listener listener = (trial, done, total) -> {};
  private int repeats = 1;
  private @Nullable Policy ceiling;
  private @Nullable Path workspace;
  private @Nullable BigDecimal budget;
  private @Nullable Path logFile;

  public EvalValue(Flow flow) {
    this.flow = requireNonNull(flow, "flow");
  }

  @Override
  public Eval register(Component... more) {
    components.addAll(List.of(more));
    return this;
  }

  @Override
  public Eval policy(Policy value) {
    ceiling = requireNonNull(value, "ceiling");
    return this;
  }

  @Override
  public Eval limits(Limits value) {
    limits = requireNonNull(value, "limits");
    return this;
  }

  @Override
  public Eval workspace(Path folder) {
    workspace = folder.toAbsolutePath().normalize();
    return this;
  }

  @Override
  public Eval envelopes(Path... filesOrFolders) {
    List<Path> paths = List.of(filesOrFolders);
    sources.add(bounds -> Source.ofEnvelopes(paths, bounds));
    return this;
  }

  @Override
  public Eval runs(Runs source, List<RunId> ids) {
    requireNonNull(source, "source");
    List<RunId> copy = List.copyOf(ids);
    sources.add(bounds -> Source.ofRuns(source, copy));
    return this;
  }

  @Override
  public Eval transcripts(Path file) {
    requireNonNull(file, "file");
    sources.add(bounds -> Source.ofTranscripts(file, bounds));
    return this;
  }

  @Override
  public Eval standIn(String tool, Tool.Action<JsonValue> answer) {
    if (standIns.putIfAbsent(tool, requireNonNull(answer, "answer")) != null) {
      throw misuse("Tool %s has a stand-in already. Give it only one.", tool);
    }
    return this;
  }

  @Override
  public Eval unaffectedByWrites(String... reads) {
    unaffected.addAll(List.of(reads));
    return this;
  }

  @Override
  public Eval judge(String name, Judge judge) {
    requireNonNull(judge, "judge");
    judges.add((all, host) -> all.add(name, judge));
    return this;
  }

  @Override
  public Eval judge(String name, Model model, String criteria) {
    Agent agent = Judges.agent(model, requireNonNull(criteria, "criteria"));
    judges.add((all, host) -> all.add(name, host.beside(agent)));
    return this;
  }

  @Override
  public Eval judge(Flow judge) {
    requireNonNull(judge, "judge");
    judges.add(
        (all, host) -> {
          Candidate compiled = host.with(judge);
          all.add(compiled.plan.name(), compiled);
        });
    return this;
  }

  @Override
  public Eval repeats(int trials) {
    if (trials < 1 || trials > 10_000) {
      throw misuse("An evaluation's repeats must be from 1 to 10,000, not %s.", trials);
    }
    repeats = trials;
    return this;
  }

  @Override
  public Eval budget(BigDecimal money) {
    if (money.signum() < 0) {
      throw misuse("An evaluation's budget cannot be negative, and is %s.", money);
    }
    budget = money;
    return this;
  }

  @Override
  public Eval timeout(Duration value) {
    if (value.compareTo(Duration.ofMillis(1)) < 0 || value.toDays() > 365) {
      throw misuse("A trial's timeout must be from a millisecond to a year, not %s.", value);
    }
    timeout = value.truncatedTo(ChronoUnit.MILLIS);
    return this;
  }

  @Override
  public Eval progress(Listener value) {
    listener = requireNonNull(value, "listener");
    return this;
  }

  @Override
  public Eval resumeFrom(Path file) {
    logFile = requireNonNull(file, "file");
    return this;
  }

  @Override
  public EvalReport run() {
    Trials trials = prepare();
    List<Source> recordings =
        Source.distinct(sources.stream().flatMap(more -> more.apply(limits).stream()).toList());
    if (recordings.isEmpty()) {
      throw new WritException(
          ErrorCode.INVALID_INPUT,
          "There is no recording to evaluate. Give envelopes, stored runs or transcripts.");
    }
    try (TrialLog log = logFile == null ? null : TrialLog.open(logFile, trials.fingerprint())) {
      return run(trials, recordings, log);
    }
  }

  private Trials prepare() {
    Candidate candidate = new Candidate(flow, components, ceiling, limits);
    standIns.keySet().forEach(name -> candidate.tool(name, "A stand-in"));
    for (String name : unaffected) {
      if (candidate.tool(name, "The list of unaffected reads").kind() != EffectKind.READ) {
        throw misuse("Tool %s is a write, and only a read can be unaffected by writes.", name);
      }
    }
    Judges all = new Judges(workspace);
    judges.forEach(judge -> judge.accept(all, candidate));
    if (budget != null) {
      candidate.requirePrices();
      all.requirePrices();
    }
    return new Trials(
        candidate, Map.copyOf(standIns), Set.copyOf(unaffected), all, workspace, timeout);
  }

  /** Each recording has one trial before any has another, so a budget that runs out covers most. */
  private EvalReport run(Trials trials, List<Source> recordings, @Nullable TrialLog log) {
    List<TrialValue> earlier = log == null ? List.of() : log.earlier();
    BigDecimal spent =
        earlier.stream()
            .flatMap(trial -> trial.cost().stream())
            .reduce(BigDecimal.ZERO, BigDecimal::add);
    boolean priced = earlier.stream().allMatch(trial -> trial.cost().isPresent());
    boolean exhausted = false;
    List<TrialValue> results = new ArrayList<>();
    for (int repeat = 1; repeat <= repeats; repeat++) {
      for (Source source : recordings) {
        TrialRun.checkInterrupt();
        String key = Json.from(List.of(source.name(), source.fingerprint(), repeat)).digest();
        TrialValue trial = log == null ? null : log.find(key).orElse(null);
        if (trial == null && exhausted) {
          trial = Trials.notRun(source, repeat, Costs.USED_UP);
        } else if (trial == null) {
          Costs costs = new Costs(budget == null ? null : budget.subtract(spent));
          trial = trials.run(source, repeat, costs);
          exhausted = costs.isExhausted();
          priced &= trial.cost().isPresent();
          spent = spent.add(trial.cost().orElse(BigDecimal.ZERO));
          if (log != null) {
            log.add(key, trial);
          }
        }
        results.add(trial);
        listener.finished(trial, results.size(), repeats * recordings.size());
      }
    }
    PlanValue plan = trials.candidate().plan;
    return new ReportValue(
        plan.name(),
        plan.models(),
        List.copyOf(results),
        priced ? Optional.of(spent) : Optional.empty());
  }
}
