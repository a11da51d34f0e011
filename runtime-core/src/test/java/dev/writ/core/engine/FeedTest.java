package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.admin.Admin;
import dev.writ.admin.Retention;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Flow;
import dev.writ.policy.Secret;
import dev.writ.run.Event;
import dev.writ.run.Feed;
import dev.writ.run.Run;
import dev.writ.run.Tenant;
import dev.writ.spi.Position;
import dev.writ.spi.Relay;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Following a run's events and text. */
class FeedTest extends EngineFixture {
  private static final Duration LONG = Duration.ofDays(1);
  private static final Flow TALK = flow("steps: [{id: a, uses: talk, with: x}]");

  private static Tool<String> talk(Tool.Handler<String, ?> handler) {
    return Tool.of("talk", EffectKind.READ, String.class, handler);
  }

  private static List<Feed.Update> rest(Feed feed) {
    List<Feed.Update> all = new ArrayList<>();
    while (!feed.hasEnded()) {
      all.addAll(feed.next(LONG));
    }
    return all;
  }

  private static Feed.Update nextText(Feed feed) {
    return Stream.generate(() -> feed.next(LONG))
        .flatMap(List::stream)
        .filter(update -> update.text().isPresent())
        .findFirst()
        .orElseThrow();
  }

  /**
   * The text of each dispatch, by the sequence of its intent. It must have no gap and no repeat.
   */
  private static Map<Long, String> texts(List<Feed.Update> updates) {
    Map<Long, String> texts = new TreeMap<>();
    for (Feed.Text piece : updates.stream().flatMap(update -> update.text().stream()).toList()) {
      assertThat(piece.offset())
          .isEqualTo(texts.getOrDefault(piece.intent().sequence(), "").length());
      texts.merge(piece.intent().sequence(), piece.text(), String::concat);
    }
    return texts;
  }

  private static List<Event> events(List<Feed.Update> updates) {
    return updates.stream().flatMap(update -> update.event().stream()).toList();
  }

  @Test
  void a_reader_that_reconnects_after_every_update_misses_and_repeats_nothing() {
    Map<String, Semaphore> heard = Map.of("a", new Semaphore(0), "b", new Semaphore(0));
    Writ writ =
        open(
            talk(
                (input, call) -> {
                  for (int i = 0; i < 3; i++) {
                    call.progress(input + i);
                    heard.get(input).acquire();
                  }
                  call.progress(".");
                  return input;
                }));
    Writ other = open(builder -> builder.autoResume(false));
    Run run =
        writ.start(
            flow(
                "concurrency: 2\nsteps: [{id: a, uses: talk, with: a}, {id: b, uses: talk, with: b}]"),
            ID,
            Map.of());

    List<Feed.Update> seen = new ArrayList<>();
    for (Feed feed = other.follow(ID); !feed.hasEnded(); ) {
      Feed.Update update = feed.next(LONG).get(0);
      seen.add(update);
      update.text().ifPresent(text -> heard.get(text.intent().step().orElseThrow()).release());
      feed = (seen.size() % 2 == 0 ? writ : other).follow(ID, update.cursor());
    }

    assertThat(texts(seen).values()).containsExactlyInAnyOrder("a0a1a2.", "b0b1b2.");
    assertThat(events(seen)).isEqualTo(run.await().events());
    assertThat(seen.get(seen.size() - 1).cursor()).isEqualTo(String.valueOf(events(seen).size()));
  }

  @Test
  void text_is_masked_across_pieces_and_starts_over_with_each_dispatch() throws Exception {
    Secret token =
        Secret.file(Files.writeString(folder.resolve("token"), "hunter2-hunter2").toString());
    AtomicInteger dispatches = new AtomicInteger();
    Tool<String> talk =
        talk((input, call) -> {
              call.progress("The key is " + call.secret(token).substring(0, 9));
              if (dispatches.incrementAndGet() == 1) {
                throw ToolException.unavailable("Busy.");
              }
              call.progress(call.secret(token).substring(9) + ".");
              return "done";
            })
            .secrets(token);
    CountDownLatch backingOff = new CountDownLatch(1);
    Writ writ = open(builder -> builder.register(talk).listener(on("timer.set", backingOff)));
    writ.start(
        flow("policy: {secrets: ['" + token + "']}\nsteps: [{id: a, uses: talk, with: x}]"),
        ID,
        Map.of());
    backingOff.await();
    writ.resume(ID);

    Collection<String> texts = texts(rest(writ.follow(ID))).values();

    assertThat(texts).hasSize(2).last().isEqualTo("The key is " + Secret.MASK + ".");
    assertThat(texts).noneMatch(text -> text.contains("hunter"));
  }

  @Test
  void text_whose_intent_was_never_committed_is_not_given_as_another_s() {
    Writ writ = open(talk((input, call) -> "quiet"));
    Event intent =
        run(writ, TALK).events().stream()
            .filter(event -> event.type().equals("effect.intent"))
            .findAny()
            .orElseThrow();

    store
        .journal()
        .relay()
        .orElseThrow()
        .add(
            List.of(
                new Relay.Piece(
                    new Position(Tenant.DEFAULT, ID, intent.sequence()),
                    0,
                    "[\"0123456789ab\",\"stray\"]")));

    assertThat(texts(rest(writ.follow(ID)))).isEmpty();
  }

  @Test
  void the_only_writer_wakes_its_feeds_and_so_does_its_close() {
    FaultyStore exclusive = new FaultyStore(store);
    exclusive.exclusive = true;
    Semaphore heard = new Semaphore(0);
    Tool<String> talk =
        talk(
            (input, call) -> {
              heard.acquire();
              call.progress("Hello");
              heard.acquire();
              return "done";
            });
    Writ writ = open(builder -> builder.store(exclusive).register(talk));
    Run run =
        writ.start(
            flow("steps: [{id: a, uses: talk, with: x}, {id: b, needs: [a], uses: signal}]"),
            ID,
            Map.of());
    Feed feed = writ.follow(ID);
    heard.release();
    Feed.Update hello = nextText(feed);
    exclusive.failsToRead = id -> true;
    assertRefused(ErrorCode.STORE_FAILED, () -> feed.next(LONG));
    exclusive.failsToRead = id -> false;
    assertThat(feed.next(Duration.ofMillis(1))).isEmpty();

    heard.release();

    assertThat(hello.text().map(Feed.Text::text)).contains("Hello");
    assertThat(events(feed.next(LONG)).get(0).type()).isEqualTo("effect.succeeded");
    Feed waiting = writ.follow(ID, String.valueOf(run.await().events().size()));
    CompletableFuture<?> next =
        CompletableFuture.runAsync(() -> assertRefused(ErrorCode.CLOSED, () -> waiting.next(LONG)));
    writ.close();
    next.join();
  }

  @Test
  void a_long_history_and_a_long_text_come_in_bounded_parts() {
    Writ writ =
        open(
            talk(
                (input, call) -> {
                  IntStream.range(0, 12).forEach(i -> call.progress("x".repeat(100_000)));
                  return "done";
                }));
    Run run =
        writ.start(
                flow(
                    "inputs: {all: {type: array}}\nsteps: [{id: a, uses: talk, with: x}, {id: b, uses: value, with: x, foreach: {items: '${{ inputs.all }}', maxItems: 600}}]"),
                ID,
                Map.of("all", Collections.nCopies(600, 1)))
            .await();

    assertThat(events(writ.follow(ID).next(LONG))).hasSize(500);
    List<Feed.Update> all = rest(writ.follow(ID));
    assertThat(events(all)).isEqualTo(run.events());
    assertThat(texts(all).values()).singleElement().asString().hasSize(1 << 20);
  }

  @Test
  void a_missing_or_purged_run_and_a_bad_cursor_are_refused() {
    Writ writ = open();
    run(writ, flow("steps: [{id: a, uses: signal}]"));
    Feed behind = writ.follow(ID);
    behind.next(LONG);
    assertRefused(ErrorCode.NOT_FOUND, () -> writ.tenant(Tenant.of("acme")).follow(ID));
    for (String cursor : List.of("", "-1", "3.4", "9".repeat(30), "3.4-5x")) {
      assertRefused(ErrorCode.INVALID_INPUT, () -> writ.follow(ID, cursor))
          .contains("not a cursor");
    }

    writ.cancel(ID, "olga", "").await();
    assertThat(writ.follow(ID, "999").hasEnded()).isTrue();
    Admin.of(store).purge(Retention.runs(ID));

    assertRefused(ErrorCode.PURGED, () -> behind.next(LONG));
    assertRefused(ErrorCode.PURGED, () -> writ.follow(ID));
  }
}
