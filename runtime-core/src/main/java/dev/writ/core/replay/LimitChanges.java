package dev.writ.core.replay;

import dev.writ.core.decide.Standing;
import dev.writ.core.event.CallEvent;
import dev.writ.core.event.Intrinsics;
import dev.writ.core.json.Change;
import dev.writ.core.json.JsonPaths;
import dev.writ.core.policy.Limit;
import dev.writ.core.policy.LimitUse;
import dev.writ.core.policy.Ruling;
import dev.writ.core.state.CallState;
import dev.writ.core.step.EffectivePolicy;
import dev.writ.core.step.LimitCheck;
import dev.writ.run.Wait;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds where today's limits would have taken a call another way. The recording has what each limit
 * showed then, so a new bound can be tried against it. A new limit, key or window cannot.
 */
record LimitChanges(Recording recording, CallState call, EffectivePolicy rules) {

  Optional<Change> changed() {
    Recording.Served served = recording.served(call.id());
    List<Limit> then =
        EffectivePolicy.of(recording.state(), call.id().step(), served.ceiling()).limits();
    if (Set.copyOf(then).equals(Set.copyOf(rules.limits()))
        || (call.tool().startsWith(Intrinsics.PREFIX) && !call.tool().equals(Intrinsics.USAGE))) {
      return Optional.empty();
    }
    List<Optional<Change>> found = new ArrayList<>();
    for (CallEvent event : served.events()) {
      if (event instanceof CallEvent.Intent intent) {
        found.add(compare(then, intent.limits(), intent.reserved().amounts(), false));
      } else if (event instanceof CallEvent.Held held && held.kind().equals(Wait.Kind.LIMIT)) {
        found.add(compare(then, held.limits(), counters(held.limits()), false));
      } else if (event instanceof CallEvent.Limited said) {
        boolean unreadable =
            said.ruling().decision() == Ruling.Decision.DENY
                && said.limits().stream().noneMatch(LimitUse::isOver);
        found.add(compare(then, said.limits(), counters(said.limits()), unreadable));
      }
    }
    if (found.isEmpty() && (call.isReported() || call.simulated())) {
      found.add(compare(then, List.of(), counters(List.of()), false));
    }
    return found.stream().flatMap(Optional::stream).findFirst();
  }

  private Map<String, BigDecimal> counters(List<LimitUse> uses) {
    Map<String, BigDecimal> amounts =
        new HashMap<>(call.authorization().remarks().reported().counted());
    uses.stream()
        .filter(use -> !use.counter().isEmpty())
        .forEach(use -> amounts.put(use.counter(), use.amount()));
    return amounts;
  }

  private Optional<Change> compare(
      List<Limit> before,
      List<LimitUse> recorded,
      Map<String, BigDecimal> reserved,
      boolean wasUnreadable) {
    Standing now =
        new LimitCheck(
                rules,
                new LimitCheck.Subject(
                    call.tool(),
                    call.actions(recording.state().setup().plan()),
                    call.input(),
                    reserved))
            .read(LimitCheck.Meters.NONE, Map.of(), Instant.EPOCH);
    if (wasUnreadable != (now.unreadable().decision() == Ruling.Decision.DENY)) {
      return DifferenceValue.change(
          "limits",
          wasUnreadable ? "They denied it." : "They could be read.",
          wasUnreadable ? "They can be read." : now.unreadable().describe());
    }
    Set<String> names = new TreeSet<>();
    Stream.concat(
            before.stream().filter(limit -> !rules.limits().contains(limit)),
            rules.limits().stream().filter(limit -> !before.contains(limit)))
        .forEach(limit -> names.add(limit.name()));
    for (String name : names) {
      List<LimitUse> then = recorded.stream().filter(use -> use.limit().equals(name)).toList();
      Stream<String> today =
          now.uses().stream()
              .filter(use -> use.limit().equals(name))
              .map(use -> verdict(use, then));
      Optional<Change> change =
          DifferenceValue.change(
              JsonPaths.member("limits", name),
              together(then.stream().map(LimitChanges::verdict)),
              together(today));
      if (change.isPresent()) {
        return change;
      }
    }
    return Optional.empty();
  }

  /** What one of today's limits says, given what the recorded ones of its name showed. */
  private static String verdict(LimitUse today, List<LimitUse> recorded) {
    return recorded.stream()
        .filter(
            then -> then.sharesMeterWith(today) && Objects.equals(then.within(), today.within()))
        .findFirst()
        .map(
            then ->
                verdict(
                    today
                        .needing(today.amount(), then.renewed())
                        .finding(then.used(), then.ahead())))
        .orElse("The recording does not show what this limit had left.");
  }

  /** Empty if the call fits. */
  private static String verdict(LimitUse use) {
    return !use.isOver()
        ? ""
        : "It is over: "
            + (use.waits() || use.over() == Limit.Over.ASK ? use.over() : Limit.Over.DENY)
            + ".";
  }

  private static String together(Stream<String> verdicts) {
    String all =
        verdicts
            .filter(verdict -> !verdict.isEmpty())
            .distinct()
            .sorted()
            .collect(Collectors.joining(" "));
    return all.isEmpty() ? "It fits." : all;
  }
}
