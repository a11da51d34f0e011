package dev.writ.json;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import java.util.Collection;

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

  static Measure of(Collection<String> names, Collection<JsonValue> values) {
    long bytes = 1L + Math.max(1, values.size());
    int depth = 0;
    int hash = 1;
    for (String name : names) {
      bytes += Canonical.byteSize(name) + 1;
      hash = 31 * hash + name.hashCode();
    }
    for (JsonValue value : values) {
      bytes = Math.min(MAX_BYTES, bytes + value.byteSize());
      depth = Math.max(depth, value.depth());
      hash = 31 * hash + value.hashCode();
    }
    checkDepth(depth + 1);
    return new Measure(bytes, depth + 1, hash);
  }

  static void checkDepth(int depth) {
    if (depth > MAX_DEPTH) {
      throw new WritException(
          ErrorCode.LIMIT_EXCEEDED,
          "A value is nested more than " + MAX_DEPTH + " deep, or contains itself.");
    }
  }
}
