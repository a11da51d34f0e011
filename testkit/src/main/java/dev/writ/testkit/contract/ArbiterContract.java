package dev.writ.testkit.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.run.Vote;
import dev.writ.verify.Arbiter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Holds an {@link Arbiter} to its promises, over every way in which one to four verifiers can vote,
 * under every quorum. Extend it and supply the arbiter.
 */
public abstract class ArbiterContract {
  private static final int MAX_VERIFIERS = 4;

  private record Poll(List<Vote.Result> results, int quorum) implements Arbiter.Poll {
    @Override
    public List<String> verifiers() {
      return IntStream.range(0, results.size()).mapToObj(i -> "verifier" + i).toList();
    }

    @Override
    public Vote vote(String verifier) {
      Vote.Result result = results.get(verifiers().indexOf(verifier));
      return result == Vote.Result.PASS
          ? Vote.pass()
          : Vote.of(result, List.of("The reason of " + verifier + "."));
    }
  }

  /** For subclasses. */
  protected ArbiterContract() {}

  /** The arbiter under test. */
  protected abstract Arbiter arbiter();

  private static List<Poll> polls() {
    List<Poll> polls = new ArrayList<>();
    List<List<Vote.Result>> ballots = List.of(List.of());
    for (int size = 1; size <= MAX_VERIFIERS; size++) {
      ballots =
          ballots.stream()
              .flatMap(
                  earlier ->
                      Stream.of(Vote.Result.values())
                          .map(next -> Stream.concat(earlier.stream(), Stream.of(next)).toList()))
              .toList();
      ballots.forEach(
          results ->
              IntStream.rangeClosed(1, results.size())
                  .forEach(quorum -> polls.add(new Poll(results, quorum))));
    }
    return polls;
  }

  @Test
  void a_decision_depends_on_its_poll_alone() {
    Arbiter arbiter = arbiter();
    List<Poll> polls = polls();
    Map<Poll, Vote> first = polls.stream().collect(Collectors.toMap(poll -> poll, arbiter::decide));
    Collections.reverse(polls);

    polls.forEach(
        poll -> assertThat(arbiter.decide(poll)).as("%s", poll).isEqualTo(first.get(poll)));
  }

  @Test
  void it_passes_when_all_do_and_never_when_none_does() {
    Arbiter arbiter = arbiter();
    for (Poll poll : polls()) {
      int passes = Collections.frequency(poll.results(), Vote.Result.PASS);
      if (passes == 0 || passes == poll.results().size()) {
        assertThat(arbiter.decide(poll).result() == Vote.Result.PASS)
            .as("whether it passes %s", poll)
            .isEqualTo(passes > 0);
      }
    }
  }

  @Test
  void a_decision_that_is_no_pass_says_why() {
    Arbiter arbiter = arbiter();
    for (Poll poll : polls()) {
      Vote decision = arbiter.decide(poll);
      if (decision.result() != Vote.Result.PASS) {
        assertThat(decision.reasons()).as("the reasons for %s", poll).isNotEmpty();
      }
    }
  }
}
