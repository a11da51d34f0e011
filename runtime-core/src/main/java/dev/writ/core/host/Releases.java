package dev.writ.core.host;

import static java.util.Objects.requireNonNull;

import dev.writ.Runs;
import dev.writ.core.event.RunSetup;
import dev.writ.core.plan.Lifecycle;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.plan.StepSpec;
import dev.writ.core.step.AuthorityValue;
import dev.writ.core.store.DatasetValue;
import dev.writ.core.store.OwnRuns;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.policy.Authority;
import dev.writ.policy.Grant;
import dev.writ.run.RunId;
import dev.writ.run.RunMode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Holds a run to the states of its flow and datasets.
 *
 * <p>The first use of a frozen version is itself recorded as a run, whose id is made from the name
 * and the version and whose input is the hash. An id cannot be started again with other inputs, so
 * the version can never change, in any store and across processes.
 */
final class Releases {
  private static final Flow FREEZE =
      Flow.builder(OwnRuns.FREEZE)
          .input("what", JsonObject.EMPTY)
          .input("hash", JsonObject.EMPTY)
          .step("freeze", StepSpec.VALUE, step -> step.with("${{ inputs.hash }}"))
          .build();

  private Releases() {}

  /** Why the run may not use its flow. */
  static Optional<Failure> refusal(RunSetup run) {
    Lifecycle.State state = run.plan().lifecycle().state();
    if (state == Lifecycle.State.DRAFT && run.mode() == RunMode.LIVE) {
      return Optional.of(
          new Failure(
              ErrorCode.NOT_RELEASED,
              "Flow "
                  + run.plan().name()
                  + " is a draft, which cannot run live. Dry-run it, or change its state."));
    }
    return deprecation(run, "Flow " + run.plan().name(), state);
  }

  private static Optional<Failure> deprecation(RunSetup run, String what, Lifecycle.State state) {
    return Optional.of(
            new Failure(
                ErrorCode.NOT_RELEASED,
                what
                    + " is deprecated. Use its successor, or allow it with RunRequest.allowDeprecated or --allow-deprecated."))
        .filter(unused -> state == Lifecycle.State.DEPRECATED && !run.facts().allowsDeprecated());
  }

  /** The hash of a dataset's bytes, if the run may use them. */
  static String hash(RunSetup run, String id) {
    Lifecycle.Dataset declared = run.plan().lifecycle().dataset(id);
    deprecation(run, "Dataset " + id, declared.state())
        .ifPresent(
            why -> {
              throw new WritException(why.code(), why.message());
            });
    Authority authority = AuthorityValue.of(run, null);
    Path workspace =
        authority
            .workspace()
            .orElseThrow(
                () ->
                    new WritException(
                        ErrorCode.INVALID_INPUT,
                        "Dataset " + id + " needs a workspace. Give the run one."));
    Path path = real(workspace.resolve(declared.path()));
    if (!authority.allows(
        Grant.FILES_READ, granted -> path.startsWith(real(workspace.resolve(granted))))) {
      throw new WritException(
          ErrorCode.DENIED,
          "Dataset "
              + id
              + " is not granted. Add its path to files.read in the manifest's policy, and in the host's if it has one.");
    }
    String found = DatasetValue.hashOf(path);
    if (!declared.hash().orElse(found).equals(found)) {
      throw new WritException(
          ErrorCode.DATASET_CHANGED,
          "The bytes of dataset "
              + id
              + " have the hash "
              + found
              + ", not the declared one. Restore its files, or declare a new version.");
    }
    return found;
  }

  /** Whether a run on that plan would read other data than this run did. */
  static boolean haveChanged(RunSetup source, PlanValue plan) {
    try {
      return source.facts().datasets().entrySet().stream()
          .anyMatch(
              then ->
                  !plan.lifecycle().datasets().containsKey(then.getKey())
                      || !hash(source.withPlan(plan), then.getKey()).equals(then.getValue()));
    } catch (WritException e) {
      return true;
    }
  }

  private static Path real(Path path) {
    try {
      return path.toRealPath();
    } catch (IOException e) {
      return path.normalize();
    }
  }

  /**
   * Freezes what is declared frozen, and refuses whatever was frozen with other content. No run's
   * lock may be held.
   */
  static void hold(Runs runs, RunSetup admitted) {
    if (!admitted.mode().dispatches()) {
      return;
    }
    PlanValue plan = admitted.plan();
    Lifecycle flow = plan.lifecycle();
    for (String id : flow.datasets().keySet()) {
      String hash = requireNonNull(admitted.facts().datasets().get(id));
      hold(runs, "dataset " + id, flow.dataset(id).version(), flow.dataset(id).state(), hash);
    }
    if (flow.version().isPresent()) {
      hold(runs, "flow " + plan.name(), flow.version().get(), flow.state(), plan.contentDigest());
    }
  }

  private static void hold(
      Runs runs, String name, String version, Lifecycle.State state, String hash) {
    String what = "version " + version + " of " + name;
    RunId id =
        RunId.of(
            "writ.freeze-"
                + Json.from(what).digest().substring("sha256:".length()).substring(0, 32));
    JsonObject inputs = Json.object().with("what", what).with("hash", hash);
    try {
      if ((state == Lifecycle.State.FROZEN ? runs.start(FREEZE, id, inputs) : runs.run(id))
          .inputs()
          .equals(inputs)) {
        return;
      }
    } catch (WritException e) {
      if (e.code().equals(ErrorCode.NOT_FOUND)) {
        return;
      } else if (!e.code().equals(ErrorCode.RUN_CONFLICT)) {
        throw e;
      }
    }
    throw new WritException(
        ErrorCode.FROZEN,
        "Run "
            + id
            + " froze "
            + what
            + " with other content. Restore that, or give the changed one a new version.");
  }
}
