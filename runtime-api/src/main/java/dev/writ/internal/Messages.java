package dev.writ.internal;

import dev.writ.model.Message;

/** Not API. What only the core does to a message. */
public final class Messages {
  private Messages() {}

  /**
   * A copy without the provider's own form, whose signatures hold only while nothing before it
   * changes.
   */
  public static Message withoutRaw(Message message) {
    return Message.fromJson(message.toJson().with("format", null).with("raw", null));
  }
}
