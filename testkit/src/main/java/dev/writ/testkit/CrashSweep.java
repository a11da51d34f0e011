package dev.writ.testkit;

import dev.writ.RunRequest;
import dev.writ.Runs;
import dev.writ.Writ;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.run.Run;
import dev.writ.run.RunStatus;
import dev.writ.run.Wait;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Crashes a host's own flow just before and just after each of its commits, restarts it, and checks
 * that it ends as it does without a crash.
 *
 * <pre>{@code
 * CrashSweep.of(request, Bank::new, (bank, writ) -> writ.register(refunds(bank)), Bank::payments).verify();
 * }</pre>
 *
 * <p><b>The tools really run</b>, in a new world for each crash, so give them fakes. The sweep
 * approves every approval as the people that it needs, skips timers and waits for limits, and
 * reconciles a write that a crash left in doubt by what the tool had returned. Not thread-safe.
 *
 * @param <W> what the tools act on, which outlives a crash
 */
public final class CrashSweep<W> {
  private final RunRequest request;
  private final Supplier<W> worlds;
  private final BiConsumer<? super W, Writ.Builder> host;
  private final Function<? super W, ?> observation;
  private final Map<Wait.Kind, Answer<W>> answers = new HashMap<>();
  private RunStatus status = RunStatus.SUCCEEDED;
  private boolean comparesOutputs = true;
  private Duration timeout = Duration.ofMinutes(1);

  /**
   * Answers a wait as a person would.
   *
   * @param <W> the world
   */
  @FunctionalInterface
  public interface Answer<W> {
    /** Closes the wait through the runs. */
    void give(Runs runs, Wait wait, W world);
  }

  private CrashSweep(
      RunRequest request,
      Supplier<W> worlds,
      BiConsumer<? super W, Writ.Builder> host,
      Function<? super W, ?> observation) {
    // Each world registers an agent of its own, with tools that act on that world.
    this.request = request.flow(request.flow().byName());
    this.worlds = worlds;
    this.host = host;
    this.observation = observation;
  }

  /**
   * A sweep of one request.
   *
   * @param worlds makes a new world
   * @param host registers components, and may set a ceiling or limits. It is called again for each
   *     restart. The store and the clock are the sweep's.
   * @param observation what a crash must not change about the world: anything that {@link
   *     Json#from} converts. Sort what parallel steps add.
   */
  public static <W> CrashSweep<W> of(
      RunRequest request,
      Supplier<W> worlds,
      BiConsumer<? super W, Writ.Builder> host,
      Function<? super W, ?> observation) {
    return new CrashSweep<>(request, worlds, host, observation);
  }

  /** Answers this kind of wait. Signals, budgets, and doubts that no crash caused need one. */
  public CrashSweep<W> answering(Wait.Kind kind, Answer<W> answer) {
    answers.put(kind, answer);
    return this;
  }

  /**
   * Sweeps a run that is meant to fail. Otherwise one that does not succeed is refused, since it
   * might exercise nothing.
   */
  public CrashSweep<W> expectingFailure() {
    status = RunStatus.FAILED;
    return this;
  }

  /** Leaves the run's outputs out of the comparison, for those that hold something random. */
  public CrashSweep<W> ignoringOutputs() {
    comparesOutputs = false;
    return this;
  }

  /** Bounds each run, with its restart. The default is a minute. */
  public CrashSweep<W> timeout(Duration limit) {
    timeout = limit;
    return this;
  }

  /**
   * Does the sweep.
   *
   * @return how many crashes the flow survived
   * @throws AssertionError at the first crash after which the run is blocked, or its status, error
   *     code, outputs or world differ
   */
  public int verify() {
    CrashTrial.Setup<W> setup = new CrashTrial.Setup<>(request, host, Map.copyOf(answers), timeout);
    CrashTrial<W> calm = new CrashTrial<>(setup, worlds.get(), CrashingStore.Point.NEVER);
    Run first = calm.run();
    if (first.status() != status) {
      throw calm.failure("was expected to have the status " + status, first);
    }
    JsonObject expected = result(first, calm.world());
    // A result that varies by itself is not to be blamed on a crash.
    check(new CrashTrial<>(setup, worlds.get(), CrashingStore.Point.NEVER), expected);
    int crashes = 0;
    for (boolean stored : List.of(false, true)) {
      CrashTrial<W> trial =
          new CrashTrial<>(setup, worlds.get(), new CrashingStore.Point(1, stored));
      for (; check(trial, expected); crashes++) {
        trial = new CrashTrial<>(setup, worlds.get(), trial.store().next());
      }
    }
    return crashes;
  }

  /** Returns whether the run got as far as its crash. */
  private boolean check(CrashTrial<W> trial, JsonObject expected) {
    Run run = trial.run();
    JsonObject found = result(run, trial.world());
    String differences =
        Stream.of("status", "error", "world", "outputs")
            .map(
                part ->
                    Texts.differences(
                        part, expected.members().get(part), found.members().get(part)))
            .collect(Collectors.joining());
    if (!differences.isEmpty()) {
      throw trial.failure("ended otherwise than the first time", differences, run);
    }
    return trial.store().crash().isPresent();
  }

  private JsonObject result(Run run, W world) {
    return Json.object()
        .with("status", run.status().toString())
        .with("error", run.failure().map(why -> why.code().code()).orElse(null))
        .with("world", observation.apply(world))
        .with("outputs", comparesOutputs ? run.outputs() : null);
  }
}
