package dev.writ.core.journal;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.RunId;
import dev.writ.run.Tenant;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * One run's events, each sealed with the digest of {@code [previous hash, event]}. The chain starts
 * from the tenant and the run id, so a history cannot be passed off as another run's.
 */
public final class Chain {
  private final Tenant tenant;
  private final RunId run;
  private final List<Link> links = new ArrayList<>();
  private final Sharing sharing = new Sharing();

  public Chain(Tenant tenant, RunId run) {
    this.tenant = tenant;
    this.run = run;
  }

  /** Every link so far. The list grows with the chain. */
  public List<Link> links() {
    return Collections.unmodifiableList(links);
  }

  public String head() {
    return links.isEmpty() ? tenant + ":" + run : links.get(links.size() - 1).hash();
  }

  /** Adds a new event. */
  public Link append(Draft draft, Instant now) {
    EventValue event =
        new EventValue(tenant, run, links.size() + 1L, now.truncatedTo(ChronoUnit.MILLIS), draft);
    return add(Link.sealing(event, sharing.pack(draft.data()), head()));
  }

  /**
   * Adds a stored event.
   *
   * @param maxBytes the most that its data may measure once its addresses are followed
   * @throws WritException if it is not the event that was sealed at this place
   */
  public Link read(JsonObject line, long maxBytes) {
    long sequence = line.get("seq").asLong();
    if (sequence != links.size() + 1) {
      throw new WritException(
          ErrorCode.STORE_CORRUPT,
          "Expected event " + (links.size() + 1) + ", found event " + sequence + ".");
    }
    String hash = line.get("hash").asText();
    if (!hash.equals(Json.from(List.of(head(), line.with("hash", null))).digest())) {
      throw new WritException(
          ErrorCode.STORE_CORRUPT,
          "Event %s does not match its hash: it was changed, or belongs to another run."
              .formatted(sequence));
    }
    JsonValue packed = line.get("data");
    Draft draft =
        new Draft(
            line.get("type").asText(),
            line.find("step").map(JsonValue::asText).orElse(""),
            sharing.unpack(packed, maxBytes).asObject());
    return add(
        new Link(
            new EventValue(tenant, run, sequence, Times.parse(line.get("at").asText()), draft),
            packed,
            hash));
  }

  private Link add(Link link) {
    links.add(link);
    sharing.remember(link.event().data());
    return link;
  }
}
