package dev.writ.testkit;

import dev.writ.RunRequest;
import dev.writ.Runs;
import dev.writ.Writ;
import dev.writ.flow.Limits;
import dev.writ.flow.Plan;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.model.Agent;
import dev.writ.replay.Envelope;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.Wait;
import dev.writ.spi.Store;
import dev.writ.tool.Component;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs flows for one test, live the first time and from an envelope afterwards. {@link Recordings}
 * supplies it. Not thread-safe.
 */
public final class Recorder {
  private final Path stem;
  private final Optional<String> ciVariable;
  private final Map<Path, Run> recorded = new LinkedHashMap<>();
  private @Nullable BiConsumer<Runs, Wait> answers;
  private int runs;

  Recorder(Path stem, Optional<String> ciVariable) {
    this.stem = stem;
    this.ciVariable = ciVariable;
  }

  /**
   * Sets what answers each wait, other than a timer or a limit, while recording. Nothing is
   * approved by default. A replay takes the recorded answers.
   */
  public Recorder answering(BiConsumer<Runs, Wait> answer) {
    answers = answer;
    return this;
  }

  /** Like {@link #run(RunRequest, Component...)}, for an agent alone. */
  public Run run(Agent agent, Object prompt) {
    return run(RunRequest.of(agent, RunId.random(), prompt), agent);
  }

  /**
   * The recorded run, once today's flow and components have been found to repeat it. A test's
   * second and later runs have files of their own.
   *
   * @throws AssertionError if the inputs, the context or the replay differ, or there is no envelope
   *     in continuous integration
   */
  public Run run(RunRequest request, Component... components) {
    Path file = Path.of(stem + (++runs == 1 ? "" : "-" + runs) + ".writ");
    if (Files.exists(file)) {
      return replay(
          Envelope.read(file),
          request,
          components,
          "Replay of " + file + ". If the change is meant, delete the file to record it again");
    } else if (ciVariable.isPresent()) {
      throw new AssertionError(
          "There is no recording at %s, and none is made where %s is set. Run the test on your own machine, and commit the file."
              .formatted(file, ciVariable.get()));
    }
    Run run =
        replay(
            Envelopes.of(record(request, components), Limits.defaults()),
            request,
            components,
            "Replay of the new recording, which is not kept");
    recorded.put(file, run);
    return run;
  }

  private Run record(RunRequest request, Component... components) {
    try (Writ writ = Writ.builder().store(Store.inMemory()).register(components).build()) {
      Run run = writ.start(request).await();
      while (!run.status().isFinished()) {
        Optional<Wait> wait =
            run.waits().stream().filter(each -> !CrashTrial.endsByItself(each)).findFirst();
        int before = run.events().size();
        if (wait.isPresent() && answers != null) {
          answers.accept(writ, wait.get());
        }
        run = run.await();
        if (run.events().size() == before) {
          throw new AssertionError(
              "\nOnly a finished run is recorded. Answer its waits with Recorder.answering, and keep its timers under 30 seconds.\n"
                  + Texts.describe(run));
        }
      }
      return run;
    }
  }

  private static Run replay(
      Envelope envelope, RunRequest request, Component[] components, String description) {
    Run run = envelope.run();
    JsonValue given = run.events().get(0).data().get("inputs");
    String differences =
        Texts.differences("inputs", given, request.inputs())
            + Texts.differences(
                "context", run.context(), withDefaults(request.context(), run.plan()))
            + Texts.differences(
                "mode", Json.from(run.mode().toString()), Json.from(request.mode().toString()));
    if (!differences.isEmpty()) {
      throw new AssertionError(
          "[" + description + "]\nExpected the request that was recorded." + differences);
    }
    new RecordedRun(envelope)
        .against(request.flow(), components)
        .as("%s", description)
        .hasNoDifference();
    return run;
  }

  /** A run records its context with the defaults filled in. */
  private static JsonObject withDefaults(JsonObject context, Plan plan) {
    Map<String, JsonValue> values = new HashMap<>(context.members());
    plan.context()
        .forEach(
            (name, schema) -> {
              if (schema instanceof JsonObject keywords) {
                keywords.find("default").ifPresent(value -> values.putIfAbsent(name, value));
              }
            });
    return JsonObject.of(values);
  }

  void keep(Consumer<Path> written) {
    recorded.forEach(
        (file, run) -> {
          run.export(file);
          written.accept(file);
        });
  }
}
