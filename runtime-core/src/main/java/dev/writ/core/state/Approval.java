package dev.writ.core.state;

import static java.util.Objects.requireNonNull;

import dev.writ.core.event.Actor;
import dev.writ.core.policy.Demand;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One wait for an approval: what its rules demand, and who has approved so far. Immutable.
 *
 * @param starters those who started the run
 * @param reminded when it was opened, or last reminded of
 */
public record Approval(
    List<Demand> demands,
    List<String> starters,
    List<Actor> votes,
    Set<Demand> escalated,
    Instant opened,
    Instant reminded,
    int reminders) {

  /** An approval may wait for ever, and its reminders must not fill its run's history. */
  private static final int MAX_REMINDERS = 100;

  public static Approval open(List<Demand> demands, List<String> starters, Instant time) {
    return new Approval(demands, starters, List.of(), Set.of(), time, time, 0);
  }

  public Approval with(Actor vote) {
    return new Approval(
        demands,
        starters,
        Stream.concat(votes.stream(), Stream.of(vote)).toList(),
        escalated,
        opened,
        reminded,
        reminders);
  }

  public Approval escalating(Predicate<Demand> which) {
    Set<Demand> more =
        Stream.concat(escalated.stream(), demands.stream().filter(which))
            .collect(Collectors.toUnmodifiableSet());
    return new Approval(demands, starters, votes, more, opened, reminded, reminders);
  }

  Approval remindedAt(Instant time) {
    return new Approval(demands, starters, votes, escalated, opened, time, reminders + 1);
  }

  /** The demands that not just anybody can meet. */
  public List<Demand> restrictions() {
    return demands.stream().filter(Demand::restrictsApprovers).toList();
  }

  /** The roles of which somebody needs one to answer for a demand, unless there are none. */
  public List<String> roles(Demand demand) {
    if (demand.role().isEmpty()) {
      return List.of();
    }
    return escalated.contains(demand)
        ? List.of(demand.role(), requireNonNull(demand.escalation()).role())
        : List.of(demand.role());
  }

  /** The roles for the demands that still lack people. */
  public Stream<String> rolesAsked() {
    return demands.stream()
        .filter(demand -> missing(demand) > 0)
        .flatMap(demand -> roles(demand).stream());
  }

  public boolean hasRole(Demand demand, Actor actor) {
    return demand.role().isEmpty() || !Collections.disjoint(roles(demand), actor.roles());
  }

  /** Whether that actor's approval counts for a demand. */
  public boolean admits(Demand demand, Actor actor) {
    return hasRole(demand, actor)
        && !(demand.notByStarter()
            && starters.stream().map(Actor::person).anyMatch(Actor.person(actor.name())::equals));
  }

  /** How many more people a demand needs. */
  public int missing(Demand demand) {
    long people =
        votes.stream()
            .filter(vote -> admits(demand, vote))
            .map(vote -> Actor.person(vote.name()))
            .distinct()
            .count();
    return (int) Math.max(0, demand.approvers() - people);
  }

  /** How many approvals its restrictions lack, all told. */
  public int missing() {
    return restrictions().stream().mapToInt(this::missing).sum();
  }

  /** The demands that should have escalated by that time, and have not. */
  public List<Demand> toEscalate(Instant now) {
    return demands.stream()
        .filter(demand -> escalates(demand).filter(time -> !time.isAfter(now)).isPresent())
        .toList();
  }

  private Optional<Instant> escalates(Demand demand) {
    return Optional.ofNullable(demand.escalation())
        .filter(unused -> !escalated.contains(demand) && missing(demand) > 0)
        .map(escalation -> opened.plus(escalation.after()));
  }

  /** When it next reminds or escalates. */
  Optional<Instant> nextTimer() {
    Stream<Instant> reminding =
        demands.stream()
            .flatMap(demand -> Stream.ofNullable(demand.remind()))
            .filter(unused -> reminders < MAX_REMINDERS)
            .map(reminded::plus);
    return Stream.concat(reminding, demands.stream().flatMap(demand -> escalates(demand).stream()))
        .min(Comparator.naturalOrder());
  }
}
