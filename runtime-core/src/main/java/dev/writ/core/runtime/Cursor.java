package dev.writ.core.runtime;

import dev.writ.core.document.Names;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.JsonString;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * How far a reader has followed a run. Its text is the sequence, and then {@code .INTENT-OFFSET}
 * for each dispatch under way that has streamed text, as in {@code 14.12-340}.
 *
 * @param sequence that of its last event
 * @param offsets by the sequence of an intent, how much of its text the reader has
 */
record Cursor(long sequence, Map<Long, Long> offsets) {
  private static final Pattern FORM =
      Pattern.compile("[0-9]{1,18}(?:\\.[0-9]{1,18}-[0-9]{1,18})*+");

  static Cursor parse(String text) {
    if (!FORM.matcher(text).matches()) {
      throw new WritException(
          ErrorCode.INVALID_INPUT,
          new JsonString(Names.brief(text))
              + " is not a cursor. Give that of the last update that you have, an event's sequence, or 0.");
    }
    List<Long> numbers = Stream.of(text.split("[.-]", -1)).map(Long::valueOf).toList();
    Map<Long, Long> offsets = new HashMap<>();
    for (int i = 1; i < numbers.size(); i += 2) {
      offsets.put(numbers.get(i), numbers.get(i + 1));
    }
    return new Cursor(numbers.get(0), offsets);
  }

  @Override
  public String toString() {
    StringBuilder text = new StringBuilder().append(sequence);
    new TreeMap<>(offsets)
        .forEach((intent, offset) -> text.append('.').append(intent).append('-').append(offset));
    return text.toString();
  }
}
