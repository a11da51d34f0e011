package dev.writ.samples.benchmarks;

import dev.writ.annotation.Trusted;
import dev.writ.annotation.Vouches;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The model and the tools of an agent that reads five documents of 2 KB, pays twice to an account
 * that one of them named, and answers. It is public only because DBOS stores its records by
 * reflection.
 */
public final class Refunds {
  /** Eight turns of the model, and seven calls of tools. */
  static final int CALLS = 15;

  private static final List<String> TEXTS = texts();

  /** A call of a tool, or with no tool the answer. */
  public record Reply(String text, String tool, String arguments) {}

  /** Which document to read. */
  public record Search(int number) {}

  /** What a search finds. */
  public record Document(@Vouches("accounts") String account, String text) {}

  /** A write. */
  public record Payment(@Trusted("accounts") String account, int euros) {}

  private final Side side;

  Refunds(Side side) {
    this.side = side;
  }

  /** Words at random, so that no store can compress them much or share them between runs. */
  private static List<String> texts() {
    Random random = new Random(1);
    return Stream.generate(
            () ->
                random
                    .ints(400, 0, 1 << 20)
                    .mapToObj(word -> Integer.toString(word, 32))
                    .collect(Collectors.joining(" ")))
        .limit(10_000)
        .toList();
  }

  Reply reply(int ticket, int turn) {
    side.step(turn);
    return switch (turn) {
      case 3, 6 ->
          new Reply(
              "I will pay that.",
              "pay",
              "{\"account\":\"DE" + (ticket + turn - 1) + "\",\"euros\":20}");
      case 7 -> new Reply("Both refunds are on their way.", "", "");
      default -> new Reply("I will look.", "search", "{\"number\":" + (ticket + turn) + "}");
    };
  }

  Document search(Search search) {
    side.step(search.number());
    return new Document("DE" + search.number(), TEXTS.get(search.number() % TEXTS.size()));
  }

  String pay(Payment payment) {
    side.step(payment.euros());
    return "Paid to " + payment.account();
  }
}
