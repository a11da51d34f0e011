package dev.writ.core.journal;

import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import dev.writ.spi.Entry;

/**
 * An event as the chain holds it.
 *
 * @param packed the event's data, with repeated values replaced by their addresses
 * @param hash covers this event and, through the hash before it, every earlier one
 */
public record Link(EventValue event, JsonValue packed, String hash) {
  /** One line of JSON, the same in a store and an envelope, with the members in reading order. */
  public String line() {
    String step = event.step().map(id -> ",\"step\":" + new JsonString(id)).orElse("");
    return "{\"seq\":"
        + event.sequence()
        + ",\"at\":\""
        + Times.text(event.time())
        + "\",\"type\":"
        + new JsonString(event.type())
        + step
        + ",\"data\":"
        + packed
        + ",\"hash\":\""
        + hash
        + "\"}";
  }

  public Entry entry() {
    return Entry.of(event.sequence(), event.time(), event.type(), event.draft().step(), line());
  }
}
