package dev.writ.core.state;

import dev.writ.core.journal.Draft;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What look-up hooks last said about the writes with unknown outcomes, and when they are asked
 * again.
 */
public final class LookUpTimers {
  private final Map<Call, Answer> answers = new LinkedHashMap<>();

  /**
   * An answer that settled nothing.
   *
   * @param again when the hook is to be asked again
   * @param due whether that time has come
   */
  private record Answer(String remark, @Nullable Instant again, boolean due) {}

  void follow(EventType type, JsonObject data, EffectState effect) {
    if (!effect.isUnknown()) {
      answers.remove(effect.call());
    } else if (type == EventType.EFFECT_LOOKED_UP) {
      Instant again = data.find("again").map(time -> Instant.parse(time.asText())).orElse(null);
      answers.put(effect.call(), new Answer(Fields.text(data, "remark"), again, false));
    } else if (type == EventType.EFFECT_LOOK_UP_DUE) {
      answers.computeIfPresent(
          effect.call(), (call, last) -> new Answer(last.remark(), last.again(), true));
    }
  }

  /** The event for an answer that settled nothing, unless the hook has only repeated itself. */
  public List<Draft> answered(Call call, String remark, @Nullable Instant again) {
    String text = Fields.shorten(remark);
    return new Answer(text, again, false).equals(answers.get(call))
        ? List.of()
        : List.of(
            EventType.EFFECT_LOOKED_UP.draft(
                call,
                Json.object()
                    .with("remark", text)
                    .with("again", again == null ? null : again.toString())));
  }

  /** The events for the timers whose time has come. */
  Stream<Draft> fire(Instant now) {
    return answers.entrySet().stream()
        .filter(
            last ->
                !last.getValue().due()
                    && last.getValue().again() != null
                    && !now.isBefore(last.getValue().again()))
        .map(last -> EventType.EFFECT_LOOK_UP_DUE.draft(last.getKey(), JsonObject.EMPTY));
  }

  /** The calls whose hooks must be asked now. */
  public List<Call> due() {
    return answers.entrySet().stream()
        .filter(last -> last.getValue().due())
        .map(Map.Entry::getKey)
        .toList();
  }

  /** Whether the call's hook was to be asked again. */
  public boolean isSet(Call call) {
    Answer last = answers.get(call);
    return last != null && last.again() != null;
  }

  /** When the next timer fires. */
  Optional<Instant> next() {
    return earliest(answers.values().stream().filter(last -> !last.due()));
  }

  /** The earliest time for which a hook has yet to give its answer. It may have passed. */
  public Optional<Instant> pending() {
    return earliest(answers.values().stream());
  }

  private static Optional<Instant> earliest(Stream<Answer> some) {
    return some.map(Answer::again).filter(Objects::nonNull).min(Comparator.naturalOrder());
  }

  /** A sentence on why the hook did not settle the call, to follow another; or nothing. */
  String remark(Call call) {
    Answer last = answers.get(call);
    return last == null
        ? ""
        : " Its look-up hook "
            + last.remark()
            + (last.again() == null ? "" : " It is asked again at " + last.again() + ".");
  }
}
