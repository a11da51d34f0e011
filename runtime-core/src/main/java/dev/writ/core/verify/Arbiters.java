package dev.writ.core.verify;

import dev.writ.core.tool.Catalog;
import dev.writ.run.Vote;
import dev.writ.verify.Arbiter;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** The arbiters that every host has. */
public enum Arbiters implements Arbiter {
  /** Every verifier votes, and the worst result stands. */
  UNANIMOUS {
    @Override
    public Vote decide(Poll poll) {
      return poll.verifiers().stream().map(poll::vote).reduce(Vote.pass(), Vote::and);
    }
  },

  /** Every verifier votes. It escalates if the escalations could still make up the quorum. */
  QUORUM {
    @Override
    public Vote decide(Poll poll) {
      List<Vote> votes = poll.verifiers().stream().map(poll::vote).toList();
      long passes = votes.stream().filter(vote -> vote.result() == Vote.Result.PASS).count();
      long possible = votes.stream().filter(vote -> vote.result() != Vote.Result.FAIL).count();
      if (passes >= poll.quorum()) {
        return Vote.pass();
      }
      String count =
          "%s of %s verifiers passed, and %s must.".formatted(passes, votes.size(), poll.quorum());
      Vote all = votes.stream().reduce(Vote.escalate(count), Vote::and);
      return Vote.of(
          possible >= poll.quorum() ? Vote.Result.ESCALATE : Vote.Result.FAIL, all.reasons());
    }
  },

  /** Verifiers vote in order until one fails, so the costly ones can come last. */
  STRICT_FIRST_FAILURE {
    @Override
    public Vote decide(Poll poll) {
      Vote decision = Vote.pass();
      for (String verifier : poll.verifiers()) {
        decision =
            decision.result() == Vote.Result.FAIL ? decision : decision.and(poll.vote(verifier));
      }
      return decision;
    }
  };

  @Override
  public String id() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** The first with that id. */
  public static Optional<Arbiter> find(Catalog host, String id) {
    return of(host).filter(arbiter -> arbiter.id().equals(id)).findFirst();
  }

  /** Writ's own, and then the host's. */
  public static Stream<Arbiter> of(Catalog host) {
    return Stream.concat(Arrays.stream(values()), host.all(Arbiter.class).stream());
  }
}
