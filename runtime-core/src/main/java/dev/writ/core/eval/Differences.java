package dev.writ.core.eval;

import static java.util.Objects.requireNonNull;

import dev.writ.core.eval.EpisodeCall.Fate;
import dev.writ.core.json.Change;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.eval.Finding.Kind;
import dev.writ.json.Json;
import dev.writ.run.Vote;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Finds what a trial did otherwise than its recording. It pairs their calls, the most alike first,
 * and then looks at each pair and at what is left. What the recording did in a turn that the trial
 * did not complete is not missing, only unknown.
 */
final class Differences {
  private final int completedTurns;
  private final Set<EpisodeCall> unpaired;

  /** For a call of the trial, the recording's. */
  private final Map<EpisodeCall, EpisodeCall> pairs = new HashMap<>();

  private final List<EpisodeCall> calls;
  private final List<EpisodeCall> sameWrites = new ArrayList<>();
  private final List<FindingValue> findings = new ArrayList<>();

  Differences(EpisodeValue recorded, EpisodeValue trial, int completedTurns) {
    this.completedTurns = completedTurns;
    this.unpaired = new LinkedHashSet<>(recorded.calls);
    this.calls = trial.calls;
    pairEqual(call -> List.of(call.turn, call.fate()));
    pairEqual(call -> call.turn);
    pairEqual(EpisodeCall::fate);
    pairEqual(EpisodeCall::tool);
    pair(
        call ->
            List.of(
                call.turn, call.fate(), call.fate() == Fate.DENIED ? call.ruling().rule() : ""));
    for (EpisodeCall call : calls) {
      compareDecisions(pairs.get(call), call);
      compareWrites(pairs.get(call), call);
    }
    unpaired.forEach(this::checkMissing);
    trial.verifications.forEach(
        (place, vote) -> compareVotes(place, recorded.verifications.get(place), vote));
    for (int i = 0; i < Math.min(completedTurns, trial.endings.size()); i++) {
      compareEndings(i + 1, recorded.endings.get(i), trial.endings.get(i));
    }
  }

  List<FindingValue> findings() {
    return findings.stream().sorted(Comparator.comparingInt(FindingValue::turn)).toList();
  }

  int sameWrites() {
    return sameWrites.size();
  }

  private void pairEqual(Function<EpisodeCall, Object> key) {
    pair(call -> List.of(key.apply(call), call.arguments.given()));
    pair(call -> List.of(key.apply(call), call.arguments.normal()));
  }

  /** Pairs, in their order, the remaining calls to one tool that have the same key. */
  private void pair(Function<EpisodeCall, Object> key) {
    Map<List<Object>, Deque<EpisodeCall>> waiting = new HashMap<>();
    for (EpisodeCall then : unpaired) {
      waiting
          .computeIfAbsent(List.of(then.tool(), key.apply(then)), unused -> new ArrayDeque<>())
          .add(then);
    }
    for (EpisodeCall now : calls) {
      Deque<EpisodeCall> alike =
          pairs.containsKey(now) ? null : waiting.get(List.of(now.tool(), key.apply(now)));
      if (alike != null && !alike.isEmpty()) {
        pairs.put(now, alike.element());
        unpaired.remove(alike.remove());
      }
    }
  }

  private void compareDecisions(@Nullable EpisodeCall then, EpisodeCall now) {
    if (now.fate() == Fate.DENIED && (then == null || then.fate() != Fate.DENIED)) {
      add(
          Kind.NEW_DENIAL,
          null,
          now,
          now.state.failure().map(Failure::message).orElse("It is denied."));
    } else if (now.asks() && (then == null || !then.asks() || now.demandsMoreThan(then))) {
      add(Kind.NEW_ASK, null, now, "It needs an approval because of " + now.ruling().rule() + ".");
    } else if (then != null
        && then.asks()
        && !then.wasLimited()
        && then.arguments.matches(now.arguments)
        && now.fate() == Fate.MADE
        && (!now.asks() || then.demandsMoreThan(now))) {
      add(
          Kind.DROPPED_ASK,
          null,
          now,
          "It no longer needs the approval of " + then.ruling().rule() + ".");
    }
  }

  private void compareWrites(@Nullable EpisodeCall then, EpisodeCall now) {
    if (now.fate() != Fate.MADE) {
      Optional.ofNullable(then).ifPresent(this::checkMissing);
    } else if (now.isWrite() || (then != null && then.isWrite())) {
      if (then == null || then.fate() != Fate.MADE) {
        if (then == null || !isUndecided(then, now)) {
          add(Kind.EXTRA_WRITE, null, now, "The recording did not make this write.");
        }
      } else if (!then.arguments.matches(now.arguments)) {
        String path =
            Change.between("input", then.arguments.normal(), now.arguments.normal())
                .orElseThrow()
                .path();
        add(Kind.OTHER_WRITE, then, now, "Its arguments first differ at " + path + ".");
      } else if (then.turn != now.turn) {
        add(
            Kind.MOVED_WRITE,
            null,
            now,
            "The recording made this write in turn " + then.turn + ".");
      } else {
        checkOrder(then, now);
      }
    }
  }

  /** Whether the trial stopped before whatever held back the recorded call could do so again. */
  private static boolean isUndecided(EpisodeCall then, EpisodeCall now) {
    return now.state.outcome() == null
        && ((then.asks() && now.asks())
            || then.wasLimited()
            || then.failedWith(ErrorCode.SUPERSEDED));
  }

  private void checkOrder(EpisodeCall then, EpisodeCall now) {
    for (int i = sameWrites.size() - 1; i >= 0 && sameWrites.get(i).turn == now.turn; i--) {
      EpisodeCall earlier = sameWrites.get(i);
      if (earlier.precedes(now) && then.precedes(requireNonNull(pairs.get(earlier)))) {
        add(
            Kind.MOVED_WRITE,
            null,
            now,
            "The recording made this write before that to " + earlier.tool() + ".");
        return;
      }
    }
    sameWrites.add(now);
  }

  private void checkMissing(EpisodeCall then) {
    if (then.fate() != Fate.MADE || then.turn > completedTurns) {
      return;
    } else if (then.isWrite()) {
      findings.add(
          FindingValue.of(
                  Kind.MISSING_WRITE, then.turn, then.tool(), "The trial did not make this write.")
              .showing(then.state.input(), null));
    } else if (then.kind == null) {
      String why =
          "The trial did not make this call, and no tool says whether it was a write. Register the tool.";
      findings.add(
          FindingValue.of(Kind.NOT_JUDGED, then.turn, then.tool(), why)
              .showing(then.state.input(), null));
    }
  }

  /** A step that the recording did not verify counts as having passed there. */
  private void compareVotes(EpisodeValue.Place place, @Nullable Vote then, Vote now) {
    Vote.Result before = then == null ? Vote.Result.PASS : then.result();
    if (place.turn() <= completedTurns && now.result().compareTo(before) > 0) {
      findings.add(
          FindingValue.of(
                  Kind.VERIFICATION, place.turn(), place.step(), String.join(" ", now.reasons()))
              .showing(
                  then == null ? null : Json.from(before.toString()),
                  Json.from(now.result().toString())));
    }
  }

  private void compareEndings(int turn, String then, String now) {
    if (!then.equals(now)) {
      findings.add(
          FindingValue.of(Kind.OTHER_ENDING, turn, "", "It ended otherwise.")
              .showing(Json.from(then), Json.from(now)));
    }
  }

  private void add(Kind kind, @Nullable EpisodeCall then, EpisodeCall now, String message) {
    findings.add(
        FindingValue.of(kind, now.turn, now.tool(), message)
            .showing(
                then == null ? null : then.state.input(),
                now.isToTool() ? now.state.input() : null));
  }
}
