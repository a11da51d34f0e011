package dev.writ.core.replay;

import static java.util.Objects.requireNonNull;

import dev.writ.core.event.Actor;
import dev.writ.core.event.Authorization;
import dev.writ.core.event.CallEvent;
import dev.writ.core.event.Charge;
import dev.writ.core.event.GateCheck;
import dev.writ.core.json.Change;
import dev.writ.core.json.JsonPaths;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.policy.Demand;
import dev.writ.core.policy.Ruling;
import dev.writ.core.step.CallAuthorizer;
import dev.writ.core.step.EffectivePolicy;
import dev.writ.core.step.Request;
import dev.writ.core.tool.ToolValue;
import dev.writ.internal.EmbeddingHandler;
import dev.writ.json.JsonValue;
import dev.writ.run.Wait;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds where today's bounds on a call would have taken it another way, although it is authorised
 * as it was: its approval's expiry or approvers, its timeout, its reservation, or a rule about a
 * redirect.
 */
record CallBounds(Recording recording, Request request, Authorization now, EffectivePolicy rules) {
  /** An expiry is recorded as a time, which is a moment older than its event. */
  private static final Duration DRIFT = Duration.ofSeconds(1);

  Optional<Change> changed() {
    Recording.Served served = recording.served(request.call().id());
    Duration expiry = null;
    for (int i = 0; i < served.events().size(); i++) {
      CallEvent event = served.events().get(i);
      Duration taken = served.sinceWaitOrIntent(i);
      Optional<Change> change = Optional.empty();
      if (event instanceof CallEvent.WaitOpened wait && wait.expires() != null) {
        expiry = Duration.between(served.times().get(i), wait.expires());
      } else if (event instanceof CallEvent.Answered answer
          && answer.answer() != CallEvent.Answer.VOIDED
          && answer.answer() != CallEvent.Answer.FIRED
          && answer.answer() != CallEvent.Answer.RECHECK) {
        change = expiry(expiry, answer.answer() == CallEvent.Answer.EXPIRED, taken);
      } else if (event instanceof CallEvent.Intent intent && intent.dispatch() == 1) {
        change = reservation(intent.reserved());
      } else if (event instanceof CallEvent.Lost lost && lost.loss() == CallEvent.Loss.TIMED_OUT) {
        change = timeout(null);
      } else if (event instanceof CallEvent.Settled settled && settled.dispatch() > 0) {
        change = timeout(taken).or(() -> further(settled.further()));
      }
      if (change.isPresent()) {
        return change;
      }
    }
    return approvers(served);
  }

  /** Whether today's rules demand more of an approval than the call was asked for. */
  private Optional<Change> approvers(Recording.Served served) {
    List<CallEvent.WaitOpened> asked =
        served.events().stream()
            .flatMap(
                event ->
                    event instanceof CallEvent.WaitOpened wait
                            && wait.kind().equals(Wait.Kind.APPROVAL)
                        ? Stream.of(wait)
                        : Stream.empty())
            .toList();
    List<Demand> then = asked.stream().flatMap(wait -> wait.demands().stream()).toList();
    boolean sameRules =
        rules
                .run()
                .policies(rules.ceiling())
                .equals(recording.state().setup().policies(served.ceiling()))
            && rules.run().plan().equals(recording.state().setup().plan());
    return now.ruling().demands().stream()
        .filter(
            demand ->
                !sameRules
                    && !asked.isEmpty()
                    && (!demand.isCoveredBy(then) || losesAVote(demand, served)))
        .findFirst()
        .flatMap(
            demand ->
                DifferenceValue.change(
                    "approvers",
                    then.stream().map(Demand::toJson).toList(),
                    List.of(demand.toJson())));
  }

  /** Whether somebody approved by an escalation that today's rule would not have made. */
  private static boolean losesAVote(Demand today, Recording.Served served) {
    Demand.Escalation up = today.escalation();
    for (int i = 0; i < served.events().size(); i++) {
      CallEvent event = served.events().get(i);
      Actor by =
          event instanceof CallEvent.Endorsed vote
              ? vote.by()
              : event instanceof CallEvent.Answered last
                      && last.answer() == CallEvent.Answer.APPROVED
                  ? last.by()
                  : null;
      if (by != null
          && !today.role().isEmpty()
          && !by.roles().contains(today.role())
          && escalatedTo(by, today.role(), served)
          && (up == null
              || !by.roles().contains(up.role())
              || up.after().compareTo(served.sinceWaitOrIntent(i).plus(DRIFT)) > 0)) {
        return true;
      }
    }
    return false;
  }

  private static boolean escalatedTo(Actor by, String from, Recording.Served served) {
    return served.events().stream()
        .flatMap(
            event ->
                event instanceof CallEvent.WaitOpened wait
                    ? wait.demands().stream()
                    : Stream.empty())
        .anyMatch(
            then ->
                then.role().equals(from)
                    && then.escalation() != null
                    && by.roles().contains(then.escalation().role()));
  }

  private Optional<Change> expiry(@Nullable Duration then, boolean expired, Duration waited) {
    Duration today = now.ruling().expires();
    boolean known =
        now.ruling().decision() == Ruling.Decision.ASK
            && (request.tool() != null || !now.isDecidedBy(GateCheck.ASK_WHEN));
    boolean longer = then != null && (today == null || today.compareTo(then.plus(DRIFT)) > 0);
    boolean tooShort =
        today != null
            && today.compareTo(waited) <= 0
            && (then == null || today.plus(DRIFT).compareTo(then) < 0);
    return known && (expired ? longer : tooShort)
        ? DifferenceValue.change(
            "expires",
            expired ? "It expired." : "It was answered after " + waited + ".",
            today == null ? "It never expires." : "It expires after " + today + ".")
        : Optional.empty();
  }

  /** The dispatch took that long, or timed out if that is null. */
  private Optional<Change> timeout(@Nullable Duration taken) {
    ToolValue<?> tool = request.tool();
    if (tool == null
        || !recording.hasTimeouts()
        || (taken != null && tool.limit().compareTo(taken) > 0)) {
      return Optional.empty();
    }
    JsonValue then = timeoutIn(recording.state().setup().plan(), tool);
    return Change.between("timeout", then, timeoutIn(rules.run().plan(), tool));
  }

  private static @Nullable JsonValue timeoutIn(PlanValue plan, ToolValue<?> tool) {
    return plan.hostSettings(tool.name()).flatMap(own -> own.find("timeout")).orElse(null);
  }

  /** What a model reserves depends on prices, which a replay does not have. */
  private Optional<Change> reservation(Charge then) {
    ToolValue<?> tool = request.tool();
    if (tool == null || tool.signature().isModel() || tool.handler() instanceof EmbeddingHandler) {
      return Optional.empty();
    }
    Map<String, BigDecimal> today = tool.reservation(now.input()).amounts();
    for (String counter : new TreeSet<>(rules.run().plan().budget().limits().keySet())) {
      String path = JsonPaths.member("reserved", counter);
      Optional<Change> change =
          DifferenceValue.change(path, then.amounts().get(counter), today.get(counter));
      if (change.isPresent()) {
        return change;
      }
    }
    return Optional.empty();
  }

  private Optional<Change> further(List<CallEvent.Judged> judged) {
    return judged.stream().flatMap(one -> further(one).stream()).findFirst();
  }

  /** Without the tool's code, a refusal may have been its own. */
  private Optional<Change> further(CallEvent.Judged then) {
    ToolValue<?> tool = request.tool();
    Authorization found =
        tool == null
            ? rules.judge(requireNonNull(request.signature()), Authorization.allowed(then.input()))
            : CallAuthorizer.judge(tool, then.input(), rules, (code, thrown) -> {});
    boolean allowed = found.ruling().decision() == Ruling.Decision.ALLOW;
    return allowed == then.allowed() || (tool == null && allowed)
        ? Optional.empty()
        : DifferenceValue.change(
            "further",
            (then.allowed() ? "It went on to " : "It was refused ") + then.input(),
            allowed ? "That is allowed." : "That is refused by " + found.ruling().rule());
  }
}
