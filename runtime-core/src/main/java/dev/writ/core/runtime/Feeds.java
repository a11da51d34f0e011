package dev.writ.core.runtime;

import static java.util.Objects.requireNonNullElse;

import dev.writ.core.store.MemoryRelay;
import dev.writ.spi.GroupCommit;
import dev.writ.spi.Position;
import dev.writ.spi.Relay;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What this runtime's {@linkplain RunFeed feeds} share. Thread-safe.
 *
 * <p>A feed works on its caller's thread. This runtime's own commits and text wake it at once. To
 * learn of other nodes', all feeds wake on one beat, and one of them asks the store for all that
 * are waiting. So they use one connection for that however many they are, and none between beats.
 */
final class Feeds {
  private static final long BEAT_NANOS = Duration.ofMillis(100).toNanos();

  private final Engine engine;
  private final Relay relay;
  private final TextWriter text;
  private final Map<RunKey, List<Semaphore>> waiting = new ConcurrentHashMap<>();
  private final GroupCommit<Question> questions = GroupCommit.of(this::answer, question -> 1);

  /**
   * What a feed has yet to see.
   *
   * @param hasChanged whether its run no longer ends where it did
   * @param pieces by their intent. Some may be before the offset that it asked for.
   */
  record News(boolean hasChanged, Map<Position, List<Relay.Piece>> pieces) {}

  private static final class Question {
    final Set<Position> end;
    final Map<Position, Long> offsets;
    @Nullable News answer;
    @Nullable RuntimeException failure;

    Question(Set<Position> end, Map<Position, Long> offsets) {
      this.end = end;
      this.offsets = offsets;
    }
  }

  Feeds(Engine engine) {
    this.engine = engine;
    this.relay = engine.store().journal().relay().orElseGet(MemoryRelay::new);
    this.text = new TextWriter(engine, relay, this::wake);
  }

  TextWriter text() {
    return text;
  }

  /** Has the semaphore released whenever this runtime adds to the run, while the work goes on. */
  <T> T listening(RunKey run, Semaphore bell, Supplier<T> work) {
    waiting.merge(
        run, List.of(bell), (others, own) -> Stream.concat(others.stream(), own.stream()).toList());
    try {
      return work.get();
    } finally {
      waiting.computeIfPresent(
          run,
          (unused, all) ->
              all.size() == 1 ? null : all.stream().filter(one -> !one.equals(bell)).toList());
    }
  }

  void wake(RunKey run) {
    waiting.getOrDefault(run, List.of()).forEach(Semaphore::release);
  }

  void wakeAll() {
    waiting.keySet().forEach(this::wake);
  }

  /** When to look for what other writers have added, which is never if there are none. */
  Deadline nextBeat() {
    long now = System.nanoTime();
    return new Deadline(
        now, engine.isOnlyWriter() ? Long.MAX_VALUE : BEAT_NANOS - Math.floorMod(now, BEAT_NANOS));
  }

  /**
   * Reads the store.
   *
   * @param end the last event that the feed has read, if it wants to know of later ones
   * @param offsets by each intent, how much of its text the feed has
   */
  News ask(Set<Position> end, Map<Position, Long> offsets) {
    if (end.isEmpty() && offsets.isEmpty()) {
      return new News(false, Map.of());
    }
    Question question = new Question(end, offsets);
    questions.join(question);
    if (question.answer == null) {
      throw Committer.storeError(
          requireNonNullElse(
              question.failure, new IllegalStateException("Its read was cut short")));
    }
    return question.answer;
  }

  private void answer(List<Question> group) {
    Set<Position> ends = new HashSet<>();
    Map<Position, Long> offsets = new HashMap<>();
    for (Question question : group) {
      ends.addAll(question.end);
      question.offsets.forEach((intent, offset) -> offsets.merge(intent, offset, Math::min));
    }
    try {
      Set<Position> changed = ends.isEmpty() ? ends : engine.call(journal -> journal.changed(ends));
      List<Relay.Piece> found =
          offsets.isEmpty() ? List.of() : engine.call(journal -> relay.read(offsets));
      Map<Position, List<Relay.Piece>> pieces =
          found.stream().collect(Collectors.groupingBy(Relay.Piece::intent));
      group.forEach(
          question ->
              question.answer =
                  new News(question.end.stream().anyMatch(changed::contains), pieces));
    } catch (RuntimeException e) {
      group.forEach(question -> question.failure = e);
    }
  }
}
