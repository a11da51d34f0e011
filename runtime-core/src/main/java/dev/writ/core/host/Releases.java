package dev.writ.core.host;

import static java.util.Objects.requireNonNull;

import dev.writ.Runs;
import dev.writ.core.event.RunSetup;
import dev.writ.core.plan.Lifecycle;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.plan.StepSpec;
import dev.writ.core.step.AuthorityValue;
import dev.writ.core.store.DatasetValue;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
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
      Flow.builder("writ.freeze")
          .input("what", JsonObject.EMPTY)
          .input("hash", JsonObject.EMPTY)
          .step("freeze", StepSpec.VALUE, step -> step.with("${{ inputs.hash }}"))
          .build();

  private Releases() {}

  /** Why the run may not use its flow. */
  static Optional<Failure> refusal(RunSetup run) {
    JsonObject manifest = run.plan().manifest();
    if (Lifecycle.is(Lifecycle.DRAFT, manifest) && run.mode() == RunMode.LIVE) {
      return Optional.of(
          new Failure(
              ErrorCode.NOT_RELEASED,
              "Flow "
                  + run.plan().name()
                  + " is a draft, which cannot run live. Dry-run it, or change its state."));
    }
    return deprecation(run, "Flow " + run.plan().name(), manifest);
  }

  private static Optional<Failure> deprecation(RunSetup run, String what, JsonValue declared) {
    return Optional.of(
            new Failure(
                ErrorCode.NOT_RELEASED,
                what
                    + " is deprecated. Use its successor, or allow it with RunRequest.allowDeprecated or --allow-deprecated."))
        .filter(
            unused ->
                Lifecycle.is(Lifecycle.DEPRECATED, declared) && !run.facts().allowsDeprecated());
  }

  /** The hash of a dataset's bytes, if the run may use them. */
  static String hash(RunSetup run, String id) {
    JsonObject declared = run.plan().section("datasets").get(id).asObject();
    deprecation(run, "Dataset " + id, declared)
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
    Path path = real(workspace.resolve(declared.get("path").asText()));
    if (!authority.allows(
        Grant.FILES_READ, granted -> path.startsWith(real(workspace.resolve(granted))))) {
      throw new WritException(
          ErrorCode.DENIED,
          "Dataset "
              + id
              + " is not granted. Add its path to files.read in the manifest's policy, and in the host's if it has one.");
    }
    String found = DatasetValue.hashOf(path);
    if (!declared.find("hash").map(JsonValue::asText).orElse(found).equals(found)) {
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
                  plan.section("datasets").find(then.getKey()).isEmpty()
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

  /** Whether the run uses a version that could have been frozen. */
  private static boolean areVersioned(RunSetup run) {
    return run.mode().dispatches()
        && (run.plan().manifest().find("version").isPresent()
            || !run.plan().section("datasets").members().isEmpty());
  }

  /**
   * Freezes what is declared frozen, and refuses whatever was frozen with other content. No run's
   * lock may be held.
   */
  static void hold(Runs runs, RunSetup admitted) {
    if (!areVersioned(admitted)) {
      return;
    }
    JsonObject manifest = admitted.plan().manifest();
    admitted
        .plan()
        .section("datasets")
        .members()
        .forEach(
            (id, declared) ->
                hold(
                    runs,
                    "dataset " + id,
                    declared.asObject(),
                    requireNonNull(admitted.facts().datasets().get(id))));
    if (manifest.find("version").isPresent()) {
      hold(runs, "flow " + admitted.plan().name(), manifest, manifest.with("state", null).digest());
    }
  }

  private static void hold(Runs runs, String name, JsonObject declared, String hash) {
    String what = "version " + declared.get("version").asText() + " of " + name;
    RunId id =
        RunId.of(
            "writ.freeze-"
                + Json.from(what).digest().substring("sha256:".length()).substring(0, 32));
    JsonObject inputs = Json.object().with("what", what).with("hash", hash);
    try {
      if ((Lifecycle.is(Lifecycle.FROZEN, declared) ? runs.start(FREEZE, id, inputs) : runs.run(id))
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
