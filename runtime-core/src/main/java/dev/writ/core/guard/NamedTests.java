package dev.writ.core.guard;

import static dev.writ.core.guard.StandingEvidence.TEST;

import dev.writ.core.document.Names;
import dev.writ.core.shell.Act;
import dev.writ.core.shell.Classification;
import dev.writ.core.shell.Prefix;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Whether the test command that a contract names has passed since the last change. A pass of other
 * tests does not stand in for it, but a later failure of any tests withdraws it.
 *
 * @param proof its pass, if that stands
 * @param about otherwise why not, as a sentence and a space; empty if it never ran
 */
record NamedTests(@Nullable Proof proof, String about) {
  /** Why a run of the tests is no pass, or null if it is one. */
  @FunctionalInterface
  interface Faults {
    @Nullable String of(Receipt.Call call, Act act, boolean hasCommand);
  }

  /** Looks back to the newest run of the command, or to the host's word on the tests. */
  static NamedTests of(
      Prefix command,
      Iterable<Receipt> newestFirst,
      Function<Receipt.Call, Classification> table,
      Faults faults) {
    Proof pass = null;
    long began = Long.MIN_VALUE;
    String changer = null;
    for (Receipt receipt : newestFirst) {
      if (receipt.end() <= began) {
        break;
      } else if (receipt instanceof Receipt.Attestation word) {
        if (pass == null && word.kind().equals(TEST)) {
          if (!word.passed()) {
            return failed("was reported as failed");
          }
          pass = word.proof();
          began = word.start();
        }
      } else if (receipt instanceof Receipt.Call call && call.dispatched()) {
        Classification seen = table.apply(call);
        boolean hasCommand = seen.command().isPresent();
        Act own = pass == null ? lastRun(command, seen) : null;
        String fault = pass == null ? fault(call, seen, own, faults) : null;
        if (fault != null) {
          return failed(fault);
        }
        // What the line did before the tests, and what they ran themselves, is no later change.
        List<Act> acts = seen.acts();
        for (Act act : acts.subList(own == null ? 0 : acts.indexOf(own) + 1, acts.size())) {
          boolean apart = own == null || !(act.isOfTool() || act.isRunBy(own));
          if (changer == null
              && apart
              && StandingEvidence.changes(act, call.writes() && !hasCommand)) {
            changer = Names.brief(seen.command().orElse(call.tool()));
          }
        }
        if (own != null) {
          pass = new Proof(TEST, true, call.end(), StandingEvidence.details(seen));
          began = call.start();
        }
      }
    }
    return pass != null && changer != null
        ? new NamedTests(null, StandingEvidence.outdatedBy(changer))
        : new NamedTests(pass, "");
  }

  private static @Nullable Act lastRun(Prefix command, Classification call) {
    return call.acts().stream()
        .filter(act -> command.isAllOf(act, call.behaviour()))
        .reduce((first, second) -> second)
        .orElse(null);
  }

  /** What is wrong with the call's run of the named tests, or else with its run of any tests. */
  private static @Nullable String fault(
      Receipt.Call call, Classification seen, @Nullable Act own, Faults faults) {
    return seen.acts().stream()
        .filter(act -> own == null ? act.proves().contains(TEST) : act.equals(own))
        .map(act -> faults.of(call, act, seen.command().isPresent()))
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  private static NamedTests failed(String fault) {
    return new NamedTests(null, StandingEvidence.failed(fault));
  }
}
