package dev.writ.core.eval;

import static java.util.Objects.requireNonNull;

import dev.writ.ObserveRequest;
import dev.writ.Runs;
import dev.writ.Writ;
import dev.writ.core.event.RunSetup;
import dev.writ.core.host.RunValue;
import dev.writ.core.observe.Transcript;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Limits;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.policy.Policy;
import dev.writ.replay.Envelope;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunMode;
import dev.writ.run.RunStatus;
import dev.writ.spi.Store;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Where a recording is. It is read again for each trial, so that only one is in memory at a time.
 *
 * @param fingerprint changes if the recording does
 * @param own reads the run, or the runs of the session
 * @param others finds a run that those started
 * @param artifacts opens the artifacts of one of all these runs, by digest
 */
record Source(
    String name,
    String fingerprint,
    Supplier<List<Run>> own,
    Function<RunId, Optional<Run>> others,
    Function<RunId, Function<String, InputStream>> artifacts) {
  /** An observed run keeps what the user wrote only if a trust set reads it. */
  private static final String KEEPS_THE_USER = "trust: {written: [user]}";

  static List<Source> ofEnvelopes(List<Path> paths, Limits limits) {
    Map<RunId, Supplier<List<Run>>> byId = new HashMap<>();
    Map<RunId, Path> fileOf = new ConcurrentHashMap<>();
    return roots(
        paths.stream()
            .flatMap(path -> files(path).stream())
            .<Supplier<List<Run>>>map(
                file ->
                    () -> {
                      List<Run> runs = Envelope.read(file, limits).runs();
                      runs.forEach(run -> fileOf.put(run.id(), file));
                      return runs;
                    })
            .toList(),
        byId::put,
        id -> Optional.ofNullable(byId.get(id)).map(reader -> reader.get().get(0)),
        id -> Envelope.read(requireNonNull(fileOf.get(id)), limits)::artifact);
  }

  private static List<Path> files(Path path) {
    if (!Files.isDirectory(path)) {
      return List.of(path);
    }
    try (Stream<Path> all = Files.walk(path)) {
      List<Path> found =
          all.filter(file -> file.toString().endsWith(".writ") && Files.isRegularFile(file))
              .sorted()
              .toList();
      if (found.isEmpty()) {
        throw new WritException(
            ErrorCode.NOT_FOUND, "There is no .writ file in " + path.toAbsolutePath() + ".");
      }
      return found;
    } catch (IOException | UncheckedIOException e) {
      throw new WritException(
          ErrorCode.INVALID_INPUT, "The folder " + path + " cannot be read: " + e.getMessage(), e);
    }
  }

  static List<Source> ofRuns(Runs runs, List<RunId> ids) {
    return roots(
        ids.stream().<Supplier<List<Run>>>map(id -> () -> withItsSession(runs, id)).toList(),
        (id, reader) -> {},
        id -> find(runs, id),
        id -> runs::artifact);
  }

  static List<Run> withItsSession(Runs runs, RunId id) {
    Run run = runs.run(id);
    return run.session().map(session -> runs.session(session).runs()).orElse(List.of(run));
  }

  static Optional<Run> find(Runs runs, RunId id) {
    try {
      return Optional.of(runs.run(id));
    } catch (WritException e) {
      if (e.code().equals(ErrorCode.NOT_FOUND) || e.code().equals(ErrorCode.PURGED)) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /** Reads each recording once, and leaves out those that another one started. */
  private static List<Source> roots(
      List<Supplier<List<Run>>> readers,
      BiConsumer<RunId, Supplier<List<Run>>> index,
      Function<RunId, Optional<Run>> others,
      Function<RunId, Function<String, InputStream>> artifacts) {
    List<Source> all = new ArrayList<>();
    Set<String> started = new HashSet<>();
    for (Supplier<List<Run>> reader : readers) {
      List<Run> runs = reader.get();
      RunId id = runs.get(0).id();
      index.accept(id, reader);
      runs.stream().flatMap(EpisodeValue::startedBy).map(RunId::value).forEach(started::add);
      all.add(new Source(id.value(), fingerprint(runs), reader, others, artifacts));
    }
    return all.stream().filter(source -> !started.contains(source.name())).toList();
  }

  private static String fingerprint(List<Run> runs) {
    return Json.from(runs.stream().map(run -> ((RunValue) run).head()).toList()).digest();
  }

  /** A transcript is read as the observed run that importing it would give. */
  static List<Source> ofTranscripts(Path file, Limits limits) {
    List<Source> all = new ArrayList<>();
    for (Transcript transcript : Transcript.read(file, limits)) {
      JsonObject json =
          Json.object().with("id", transcript.name()).with("messages", transcript.messages());
      all.add(
          new Source(
              transcript.name(),
              json.digest(),
              () -> observe(json, limits),
              id -> Optional.empty(),
              id -> Source::noArtifact));
    }
    return all;
  }

  private static InputStream noArtifact(String digest) {
    throw new WritException(
        ErrorCode.NOT_FOUND, "A transcript does not hold the artifact " + digest + ".");
  }

  private static List<Run> observe(JsonObject conversation, Limits limits) {
    List<Run> observed = new ArrayList<>();
    try (Writ writ = Writ.builder().store(Store.inMemory()).limits(limits).build()) {
      ObserveRequest request =
          ObserveRequest.named("transcript").policy(Policy.parse(KEEPS_THE_USER));
      writ.observeText(request, conversation.toString(), observed::add);
    }
    return observed;
  }

  /** Each recording once, and under a name of its own. */
  static List<Source> distinct(List<Source> sources) {
    Set<String> fingerprints = new HashSet<>();
    Map<String, Integer> uses = new HashMap<>();
    List<Source> distinct = new ArrayList<>();
    for (Source source : sources) {
      if (fingerprints.add(source.fingerprint)) {
        int use = uses.merge(source.name, 1, Integer::sum);
        String name = use == 1 ? source.name : source.name + " (" + use + ")";
        distinct.add(
            new Source(name, source.fingerprint, source.own, source.others, source.artifacts));
      }
    }
    return distinct;
  }

  /** Why no trial could be compared with this recording. */
  static Optional<String> flaw(EpisodeValue recorded) {
    RunSetup setup = recorded.setup;
    Run first = recorded.runs().get(0);
    if (setup.mode() == RunMode.DRY_RUN) {
      return Optional.of("It is a dry run, whose results were made up.");
    } else if (first.source().isPresent() || first.parent().isPresent()) {
      return Optional.of(
          "It goes on from the run %s, and holds only a part of the work. Evaluate that run."
              .formatted(first.source().or(first::parent).orElseThrow()));
    } else if (!setup.address().equals(setup.id())) {
      return Optional.of("It lacks the beginning of its session. Export the whole session.");
    } else if (recorded.prompts().isEmpty()) {
      return Optional.of(
          "It has no message of a user that was answered. An observed run keeps those only under a trust set with the source 'user'.");
    }
    return recorded.runs().stream()
        .filter(
            run ->
                !EpisodeValue.isOver(run)
                    || (run.status() == RunStatus.CANCELLED && run.parent().isEmpty()))
        .map(
            run ->
                "The run %s is %s, so what it would have done is unknown."
                    .formatted(run.id(), run.status()))
        .findFirst()
        .or(() -> recorded.gaps.stream().findFirst());
  }
}
