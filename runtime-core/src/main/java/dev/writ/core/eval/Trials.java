package dev.writ.core.eval;

import dev.writ.core.secret.Masker;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.eval.Finding;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.Vote;
import dev.writ.tool.Tool;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Runs and judges single trials under an evaluation's settings.
 *
 * @param unaffected the reads that no write changes
 */
record Trials(
    Candidate candidate,
    Map<String, Tool.Action<JsonValue>> standIns,
    Set<String> unaffected,
    Judges judges,
    @Nullable Path workspace,
    Duration timeout) {
  /** A start that is refused for one of these would be refused for every recording. */
  private static final Set<ErrorCode> OF_THE_HOST =
      Set.of(ErrorCode.SECRET_MISSING, ErrorCode.DENIED);

  /** What a trial's result depends on besides its recording, as far as that is data. */
  String fingerprint() {
    return Json.object()
        .with("candidate", candidate.fingerprint())
        .with("standIns", standIns.keySet().stream().sorted().toList())
        .with("unaffected", unaffected.stream().sorted().toList())
        .with("judges", judges.fingerprint())
        .with("workspace", workspace == null ? null : workspace.toString())
        .digest();
  }

  static TrialValue notRun(Source source, int repeat, String why) {
    return TrialValue.of(
        source.name(),
        repeat,
        List.of(FindingValue.of(Finding.Kind.NOT_JUDGED, 0, "", why)),
        Json.object().with("cost", 0));
  }

  TrialValue run(Source source, int repeat, Costs costs) {
    EpisodeValue recorded = new EpisodeValue(source.own().get(), source.others(), candidate);
    Optional<String> flaw = Source.flaw(recorded);
    if (flaw.isPresent()) {
      return notRun(source, repeat, "The recording cannot be evaluated. " + flaw.get());
    }
    TrialRun run =
        new TrialRun(
            candidate,
            recorded,
            new RecordedAnswers(recorded, standIns, unaffected),
            costs,
            workspace);
    EpisodeValue evaluated;
    try (run) {
      evaluated = run.run(source, timeout);
    } catch (WritException e) {
      TrialRun.checkInterrupt();
      if (OF_THE_HOST.contains(e.code())) {
        throw e;
      }
      TrialValue refused =
          notRun(source, repeat, "The trial was refused. " + e.failure().message());
      return new TrialValue(refused.toJson().with("cost", costs.spent().orElse(null)));
    }
    Differences differences = new Differences(recorded, evaluated, run.completedTurns());
    List<FindingValue> findings = new ArrayList<>(differences.findings());
    findings.addAll(run.stops());
    evaluated.gaps.forEach(
        gap -> findings.add(FindingValue.of(Finding.Kind.NOT_JUDGED, 0, "", gap)));
    Masker masker = candidate.masker(evaluated.setup);
    Map<String, Vote> votes =
        run.stops().isEmpty()
            ? judges.votes(recorded, evaluated, masker, costs, timeout)
            : Map.of();
    Map<String, String> results = new TreeMap<>();
    votes.forEach(
        (judge, vote) -> {
          results.put(judge, vote.result().toString());
          if (vote.result() != Vote.Result.PASS) {
            Finding.Kind kind =
                vote.result() == Vote.Result.FAIL ? Finding.Kind.JUDGE : Finding.Kind.NOT_JUDGED;
            findings.add(FindingValue.of(kind, 0, judge, String.join(" ", vote.reasons())));
          }
        });
    JsonObject details =
        Json.object()
            .with("sameWrites", differences.sameWrites())
            .with("judges", results)
            .with("verification", both(recorded, evaluated, Trials::verificationResults))
            .with("usage", both(recorded, evaluated, episode -> episode.usage.toJson()))
            .with("answer", both(recorded, evaluated, episode -> masker.mask(episode.lastAnswer())))
            .with("cost", costs.spent().orElse(null));
    return TrialValue.of(
        source.name(),
        repeat,
        findings.stream()
            .sorted(Comparator.comparing(finding -> !finding.kind().isChange()))
            .map(finding -> finding.masked(masker))
            .toList(),
        details);
  }

  private static JsonObject both(
      EpisodeValue recorded, EpisodeValue evaluated, Function<EpisodeValue, Object> part) {
    return Json.object()
        .with(TrialValue.RECORDED, part.apply(recorded))
        .with(TrialValue.EVALUATED, part.apply(evaluated));
  }

  private static Map<String, Long> verificationResults(EpisodeValue episode) {
    return episode.verifications.values().stream()
        .collect(Collectors.groupingBy(vote -> vote.result().toString(), Collectors.counting()));
  }
}
