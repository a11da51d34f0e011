package dev.writ.testkit.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.admin.Encryption;
import dev.writ.admin.StoreKey;
import dev.writ.flow.Flow;
import dev.writ.policy.Secret;
import dev.writ.run.Event;
import dev.writ.run.Feed;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.spi.Entry;
import dev.writ.spi.Journal;
import dev.writ.spi.Position;
import dev.writ.spi.Relay;
import dev.writ.spi.Store;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;

/**
 * Holds a journal to what following a run needs of it. Extend it beside {@link JournalContract},
 * and supply the store. For a journal with no {@link Relay}, the tests of that are skipped.
 */
public abstract class FeedContract {
  private static final Tenant ACME = Tenant.of("acme");
  private static final RunId R1 = RunId.of("r1");
  private static final RunId R2 = RunId.of("r2");
  private static final Position FIRST = new Position(ACME, R1, 1);
  private static final Position SECOND = new Position(ACME, R1, 2);
  private static final Position OTHER = new Position(ACME, R2, 1);
  private static final Map<Position, Long> ALL = Map.of(FIRST, 0L, SECOND, 0L, OTHER, 0L);
  private static final Instant NOON = Instant.parse("2026-03-29T12:00:00Z");

  private @Nullable Store store;

  /** For subclasses. */
  protected FeedContract() {}

  /** Opens the store under test, which must be empty. */
  protected abstract Store open();

  @AfterEach
  void close() {
    if (store != null) {
      store.close();
    }
  }

  @Test
  void it_says_which_runs_no_longer_end_where_they_did() {
    append(R1, 1);
    append(R1, 2);
    append(R2, 1);
    Position missing = new Position(Tenant.DEFAULT, R1, 2);
    assertThat(journal().changed(Set.of(FIRST, SECOND, OTHER, missing)))
        .containsOnly(FIRST, missing);
    assertThat(journal().readAfter(ACME, R1, 1)).containsExactly(entry(2));

    journal().purge(ACME, R1, 2, entry(1));
    append(R2, 2);

    assertThat(journal().changed(Set.of(SECOND, OTHER, new Position(ACME, R2, 2))))
        .containsOnly(SECOND, OTHER);
    assertThat(journal().readAfter(ACME, R2, 0)).containsExactly(entry(1), entry(2));
  }

  @Test
  void a_follower_gets_each_call_s_text_between_its_intent_and_its_outcome() {
    Tool<String> talk =
        Tool.of(
            "talk",
            EffectKind.READ,
            String.class,
            (input, call) -> {
              call.progress(input);
              return input;
            });
    String text = "日本\u0000'\"\\\n\uD83D";
    List<String> seen = new ArrayList<>();
    try (Writ writ = Writ.builder().store(open()).register(talk).build()) {
      writ.start(
          Flow.builder("f").step("a", "talk", step -> step.with(text)).build(), R1, Map.of());
      for (Feed feed = writ.follow(R1); !feed.hasEnded(); ) {
        for (Feed.Update update : feed.next(Duration.ofDays(1))) {
          seen.add(
              update.event().map(Event::type).orElseGet(() -> update.text().orElseThrow().text()));
        }
      }
    }
    assertThat(seen)
        .containsSequence("effect.intent", text, "effect.succeeded")
        .endsWith("run.succeeded");
  }

  @Test
  void a_relay_gives_each_intent_s_pieces_from_an_offset_until_they_expire() {
    Relay relay = relay();
    List<Relay.Piece> pieces = List.of(piece(FIRST, 0), piece(FIRST, 7), piece(FIRST, 10));
    relay.add(
        List.of(pieces.get(0), piece(SECOND, 0), piece(new Position(Tenant.DEFAULT, R1, 1), 8)));
    relay.add(pieces.subList(1, 3));
    relay.expire(Duration.ofHours(1));

    assertThat(relay.read(Map.of(FIRST, 7L, OTHER, 0L))).isEqualTo(pieces.subList(1, 3));
    assertThat(relay.read(ALL)).hasSize(4);
    relay.expire(Duration.ZERO);
    assertThat(relay.read(ALL)).isEmpty();
  }

  @Test
  void a_purged_run_keeps_no_text_and_takes_none() {
    append(R1, 1);
    append(R2, 1);
    relay().add(List.of(piece(FIRST, 0), piece(OTHER, 0), piece(SECOND, 0)));

    journal().purge(ACME, R1, 1, entry(1));
    relay().add(List.of(piece(FIRST, 5)));

    assertThat(relay().read(ALL)).containsExactly(piece(OTHER, 0));
  }

  @Test
  void an_encrypted_store_has_no_text_in_the_clear() {
    StoreKey key = StoreKey.of(Secret.env("KEY"), reference -> Optional.of("a".repeat(42) + "A="));
    relay().add(List.of(piece(FIRST, 0)));
    Encryption.enable(store(), key);
    Relay sealed = Encryption.open(store(), key).journal().relay().orElseThrow();

    relay().add(List.of(piece(SECOND, 0)));
    sealed.add(List.of(piece(OTHER, 0)));

    List<Relay.Piece> stored = relay().read(ALL);
    assertThat(stored)
        .singleElement()
        .extracting(Relay.Piece::body)
        .asString()
        .startsWith("enc1:")
        .doesNotContain("text at");
    relay().add(List.of(new Relay.Piece(FIRST, 0, stored.get(0).body())));
    assertThat(sealed.read(ALL)).containsExactly(piece(OTHER, 0));
  }

  private Store store() {
    if (store == null) {
      store = open();
    }
    return store;
  }

  private Journal journal() {
    return store().journal();
  }

  private Relay relay() {
    return journal().relay().orElseGet(() -> Assumptions.abort("The journal has no relay."));
  }

  private void append(RunId run, long sequence) {
    journal()
        .append(
            RunSummary.of(ACME, run, "pay", RunStatus.RUNNING, NOON, NOON),
            List.of(entry(sequence)));
  }

  private static Entry entry(long sequence) {
    return Entry.of(sequence, NOON, "noted", "", "body " + sequence);
  }

  private static Relay.Piece piece(Position intent, long offset) {
    return new Relay.Piece(intent, offset, "日本 \"{text at " + offset);
  }
}
