package dev.writ.core.expr;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.JsonValue;

/** The bytes that one evaluation may still produce. They are spent before the text is built. */
final class ByteBudget {
  private final long maxBytes;
  private long spent;

  ByteBudget(long maxBytes) {
    this.maxBytes = maxBytes;
  }

  JsonValue spend(JsonValue value) {
    spend(value.byteSize());
    return value;
  }

  void spend(long bytes) {
    if (bytes > maxBytes - spent) {
      throw new WritException(
          ErrorCode.LIMIT_EXCEEDED,
          "An expression or template would produce more than %s bytes. Pass less data, or raise the limit payloadBytes."
              .formatted(maxBytes));
    }
    spent += bytes;
  }
}
