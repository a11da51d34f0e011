package dev.writ.json;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import java.util.List;

/**
 * The size, depth and hash code of an array or object. Containers share their children, so a small
 * graph can stand for an enormous text. Measuring once, when a container is made, lets limits
 * refuse such a value without walking it.
 */
record Measure(long bytes, int depth, int hash) {
  /** Keeps every recursive walk over a value well inside a thread's stack. */
  private static final int MAX_DEPTH = 512;

  /** Sizes stop growing here, so that adding two cannot overflow. */
  private static final long MAX_BYTES = Long.MAX_VALUE / 4;

  private static final Measure EMPTY = new Measure(2, 1, 1);

  /** Before the first child, which needs no comma. */
  private static final Measure OPENED = new Measure(1, 1, 1);

  static Measure of(List<JsonValue> items) {
    Measure measure = items.isEmpty() ? EMPTY : OPENED;
    for (JsonValue item : items) {
      measure = measure.plus(item, 0, 31 * measure.hash + item.hashCode());
    }
    return measure;
  }

  static Measure of(Members members) {
    Measure measure = members.isEmpty() ? EMPTY : OPENED;
    for (int i = 0; i < members.size(); i++) {
      measure = measure.plus(members.name(i), members.value(i));
    }
    return measure;
  }

  /** With one more member, wherever it goes among the others. */
  Measure plus(String name, JsonValue value) {
    int mixed = (31 * name.hashCode() + value.hashCode()) * 0x9E37_79B9;
    return plus(value, Canonical.byteSize(name) + 1, hash + (mixed ^ (mixed >>> 15)));
  }

  private Measure plus(JsonValue child, long nameBytes, int newHash) {
    checkDepth(child.depth() + 1);
    return new Measure(
        Math.min(MAX_BYTES, bytes + 1 + nameBytes + child.byteSize()),
        Math.max(depth, child.depth() + 1),
        newHash);
  }

  static void checkDepth(int depth) {
    if (depth > MAX_DEPTH) {
      throw new WritException(
          ErrorCode.LIMIT_EXCEEDED,
          "A value is nested more than " + MAX_DEPTH + " deep, or contains itself.");
    }
  }
}
