package dev.writ.core.state;

import dev.writ.Derivation;
import dev.writ.core.event.CallEvent;
import dev.writ.core.event.Intrinsics;
import dev.writ.core.event.Parent;
import dev.writ.core.event.RunEvent;
import dev.writ.core.event.RunSetup;
import dev.writ.error.ErrorCode;
import dev.writ.json.JsonObject;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The runs that one run has started or been claimed by, as the fold of its events. */
public final class Relatives {
  private final RunSetup run;
  private final @Nullable SessionState session;
  private final List<RunEvent.Claimed> claims = new ArrayList<>();
  private final Set<RunId> children = new LinkedHashSet<>();
  private @Nullable RunId ownCompensation;
  private boolean reported;

  Relatives(RunSetup run, @Nullable SessionState session) {
    this.run = run;
    this.session = session;
  }

  void apply(RunEvent event, boolean finished) {
    if (event instanceof RunEvent.Claimed claim) {
      claims.add(claim);
      ownCompensation = !finished && ownCompensation == null ? claim.successor() : ownCompensation;
    } else {
      reported = true;
    }
  }

  /**
   * A child counts from its request on, since a crash can come between its start and the record.
   */
  void follow(CallEvent event, CallState call) {
    if (startsChild(run, call)) {
      if (event instanceof CallEvent.Requested) {
        children.add(run.childOf(call.call()));
      } else if (call.output().filter(JsonObject.class::isInstance).isPresent()
          || call.failure().filter(why -> why.code().equals(ErrorCode.SUPERSEDED)).isPresent()) {
        children.remove(run.childOf(call.call())); // The result is a refusal, and not an id.
      }
    }
  }

  static boolean startsChild(RunSetup run, CallState call) {
    return call.tool().equals(Intrinsics.START) && run.mode().dispatches();
  }

  /** The runs that have claimed this one, in that order. */
  public List<RunId> successors() {
    return claims.stream().map(RunEvent.Claimed::successor).distinct().toList();
  }

  /** The retry or repair that has claimed this run. */
  public Optional<RunId> supersededBy() {
    return claims.stream()
        .filter(claim -> claim.kind() != Derivation.Kind.COMPENSATE)
        .map(RunEvent.Claimed::successor)
        .findFirst();
  }

  /** The compensation that the run started by itself. Any other claim comes after the run's end. */
  public Optional<RunId> ownCompensation() {
    return Optional.ofNullable(ownCompensation);
  }

  public List<RunId> children() {
    return List.copyOf(children);
  }

  /** Those, and the children of its session's earlier runs. */
  public List<RunId> childrenOfAllParts() {
    return Stream.concat(
            session == null ? Stream.empty() : session.part().children().stream(),
            children.stream())
        .toList();
  }

  /** The run that awaits this one's end. Nobody awaits a run that was derived from a child. */
  public Optional<RunId> toTell() {
    return Optional.ofNullable(run.lineage().parent())
        .filter(unused -> run.lineage().source().isEmpty())
        .map(Parent::run);
  }

  /**
   * Whether a run with that status has yet to tell its parent, cancel its children or start its
   * session's next run.
   */
  public boolean areOwedReport(RunStatus status) {
    return status.isFinished()
        && !reported
        && (toTell().isPresent()
            || (session != null && session.isContinued())
            || (status != RunStatus.SUCCEEDED && !childrenOfAllParts().isEmpty()));
  }
}
