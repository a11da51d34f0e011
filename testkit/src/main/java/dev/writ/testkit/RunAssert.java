package dev.writ.testkit;

import static java.util.Objects.requireNonNull;

import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.run.Effect;
import dev.writ.run.Run;
import dev.writ.run.RunStatus;
import dev.writ.run.SessionTurn;
import dev.writ.run.Wait;
import java.util.List;
import java.util.Optional;
import org.assertj.core.api.AbstractAssert;

/**
 * Assertions on a run. A failure shows what differs, and the run's status, error, waits and
 * caveats. An expected value is anything that {@link Json#from} converts.
 */
public final class RunAssert extends AbstractAssert<RunAssert, Run> {
  RunAssert(Run run) {
    super(requireNonNull(run, "run"), RunAssert.class);
  }

  /** It finished with its outputs. For an idle session, its last turn did. */
  public RunAssert succeeded() {
    return check(outcome() == RunStatus.SUCCEEDED, "to have the status " + RunStatus.SUCCEEDED, "");
  }

  /** It has this status. */
  public RunAssert hasStatus(RunStatus status) {
    return check(actual.status() == status, "to have the status " + status, "");
  }

  /** It failed, with this code. For an idle session, its last turn did. */
  public RunAssert failedWith(ErrorCode code) {
    return check(
        outcome() == RunStatus.FAILED
            && actual.failure().map(Failure::code).equals(Optional.of(code)),
        "to fail with " + code,
        "");
  }

  /** This step needs this kind of answer. */
  public RunAssert waitsFor(Wait.Kind kind, String step) {
    return check(
        actual.waits().stream()
            .anyMatch(wait -> wait.kind().equals(kind) && wait.step().equals(step)),
        "to wait for " + kind + " in step " + step,
        "");
  }

  /** It has no caveat. */
  public RunAssert isCertifiable() {
    return check(actual.certifiable(), "to be certifiable", "");
  }

  /** This output has this value. */
  public RunAssert hasOutput(String name, Object value) {
    String differences =
        Texts.differences(
            "outputs." + name, Json.from(value), actual.outputs().members().get(name));
    return check(differences.isEmpty(), "to have another output " + name, differences);
  }

  /**
   * This many calls reached the tool. One that was denied, refused or simulated does not count, and
   * one that was sent again counts once.
   */
  public RunAssert called(String tool, int times) {
    return check(
        Texts.sent(actual.effects(), tool).size() == times,
        Texts.toCall(actual.effects(), tool, times),
        "");
  }

  /** The calls that reached the tool had exactly these inputs, in this order. */
  public RunAssert calledWith(String tool, Object... inputs) {
    List<JsonValue> found = Texts.sent(actual.effects(), tool).stream().map(Effect::input).toList();
    String differences = Texts.differences(tool, Json.from(List.of(inputs)), Json.from(found));
    return check(differences.isEmpty(), "to make other calls to " + tool, differences);
  }

  /** The gate denied a call to this tool. */
  public RunAssert wasDenied(String tool) {
    return check(
        actual.effects().stream()
            .anyMatch(call -> call.tool().equals(tool) && call.decision().equals("deny")),
        "to be denied a call to " + tool,
        Texts.lines(
            actual.effects().stream()
                .map(call -> "Call: " + call.tool() + ", " + call.decision())));
  }

  /** A session waits between turns, and has the outputs and the failure of the last one. */
  private RunStatus outcome() {
    List<SessionTurn> turns = actual.turns();
    return actual.status() == RunStatus.WAITING && !turns.isEmpty()
        ? turns.get(turns.size() - 1).status()
        : actual.status();
  }

  private RunAssert check(boolean holds, String expectation, String details) {
    if (holds) {
      return this;
    }
    throw failure("%nExpected the run %s.%s%n%s", expectation, details, Texts.describe(actual));
  }
}
