package dev.writ.core.journal;

import dev.writ.internal.Digests;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import dev.writ.spi.Entry;
import org.jspecify.annotations.Nullable;

/** An event as the chain holds it. Thread-safe. */
public final class Link {
  private final EventValue event;
  private final JsonValue packed;
  private final String hash;

  /** The line that was written along with the hash, until a store has taken it. */
  private volatile @Nullable String unstored;

  /** The canonical texts of an event's members, of which both its hash and its line are made. */
  private record Texts(long sequence, String at, String type, String step, String data) {
    Texts(EventValue event, JsonValue packed) {
      this(
          event.sequence(),
          Times.text(event.time()),
          new JsonString(event.type()).toString(),
          event.step().map(id -> ",\"step\":" + new JsonString(id)).orElse(""),
          packed.toString());
    }

    /** That of {@code [previous hash, event]} as canonical JSON, which sorts members by name. */
    String hash(String previous) {
      return Digests.of(
          "["
              + new JsonString(previous)
              + ",{\"at\":\""
              + at
              + "\",\"data\":"
              + data
              + ",\"seq\":"
              + sequence
              + step
              + ",\"type\":"
              + type
              + "}]");
    }

    String line(String hash) {
      return "{\"seq\":"
          + sequence
          + ",\"at\":\""
          + at
          + "\",\"type\":"
          + type
          + step
          + ",\"data\":"
          + data
          + ",\"hash\":\""
          + hash
          + "\"}";
    }
  }

  /** A link that was stored with this hash. */
  Link(EventValue event, JsonValue packed, String hash) {
    this.event = event;
    this.packed = packed;
    this.hash = hash;
  }

  /** A new link after the one with that hash. */
  static Link sealing(EventValue event, JsonValue packed, String previous) {
    Texts texts = new Texts(event, packed);
    Link link = new Link(event, packed, texts.hash(previous));
    link.unstored = texts.line(link.hash);
    return link;
  }

  public EventValue event() {
    return event;
  }

  /** The event's data, with repeated values replaced by their addresses. */
  public JsonValue packed() {
    return packed;
  }

  /** Covers this event and, through the hash before it, every earlier one. */
  public String hash() {
    return hash;
  }

  /** One line of JSON, the same in a store and an envelope, with the members in reading order. */
  public String line() {
    String known = unstored;
    return known == null ? new Texts(event, packed).line(hash) : known;
  }

  public Entry entry() {
    String body = line();
    unstored = null;
    return Entry.of(event.sequence(), event.time(), event.type(), event.draft().step(), body);
  }
}
